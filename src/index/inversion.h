/* Turns a term stream into posting lists, with one counting sort of all its tokens. */
#ifndef PM_INDEX_INVERSION_H
#define PM_INDEX_INVERSION_H

#include "index/segment_writer.h"
#include "index/term_stream.h"

/* Writes the words and the stems. The stream has been settled, and is spent afterwards. */
int pm_invert(pm_segment_writer *writer, pm_term_stream *stream, const char *language,
              pm_error *err);

#endif

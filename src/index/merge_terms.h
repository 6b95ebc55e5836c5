/* The half of a merge that joins dictionaries and posting lists. */
#ifndef PM_INDEX_MERGE_TERMS_H
#define PM_INDEX_MERGE_TERMS_H

#include "index/segment_writer.h"

typedef struct {
    pm_segment *segment;
    uint32_t *new_docs; /* PM_NO_DOC for a record that is left out */
    uint32_t stand_in;  /* the row of a record that goes on in the next segment, or PM_NO_DOC */
} pm_merge_source;

int pm_merge_terms(pm_segment_writer *writer, const pm_merge_source *sources, size_t count,
                   pm_error *err);

#endif

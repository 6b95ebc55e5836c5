/* Cuts text in a script without spaces into words, with ICU's dictionaries. Only queries need
 * this: the index holds single characters, so it does not depend on a dictionary. */
#ifndef PM_TEXT_SENTENCE_H
#define PM_TEXT_SENTENCE_H

#include "base/buffer.h"

/* Appends, as size_t, the offset at which each word ends. */
void pm_sentence_breaks(pm_buffer *ends, pm_slice text);

#endif

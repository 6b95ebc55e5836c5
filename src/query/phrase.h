/* Finds words that stand together within one value, perhaps of one field. */
#ifndef PM_QUERY_PHRASE_H
#define PM_QUERY_PHRASE_H

#include "query/query.h"

typedef struct {
    pm_cursor *cursors; /* one for each word */
    uint32_t count;
    uint32_t lead; /* the cursor with the fewest records */
    uint32_t slop;
    uint32_t field; /* the segment's number for it, or PM_NONE for any */
} pm_phrase;

/* Working memory. Its buffers start as {0}, and `ids` is opened on the segment's. */
typedef struct {
    pm_strings ids;
    pm_buffer starts, positions, ends;
} pm_phrase_scratch;

/* Returns false if memory had run out. */
bool pm_phrase_scratch_free(pm_phrase_scratch *scratch);

/* Once its cursors are open. */
void pm_phrase_choose_lead(pm_phrase *phrase);

/* `doc` if every word is in it; otherwise a later record, before which none has them all. */
PM_INLINE uint32_t pm_phrase_align(const pm_phrase *phrase, uint32_t doc)
{
    uint32_t found = pm_cursor_seek(&phrase->cursors[phrase->lead], doc);
    for (uint32_t i = 0; found == doc && i < phrase->count; i++)
        found = pm_cursor_seek(&phrase->cursors[i], doc);
    return found;
}

/* How often it occurs in the record on which all its cursors stand. */
uint32_t pm_phrase_freq(const pm_phrase *phrase, pm_phrase_scratch *scratch);

#endif

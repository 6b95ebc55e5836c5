/* The stems of a segment in the making, and their lists.
 *
 * As each word's list is written, its records are noted over the occurrences that they came from.
 * A stem's list is then the merger of its words' notes. It starts as {0}.
 */
#ifndef PM_INDEX_STEM_GROUPS_H
#define PM_INDEX_STEM_GROUPS_H

#include "base/sort.h"
#include "index/segment_writer.h"
#include "index/term_stream.h"

typedef struct {
    uint32_t first_form;     /* of a stem: one of the other words that have it, plus one; or 0 */
    uint32_t next_form : 31; /* of a word: another of the same stem, likewise */
    uint32_t inflected : 1;
    uint32_t notes_start, notes_end;
} pm_stem_member;

typedef struct {
    pm_buffer members; /* by term; empty without a language */
    pm_buffer lists, merged[2], forms;
} pm_stem_groups;

/* Stems every word, and adds to the table the stems that are not words too. */
int pm_stem_groups_find(pm_stem_groups *groups, pm_term_table *table, const char *language,
                        pm_error *err);
void pm_stem_groups_free(pm_stem_groups *groups);

PM_INLINE void pm_stem_groups_prefetch(const pm_stem_groups *groups, uint32_t term)
{
    if (groups->members.size)
        __builtin_prefetch(PM_ITEMS(pm_stem_member, &groups->members) + term);
}

/* Starts the notes of a word whose occurrences start at `start`. NULL if no stem needs them. */
PM_INLINE pm_stem_member *pm_stem_groups_member(pm_stem_groups *groups, uint32_t term,
                                                uint32_t start)
{
    if (!groups->members.size)
        return NULL;
    pm_stem_member *member = PM_ITEMS(pm_stem_member, &groups->members) + term;
    member->notes_start = member->notes_end = start;
    return member->inflected || member->first_form ? member : NULL;
}

void pm_stem_member_keep(pm_stem_member *member, uint32_t *notes, const pm_block *block);

void pm_stem_groups_write(pm_stem_groups *groups, pm_segment_writer *writer,
                          const pm_term_table *table, const pm_sort_item *sorted,
                          const uint32_t *notes);

#endif

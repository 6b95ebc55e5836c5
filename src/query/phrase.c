/* Counts a phrase in one record. From every place where its first word stands, each further word is
 * taken as early as it can be; the phrase is there if few enough others came between. */
#include "query/phrase.h"

bool pm_phrase_scratch_free(pm_phrase_scratch *scratch)
{
    bool failed = scratch->starts.failed || scratch->positions.failed || scratch->ends.failed;
    pm_buffer_free(&scratch->starts);
    pm_buffer_free(&scratch->positions);
    pm_buffer_free(&scratch->ends);
    return !failed;
}

void pm_phrase_choose_lead(pm_phrase *phrase)
{
    phrase->lead = 0;
    for (uint32_t i = 1; i < phrase->count; i++) {
        if (phrase->cursors[i].term.doc_count < phrase->cursors[phrase->lead].term.doc_count)
            phrase->lead = i;
    }
}

/* Keeps the candidates that the next word extends, and returns how many those are. */
static size_t extend(uint32_t *starts, uint32_t *ends, size_t count, const pm_buffer *next_word,
                     uint32_t longest)
{
    const uint32_t *positions = PM_ITEMS(uint32_t, next_word);
    size_t position_count = PM_COUNT(uint32_t, next_word);
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < count; i++) {
        while (at < position_count && positions[at] <= ends[i])
            at++;
        if (at == position_count)
            break;
        starts[kept] = starts[i];
        ends[kept] = positions[at];
        kept += positions[at] - starts[kept] <= longest;
    }
    return kept;
}

uint32_t pm_phrase_freq(const pm_phrase *phrase, pm_phrase_scratch *scratch)
{
    pm_cursor_positions(&phrase->cursors[0], &scratch->starts);
    pm_buffer_assign(&scratch->ends, pm_buffer_slice(&scratch->starts));
    uint32_t *starts = PM_ITEMS(uint32_t, &scratch->starts);
    uint32_t *ends = PM_ITEMS(uint32_t, &scratch->ends);
    size_t count = PM_COUNT(uint32_t, &scratch->ends);
    for (uint32_t word = 1; count > 0 && word < phrase->count; word++) {
        pm_cursor_positions(&phrase->cursors[word], &scratch->positions);
        count = extend(starts, ends, count, &scratch->positions, word + phrase->slop);
    }

    /* The position left unused between values is enough to keep an exact phrase within one. */
    bool needs_layout = count > 0 && (phrase->slop > 0 || phrase->field != PM_NONE);
    pm_layout values =
        needs_layout ? pm_rows_layout(&scratch->ids, phrase->cursors[0].doc) : (pm_layout){0};
    uint32_t freq = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && starts[i] == starts[i - 1])
            continue; /* two spellings of one word */
        freq += !needs_layout || (pm_layout_seek(&values, starts[i]) && ends[i] < values.end &&
                                  (phrase->field == PM_NONE || values.field == phrase->field));
    }
    return freq;
}

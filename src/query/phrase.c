/* Counts a phrase in one record. From every place where its first word stands, each further word is
 * taken as early as it can be; the phrase is there if few enough others came between. */
#include "query/matcher.h"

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

uint32_t pm_phrase_freq(const pm_matcher *matcher, pm_window *window)
{
    const pm_leaf *leaf = matcher->leaf;
    pm_cursor_positions(&matcher->cursors[0], &window->starts);
    pm_buffer_assign(&window->ends, pm_buffer_slice(&window->starts));
    uint32_t *starts = PM_ITEMS(uint32_t, &window->starts);
    uint32_t *ends = PM_ITEMS(uint32_t, &window->ends);
    size_t count = PM_COUNT(uint32_t, &window->ends);
    for (uint32_t word = 1; count > 0 && word < leaf->term_count; word++) {
        pm_cursor_positions(&matcher->cursors[word], &window->positions);
        count = extend(starts, ends, count, &window->positions, word + leaf->slop);
    }

    /* The position left unused between values is enough to keep an exact phrase within one. */
    bool needs_layout = count > 0 && (leaf->slop > 0 || matcher->field != PM_NONE);
    pm_layout values =
        needs_layout ? pm_rows_layout(&window->ids, matcher->cursors[0].doc) : (pm_layout){0};
    uint32_t freq = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && starts[i] == starts[i - 1])
            continue; /* two spellings of one word */
        freq += !needs_layout || (pm_layout_seek(&values, starts[i]) && ends[i] < values.end &&
                                  (matcher->field == PM_NONE || values.field == matcher->field));
    }
    return freq;
}

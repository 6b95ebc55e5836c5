#include "query/matcher.h"

/* A list with this many records in the average window is taken to have some in each. */
enum { DENSE = 4 };

void pm_matcher_open(pm_matcher *matcher, const pm_plan *plan, size_t segment_index,
                     const pm_leaf *leaf, pm_cursor *cursors)
{
    static const pm_term absent;
    const pm_segment *segment = pm_snapshot_segment(plan->library, segment_index);
    const pm_lookup *lookups = pm_plan_lookup(plan, segment_index, leaf->first_term);
    matcher->leaf = leaf;
    matcher->words = (pm_phrase){cursors, leaf->term_count, 0, leaf->slop,
                                 pm_leaf_field(plan->query, leaf, segment)};
    matcher->gathered = (const pm_posting *)pm_buffer_slice(&lookups->gathered).data;
    matcher->gathered_end = matcher->gathered + PM_COUNT(pm_posting, &lookups->gathered);
    bool possible = leaf->field == PM_NONE || matcher->words.field != PM_NONE;
    for (uint32_t i = 0; i < leaf->term_count; i++)
        pm_segment_cursor(&cursors[i], segment, possible ? &lookups[i].list : &absent);
    pm_phrase_choose_lead(&matcher->words);
}

static void skip_gathered(pm_matcher *matcher, uint32_t from)
{
    while (matcher->gathered < matcher->gathered_end && matcher->gathered->doc < from)
        matcher->gathered++;
}

uint32_t pm_matcher_first(pm_matcher *matcher, uint32_t from)
{
    if (pm_leaf_is_gathered(matcher->leaf)) {
        skip_gathered(matcher, from);
        return matcher->gathered < matcher->gathered_end ? matcher->gathered->doc : PM_NO_DOC;
    }
    /* Seeking decodes a block, which is wasted if the window is then pruned. */
    pm_cursor *lead = &matcher->words.cursors[matcher->words.lead];
    bool dense = lead->skips &&
                 (uint64_t)lead->term.doc_count * PM_WINDOW >= (uint64_t)lead->doc_limit * DENSE;
    return dense ? PM_MAX(lead->doc, from) : pm_cursor_seek(lead, from);
}

static float cursor_bound(const pm_cursor *cursor, const pm_window *window)
{
    uint32_t last = window->start + PM_WINDOW - 1;
    float bound = 0;
    for (uint32_t block = pm_cursor_find_block(cursor, cursor->block, window->start);
         cursor->doc <= last && block < cursor->block_count; block++) {
        float block_bound = pm_bound(&window->bounder, pm_cursor_skip(cursor, block));
        bound = PM_MAX(bound, block_bound);
        if (pm_cursor_block_last(cursor, block) >= last)
            break;
    }
    return bound;
}

float pm_matcher_bound(const pm_matcher *matcher, const pm_window *window)
{
    if (pm_leaf_is_gathered(matcher->leaf))
        return PM_BOUND_MARGIN;
    /* A phrase occurs no more often than any of its words; a loose one, than its first. */
    float bound = PM_BOUND_MARGIN;
    for (uint32_t i = 0; i < (matcher->leaf->slop ? 1 : matcher->leaf->term_count); i++) {
        float word_bound = cursor_bound(&matcher->words.cursors[i], window);
        bound = PM_MIN(bound, word_bound);
    }
    return bound;
}

PM_INLINE void add_match(pm_matcher *matcher, uint32_t offset, uint32_t freq)
{
    matcher->offsets[matcher->count] = (uint16_t)offset;
    matcher->freqs[matcher->count++] = freq;
    pm_bit_set(matcher->bits.words, offset);
}

static void load_gathered(pm_matcher *matcher, const pm_window *window,
                          const pm_window_bits *wanted)
{
    skip_gathered(matcher, window->start);
    for (const pm_posting *at = matcher->gathered;
         at < matcher->gathered_end && at->doc - window->start < PM_WINDOW; at++) {
        if (pm_bit_test(wanted->words, at->doc - window->start))
            add_match(matcher, at->doc - window->start, at->freq);
    }
}

/* Takes what is wanted of the cursor's block, and stays on its last record in the window. */
PM_INLINE void load_block(pm_matcher *matcher, pm_cursor *cursor, uint32_t start,
                          const pm_window_bits *wanted)
{
    uint8_t kept[PM_BLOCK] = {0};
    uint32_t count = 0;
    uint32_t at = cursor->at;
    for (; at < cursor->size && cursor->docs[at] - start < PM_WINDOW; at++) {
        kept[count] = (uint8_t)at;
        count += pm_bit_test(wanted->words, cursor->docs[at] - start);
    }
    for (uint32_t i = 0; i < count; i++) {
        cursor->at = kept[i];
        add_match(matcher, cursor->docs[kept[i]] - start, pm_cursor_freq(cursor));
    }
    cursor->at = PM_MIN(at, cursor->size - 1);
    cursor->doc = cursor->docs[cursor->at];
}

PM_KERNEL static void load_list(pm_matcher *matcher, const pm_window *window,
                                const pm_window_bits *wanted, float floor)
{
    pm_cursor *cursor = matcher->words.cursors;
    uint32_t start = window->start;
    uint32_t block = cursor->block;
    for (size_t bit = 0; (bit = pm_bit_next(wanted->words, bit, PM_WINDOW)) < PM_WINDOW;) {
        block = pm_cursor_find_block(cursor, block, start + (uint32_t)bit);
        if (block >= cursor->block_count)
            return;
        if (floor <= 0 || pm_bound(&window->bounder, pm_cursor_skip(cursor, block)) >= floor) {
            if (pm_cursor_seek(cursor, start + (uint32_t)bit) - start >= PM_WINDOW)
                return;
            block = cursor->block;
            load_block(matcher, cursor, start, wanted);
        }
        bit = pm_cursor_block_last(cursor, block++) + 1 - start;
    }
}

static void load_phrase(pm_matcher *matcher, pm_window *window, const pm_window_bits *wanted)
{
    for (size_t bit = 0; (bit = pm_bit_next(wanted->words, bit, PM_WINDOW)) < PM_WINDOW;) {
        size_t found =
            pm_phrase_align(&matcher->words, window->start + (uint32_t)bit) - window->start;
        uint32_t freq = found == bit ? pm_phrase_freq(&matcher->words, &window->scratch) : 0;
        if (freq > 0)
            add_match(matcher, (uint32_t)bit, freq);
        bit = PM_MAX(found, bit + 1);
    }
}

void pm_matcher_load(pm_matcher *matcher, pm_window *window, const pm_window_bits *wanted,
                     float floor)
{
    matcher->count = 0;
    matcher->bits = (pm_window_bits){0};
    if (pm_leaf_is_gathered(matcher->leaf))
        load_gathered(matcher, window, wanted);
    else if (pm_leaf_is_list(matcher->leaf))
        load_list(matcher, window, wanted, floor);
    else
        load_phrase(matcher, window, wanted);
}

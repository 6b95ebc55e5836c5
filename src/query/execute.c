/* A segment is searched a window at a time. The tree is matched as bitmaps, each node among only
 * the records that are still possible; then the leaves add their scores, in the query's order.
 * Bounds prune whole windows, the leaves that cannot make a hit alone (MAXSCORE), and blocks. */
#include "query/execute.h"

#include "query/matcher.h"

#include <stdlib.h>

typedef struct {
    float bound; /* on its score in this window */
    bool loaded;
} leaf_state;

typedef struct {
    const pm_plan *plan;
    pm_top_hits *top; /* NULL when counting */
    uint64_t count;
    uint32_t root, leaf_count;
    pm_matcher *matchers;
    pm_cursor *cursors;
    leaf_state *leaves;
    uint32_t *by_bound;      /* leaves, the lowest bound first */
    pm_window_bits *matched; /* by node */

    uint32_t segment_index;
    const uint8_t *norms;
    pm_window window;
    float total_bound;
    float scores[PM_WINDOW];
} search;

static const uint32_t *children_of(const search *s, uint32_t node, const uint32_t **end)
{
    *end = s->plan->children + s->plan->child_ends[node];
    return s->plan->children + (node ? s->plan->child_ends[node - 1] : 0);
}

static const pm_node *node_at(const search *s, uint32_t node)
{
    return pm_query_node(s->plan->query, node);
}

/* The node matches no record from the window's start up to the one returned. */
static uint32_t first_possible(search *s, uint32_t node)
{
    const pm_node *self = node_at(s, node);
    if (self->leaf != PM_NONE)
        return pm_matcher_first(&s->matchers[self->leaf], s->window.start);
    uint32_t after_required = s->window.start;
    uint32_t first_option = self->needs_option ? PM_NO_DOC : 0;
    const uint32_t *end;
    for (const uint32_t *child = children_of(s, node, &end); child < end; child++) {
        pm_role role = node_at(s, *child)->role;
        if (role == PM_EXCLUDED || (role == PM_OPTIONAL && !self->needs_option))
            break;
        uint32_t first = first_possible(s, *child);
        if (role == PM_REQUIRED)
            after_required = PM_MAX(after_required, first);
        else
            first_option = PM_MIN(first_option, first);
    }
    return PM_MAX(after_required, first_option);
}

/* Intersects with `kept`, or with its complement. Returns whether any bit is left. */
PM_INLINE bool keep_only(pm_window_bits *bits, const pm_window_bits *kept, uint64_t invert)
{
    uint64_t any = 0;
    for (size_t i = 0; i < PM_WINDOW_WORDS; i++)
        any |= bits->words[i] &= kept->words[i] ^ invert;
    return any != 0;
}

PM_INLINE void add_bits(pm_window_bits *bits, const pm_window_bits *added)
{
    for (size_t i = 0; i < PM_WINDOW_WORDS; i++)
        bits->words[i] |= added->words[i];
}

static const pm_matcher *load_leaf(search *s, uint32_t leaf, const pm_window_bits *wanted)
{
    pm_matcher *matcher = &s->matchers[leaf];
    if (s->leaves[leaf].loaded)
        return matcher;
    s->leaves[leaf].loaded = true;
    /* A record that falls short here even with the best of every other leaf is no hit. */
    float floor = 0;
    if (s->top && matcher->leaf->scores)
        floor = (s->top->threshold - (s->total_bound - s->leaves[leaf].bound) * PM_BOUND_MARGIN) /
                s->plan->weights[leaf];
    pm_matcher_load(matcher, &s->window, wanted, floor);
    return matcher;
}

/* Sets the node's bitmap to the records that it matches among those wanted. */
static const pm_window_bits *match(search *s, uint32_t node, const pm_window_bits *wanted)
{
    const pm_node *self = node_at(s, node);
    pm_window_bits *bits = &s->matched[node];
    *bits = *wanted;
    if (self->leaf != PM_NONE) {
        keep_only(bits, &load_leaf(s, self->leaf, wanted)->bits, 0);
        return bits;
    }
    const uint32_t *end;
    const uint32_t *child = children_of(s, node, &end);
    bool any = true;
    for (; any && child < end && node_at(s, *child)->role == PM_REQUIRED; child++)
        any = keep_only(bits, match(s, *child, bits), 0);
    pm_window_bits options = {0};
    for (; any && child < end && node_at(s, *child)->role == PM_OPTIONAL; child++) {
        if (self->needs_option || s->top)
            add_bits(&options, match(s, *child, bits));
    }
    if (any && self->needs_option)
        any = keep_only(bits, &options, 0);
    for (; any && child < end; child++)
        any = keep_only(bits, match(s, *child, bits), UINT64_MAX);
    return bits;
}

PM_INLINE void clear_scores(search *s, const pm_window_bits *bits)
{
    for (size_t i = 0; i < PM_WINDOW_WORDS; i++) {
        if (bits->words[i])
            memset(s->scores + 64 * i, 0, 64 * sizeof *s->scores);
    }
}

PM_KERNEL static void add_scores(search *s, uint32_t leaf, const pm_window_bits *bits)
{
    const pm_matcher *matcher = &s->matchers[leaf];
    const uint8_t *norms = s->norms + s->window.start;
    const pm_bm25 *model = s->plan->model;
    float weight = s->plan->weights[leaf];
    for (uint32_t i = 0; i < matcher->count; i++) {
        uint32_t at = matcher->offsets[i];
        if (pm_bit_test(bits->words, at))
            s->scores[at] += pm_bm25_score(model, weight, matcher->freqs[i], norms[at]);
    }
}

/* Clears the bits of the records whose scores are below `least`. Returns whether any is left. */
PM_INLINE bool drop_below(const search *s, pm_window_bits *bits, float least)
{
    uint64_t any = 0;
    for (size_t i = 0; i < PM_WINDOW_WORDS; i++) {
        uint64_t kept = 0;
        for (uint64_t word = bits->words[i]; word; word &= word - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(word);
            kept |= (uint64_t)(s->scores[64 * i + bit] >= least) << bit;
        }
        any |= bits->words[i] = kept;
    }
    return any != 0;
}

/* Returns false if no record of the window can be a hit. */
static bool bound_window(search *s)
{
    s->total_bound = 0;
    for (uint32_t i = 0; i < s->leaf_count; i++) {
        const pm_matcher *matcher = &s->matchers[i];
        s->leaves[i].bound =
            matcher->leaf->scores ? s->plan->weights[i] * pm_matcher_bound(matcher, &s->window) : 0;
        s->total_bound += s->leaves[i].bound;
    }
    return s->total_bound >= s->top->threshold;
}

/* The order changes little from one window to the next. */
static void sort_by_bound(search *s)
{
    for (uint32_t i = 1; i < s->leaf_count; i++) {
        uint32_t leaf = s->by_bound[i];
        uint32_t to = i;
        for (; to > 0 && s->leaves[s->by_bound[to - 1]].bound > s->leaves[leaf].bound; to--)
            s->by_bound[to] = s->by_bound[to - 1];
        s->by_bound[to] = leaf;
    }
}

/* The weakest leaves cannot make a hit together, so a candidate must have one of the others. Each
 * weak leaf is then read only for the candidates that it could still lift to the threshold. */
static bool narrow_by_scores(search *s, pm_window_bits *candidates)
{
    sort_by_bound(s);
    float threshold = s->top->threshold / PM_BOUND_MARGIN;
    uint32_t weak = 0;
    double weak_bound = 0;
    while (weak < s->leaf_count && weak_bound + s->leaves[s->by_bound[weak]].bound < threshold)
        weak_bound += s->leaves[s->by_bound[weak++]].bound;

    pm_window_bits found = {0};
    for (uint32_t i = weak; i < s->leaf_count; i++)
        add_bits(&found, &load_leaf(s, s->by_bound[i], candidates)->bits);
    *candidates = found;
    clear_scores(s, candidates);
    for (uint32_t i = weak; i < s->leaf_count; i++)
        add_scores(s, s->by_bound[i], candidates);
    while (drop_below(s, candidates, (float)(threshold - weak_bound))) {
        if (weak == 0 || s->leaves[s->by_bound[weak - 1]].bound == 0)
            return true;
        uint32_t leaf = s->by_bound[--weak];
        load_leaf(s, leaf, candidates);
        add_scores(s, leaf, candidates);
        weak_bound -= s->leaves[leaf].bound;
    }
    return false;
}

static void offer(search *s, uint32_t doc, float score)
{
    pm_top_hits_offer(s->top, (pm_hit){score, s->segment_index, doc,
                                       pm_rows_order(&s->window.segment->rows, doc)});
}

static void score_matches(search *s)
{
    /* A leaf counts only for the records that every group above it has matched. */
    for (uint32_t node = s->root; node-- > 0;)
        keep_only(&s->matched[node], &s->matched[node_at(s, node)->parent], 0);
    const pm_window_bits *hits = &s->matched[s->root];
    clear_scores(s, hits);
    for (uint32_t i = 0; i < s->leaf_count; i++) {
        if (s->leaves[i].loaded && s->matchers[i].leaf->scores)
            add_scores(s, i, &s->matched[s->matchers[i].leaf->node]);
    }
    for (size_t at = 0; (at = pm_bit_next(hits->words, at, PM_WINDOW)) < PM_WINDOW; at++) {
        if (s->scores[at] >= s->top->threshold)
            offer(s, s->window.start + (uint32_t)at, s->scores[at]);
    }
}

static pm_window_bits live_records(const pm_segment *segment, uint32_t start)
{
    pm_window_bits live = {0};
    size_t count = PM_MIN(segment->doc_count - start, PM_WINDOW);
    memset(live.words, 0xff, count / 64 * sizeof *live.words);
    if (count % 64)
        live.words[count / 64] = ((uint64_t)1 << count % 64) - 1;
    for (size_t i = 0; segment->deleted && i < pm_divide_up(count, 64); i++)
        live.words[i] &= ~segment->deleted[start / 64 + i];
    return live;
}

static bool has_requirement(const search *s)
{
    const uint32_t *end;
    const uint32_t *first = children_of(s, s->root, &end);
    return first == end || node_at(s, *first)->role == PM_REQUIRED;
}

PM_KERNEL static void search_window(search *s)
{
    bool prunes = s->top && s->top->threshold > 0;
    if (prunes && !bound_window(s))
        return;
    for (uint32_t i = 0; i < s->leaf_count; i++)
        s->leaves[i].loaded = false;
    pm_window_bits candidates = live_records(s->window.segment, s->window.start);
    if (prunes && !has_requirement(s) && !narrow_by_scores(s, &candidates))
        return;
    const pm_window_bits *hits = match(s, s->root, &candidates);
    uint32_t count = 0;
    for (size_t i = 0; i < PM_WINDOW_WORDS; i++)
        count += (uint32_t)__builtin_popcountll(hits->words[i]);
    s->count += count;
    if (s->top && count > 0)
        score_matches(s);
}

/* A query of one list needs no windows. */
PM_KERNEL static void search_list(search *s)
{
    pm_cursor *cursor = s->cursors;
    float weight = s->plan->weights[0];
    for (uint32_t block = 0; block < cursor->block_count; block++) {
        if (weight * pm_bound(&s->window.bounder, pm_cursor_skip(cursor, block)) <
                s->top->threshold ||
            !pm_cursor_enter(cursor, block))
            continue;
        for (; cursor->at < cursor->size; cursor->at++) {
            uint32_t doc = cursor->docs[cursor->at];
            float score =
                pm_bm25_score(s->plan->model, weight, pm_cursor_freq(cursor), s->norms[doc]);
            if (PM_UNLIKELY(score >= s->top->threshold) &&
                pm_segment_is_live(s->window.segment, doc))
                offer(s, doc, score);
        }
    }
}

static bool is_one_list(const pm_query *query)
{
    return pm_query_node_count(query) == 1 && pm_leaf_is_list(pm_query_leaf(query, 0));
}

static void search_segment(search *s)
{
    const pm_query *query = s->plan->query;
    pm_segment *segment = pm_snapshot_segment(s->plan->library, s->segment_index);
    s->norms = s->top ? pm_section_read(&segment->rows.norms).data : NULL;
    if (pm_snapshot_status(s->plan->library, NULL) < 0)
        return;
    s->window.segment = segment;
    s->window.bounder = pm_bounder_for(s->plan->model, segment);
    pm_strings_open(&s->window.scratch.ids, &segment->rows.ids);
    for (uint32_t i = 0; i < s->leaf_count; i++) {
        const pm_leaf *leaf = pm_query_leaf(query, i);
        pm_matcher_open(&s->matchers[i], s->plan, s->segment_index, leaf,
                        s->cursors + leaf->first_term);
    }
    if (s->top && is_one_list(query)) {
        search_list(s);
        return;
    }
    for (s->window.start = 0; s->window.start < segment->doc_count; s->window.start += PM_WINDOW) {
        uint32_t first = first_possible(s, s->root);
        if (first >= segment->doc_count)
            return;
        s->window.start = first - first % 64;
        search_window(s);
    }
}

static int execute(pm_top_hits *top, uint64_t *count, const pm_plan *plan, pm_error *err)
{
    uint32_t nodes = pm_query_node_count(plan->query);
    if (nodes == 0)
        return pm_snapshot_status(plan->library, err);
    search *s = malloc(sizeof *s);
    if (!s)
        return pm_fail_memory(err);
    s->plan = plan;
    s->top = top;
    s->count = 0;
    s->total_bound = 0;
    s->root = nodes - 1;
    s->leaf_count = pm_query_leaf_count(plan->query);
    s->matchers = malloc(s->leaf_count * sizeof *s->matchers);
    s->cursors = malloc(pm_query_term_count(plan->query) * sizeof *s->cursors);
    s->leaves = calloc(s->leaf_count, sizeof *s->leaves);
    s->by_bound = malloc(s->leaf_count * sizeof *s->by_bound);
    s->matched = calloc(nodes, sizeof *s->matched);
    s->window.scratch.starts = s->window.scratch.positions = s->window.scratch.ends =
        (pm_buffer){0};
    bool ready = s->matchers && s->cursors && s->leaves && s->by_bound && s->matched;
    for (uint32_t i = 0; ready && i < s->leaf_count; i++)
        s->by_bound[i] = i;
    for (s->segment_index = 0; ready && s->segment_index < pm_snapshot_size(plan->library);
         s->segment_index++)
        search_segment(s);
    *count = s->count;

    ready &= pm_phrase_scratch_free(&s->window.scratch);
    free(s->matchers);
    free(s->cursors);
    free(s->leaves);
    free(s->by_bound);
    free(s->matched);
    free(s);
    return ready ? pm_snapshot_status(plan->library, err) : pm_fail_memory(err);
}

int pm_execute_search(pm_top_hits *top, const pm_plan *plan, pm_error *err)
{
    uint64_t count;
    int rc = execute(top, &count, plan, err);
    return rc == 0 && top->hits.failed ? pm_fail_memory(err) : rc;
}

int pm_execute_count(uint64_t *count, const pm_plan *plan, pm_error *err)
{
    *count = 0;
    if (!is_one_list(plan->query))
        return execute(NULL, count, plan, err);
    *count = plan->statistics[0];
    return pm_snapshot_status(plan->library, err);
}

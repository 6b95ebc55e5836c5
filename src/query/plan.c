#include "query/plan.h"

#include <stdio.h>
#include <stdlib.h>

/* Only stored lists can be passed over unread. Patterns, phrases and field clauses may together
 * read as many entries as the library has words, and in a small library this many. */
enum { LEAST_EFFORT_LIMIT = 10 * 1000 * 1000 };

static bool is_gathered(const pm_leaf *leaf)
{
    return leaf->kind != PM_LEAF_WORD && leaf->kind != PM_LEAF_PHRASE && !pm_leaf_takes_ranks(leaf);
}

/* Lookups that wait for a batch to fill. */
typedef struct {
    size_t count;
    pm_segment *segments[PM_LOOKUP_BATCH];
    pm_lookup lookups[PM_LOOKUP_BATCH];
} lookup_batch;

static void look_up_batch(lookup_batch *batch)
{
    pm_segments_look_up(batch->segments, batch->lookups, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        pm_term_prefetch(batch->segments[i]->part, batch->lookups[i].term);
    batch->count = 0;
}

static void look_up_terms(const pm_plan *plan)
{
    lookup_batch batch;
    batch.count = 0;
    for (uint32_t i = 0; i < pm_query_leaf_count(plan->query); i++) {
        const pm_leaf *leaf = pm_query_leaf(plan->query, i);
        uint32_t end =
            leaf->first_term + leaf->term_count - (is_gathered(leaf) && leaf->term_count > 0);
        for (uint32_t term = leaf->first_term; term < end; term++) {
            pm_slice text = pm_query_term(plan->query, term);
            for (size_t index = 0; index < plan->segment_count; index++) {
                pm_segment *segment = batch.segments[batch.count] = pm_plan_segment(plan, index);
                batch.lookups[batch.count++] =
                    (pm_lookup){leaf->kind == PM_LEAF_WORD ? &segment->stems : &segment->words,
                                text, pm_plan_list(plan, term, index)};
                if (batch.count == PM_LOOKUP_BATCH)
                    look_up_batch(&batch);
            }
        }
    }
    look_up_batch(&batch);
}

void pm_plan_prefetch(const pm_plan *plan)
{
    for (uint32_t i = 0; i < pm_query_leaf_count(plan->query); i++) {
        const pm_leaf *leaf = pm_query_leaf(plan->query, i);
        for (uint32_t term = 0; !is_gathered(leaf) && term < leaf->term_count; term++) {
            for (size_t index = 0; index < plan->segment_count; index++)
                pm_term_prefetch(pm_plan_segment(plan, index)->part,
                                 pm_plan_list(plan, leaf->first_term + term, index));
        }
    }
}

static pm_rank_run ranks_within(pm_leaf_plan *range, pm_quantity_kind kind, pm_interval interval)
{
    uint32_t first = pm_view_seek_quantity(range->view, kind, interval.first);
    uint32_t end = PM_MAX(pm_view_seek_quantity(range->view, kind, interval.end), first);
    pm_rank_run run = {first, end - first};
    range->records += pm_view_records(range->view, run);
    return run;
}

/* A code that the tree lacks takes the values that go on from it. */
static int prepare_class(pm_plan *plan, pm_slice code, pm_leaf_plan *out, pm_error *err)
{
    const pm_class_tree *classes;
    int rc = pm_searcher_classes(&classes, plan->searcher, err);
    uint32_t number = rc == 0 ? pm_class_find(classes, code) : PM_NO_CLASS;
    if (rc == 0)
        rc = pm_searcher_view(&out->view, plan->searcher, pm_slice_of("class"),
                              number == PM_NO_CLASS ? PM_VIEW_CODES : PM_VIEW_CLASSES, err);
    if (rc < 0)
        return rc;
    pm_buffer key = {0};
    pm_buffer scratch = {0};
    pm_write_code_key(&key, &scratch, code);
    if (number != PM_NO_CLASS)
        out->numbers = pm_view_find(out->view, pm_class_code(classes, number));
    else if (key.size > 0)
        out->numbers = pm_view_find_prefix(out->view, pm_buffer_slice(&key));
    out->records = pm_view_records(out->view, out->numbers);
    rc = key.failed ? pm_fail_memory(err) : 0;
    PM_FREE_BUFFERS(&key, &scratch);
    return rc;
}

/* A long value is known by its start, as in a facet. */
static int prepare_value(pm_plan *plan, const pm_leaf *leaf, pm_leaf_plan *out, pm_error *err)
{
    int rc = pm_searcher_view(&out->view, plan->searcher, pm_query_string(plan->query, leaf->field),
                              PM_VIEW_SPELLING, err);
    if (rc == 0) {
        pm_slice value = pm_query_string(plan->query, leaf->text);
        out->numbers = pm_view_find(out->view, value);
        if (out->numbers.count == 0 && value.size >= PM_CELL_LIMIT) {
            char cut[PM_CELL_LIMIT + sizeof "\u2026"];
            snprintf(cut, sizeof cut, "%.*s\u2026",
                     PM_SLICE_ARGS(pm_cell_text(pm_slice_at(value.data, PM_CELL_LIMIT))));
            out->numbers = pm_view_find(out->view, pm_slice_of(cut));
        }
        out->records = pm_view_records(out->view, out->numbers);
    }
    return rc;
}

static int prepare_leaf(pm_plan *plan, const pm_leaf *leaf, pm_leaf_plan *out, pm_error *err)
{
    if (is_gathered(leaf) && !(out->gathered = calloc(plan->segment_count + 1, sizeof(pm_buffer))))
        return pm_fail_memory(err);
    if (leaf->kind == PM_LEAF_CLASS)
        return prepare_class(plan, pm_query_string(plan->query, leaf->text), out, err);
    if (leaf->kind == PM_LEAF_VALUE)
        return prepare_value(plan, leaf, out, err);
    bool is_range = leaf->kind == PM_LEAF_RANGE;
    if (!is_range && leaf->kind != PM_LEAF_ORIGIN)
        return 0;
    int rc = pm_searcher_view(&out->view, plan->searcher, pm_query_string(plan->query, leaf->field),
                              is_range ? PM_VIEW_QUANTITY : PM_VIEW_WORDS, err);
    if (rc == 0 && is_range) {
        out->numbers = ranks_within(out, PM_NUMBER, leaf->numbers);
        out->dates = ranks_within(out, PM_DATE, leaf->dates);
    }
    return rc;
}

typedef struct {
    const pm_plan *plan;
    _Atomic uint64_t effort;
} gathering;

int pm_plan_check_effort(const pm_plan *plan, uint64_t effort, pm_error *err)
{
    uint64_t limit = PM_MAX(plan->searcher->snapshot->whole.words, LEAST_EFFORT_LIMIT);
    if (effort <= limit)
        return 0;
    return pm_fail(err, PM_ELIMIT,
                   "the query's patterns, phrases and field clauses expand past the limit of %llu "
                   "entries; use fewer, or rarer words",
                   (unsigned long long)limit);
}

static int spend(gathering *g, uint64_t effort, pm_error *err)
{
    return effort
               ? pm_plan_check_effort(g->plan, atomic_fetch_add(&g->effort, effort) + effort, err)
               : 0;
}

static uint64_t effort_of_positions(const pm_plan *plan, const pm_leaf *leaf)
{
    if (is_gathered(leaf) || leaf->term_count == 0 || pm_leaf_is_list(leaf))
        return 0;
    uint64_t effort = 0;
    for (size_t segment = 0; segment < plan->segment_count; segment++) {
        uint32_t rarest = UINT32_MAX;
        for (uint32_t term = leaf->first_term; term < leaf->first_term + leaf->term_count; term++)
            rarest = PM_MIN(rarest, pm_plan_list(plan, term, segment)->doc_count);
        effort += (uint64_t)rarest * leaf->term_count;
    }
    return effort;
}

static int gather_segment(void *context, unsigned worker, size_t segment, pm_error *err)
{
    (void)worker;
    gathering *g = context;
    const pm_plan *plan = g->plan;
    int rc = 0;
    for (uint32_t leaf = 0; rc == 0 && leaf < pm_query_leaf_count(plan->query); leaf++) {
        if (!plan->leaves[leaf].gathered)
            continue;
        uint64_t effort = pm_gather(plan, leaf, segment);
        rc = plan->leaves[leaf].gathered[segment].failed ? pm_fail_memory(err)
                                                         : spend(g, effort, err);
    }
    return rc;
}

static int sum_statistics(pm_plan *plan, pm_error *err)
{
    pm_buffer all = {0};
    pm_plan_write_statistics(&all, plan);
    int rc = pm_cluster_share(&all, plan->searcher->snapshot->cluster, err);
    if (rc == 0)
        rc = pm_plan_add_statistics(plan, pm_reader_of(pm_buffer_slice(&all)), err);
    pm_buffer_free(&all);
    return rc;
}

int pm_plan_make(pm_plan *plan, const pm_query *query, pm_searcher *searcher, bool weighs,
                 pm_crew *crew, pm_error *err)
{
    size_t segments = pm_snapshot_size(searcher->snapshot);
    uint32_t leaves = pm_query_leaf_count(query);
    *plan = (pm_plan){query,
                      searcher,
                      segments,
                      calloc(leaves + 1, sizeof *plan->leaves),
                      malloc((segments * pm_query_term_count(query) + 1) * sizeof *plan->lists),
                      .unit = 0};
    if (!plan->leaves || !plan->lists)
        return pm_fail_memory(err);
    look_up_terms(plan);
    int rc = pm_plan_prune(plan, err);
    bool gathers = false;
    gathering g = {plan, 0};
    for (uint32_t i = 0; rc == 0 && i < leaves; i++) {
        rc = prepare_leaf(plan, pm_query_leaf(query, i), &plan->leaves[i], err);
        if (rc == 0)
            rc = spend(&g, effort_of_positions(plan, pm_query_leaf(query, i)), err);
        gathers |= plan->leaves[i].gathered != NULL;
    }
    if (rc == 0 && gathers)
        rc = pm_crew_run(crew, segments, gather_segment, &g, err);
    for (pm_leaf_plan *leaf = plan->leaves; gathers && leaf < plan->leaves + leaves; leaf++) {
        for (size_t i = 0; leaf->gathered && i < segments; i++)
            leaf->records += PM_COUNT(pm_posting, &leaf->gathered[i]);
    }
    plan->effort = g.effort;
    if (rc == 0 && weighs && searcher->snapshot->cluster)
        rc = sum_statistics(plan, err);
    return rc == 0 && weighs ? pm_plan_weigh(plan, err) : rc;
}

void pm_plan_free(pm_plan *plan)
{
    for (uint32_t leaf = 0; plan->leaves && leaf < pm_query_leaf_count(plan->query); leaf++) {
        pm_buffer *gathered = plan->leaves[leaf].gathered;
        for (size_t i = 0; gathered && i < plan->segment_count; i++)
            pm_buffer_free(&gathered[i]);
        free(gathered);
    }
    free(plan->leaves);
    free(plan->lists);
    free(plan->skips);
    free(plan->sums);
    *plan = (pm_plan){0};
}

/* The second step of planning: weights, from the statistics of the whole library. In a cluster
 * those are the records of each term, then those of each leaf, and then the effort. */
#include "query/plan.h"

#include <math.h>
#include <stdlib.h>

/* A float holds every sum of scores exactly. */
enum { SCORE_BITS = 24 };

uint64_t pm_plan_records(const pm_plan *plan, uint32_t term)
{
    uint64_t records = 0;
    for (size_t i = 0; i < plan->segment_count; i++)
        records += pm_segment_live_count(pm_plan_segment(plan, i), pm_plan_list(plan, term, i));
    return records;
}

uint64_t pm_plan_all_records(const pm_plan *plan, uint32_t term)
{
    return plan->sums ? plan->sums[term] : pm_plan_records(plan, term);
}

static size_t count_statistics(const pm_plan *plan)
{
    return pm_query_term_count(plan->query) + pm_query_leaf_count(plan->query) + 1;
}

/* Each is written after its number, and only if it is not 0. */
static void write_statistic(pm_buffer *out, uint64_t number, uint64_t value)
{
    if (value > 0)
        PM_WRITE_VARINTS(out, &number, &value);
}

void pm_plan_write_statistics(pm_buffer *out, const pm_plan *plan)
{
    for (uint32_t i = 0; i < pm_query_leaf_count(plan->query); i++) {
        const pm_leaf *leaf = pm_query_leaf(plan->query, i);
        for (uint32_t term = leaf->first_term;
             !plan->leaves[i].gathered && term < leaf->first_term + leaf->term_count; term++)
            write_statistic(out, term, pm_plan_records(plan, term));
        write_statistic(out, pm_query_term_count(plan->query) + i, plan->leaves[i].records);
    }
    write_statistic(out, count_statistics(plan) - 1, plan->effort);
}

int pm_plan_add_statistics(pm_plan *plan, pm_reader in, pm_error *err)
{
    size_t count = count_statistics(plan);
    if (!plan->sums && !(plan->sums = calloc(count, sizeof *plan->sums)))
        return pm_fail_memory(err);
    while (pm_reader_more(&in)) {
        uint64_t number = pm_read_varint(&in);
        if (number >= count)
            return pm_fail(err, PM_EVERSION,
                           "the ranks read the query differently; run one release on all");
        plan->sums[number] += pm_read_varint(&in);
    }
    return pm_plan_check_effort(plan, plan->sums[count - 1], err);
}

/* A phrase has the weights of all its words, and a pattern that of one word. */
static double importance_of(pm_plan *plan, uint32_t index)
{
    const pm_searcher *searcher = plan->searcher;
    const pm_leaf *leaf = pm_query_leaf(plan->query, index);
    pm_leaf_plan *out = &plan->leaves[index];
    out->all_records =
        plan->sums ? plan->sums[pm_query_term_count(plan->query) + index] : out->records;
    double idf = out->gathered ? pm_bm25_idf(&searcher->model, out->all_records) : 0;
    for (uint32_t i = 0; !out->gathered && i < leaf->term_count; i++) {
        uint64_t records = pm_plan_all_records(plan, leaf->first_term + i);
        idf += pm_bm25_idf(&searcher->model, records);
        out->records = out->all_records = i ? PM_MIN(out->records, records) : records;
    }
    double share = leaf->is_function_word ? searcher->ranking.function_word_weight : 1;
    return leaf->scores && out->all_records > 0 ? idf * leaf->boost * share : 0;
}

int pm_plan_weigh(pm_plan *plan, pm_error *err)
{
    uint32_t count = pm_query_leaf_count(plan->query);
    double *importances = malloc((count + 1) * sizeof *importances);
    if (!importances)
        return pm_fail_memory(err);
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += importances[i] = importance_of(plan, i);
    int exponent;
    frexp(total, &exponent);
    plan->unit = ldexp(1, exponent - SCORE_BITS);
    for (uint32_t i = 0; i < count; i++)
        plan->leaves[i].weight = (int32_t)(importances[i] / plan->unit);
    free(importances);
    return 0;
}

/* A query made ready for a snapshot: its terms looked up in every segment, and weighted.
 *
 * Planning is two steps with a sum between them. Each segment adds its share of the statistics,
 * which are plain numbers, and the weights then come from those of the whole library.
 */
#ifndef PM_QUERY_PLAN_H
#define PM_QUERY_PLAN_H

#include "query/query.h"
#include "query/searcher.h"
#include "team/crew.h"

typedef struct {
    uint32_t doc;
    float strength;
} pm_posting;

typedef struct {
    int32_t weight;   /* its highest score; 0 if it does not score */
    uint64_t records; /* the most live ones that it can match; of words, known only with weights */
    uint64_t all_records;       /* the same on every rank together; known only with weights */
    pm_buffer *gathered;        /* pm_posting, by segment, if no stored list answers it */
    const pm_view *view;        /* of a range, a value, a class or an origin */
    pm_rank_run numbers, dates; /* a value or class takes the first of these */
} pm_leaf_plan;

/* It starts as {0}. */
typedef struct {
    const pm_query *query;
    pm_searcher *searcher;
    size_t segment_count;
    pm_leaf_plan *leaves;
    pm_term *lists; /* by term, then by segment */
    double unit;    /* what a score of 1 is worth */
    bool *skips;    /* by segment: whether the grid rules it out; NULL if that was not asked */
    uint64_t effort;
    uint64_t *sums; /* in a cluster: its statistics, summed over the ranks */
    uint64_t cells_met, cell_count, cell_records;
} pm_plan;

/* Without `weighs`, the plan is only fit for matching. With it, this is a step of the cluster. */
int pm_plan_make(pm_plan *plan, const pm_query *query, pm_searcher *searcher, bool weighs,
                 pm_crew *crew, pm_error *err);
void pm_plan_free(pm_plan *plan);

/* In place of that step, so that many plans can take one together: every rank writes the statistics
 * of a plan without weights, adds those of every rank to it, and weighs it. */
void pm_plan_write_statistics(pm_buffer *out, const pm_plan *plan);
int pm_plan_add_statistics(pm_plan *plan, pm_reader in, pm_error *err);
int pm_plan_weigh(pm_plan *plan, pm_error *err);

/* Has the start of each list fetched again, for a plan that has had to wait. */
void pm_plan_prefetch(const pm_plan *plan);

static inline pm_term *pm_plan_list(const pm_plan *plan, uint32_t term, size_t segment)
{
    return &plan->lists[term * plan->segment_count + segment];
}

static inline pm_segment *pm_plan_segment(const pm_plan *plan, size_t index)
{
    return pm_snapshot_segment(plan->searcher->snapshot, index);
}

/* The live records that have a term: here, and on every rank. */
uint64_t pm_plan_records(const pm_plan *plan, uint32_t term);
uint64_t pm_plan_all_records(const pm_plan *plan, uint32_t term);

/* Fails if so many entries of lists are more than a query may read. */
int pm_plan_check_effort(const pm_plan *plan, uint64_t effort, pm_error *err);

/* Whether the leaf is exactly one stored list. */
static inline bool pm_leaf_is_list(const pm_leaf *leaf)
{
    return (leaf->kind == PM_LEAF_WORD || leaf->kind == PM_LEAF_PHRASE) && leaf->term_count == 1 &&
           leaf->field == PM_NONE;
}

/* Fills in `skips` and the cells, if the query filters on placed fields. */
int pm_plan_prune(pm_plan *plan, pm_error *err);

/* Fills in the live records of a segment that a gathered leaf matches. Returns about how many
 * entries of lists it has read. */
uint64_t pm_gather(const pm_plan *plan, uint32_t leaf, size_t segment);

#endif

/* A query made ready for a snapshot: its terms looked up in every segment, and weighted.
 *
 * Planning is two steps with a sum between them. Each segment adds its share of the statistics,
 * which are plain numbers, and the weights then come from those of the whole library.
 */
#ifndef PM_QUERY_PLAN_H
#define PM_QUERY_PLAN_H

#include "query/bm25.h"
#include "query/query.h"

typedef struct {
    uint32_t doc, freq;
} pm_posting;

/* What one term of the query is in one segment. */
typedef struct {
    pm_term list;
    pm_buffer gathered; /* pm_posting: for a leaf that no one stored list answers */
} pm_lookup;

/* It starts as {0}. */
typedef struct {
    const pm_query *query;
    const pm_snapshot *library;
    const pm_bm25 *model;
    pm_lookup *lookups;   /* by segment, then by term */
    uint64_t *statistics; /* by term: the live records that have it */
    float *weights;       /* by leaf */
    uint32_t *children;   /* the nodes, by parent and then in the order in which to match them */
    uint32_t *child_ends; /* by node: where its children end */
} pm_plan;

int pm_plan_make(pm_plan *plan, const pm_query *query, const pm_snapshot *library,
                 const pm_bm25 *model, pm_error *err);
void pm_plan_free(pm_plan *plan);

static inline bool pm_leaf_is_gathered(const pm_leaf *leaf)
{
    return leaf->kind != PM_LEAF_PHRASE && (leaf->kind != PM_LEAF_WORD || leaf->field != PM_NONE);
}

/* Whether the leaf is exactly one stored list. */
static inline bool pm_leaf_is_list(const pm_leaf *leaf)
{
    return !pm_leaf_is_gathered(leaf) && leaf->term_count == 1 && leaf->field == PM_NONE;
}

static inline pm_lookup *pm_plan_lookup(const pm_plan *plan, size_t segment, uint32_t term)
{
    return &plan->lookups[segment * pm_query_term_count(plan->query) + term];
}

/* The segment's number for the leaf's field; PM_NONE if either has none. */
uint32_t pm_leaf_field(const pm_query *query, const pm_leaf *leaf, const pm_segment *segment);

/* Lists the live records of a segment that a gathered leaf matches. */
void pm_gather(pm_buffer *postings, const pm_query *query, const pm_leaf *leaf,
               pm_segment *segment);

#endif

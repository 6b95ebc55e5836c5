#include "query/plan.h"

#include "base/sort.h"

#include <stdlib.h>

uint32_t pm_leaf_field(const pm_query *query, const pm_leaf *leaf, const pm_segment *segment)
{
    if (leaf->field == PM_NONE)
        return PM_NONE;
    return pm_interner_find(&segment->fields, pm_interner_string(&query->strings, leaf->field));
}

/* Returns false if memory runs out. */
static bool look_up(pm_plan *plan, size_t index, const pm_leaf *leaf)
{
    pm_segment *segment = pm_snapshot_segment(plan->library, index);
    for (uint32_t term = leaf->first_term; term < leaf->first_term + leaf->term_count; term++) {
        pm_lookup *lookup = pm_plan_lookup(plan, index, term);
        if (pm_leaf_is_gathered(leaf)) {
            pm_gather(&lookup->gathered, plan->query, leaf, segment);
            plan->statistics[term] += PM_COUNT(pm_posting, &lookup->gathered);
            return !lookup->gathered.failed;
        }
        pm_slice text = pm_query_term(plan->query, term);
        lookup->list = leaf->kind == PM_LEAF_WORD ? pm_segment_find_stem(segment, text)
                                                  : pm_dictionary_find(&segment->words, text);
        plan->statistics[term] += pm_segment_live_count(segment, &lookup->list);
    }
    return true;
}

/* Sets a leaf's weight, and returns the most records that it can match. */
static uint64_t weigh(pm_plan *plan, uint32_t index)
{
    const pm_leaf *leaf = pm_query_leaf(plan->query, index);
    uint64_t rarest = UINT64_MAX;
    uint32_t count = pm_leaf_is_gathered(leaf) ? 1 : leaf->term_count;
    for (uint32_t term = leaf->first_term; term < leaf->first_term + count; term++) {
        plan->weights[index] += pm_bm25_idf(plan->model, plan->statistics[term]);
        rarest = PM_MIN(rarest, plan->statistics[term]);
    }
    return rarest;
}

/* Orders each group's children by role and then rarest first. `items` has two for each node. */
static void order_children(pm_plan *plan, pm_sort_item *items)
{
    enum { COST_BITS = 40, ROLE_BITS = 2 };
    const uint64_t group_cost = ((uint64_t)1 << COST_BITS) - 1;
    uint32_t count = pm_query_node_count(plan->query);
    for (uint32_t i = 0; i < count; i++) {
        const pm_node *node = pm_query_node(plan->query, i);
        uint64_t cost = node->leaf != PM_NONE ? weigh(plan, node->leaf) : group_cost;
        uint64_t parent = PM_MIN(node->parent, count);
        items[i] = (pm_sort_item){(parent << ROLE_BITS | node->role) << COST_BITS | cost, i};
        if (node->parent != PM_NONE)
            plan->child_ends[node->parent]++;
    }
    pm_radix_sort(items, items + count, count);
    for (uint32_t i = 0; i < count; i++) {
        plan->children[i] = items[i].value;
        plan->child_ends[i] += i ? plan->child_ends[i - 1] : 0;
    }
}

int pm_plan_make(pm_plan *plan, const pm_query *query, const pm_snapshot *library,
                 const pm_bm25 *model, pm_error *err)
{
    size_t terms = pm_query_term_count(query);
    size_t nodes = pm_query_node_count(query);
    *plan = (pm_plan){
        .query = query,
        .library = library,
        .model = model,
        .lookups = calloc(pm_snapshot_size(library) * terms + 1, sizeof *plan->lookups),
        .statistics = calloc(terms + 1, sizeof *plan->statistics),
        .weights = calloc(nodes + 1, sizeof *plan->weights),
        .children = calloc(nodes + 1, sizeof *plan->children),
        .child_ends = calloc(nodes + 1, sizeof *plan->child_ends),
    };
    pm_sort_item *items = malloc((2 * nodes + 1) * sizeof *items);
    bool ready = plan->lookups && plan->statistics && plan->weights && plan->children &&
                 plan->child_ends && items;
    for (size_t segment = 0; ready && segment < pm_snapshot_size(library); segment++) {
        for (uint32_t leaf = 0; ready && leaf < pm_query_leaf_count(query); leaf++)
            ready = look_up(plan, segment, pm_query_leaf(query, leaf));
    }
    if (ready)
        order_children(plan, items);
    free(items);
    return ready ? 0 : pm_fail_memory(err);
}

void pm_plan_free(pm_plan *plan)
{
    size_t count =
        plan->lookups ? pm_snapshot_size(plan->library) * pm_query_term_count(plan->query) : 0;
    for (size_t i = 0; i < count; i++)
        pm_buffer_free(&plan->lookups[i].gathered);
    free(plan->lookups);
    free(plan->statistics);
    free(plan->weights);
    free(plan->children);
    free(plan->child_ends);
}

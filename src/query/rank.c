#include "query/rank.h"

#include "base/sort.h"
#include "query/best_blocks.h"
#include "query/slices.h"

#include <stdlib.h>

/* The threshold rises only between windows, and each window has a cost. So windows are sized for
 * about this many decoded records. */
enum { LEAST_WORK = 256, MOST_WORK = 1024, LEAST_WINDOW = 512 };

typedef struct {
    pm_top_hits *tops;     /* by worker */
    _Atomic int32_t floor; /* the highest of their thresholds */
} ranking;

static void rank_window(pm_top_hits *top, pm_tree *tree, pm_window window)
{
    pm_scorer *root = tree->root;
    pm_scene *scene = &tree->scene;
    int32_t floor = top->threshold.least;
    int32_t bound = floor > 0 ? pm_scorer_bound(root, window) : root->weight;
    if (bound == floor)
        window.to = pm_top_hits_end_of_ties(top, scene->segment, window.from, window.to);
    if (bound < floor || window.to <= window.from)
        return;
    pm_batch batch = pm_borrow_batch(scene, window.to - window.from);
    root->kind->collect(root, window, floor, &batch);
    pm_batch_keep_live(&batch, scene->segment);
    pm_top_hits_offer_batch(top, (uint32_t)scene->segment_index, batch.docs, batch.scores,
                            batch.count);
    scene->room = batch.docs;
}

static void rank_slice(void *context, unsigned worker, pm_tree *tree, pm_window slice)
{
    ranking *r = context;
    pm_top_hits *top = &r->tops[worker];
    pm_scene *scene = &tree->scene;
    if (scene->window_size == 0) {
        uint64_t size = (uint64_t)scene->segment->doc_count * LEAST_WORK / tree->root->cost;
        scene->window_size = top->threshold.least ? 8 * LEAST_WINDOW
                                                  : (uint32_t)PM_CLAMP(size - size % LEAST_WINDOW,
                                                                       LEAST_WINDOW, PM_WINDOW);
    }
    for (uint32_t from = slice.from, to; from < slice.to; from = to) {
        int32_t shared = atomic_load_explicit(&r->floor, memory_order_relaxed);
        if (top->threshold.least > shared)
            atomic_store_explicit(&r->floor, top->threshold.least, memory_order_relaxed);
        else
            top->threshold.least = shared;
        scene->window_size = PM_MIN(scene->window_size, scene->window_limit);
        to = from + PM_MIN(scene->window_size, slice.to - from);
        scene->work = 0;
        rank_window(top, tree, (pm_window){from, to});
        if (scene->work < LEAST_WORK)
            scene->window_size *= 2;
        else if (scene->work > MOST_WORK)
            scene->window_size = PM_MAX(scene->window_size / 128 * 64, LEAST_WINDOW);
    }
}

/* If one word is enough for a hit, the best records of the weightiest give a floor to start from.
 * The common words are then weak from the first window on. */
static int32_t first_floor(const pm_plan *plan, size_t limit)
{
    const pm_query *query = plan->query;
    uint32_t root = pm_query_node_count(query) - 1;
    uint32_t chosen = PM_NONE;
    for (uint32_t i = 0; i < root; i++) {
        const pm_node *node = pm_query_node(query, i);
        if (node->parent != root)
            continue;
        if (node->role != PM_OPTIONAL)
            return 0;
        if (node->leaf != PM_NONE && pm_leaf_is_list(pm_query_leaf(query, node->leaf)) &&
            plan->leaves[node->leaf].records >= limit &&
            (chosen == PM_NONE || plan->leaves[node->leaf].weight > plan->leaves[chosen].weight))
            chosen = node->leaf;
    }
    if (chosen == PM_NONE)
        return 0;
    pm_top_hits top = {{.limit = limit}, .library = plan->searcher->snapshot};
    pm_best_of_list(&top, plan, chosen);
    int32_t floor = top.threshold.least;
    pm_top_hits_free(&top);
    return floor;
}

static int rank_slices(pm_top_hits *top, const pm_plan *plan, pm_crew *crew, pm_error *err)
{
    ranking r = {pm_top_hits_fork(top, pm_crew_size(crew)),
                 top->threshold.least ? top->threshold.least
                                      : first_floor(plan, top->threshold.limit)};
    if (!r.tops)
        return pm_fail_memory(err);
    int rc = pm_run_slices(&(pm_slice_job){plan, true, rank_slice, &r}, crew, err);
    pm_top_hits_join(top, r.tops, pm_crew_size(crew));
    return rc;
}

int pm_rank(pm_top_hits *top, const pm_plan *plan, pm_crew *crew, pm_error *err)
{
    uint32_t nodes = pm_query_node_count(plan->query);
    int rc = 0;
    if (nodes == 1 && pm_leaf_is_list(pm_query_leaf(plan->query, 0)))
        pm_best_of_list(top, plan, 0);
    else if (nodes > 0)
        rc = rank_slices(top, plan, crew, err);
    pm_top_hits_sort(top);
    return rc == 0 && (top->hits.failed || top->threshold.heap.failed) ? pm_fail_memory(err) : rc;
}

int pm_rescore(pm_buffer *hits, const pm_plan *plan, uint32_t node, pm_error *err)
{
    size_t count = PM_COUNT(pm_hit, hits);
    if (count == 0)
        return 0;
    pm_hit *hit = PM_ITEMS(pm_hit, hits);
    pm_sort_item *items = malloc(2 * count * sizeof *items);
    pm_tree tree = {0};
    bool ready = items && pm_tree_make(&tree, plan, node, true);
    for (uint32_t i = 0; ready && i < count; i++)
        items[i] = (pm_sort_item){(uint64_t)hit[i].segment << 32 | hit[i].doc, i};
    if (ready)
        pm_radix_sort(items, items + count, count);
    bool is_open = false;
    for (size_t i = 0; ready && i < count; i++) {
        pm_hit *next = &hit[items[i].value];
        if (i == 0 || next->segment != tree.scene.segment_index)
            is_open = pm_tree_open(&tree, next->segment);
        next->score = is_open ? pm_tree_score(&tree, next->doc) : -1;
    }
    free(items);
    return pm_tree_free(&tree) && ready ? 0 : pm_fail_memory(err);
}

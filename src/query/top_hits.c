#include "query/top_hits.h"

static int best_first(const void *a, const void *b)
{
    const pm_hit *left = a;
    const pm_hit *right = b;
    return left->score != right->score ? PM_COMPARE(right->score, left->score)
                                       : pm_order_compare(left->order, right->order);
}

static void sift_down(pm_hit *heap, size_t count, size_t at)
{
    pm_hit sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && best_first(&heap[child + 1], &heap[child]) > 0;
        if (best_first(&heap[child], &sinking) < 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

void pm_top_hits_offer(pm_top_hits *top, pm_hit hit)
{
    if (PM_COUNT(pm_hit, &top->hits) < top->limit) {
        pm_buffer_append(&top->hits, &hit, sizeof hit);
        if (PM_COUNT(pm_hit, &top->hits) < top->limit)
            return;
        for (size_t at = top->limit / 2; at-- > 0;)
            sift_down(PM_ITEMS(pm_hit, &top->hits), top->limit, at);
    } else if (best_first(&hit, top->hits.data) < 0) {
        *PM_ITEMS(pm_hit, &top->hits) = hit;
        sift_down(PM_ITEMS(pm_hit, &top->hits), top->limit, 0);
    }
    top->threshold = PM_ITEMS(pm_hit, &top->hits)->score;
}

void pm_top_hits_sort(pm_top_hits *top)
{
    pm_buffer_sort(&top->hits, sizeof(pm_hit), best_first);
}

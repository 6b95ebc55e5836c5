#include "query/top_hits.h"

#include <stdlib.h>

enum { SPARE_HITS = 96, FEW_HITS = 32 };

static void sift_down(int32_t *heap, size_t count, size_t at, int32_t sinking)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += (child + 1 < count) & (heap[child + 1] < heap[child]);
        if (heap[child] >= sinking)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

void pm_threshold_add(pm_threshold *threshold, int32_t score)
{
    pm_buffer *heap = &threshold->heap;
    size_t limit = threshold->limit;
    if (PM_COUNT(int32_t, heap) < limit) {
        PM_PUSH(int32_t, heap, score);
        if (PM_COUNT(int32_t, heap) < limit)
            return;
        for (size_t at = limit / 2; at-- > 0;)
            sift_down(PM_ITEMS(int32_t, heap), limit, at, PM_ITEMS(int32_t, heap)[at]);
    } else if (score > *PM_ITEMS(int32_t, heap)) {
        sift_down(PM_ITEMS(int32_t, heap), limit, 0, score);
    }
    threshold->least = PM_MAX(threshold->least, *PM_ITEMS(int32_t, heap));
}

static void read_order(pm_top_hits *top, pm_hit *hit)
{
    if (hit->has_order)
        return;
    if (!top->readings.table || top->read_segment != hit->segment) {
        const pm_rows *rows = &pm_snapshot_segment(top->library, hit->segment)->rows;
        top->read_segment = hit->segment;
        top->readings = (pm_numbers){.table = &rows->numbers[PM_ROW_READING]};
        top->places = (pm_numbers){.table = &rows->numbers[PM_ROW_PLACE]};
    }
    hit->order =
        (pm_order){pm_numbers_at(&top->readings, hit->doc), pm_numbers_at(&top->places, hit->doc)};
    hit->has_order = true;
}

static int best_first(const void *a, const void *b)
{
    const pm_hit *left = a;
    const pm_hit *right = b;
    return left->score != right->score ? PM_COMPARE(right->score, left->score)
                                       : pm_order_compare(left->order, right->order);
}

static void sort_few(pm_top_hits *top, pm_hit *hits, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        pm_hit rising = hits[i];
        size_t to = i;
        for (; to > 0 && hits[to - 1].score <= rising.score; to--) {
            if (hits[to - 1].score == rising.score) {
                read_order(top, &hits[to - 1]);
                read_order(top, &rising);
                if (best_first(&hits[to - 1], &rising) < 0)
                    break;
            }
            hits[to] = hits[to - 1];
        }
        hits[to] = rising;
    }
}

static void drop_below_threshold(pm_top_hits *top)
{
    pm_hit *hits = PM_ITEMS(pm_hit, &top->hits);
    size_t kept = 0;
    for (size_t i = 0; i < PM_COUNT(pm_hit, &top->hits); i++) {
        hits[kept] = hits[i];
        kept += hits[kept].score >= top->threshold.least;
    }
    top->hits.size = kept * sizeof *hits;
}

void pm_top_hits_sort(pm_top_hits *top)
{
    drop_below_threshold(top);
    pm_hit *hits = PM_ITEMS(pm_hit, &top->hits);
    size_t count = PM_COUNT(pm_hit, &top->hits);
    if (count <= FEW_HITS) {
        sort_few(top, hits, count);
    } else {
        for (size_t i = 0; i < count; i++)
            read_order(top, &hits[i]);
        qsort(hits, count, sizeof *hits, best_first);
    }
    if (count > top->threshold.limit) {
        top->hits.size = top->threshold.limit * sizeof *hits;
        top->last = hits[top->threshold.limit - 1];
    }
}

int pm_top_hits_share(pm_buffer *best, pm_top_hits *top, pm_error *err)
{
    for (size_t i = 0; i < PM_COUNT(pm_hit, &top->hits); i++)
        read_order(top, PM_ITEMS(pm_hit, &top->hits) + i);
    pm_buffer_assign(best, pm_buffer_slice(&top->hits));
    int rc = pm_cluster_share(best, top->library->cluster, err);
    pm_buffer_sort(best, sizeof(pm_hit), best_first);
    best->size = PM_MIN(PM_COUNT(pm_hit, best), top->threshold.limit) * sizeof(pm_hit);
    return rc;
}

static bool loses_tie(const pm_top_hits *top, pm_order order)
{
    return pm_order_compare(order, top->last.order) > 0;
}

static void offer(pm_top_hits *top, pm_hit hit)
{
    if (top->last.has_order && hit.score == top->last.score) {
        read_order(top, &hit);
        if (loses_tie(top, hit.order))
            return;
    }
    pm_buffer_append(&top->hits, &hit, sizeof hit);
    size_t limit = top->threshold.limit;
    if (limit == SIZE_MAX)
        return;
    pm_threshold_add(&top->threshold, hit.score);
    size_t count = PM_COUNT(pm_hit, &top->hits);
    if (count < SPARE_HITS || (count - SPARE_HITS) / 2 < limit)
        return;
    drop_below_threshold(top);
    if (PM_COUNT(pm_hit, &top->hits) > limit + (count - limit) / 2)
        pm_top_hits_sort(top);
}

void pm_top_hits_offer_batch(pm_top_hits *top, uint32_t segment, const uint32_t *docs,
                             const int32_t *scores, size_t count)
{
    int32_t least = top->threshold.least;
    for (size_t i = 0; i < count; i++) {
        if (PM_UNLIKELY(scores[i] >= least)) {
            offer(top, (pm_hit){scores[i], segment, .doc = docs[i]});
            least = top->threshold.least;
        }
    }
}

pm_top_hits *pm_top_hits_fork(const pm_top_hits *top, unsigned count)
{
    pm_top_hits *parts = malloc(count * sizeof *parts);
    for (unsigned i = 0; parts && i < count; i++)
        parts[i] = (pm_top_hits){{.limit = top->threshold.limit}, .library = top->library};
    return parts;
}

void pm_top_hits_join(pm_top_hits *top, pm_top_hits *parts, unsigned count)
{
    *top = parts[0];
    for (pm_top_hits *part = parts + 1; part < parts + count; part++) {
        top->threshold.least = PM_MAX(top->threshold.least, part->threshold.least);
        for (size_t i = 0; i < PM_COUNT(pm_hit, &part->hits); i++) {
            pm_hit hit = PM_ITEMS(pm_hit, &part->hits)[i];
            if (hit.score >= top->threshold.least)
                offer(top, hit);
        }
        top->hits.failed |= !pm_top_hits_free(part);
    }
    free(parts);
}

uint32_t pm_top_hits_end_of_ties(const pm_top_hits *top, const pm_segment *segment, uint32_t from,
                                 uint32_t to)
{
    if (!top->last.has_order || top->last.score != top->threshold.least)
        return to;
    pm_numbers readings = {.table = &segment->rows.numbers[PM_ROW_READING]};
    pm_numbers places = {.table = &segment->rows.numbers[PM_ROW_PLACE]};
    while (to > from && loses_tie(top, (pm_order){pm_numbers_least(&readings, to - 1),
                                                  pm_numbers_least(&places, to - 1)}))
        to = (to - 1) / PM_GROUP_ROWS * PM_GROUP_ROWS;
    return to;
}

bool pm_top_hits_free(pm_top_hits *top)
{
    bool failed = top->hits.failed || top->threshold.heap.failed;
    pm_buffer_free(&top->hits);
    pm_buffer_free(&top->threshold.heap);
    return !failed;
}

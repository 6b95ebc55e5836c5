#include "query/facets.h"

#include <stdlib.h>

typedef struct {
    uint64_t count;
    uint32_t rank;
} counted;

static int commonest_first(const void *a, const void *b)
{
    const counted *left = a;
    const counted *right = b;
    return left->count != right->count ? PM_COMPARE(right->count, left->count)
                                       : PM_COMPARE(left->rank, right->rank);
}

/* Returns the count that a later value has to pass. */
static uint64_t keep_commonest(pm_buffer *values, size_t limit)
{
    pm_buffer_sort(values, sizeof(counted), commonest_first);
    if (PM_COUNT(counted, values) < limit)
        return 0;
    values->size = limit * sizeof(counted);
    return PM_ITEMS(counted, values)[limit - 1].count;
}

static pm_slice label_of(const pm_view *view, uint32_t rank)
{
    uint32_t number =
        view->classes ? pm_class_find(view->classes, pm_view_key(view, rank)) : PM_NO_CLASS;
    return number == PM_NO_CLASS ? pm_slice_of(NULL) : pm_class_name(view->classes, number);
}

pm_facet *pm_facet_of(const pm_facet_tally *tally, size_t limit)
{
    const uint64_t *counts = PM_ITEMS(uint64_t, &tally->counts);
    pm_buffer best = {0};
    uint64_t distinct = 0;
    uint64_t least = 0;
    for (uint32_t rank = 1; rank < PM_COUNT(uint64_t, &tally->counts); rank++) {
        distinct += counts[rank] > 0;
        if (counts[rank] <= least)
            continue;
        PM_PUSH(counted, &best, {counts[rank], rank});
        if (PM_COUNT(counted, &best) / 4 >= limit)
            least = keep_commonest(&best, limit);
    }
    keep_commonest(&best, limit);

    size_t count = PM_COUNT(counted, &best);
    size_t size = sizeof(pm_facet) + count * sizeof(pm_facet_value) + tally->view->field.size + 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = PM_ITEMS(counted, &best)[i].rank;
        size += pm_view_key(tally->view, rank).size + label_of(tally->view, rank).size + 2;
    }
    pm_facet *facet = best.failed ? NULL : malloc(size);
    if (facet) {
        pm_facet_value *values = (pm_facet_value *)(facet + 1);
        char *end = (char *)(values + count);
        *facet = (pm_facet){pm_copy_string(&end, pm_buffer_slice(&tally->view->field)), values,
                            count, distinct, counts ? counts[0] : 0};
        for (size_t i = 0; i < count; i++) {
            counted value = PM_ITEMS(counted, &best)[i];
            values[i] = (pm_facet_value){pm_copy_string(&end, pm_view_key(tally->view, value.rank)),
                                         .count = value.count};
            values[i].label = pm_copy_string(&end, label_of(tally->view, value.rank));
        }
    }
    pm_buffer_free(&best);
    return facet;
}

void pm_write_facet(pm_buffer *out, const pm_facet *facet)
{
    PM_WRITE_VARINTS(out, &facet->missing, &facet->distinct);
    for (size_t i = 0; i < facet->value_count; i++) {
        pm_write_sized(out, pm_slice_of(facet->values[i].text));
        pm_write_varint(out, facet->values[i].count);
    }
}

typedef struct {
    pm_slice text;
    uint64_t count;
} spelt;

static int by_text(const void *a, const void *b)
{
    return pm_slice_compare(((const spelt *)a)->text, ((const spelt *)b)->text);
}

pm_facet *pm_merge_facets(pm_reader *readers, size_t count, const pm_view *view, size_t limit)
{
    pm_buffer values = {0};
    uint64_t missing = 0;
    for (pm_reader *in = readers; in < readers + count; in++) {
        missing += pm_read_varint(in);
        for (uint64_t left = pm_read_varint(in); left > 0; left--) {
            pm_slice text = pm_read_sized(in);
            PM_PUSH(spelt, &values, {text, pm_read_varint(in)});
        }
    }
    pm_buffer_sort(&values, sizeof(spelt), by_text);

    /* A view of just these values, without any records. */
    pm_view joint = {.field = view->field, .classes = view->classes};
    pm_facet_tally tally = {.view = &joint};
    PM_PUSH(uint64_t, &tally.counts, missing);
    for (size_t i = 0; !values.failed && i < PM_COUNT(spelt, &values); i++) {
        spelt value = PM_ITEMS(spelt, &values)[i];
        uint32_t number = pm_intern(&joint.keys, value.text);
        if (number == PM_COUNT(uint32_t, &joint.keys_by_rank)) {
            PM_PUSH(uint32_t, &joint.keys_by_rank, number);
            PM_PUSH(uint64_t, &tally.counts, 0);
        }
        values.failed =
            number == PM_NOT_INTERNED || joint.keys_by_rank.failed || tally.counts.failed;
        if (!values.failed)
            PM_ITEMS(uint64_t, &tally.counts)[number + 1] += value.count;
    }
    pm_facet *facet = values.failed || tally.counts.failed ? NULL : pm_facet_of(&tally, limit);
    pm_interner_free(&joint.keys);
    PM_FREE_BUFFERS(&values, &joint.keys_by_rank, &tally.counts);
    return facet;
}

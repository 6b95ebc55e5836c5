/* A radix sort, for the large sorts of a load. */
#ifndef PM_BASE_SORT_H
#define PM_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t value;
} pm_sort_item;

/* Sorts by key. `scratch` has room for `count` items. */
void pm_radix_sort(pm_sort_item *items, pm_sort_item *scratch, size_t count);

#endif

/* Tells at one look that the library lacks an id, which otherwise takes a search of every segment.
 * It starts as {0}, and then passes every id. */
#ifndef PM_LOAD_ID_FILTER_H
#define PM_LOAD_ID_FILTER_H

#include "index/snapshot.h"
#include "placement/hashing.h"

typedef struct {
    pm_buffer bits; /* by the high bits of a hash */
    unsigned shift;
} pm_id_filter;

/* Builds it if so many bytes of input will repay that. */
void pm_id_filter_build(pm_id_filter *filter, const pm_snapshot *library, uint64_t input_size);

static inline pm_address pm_id_filter_find(const pm_id_filter *filter, const pm_snapshot *library,
                                           pm_slice id)
{
    return filter->bits.size == 0 ||
                   pm_bit_test(PM_ITEMS(uint64_t, &filter->bits), pm_id_hash(id) >> filter->shift)
               ? pm_snapshot_find_id(library, id)
               : (pm_address){0};
}

#endif

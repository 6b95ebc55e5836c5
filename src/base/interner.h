/* Numbers distinct strings from 0, in order of first appearance. It starts as {0}. */
#ifndef PM_BASE_INTERNER_H
#define PM_BASE_INTERNER_H

#include "base/buffer.h"

typedef struct {
    pm_buffer text;
    pm_buffer ends;  /* size_t: where each string ends in `text` */
    pm_buffer slots; /* open addressing */
} pm_interner;

#define PM_NOT_INTERNED UINT32_MAX

/* Returns the number of the string, new or old; PM_NOT_INTERNED when memory runs out. */
uint32_t pm_intern(pm_interner *interner, pm_slice string);

uint32_t pm_interner_find(const pm_interner *interner, pm_slice string);

/* Valid until the next pm_intern(). */
pm_slice pm_interner_string(const pm_interner *interner, uint32_t number);

static inline uint32_t pm_interner_count(const pm_interner *interner)
{
    return (uint32_t)PM_COUNT(size_t, &interner->ends);
}

static inline size_t pm_interner_footprint(const pm_interner *interner)
{
    return interner->text.size + interner->ends.size + interner->slots.size;
}

/* Forgets every string, and keeps the memory. */
void pm_interner_clear(pm_interner *interner);
void pm_interner_free(pm_interner *interner);

#endif

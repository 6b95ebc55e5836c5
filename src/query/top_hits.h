/* The best hits so far: by score, and among equal scores by load order. */
#ifndef PM_QUERY_TOP_HITS_H
#define PM_QUERY_TOP_HITS_H

#include "base/record.h"

/* Plain numbers, so that a list of hits can be sent as bytes and merged elsewhere. */
typedef struct {
    float score;
    uint32_t segment, doc;
    pm_order order;
} pm_hit;

/* Starts as {limit}; the limit is above 0. */
typedef struct {
    size_t limit;
    float threshold; /* a lower score cannot enter; an equal one still may */
    pm_buffer hits;  /* a heap, with the worst on top */
} pm_top_hits;

void pm_top_hits_offer(pm_top_hits *top, pm_hit hit);

/* Puts the best first. Nothing can be offered afterwards. */
void pm_top_hits_sort(pm_top_hits *top);

#endif

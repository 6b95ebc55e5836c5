/* The best hits so far: by score, and among equal scores by load order. */
#ifndef PM_QUERY_TOP_HITS_H
#define PM_QUERY_TOP_HITS_H

#include "index/snapshot.h"

/* The lowest of the best scores so far. It starts as {limit}, which is above 0. */
typedef struct {
    size_t limit;
    int32_t least; /* 0 until there are that many */
    pm_buffer heap;
} pm_threshold;

void pm_threshold_add(pm_threshold *threshold, int32_t score);

/* Plain numbers, so that a list of hits can be sent as bytes and merged elsewhere. */
typedef struct {
    int32_t score;
    uint32_t segment, doc;
    bool has_order; /* reading it is slow, so that waits until a tie needs it */
    pm_order order;
} pm_hit;

/* It starts as {{limit}, library}. */
typedef struct {
    pm_threshold threshold; /* a lower score cannot enter; an equal one still may */
    const pm_snapshot *library;
    pm_buffer hits; /* the best, among others */
    pm_hit last;    /* of the best when they were last sorted, if it has its order */
    uint32_t read_segment;
    pm_numbers readings, places;
} pm_top_hits;

/* Offers records of one segment. One with a negative score is passed over. */
void pm_top_hits_offer_batch(pm_top_hits *top, uint32_t segment, const uint32_t *docs,
                             const int32_t *scores, size_t count);

/* Makes an empty one like `top` for each of some workers; NULL if memory runs out. Joining moves
 * their hits into `top`, which is empty, and frees them. */
pm_top_hits *pm_top_hits_fork(const pm_top_hits *top, unsigned count);
void pm_top_hits_join(pm_top_hits *top, pm_top_hits *parts, unsigned count);

/* For records that score no more than the threshold: none from the result up to `to` can enter. */
uint32_t pm_top_hits_end_of_ties(const pm_top_hits *top, const pm_segment *segment, uint32_t from,
                                 uint32_t to);

/* Leaves only the best in `hits`, in order. */
void pm_top_hits_sort(pm_top_hits *top);

/* A step, once they are sorted: fills `best` with the best of every rank's, each with its order. */
int pm_top_hits_share(pm_buffer *best, pm_top_hits *top, pm_error *err);

/* Returns false if memory had run out. */
bool pm_top_hits_free(pm_top_hits *top);

#endif

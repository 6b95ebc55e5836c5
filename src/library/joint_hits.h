/* The letters about one query in a joint search, and what its home makes of them. `letters` has a
 * reader for each rank. */
#ifndef PM_LIBRARY_JOINT_HITS_H
#define PM_LIBRARY_JOINT_HITS_H

#include "library/answering.h"

/* The hits of a rank that are wanted, which are adjacent, since it has them in order. */
typedef struct {
    uint64_t first, count;
} pm_wanted_hits;

void pm_write_offer(pm_buffer *out, const pm_hits *hits, const pm_request *request);

/* Sets the total and the facets, fills in `wanted` by rank, and appends the rank of each hit in
 * turn to `sources`, as a byte. */
int pm_merge_offers(pm_hits *hits, pm_wanted_hits *wanted, pm_buffer *sources, pm_reader *letters,
                    const pm_request *request, pm_error *err);

/* For hits that have been described. */
int pm_write_delivery(pm_buffer *out, const pm_hits *hits, const pm_request *request,
                      pm_error *err);

/* Replaces this rank's own hits. */
int pm_join_deliveries(pm_hits *hits, const pm_buffer *sources, pm_reader *letters,
                       const pm_request *request, pm_error *err);

#endif

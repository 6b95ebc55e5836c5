/* A search of every rank of a cluster. Queries go a block at a time, through four exchanges:
 *
 * 1. Every rank plans each query, and all sum the statistics.
 * 2. Each finds its best hits, and offers their scores to the query's home, one rank in turn. In a
 *    batch the home searches first, and one more exchange gives the others a floor.
 * 3. The home merges the offers, and tells each rank which of its hits are wanted.
 * 4. Those are fetched, and the home puts them together.
 */
#ifndef PM_LIBRARY_JOINT_SEARCH_H
#define PM_LIBRARY_JOINT_SEARCH_H

#include "library/answering.h"

/* Its home is rank 0, and the others learn only the total. It concludes. */
int pm_answer_jointly(pm_hits **out, const pm_request *request, const char *text, pm_crew *crew,
                      pm_error *err);

/* Calls `take` for the queries whose home this rank is. */
int pm_answer_batch_jointly(const pm_request *request, const char *const *queries, size_t count,
                            pm_crew *crew, pm_answer_fn take, void *context, pm_error *err);

#endif

/* Finds the best hits of a plan, passing over the records that cannot be among them. */
#ifndef PM_QUERY_RANK_H
#define PM_QUERY_RANK_H

#include "query/plan.h"
#include "query/top_hits.h"

/* Leaves `top` sorted. Its threshold may start above 0. */
int pm_rank(pm_top_hits *top, const pm_plan *plan, pm_crew *crew, pm_error *err);

/* Replaces the score of each pm_hit with that which a node gives it, or with -1. */
int pm_rescore(pm_buffer *hits, const pm_plan *plan, uint32_t node, pm_error *err);

#endif

/* Runs a plan over every segment. */
#ifndef PM_QUERY_EXECUTE_H
#define PM_QUERY_EXECUTE_H

#include "query/plan.h"
#include "query/top_hits.h"

/* Offers `top` every record that may belong in it. */
int pm_execute_search(pm_top_hits *top, const pm_plan *plan, pm_error *err);
int pm_execute_count(uint64_t *count, const pm_plan *plan, pm_error *err);

#endif

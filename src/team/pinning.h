/* Gives each thread of a team its own share of the permitted CPUs, spread over NUMA nodes.
 * Pinning only buys speed, so where it cannot be had the plan is NULL, which every call accepts. */
#ifndef PM_TEAM_PINNING_H
#define PM_TEAM_PINNING_H

#include <stdbool.h>

typedef struct pm_pinning pm_pinning;

/* For teams of up to that many threads. It takes milliseconds. */
pm_pinning *pm_pinning_plan(unsigned threads);
void pm_pinning_free(pm_pinning *plan);

/* Deals all the CPUs to the next team, whatever its size. It takes microseconds. */
void pm_pinning_deal(pm_pinning *plan, unsigned threads);

/* Whether the plan was made for the CPUs that this thread is permitted now. */
bool pm_pinning_fits(const pm_pinning *plan);

/* Both are called by the thread itself. OpenMP keeps its threads, so each pin must be undone. */
void pm_pin(pm_pinning *plan, unsigned thread);
void pm_unpin(pm_pinning *plan, unsigned thread);

#endif

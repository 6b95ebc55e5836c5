/* What passes between the ranks of a crawl. Their calling threads meet in rounds, while the workers
 * go on. In a round each rank hands over the links that it has found for others, and says how it
 * stands. All then know the same, so they agree on the end and on the pages that each may fetch.
 *
 * A link is in its finder's journal before it is sent, and a resumed crawl sends it again. So no
 * round has to outlast a kill.
 */
#ifndef PM_CRAWL_COURIER_H
#define PM_CRAWL_COURIER_H

#include "crawl/state.h"

/* The longest time between two rounds, in seconds. */
#define PM_TICK 0.1

/* It starts as {crawl}. */
typedef struct {
    pm_crawl *crawl;
    double pause;                /* before the next round; short while there is traffic */
    pm_letters backlog;          /* pm_place, out of the outboxes */
    size_t taken[PM_RANK_LIMIT]; /* how many of those have been sent */
} pm_courier;

/* A step, once the journal is open: gives this rank its share of the pages that are left. */
int pm_courier_start(pm_courier *courier, pm_error *err);

/* A step: adds the other ranks' reports to this one's, and ends the crawl if the job is done or a
 * rank `has_stopped` its workers. Returns 1 until all have, and every link has been handed over.
 * Without a cluster it returns 0. */
int pm_courier_meet(pm_crawl_report *report, pm_courier *courier, bool has_stopped, pm_error *err);

void pm_courier_free(pm_courier *courier);

#endif

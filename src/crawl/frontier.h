/* How links get into queues. A worker gathers those of a step, writes the step to the journal, and
 * only then queues them, so that nothing is fetched which a resumed crawl would not know of. */
#ifndef PM_CRAWL_FRONTIER_H
#define PM_CRAWL_FRONTIER_H

#include "crawl/worker.h"

uint64_t pm_link_key(pm_worker *worker, const pm_url *url, bool is_sitemap);

/* Adds a link to the step at hand, unless it is known, out of scope or too deep. A key of 0 is
 * filled in. */
int pm_frontier_gather(pm_worker *worker, const pm_url *url, pm_link link, pm_error *err);

/* The same for sized references, relative to the resolver's base. Unsound ones are passed over. */
int pm_frontier_gather_all(pm_worker *worker, pm_slice references, uint64_t depth,
                           bool are_sitemaps, pm_error *err);

/* Writes and queues what has been gathered. Call it before finishing the link that led there. */
int pm_frontier_commit(pm_worker *worker, pm_error *err);

/* Passes links from another rank on to their workers. */
int pm_frontier_deliver(pm_crawl *crawl, pm_slice links, pm_error *err);

/* Queues the links that have been passed on to this worker. */
int pm_frontier_receive(pm_worker *worker, pm_error *err);

/* A pm_replay_fn, whose context is the pm_crawl. */
int pm_frontier_replay(void *context, const pm_link *link, pm_place place, bool is_finished,
                       pm_error *err);

#endif

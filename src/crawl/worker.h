/* A worker is a thread that has the hosts which pm_host_owner() deals to its index: their queues,
 * duplicates, delays and connections. Links to other hosts go, as bytes, to their owners' inboxes,
 * by way of the courier if the owner is on another rank.
 *
 * worker.c starts requests; retries.c judges how they ended; permission.c and responses.c take what
 * came back; frontier.c queues the links that were found; and scribes.c writes the records.
 */
#ifndef PM_CRAWL_WORKER_H
#define PM_CRAWL_WORKER_H

#include "crawl/fetcher.h"
#include "crawl/harvest.h"
#include "crawl/key_set.h"
#include "crawl/schedule.h"
#include "crawl/state.h"
#include "crawl/warc_writer.h"

typedef struct {
    pm_site *site;
    bool is_for_robots; /* then it has no place, and its link only a URL */
    pm_place place;
    pm_link link;
    pm_buffer bytes; /* of the link */
} pm_request;

struct pm_worker {
    pm_crawl *crawl;
    unsigned index;
    pm_schedule schedule;
    pm_key_set seen; /* its own links, and those that it has passed on */
    /* Fingerprints of references that need no second look. Most of a page's are in its menus. */
    uint64_t settled[4096];
    pm_fetcher *fetcher;
    pm_request *requests; /* by the fetcher's slot */
    unsigned capacity;

    pm_url_resolver resolver;
    pm_harvest harvest;
    pm_warc_writer writer;
    pm_buffer found;        /* links for the next step */
    pm_crawl_report limits; /* that were met in finding them */
    pm_buffer scratch;

    pthread_mutex_t inbox_mutex;
    pm_buffer inbox; /* pm_place and link, in turn; the place is empty for another rank's */
};

/* Call pm_worker_close() whatever the result. The worker starts as {crawl, index}. */
int pm_worker_open(pm_worker *worker, const char *user_agent, pm_error *err);
void pm_worker_close(pm_worker *worker);

/* Works until the crawl is over. Whoever ends it must wake the fetcher. */
int pm_worker_run(pm_worker *worker, pm_error *err);

#endif

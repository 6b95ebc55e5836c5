/* What the workers of a crawl share: the journal, a few counters, and the outcome. */
#ifndef PM_CRAWL_STATE_H
#define PM_CRAWL_STATE_H

#include "crawl/crawl.h"
#include "crawl/journal.h"
#include "crawl/scope.h"

#include <pthread.h>
#include <stdatomic.h>

/* A host that asks for a longer wait than this, in seconds, is left for another run. */
#define PM_LONGEST_WAIT 600.0

typedef struct pm_worker pm_worker;
typedef struct pm_scribes pm_scribes;

typedef struct {
    const pm_crawl_options *options;
    pm_scope scope;
    pm_journal *journal;
    pm_worker *workers;
    unsigned worker_count;
    pm_scribes *scribes;

    atomic_uint_least64_t open;   /* links that are in a queue, in an inbox, or begun */
    atomic_uint_least64_t begun;  /* links that are being fetched, or wait for a retry */
    atomic_uint_least64_t budget; /* pages that may still be begun */
    atomic_uint_least64_t known;  /* URLs that are remembered as seen */
    atomic_bool may_get_budget;   /* from other ranks */
    atomic_bool is_starved;       /* a worker waits for that */
    atomic_bool is_over;

    pthread_mutex_t mutex; /* for the rest */
    pthread_cond_t ended;
    pm_crawl_report report;
    pm_error failure;
    pm_letters outboxes; /* pm_place, of the links for each other rank */
    pm_buffer remarks;   /* for rank 0 */
} pm_crawl;

/* Both add counts and flags. */
void pm_crawl_report_add(pm_crawl_report *sum, const pm_crawl_report *added);
void pm_crawl_count(pm_crawl *crawl, pm_crawl_report added);

/* Tells the user something about a URL. A problem is counted too. */
__attribute__((format(printf, 4, 5))) void pm_crawl_remark(pm_crawl *crawl, bool is_problem,
                                                           pm_slice url, const char *format, ...);

/* Tells the user the `remarks` of another rank. */
void pm_crawl_repeat_remarks(pm_crawl *crawl, pm_slice remarks);

/* Whether no more pages will be begun in this run. */
bool pm_crawl_is_spent(const pm_crawl *crawl);

/* Whether a worker must wait for budget from another rank. Its fetcher will then be woken. */
bool pm_crawl_awaits_budget(pm_crawl *crawl);

/* Begins a link. Returns false for a page if there is no budget. */
bool pm_crawl_begin(pm_crawl *crawl, bool is_page);

/* A link is no longer open. Call this after the links that it led to have been opened. */
void pm_crawl_release(pm_crawl *crawl, bool was_begun);

/* Releases a link that stays unfinished in the journal, for the next run to try. */
void pm_crawl_leave(pm_crawl *crawl, bool was_begun);

/* Ends the crawl if nothing is left that it may do. In a cluster only the courier can tell. */
void pm_crawl_end_if_done(pm_crawl *crawl);

/* Ends it now. `failure` may be NULL; the first is kept. */
void pm_crawl_end(pm_crawl *crawl, const pm_error *failure);

#endif

#include "crawl/worker.h"

#include "base/file.h"
#include "crawl/frontier.h"
#include "crawl/permission.h"
#include "crawl/responses.h"
#include "crawl/sitemap.h"

#include <stdlib.h>

/* A worker's requests at once, to all its hosts; and a site's sitemaps in one run. */
enum { LEAST_CAPACITY = 32, SITEMAP_LIMIT = 1000 };

#define LONGEST_SLEEP_SECONDS 10.0

int pm_worker_open(pm_worker *worker, const char *user_agent, pm_error *err)
{
    const pm_crawl_options *o = worker->crawl->options;
    pthread_mutex_init(&worker->inbox_mutex, NULL);
    worker->schedule = (pm_schedule){.delay = o->delay, .connections = o->connections};
    worker->harvest.ignores_robots = o->ignores_robots;
    worker->writer = pm_warc_writer_for(o->archive);
    worker->capacity = PM_MAX(LEAST_CAPACITY, o->connections);
    worker->requests = calloc(worker->capacity, sizeof *worker->requests);
    if (!worker->requests)
        return pm_fail_memory(err);
    pm_fetch_options fetching = {user_agent, o->proxy, o->ca_file, o->timeout, worker->capacity};
    return pm_fetcher_open(&worker->fetcher, &fetching, err);
}

void pm_worker_close(pm_worker *worker)
{
    pm_fetcher_close(worker->fetcher);
    for (unsigned slot = 0; worker->requests && slot < worker->capacity; slot++)
        pm_buffer_free(&worker->requests[slot].bytes);
    free(worker->requests);
    pm_schedule_free(&worker->schedule);
    pm_url_resolver_free(&worker->resolver);
    pm_harvest_free(&worker->harvest);
    pm_warc_writer_free(&worker->writer);
    PM_FREE_BUFFERS(&worker->seen.slots, &worker->found, &worker->scratch, &worker->inbox);
    pthread_mutex_destroy(&worker->inbox_mutex);
}

static int send_request(pm_worker *worker, const pm_request *request, pm_error *err)
{
    const pm_crawl *crawl = worker->crawl;
    pm_url url = pm_url_split(request->link.url);
    size_t limit = request->is_for_robots     ? 2 * PM_ROBOTS_LIMIT /* with room for chunking */
                   : request->link.is_sitemap ? PM_SITEMAP_SIZE_LIMIT
                                              : crawl->options->max_size;
    bool may_be_private =
        crawl->options->allows_private || pm_scope_standing(&crawl->scope, &url) == PM_NAMED;
    pm_host_begin_request(request->site->host, pm_now());
    return pm_fetcher_start(worker->fetcher, &url, limit, may_be_private, err);
}

/* Returns 1 if the link may be fetched. Otherwise it stays unfinished: it is released or, for want
 * of budget, queued again. */
static int admit(pm_worker *worker, const pm_request *request, pm_error *err)
{
    pm_crawl *crawl = worker->crawl;
    const pm_link *link = &request->link;
    pm_site *site = request->site;
    bool is_retry = request->place.attempts > 0;
    int rc = pm_robots_allow(&site->robots, pm_url_split(link->url).target, &worker->scratch, err);
    if (rc == 0) {
        if (link->depth == 0)
            pm_crawl_remark(crawl, !link->is_sitemap, link->url, "robots.txt forbids it");
        pm_crawl_count(crawl, (pm_crawl_report){.forbidden = 1});
    } else if (rc > 0 && link->is_sitemap && !is_retry && site->sitemaps++ >= SITEMAP_LIMIT) {
        if (site->sitemaps == SITEMAP_LIMIT + 1)
            pm_crawl_remark(crawl, true, link->url, "more than %d sitemaps", SITEMAP_LIMIT);
        pm_crawl_count(crawl, (pm_crawl_report){.left = 1});
    } else if (rc < 0 || is_retry || pm_crawl_begin(crawl, !link->is_sitemap)) {
        return rc;
    } else {
        return pm_schedule_add(&worker->schedule, site, request->place, true, err);
    }
    pm_crawl_release(crawl, is_retry);
    return 0;
}

/* Starts at most one request. */
static int take_turn(pm_worker *worker, pm_request *request, double now, pm_error *err)
{
    pm_site *site = request->site;
    if (pm_crawl_is_spent(worker->crawl) && pm_site_first(site)->attempts == 0) {
        pm_site_take(site); /* it stays open, and so is reported as left */
        return 0;
    }
    int rc;
    if (pm_permission_is_due(worker, site, now)) {
        rc = pm_permission_ask(worker, request, err);
        return rc < 0 ? rc : send_request(worker, request, err);
    }
    request->is_for_robots = false;
    request->place = pm_site_take(site);
    rc = pm_journal_read(&request->link, &request->bytes, worker->crawl->journal, request->place,
                         err);
    if (rc == 0)
        rc = admit(worker, request, err);
    return rc > 0 ? send_request(worker, request, err) : rc;
}

/* Lowers *wake to when there may be more to start. */
static int start_requests(pm_worker *worker, double *wake, pm_error *err)
{
    int rc = 0;
    for (int slot; rc == 0 && !worker->crawl->is_over &&
                   (slot = pm_fetcher_free_slot(worker->fetcher)) >= 0;) {
        pm_request *request = &worker->requests[slot];
        double now = pm_now();
        request->site = pm_schedule_next(&worker->schedule, now, wake);
        if (!request->site)
            break;
        bool must_wait = pm_crawl_awaits_budget(worker->crawl);
        rc = must_wait ? 0 : take_turn(worker, request, now, err);
        pm_schedule_offer(&worker->schedule, request->site);
        if (must_wait)
            break;
    }
    return rc == 0 && worker->schedule.turns.failed ? pm_fail_memory(err) : rc;
}

static int take_replies(pm_worker *worker, pm_error *err)
{
    pm_reply reply;
    int rc;
    while ((rc = pm_fetcher_next(&reply.fetched, worker->fetcher, err)) > 0) {
        const pm_request *request = &worker->requests[reply.fetched.slot];
        pm_judge_reply(&reply, worker, request);
        rc = request->is_for_robots ? pm_permission_take(worker, request, &reply, err)
                                    : pm_take_response(worker, request, &reply, err);
        if (rc < 0)
            break;
    }
    return rc;
}

int pm_worker_run(pm_worker *worker, pm_error *err)
{
    int rc = 0;
    while (rc == 0 && !worker->crawl->is_over) {
        double wake = pm_now() + LONGEST_SLEEP_SECONDS;
        rc = pm_frontier_receive(worker, err);
        if (rc == 0)
            rc = start_requests(worker, &wake, err);
        if (rc == 0)
            rc = pm_fetcher_run(worker->fetcher, PM_MAX(wake - pm_now(), 0), err);
        if (rc == 0)
            rc = take_replies(worker, err);
    }
    return rc;
}

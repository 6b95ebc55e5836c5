/* Workers are plain threads and not a pinned team: they mostly wait for the network, and curl's
 * threads for name lookups would inherit their one CPU. The calling thread keeps time, syncs,
 * and meets the other ranks. */
#include "crawl/crawl.h"

#include "base/file.h"
#include "crawl/courier.h"
#include "crawl/frontier.h"
#include "crawl/parts.h"
#include "crawl/scribes.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SYNC_SECONDS 5.0

enum { NS_PER_SECOND = 1000 * 1000 * 1000 };
enum { DEFAULT_WORKER_LIMIT = 8, CONTACT_LIMIT = 200 };

typedef struct {
    char text[CONTACT_LIMIT + 64];
} user_agent;

static user_agent user_agent_of(const pm_crawl_options *o)
{
    user_agent agent;
    snprintf(agent.text, sizeof agent.text, PM_ROBOT_NAME "/" PACKAGE_VERSION "%s%s%s",
             o->contact ? " (+" : "", o->contact ? o->contact : "", o->contact ? ")" : "");
    return agent;
}

/* It goes into a comment in an HTTP header, and must stay there. */
static bool is_sound_contact(const char *contact)
{
    size_t size = 0;
    while (contact[size] >= ' ' && contact[size] <= '~' && !strchr("()\\", contact[size]))
        size++;
    return !contact[size] && size <= CONTACT_LIMIT;
}

static int check_options(const pm_crawl_options *o, pm_error *err)
{
    if (o->contact && !is_sound_contact(o->contact))
        return pm_fail(
            err, PM_EINVAL,
            "the contact must be at most %d printable ASCII characters, without ( ) or \\",
            CONTACT_LIMIT);
    if (o->connections > PM_CONNECTION_LIMIT || o->workers > PM_WORKER_LIMIT ||
        o->retries > PM_RETRY_LIMIT || o->max_size > PM_BODY_LIMIT)
        return pm_fail(err, PM_EINVAL,
                       "the most are %d connections, %d threads, %d retries and a size of %zuM",
                       PM_CONNECTION_LIMIT, PM_WORKER_LIMIT, PM_RETRY_LIMIT,
                       PM_BODY_LIMIT / PM_MIB);
    if (o->ca_file && access(o->ca_file, R_OK) < 0)
        return pm_fail_system(err, o->ca_file, "open");
    return 0;
}

static int resolve_seed(pm_url *url, pm_url_resolver *resolver, const char *seed, pm_error *err)
{
    pm_error why;
    int rc = pm_url_resolve(url, resolver, pm_slice_of(seed), &why);
    if (rc < 0)
        return pm_fail(err, rc, "%.200s: %s", seed, why.message);
    pm_slice rest = pm_slice_from(pm_slice_of(seed), strcspn(seed, "/"));
    rest = pm_slice_from(rest, pm_slice_skip(rest, 0, "/"));
    pm_slice authority = pm_take_until(&rest, '/');
    if (memchr(authority.data, '@', authority.size))
        return pm_fail(err, PM_EINVAL, "%.*s: a user or password would end up in the archive",
                       PM_SLICE_ARGS(url->text));
    return 0;
}

static int draw_scope(pm_scope *scope, const pm_crawl_options *o, pm_error *err)
{
    pm_url_resolver resolver = {0};
    int rc = check_options(o, err);
    for (size_t i = 0; rc == 0 && i < o->seed_count; i++) {
        pm_url url;
        rc = resolve_seed(&url, &resolver, o->seeds[i], err);
        rc = rc < 0 ? rc : pm_scope_add(scope, &url, err);
    }
    for (size_t i = 0; rc == 0 && i < o->host_count; i++)
        rc = pm_scope_add_host(scope, o->hosts[i], err);
    pm_url_resolver_free(&resolver);
    return rc;
}

int pm_crawl_validate(const pm_crawl_options *options, pm_error *err)
{
    pm_scope scope = {0};
    int rc = draw_scope(&scope, options, err);
    pm_scope_free(&scope);
    return rc;
}

static int open_workers(pm_crawl *crawl, const char *agent, pm_error *err)
{
    cpu_set_t cpus;
    unsigned count = crawl->options->workers;
    if (count == 0)
        count = sched_getaffinity(0, sizeof cpus, &cpus) < 0
                    ? DEFAULT_WORKER_LIMIT
                    : PM_MIN((unsigned)CPU_COUNT(&cpus), DEFAULT_WORKER_LIMIT);
    crawl->workers = calloc(count, sizeof *crawl->workers);
    int rc = crawl->workers ? 0 : pm_fail_memory(err);
    for (; rc == 0 && crawl->worker_count < count; crawl->worker_count++) {
        pm_worker *worker = &crawl->workers[crawl->worker_count];
        *worker = (pm_worker){.crawl = crawl, .index = crawl->worker_count};
        rc = pm_worker_open(worker, agent, err);
    }
    return rc;
}

static int open_journal(pm_crawl *crawl, pm_error *err)
{
    const pm_crawl_options *o = crawl->options;
    pm_buffer name = {0};
    pm_part_name(&name, o->archive, pm_cluster_rank(o->cluster));
    const char *path = pm_buffer_string(&name);
    pm_part part;
    int rc =
        name.failed ? pm_fail_memory(err) : pm_parts_agree(&part, o->cluster, path, o->afresh, err);
    if (rc == 0)
        rc =
            pm_journal_open(&crawl->journal, path, part, o->afresh, pm_frontier_replay, crawl, err);
    pm_buffer_free(&name);
    return rc;
}

/* Queues the seeds that are new, and starts a new archive with its warcinfo record. */
static int sow(pm_crawl *crawl, const char *agent, pm_error *err)
{
    const pm_crawl_options *o = crawl->options;
    pm_worker *first = &crawl->workers[0];
    int rc = 0;
    if (pm_journal_archive_size(crawl->journal) == 0) {
        char fields[sizeof(user_agent) + 200];
        snprintf(fields, sizeof fields,
                 "software: " PM_ROBOT_NAME " " PACKAGE_VERSION
                 "\r\nformat: WARC File Format 1.1\r\nrobots: %s\r\nhttp-header-user-agent: %s\r\n",
                 o->ignores_robots ? "ignore" : "obey", agent);
        pm_step step = {.links = pm_slice_of(NULL)};
        rc = pm_warc_write_info(&step.records, &first->writer, pm_slice_of(fields), err);
        rc = rc < 0 ? rc : pm_journal_append(&(uint64_t){0}, crawl->journal, &step, err);
    }
    for (size_t i = 0; rc == 0 && i < o->seed_count; i++) {
        pm_url url;
        rc = resolve_seed(&url, &first->resolver, o->seeds[i], err);
        rc = rc < 0 ? rc : pm_frontier_gather(first, &url, (pm_link){0}, err);
    }
    if (rc == 0)
        rc = pm_frontier_commit(first, err);
    return rc < 0 ? rc : pm_journal_sync(crawl->journal, err);
}

/* Waits so long, or less if the crawl ends. */
static void rest(pm_crawl *crawl, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + (long)(seconds * NS_PER_SECOND);
    until.tv_sec += nanoseconds / NS_PER_SECOND;
    until.tv_nsec = nanoseconds % NS_PER_SECOND;
    pthread_mutex_lock(&crawl->mutex);
    if (!crawl->is_over)
        pthread_cond_clockwait(&crawl->ended, &crawl->mutex, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&crawl->mutex);
}

static pm_crawl_report own_report(pm_crawl *crawl, double began)
{
    pthread_mutex_lock(&crawl->mutex);
    pm_crawl_report report = crawl->report;
    pthread_mutex_unlock(&crawl->mutex);
    report.met_page_limit = pm_crawl_is_spent(crawl) && crawl->open > 0;
    report.left += crawl->open;
    report.all_pages = pm_journal_pages(crawl->journal);
    report.archive_bytes = pm_journal_archive_size(crawl->journal);
    report.seconds = pm_now() - began;
    return report;
}

/* Waits for a tick, or less if the crawl ends, and reports how the job then stands. */
static int wait_and_report(pm_crawl_report *report, pm_courier *courier, double began,
                           pm_error *err)
{
    double until = pm_now() + PM_TICK;
    int rc;
    do {
        rest(courier->crawl, courier->pause);
        *report = own_report(courier->crawl, began);
        rc = pm_courier_meet(report, courier, false, err);
    } while (rc > 0 && !courier->crawl->is_over && pm_now() < until);
    return PM_MIN(rc, 0);
}

static int keep_watch(pm_courier *courier, double began, pm_error *err)
{
    pm_crawl *crawl = courier->crawl;
    const pm_crawl_options *o = crawl->options;
    int rc = 0;
    for (double synced = 0; rc == 0 && !crawl->is_over;) {
        pm_crawl_report report;
        if ((rc = wait_and_report(&report, courier, began, err)) < 0)
            break;
        pthread_mutex_lock(&crawl->mutex);
        if (o->progress && o->progress(&report, o->context) != 0)
            rc = pm_fail(err, PM_ECANCELED, "stopped; the same command resumes");
        bool is_late = o->max_seconds > 0 && report.seconds >= o->max_seconds && !crawl->is_over;
        crawl->report.met_time_limit = is_late;
        pthread_mutex_unlock(&crawl->mutex);
        if (is_late)
            break;
        if (rc == 0 && report.seconds - synced >= SYNC_SECONDS) {
            rc = pm_journal_sync(crawl->journal, err);
            synced = report.seconds;
        }
    }
    return rc;
}

static void *work(void *context)
{
    pm_worker *worker = context;
    pm_error error;
    if (pm_worker_run(worker, &error) < 0)
        pm_crawl_end(worker->crawl, &error);
    return NULL;
}

static void run_workers(pm_courier *courier, double began)
{
    pm_crawl *crawl = courier->crawl;
    pm_crawl_end_if_done(crawl);
    pthread_t threads[PM_WORKER_LIMIT];
    unsigned started = 0;
    pm_error error;
    while (started < crawl->worker_count &&
           (errno = pthread_create(&threads[started], NULL, work, &crawl->workers[started])) == 0)
        started++;
    int rc = started < crawl->worker_count ? pm_fail_system(&error, NULL, "start a thread")
                                           : keep_watch(courier, began, &error);
    pm_crawl_end(crawl, rc < 0 ? &error : NULL);
    for (unsigned i = 0; i < started; i++)
        pm_fetcher_wake(crawl->workers[i].fetcher);
    for (unsigned i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pm_scribes_stop(crawl->scribes);
}

/* A link that is still on its way to its owner may be a duplicate, which must not be reported as
 * left. */
static int report_at_end(pm_crawl_report *report, pm_courier *courier, double began, pm_error *err)
{
    pm_crawl *crawl = courier->crawl;
    int rc;
    do {
        for (unsigned i = 0; i < crawl->worker_count; i++)
            pm_frontier_receive(&crawl->workers[i], NULL);
        *report = own_report(crawl, began);
        rc = pm_courier_meet(report, courier, true, err);
    } while (rc > 0);
    return crawl->failure.code ? pm_error_forward(err, &crawl->failure) : rc;
}

int pm_crawl_run(pm_crawl_report *report, const pm_crawl_options *options, pm_error *err)
{
    double began = pm_now();
    pm_crawl crawl = {
        .options = options, .mutex = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};
    pm_courier courier = {.crawl = &crawl};
    *report = (pm_crawl_report){0};
    user_agent agent = user_agent_of(options);
    int rc = draw_scope(&crawl.scope, options, err);
    if (rc == 0)
        rc = open_workers(&crawl, agent.text, err);
    if (rc == 0)
        rc = open_journal(&crawl, err);
    if (rc == 0)
        rc = sow(&crawl, agent.text, err);
    if (rc == 0)
        rc = pm_courier_start(&courier, err);
    if (rc == 0 &&
        (rc = pm_scribes_start(&crawl.scribes, &crawl, crawl.worker_count - 1, err)) == 0) {
        run_workers(&courier, began);
        rc = report_at_end(report, &courier, began, err);
    }
    int closed = pm_journal_close(crawl.journal, rc < 0 ? NULL : err);
    for (unsigned i = 0; i < crawl.worker_count; i++)
        pm_worker_close(&crawl.workers[i]);
    free(crawl.workers);
    pm_courier_free(&courier);
    pm_letters_free(&crawl.outboxes);
    pm_buffer_free(&crawl.remarks);
    pm_scope_free(&crawl.scope);
    pthread_cond_destroy(&crawl.ended);
    pthread_mutex_destroy(&crawl.mutex);
    return pm_cluster_conclude(options->cluster, rc < 0 ? rc : closed, err);
}

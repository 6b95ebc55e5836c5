#include "crawl/frontier.h"

#include "base/hash.h"

/* An endless site must not fill the memory with links that the limit on pages will never reach. */
enum { KNOWN_AT_LEAST = 10 * 1000 * 1000, KNOWN_FOR_EACH_PAGE = 10 };

uint64_t pm_link_key(pm_worker *worker, const pm_url *url, bool is_sitemap)
{
    uint64_t hash = pm_hash(pm_url_key(&worker->resolver, url)) + is_sitemap;
    return hash ? hash : 1;
}

static bool has_room_for(pm_crawl *crawl, const pm_url *url)
{
    uint64_t pages = crawl->options->max_pages;
    uint64_t most = pages ? PM_MAX(KNOWN_AT_LEAST, KNOWN_FOR_EACH_PAGE * pages) : UINT64_MAX;
    uint64_t known = crawl->known++;
    if (known == most)
        pm_crawl_remark(crawl, true, url->text,
                        "too many links: this and later ones are dropped; see --max-pages");
    return known < most;
}

int pm_frontier_gather(pm_worker *worker, const pm_url *url, pm_link link, pm_error *err)
{
    pm_crawl *crawl = worker->crawl;
    link.key = link.key ? link.key : pm_link_key(worker, url, link.is_sitemap);
    link.url = url->text;
    if (pm_key_set_has(&worker->seen, link.key))
        return 0;
    if (pm_scope_standing(&crawl->scope, url) == PM_OUT_OF_SCOPE) {
        worker->limits.met_other_hosts = true;
    } else if (link.depth > crawl->options->max_depth) {
        worker->limits.met_depth_limit = true;
    } else if (has_room_for(crawl, url)) {
        pm_write_link(&worker->found, &link);
        return pm_key_set_add(&worker->seen, link.key, err) < 0 ? PM_ENOMEM : 0;
    }
    return 0;
}

int pm_frontier_gather_all(pm_worker *worker, pm_slice references, uint64_t depth,
                           bool are_sitemaps, pm_error *err)
{
    pm_link link = {.depth = depth, .is_sitemap = are_sitemaps};
    for (pm_reader in = pm_reader_of(references); pm_reader_more(&in);) {
        pm_slice reference = pm_read_sized(&in);
        uint64_t fingerprint = pm_url_fingerprint(&worker->resolver, reference) + are_sitemaps;
        uint64_t *settled = &worker->settled[fingerprint % PM_LENGTH(worker->settled)];
        if (*settled == fingerprint)
            continue;
        if (depth <= worker->crawl->options->max_depth)
            *settled = fingerprint;
        pm_url url;
        int rc = pm_url_resolve(&url, &worker->resolver, reference, err);
        if (rc == 0)
            rc = pm_frontier_gather(worker, &url, link, err);
        if (rc == PM_ENOMEM)
            return rc;
    }
    return 0;
}

typedef struct {
    unsigned rank;
    pm_worker *worker; /* NULL if the rank is another */
} destination;

/* A host's rank does not depend on the number of workers, so ranks may differ in that. */
static destination destination_of(const pm_crawl *crawl, const pm_link *link)
{
    const pm_cluster *cluster = crawl->options->cluster;
    unsigned count = crawl->worker_count;
    unsigned index = pm_host_owner(pm_url_split(link->url).host, pm_cluster_size(cluster) * count);
    bool is_here = index / count == pm_cluster_rank(cluster);
    return (destination){index / count, is_here ? &crawl->workers[index % count] : NULL};
}

static int send_away(pm_crawl *crawl, unsigned rank, pm_place place, pm_error *err)
{
    pm_buffer *outbox = &crawl->outboxes.of[rank];
    pthread_mutex_lock(&crawl->mutex);
    pm_buffer_append(outbox, &place, sizeof place);
    bool failed = outbox->failed;
    pthread_mutex_unlock(&crawl->mutex);
    return failed ? pm_fail_memory(err) : 0;
}

/* The link is open already. The end of a redirect goes first, since it has had its wait. */
static int enqueue(pm_worker *worker, const pm_link *link, pm_place place, pm_error *err)
{
    pm_url url = pm_url_split(link->url);
    pm_site *site = pm_schedule_site(&worker->schedule, &url);
    if (!site)
        return pm_fail_memory(err);
    if (!site->is_abandoned)
        return pm_schedule_add(&worker->schedule, site, place, link->trail.size > 0, err);
    pm_crawl_leave(worker->crawl, false);
    return 0;
}

static int pass_on(pm_worker *owner, const pm_link *link, pm_place place, pm_error *err)
{
    pthread_mutex_lock(&owner->inbox_mutex);
    bool was_empty = owner->inbox.size == 0;
    pm_buffer_append(&owner->inbox, &place, sizeof place);
    pm_write_link(&owner->inbox, link);
    bool failed = owner->inbox.failed;
    pthread_mutex_unlock(&owner->inbox_mutex);
    if (was_empty)
        pm_fetcher_wake(owner->fetcher);
    return failed ? pm_fail_memory(err) : 0;
}

int pm_frontier_commit(pm_worker *worker, pm_error *err)
{
    pm_crawl *crawl = worker->crawl;
    pm_step step = {.records = pm_slice_of(NULL), .links = pm_buffer_slice(&worker->found)};
    uint64_t offset = 0;
    int rc = worker->found.failed ? pm_fail_memory(err) : 0;
    if (rc == 0 && step.links.size > 0)
        rc = pm_journal_append(&offset, crawl->journal, &step, err);
    for (pm_reader in = pm_reader_of(step.links); rc == 0 && pm_reader_more(&in);) {
        pm_place place;
        pm_link link = pm_read_placed_link(&place, &in, &offset);
        destination to = destination_of(crawl, &link);
        crawl->open += to.worker != NULL;
        rc = to.worker ? (to.worker == worker ? enqueue : pass_on)(to.worker, &link, place, err)
                       : send_away(crawl, to.rank, place, err);
    }
    pm_crawl_count(crawl, worker->limits);
    worker->found.size = 0;
    return rc;
}

int pm_frontier_deliver(pm_crawl *crawl, pm_slice links, pm_error *err)
{
    int rc = 0;
    for (pm_reader in = pm_reader_of(links); rc == 0 && pm_reader_more(&in);) {
        pm_link link = pm_read_link(&in);
        pm_worker *owner = destination_of(crawl, &link).worker;
        crawl->open++;
        rc = owner ? pass_on(owner, &link, (pm_place){0}, err)
                   : pm_fail(err, PM_EINVAL, "the ranks do not run the same release");
    }
    return rc;
}

/* A link from another rank is not in this journal yet, so it is gathered as if found here. */
int pm_frontier_receive(pm_worker *worker, pm_error *err)
{
    pthread_mutex_lock(&worker->inbox_mutex);
    pm_buffer mail = worker->inbox;
    worker->inbox = (pm_buffer){0};
    pthread_mutex_unlock(&worker->inbox_mutex);
    int rc = mail.failed ? pm_fail_memory(err) : 0;
    size_t gathered = 0;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&mail)); rc >= 0 && pm_reader_more(&in);) {
        pm_place place;
        memcpy(&place, pm_read_bytes(&in, sizeof place).data, sizeof place);
        pm_link link = pm_read_link(&in);
        if (place.size == 0) {
            pm_url url = pm_url_split(link.url);
            rc = pm_frontier_gather(worker, &url, link, err);
            gathered++;
        } else if ((rc = pm_key_set_add(&worker->seen, link.key, err)) > 0) {
            rc = enqueue(worker, &link, place, err);
        } else {
            pm_crawl_release(worker->crawl, false);
        }
    }
    if (rc == 0 && gathered > 0)
        rc = pm_frontier_commit(worker, err);
    for (; rc == 0 && gathered > 0; gathered--)
        pm_crawl_release(worker->crawl, false);
    pm_buffer_free(&mail);
    return rc;
}

int pm_frontier_replay(void *context, const pm_link *link, pm_place place, bool is_finished,
                       pm_error *err)
{
    pm_crawl *crawl = context;
    pm_url url = pm_url_split(link->url);
    /* This run's limits may be narrower than the last one's. */
    if (!is_finished && (link->depth > crawl->options->max_depth ||
                         pm_scope_standing(&crawl->scope, &url) == PM_OUT_OF_SCOPE))
        return 0;
    destination to = destination_of(crawl, link);
    if (!to.worker)
        return send_away(crawl, to.rank, place, err); /* it may never have arrived */
    int rc = pm_key_set_add(&to.worker->seen, link->key, err);
    crawl->known += rc > 0;
    if (rc <= 0 || is_finished)
        return PM_MIN(rc, 0);
    crawl->open++;
    return enqueue(to.worker, link, place, err);
}

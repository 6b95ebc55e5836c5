#include "crawl/courier.h"

#include "crawl/frontier.h"

#define SHORTEST_PAUSE 0.004

/* The links for one rank in one round. The rest wait, as places in the journal. */
#define LETTER_LIMIT (256 * PM_KIB)

/* How a rank stands or, summed, the job. A letter is this, then sized remarks, and then links. */
typedef struct {
    uint64_t open, begun, budget;
    uint64_t spare;                     /* of the budget, set aside for ranks that have none */
    uint64_t starved, sending, stopped; /* ranks */
    pm_crawl_report report;
} standing;

static uint64_t share_of(uint64_t total, uint64_t index, uint64_t sharers)
{
    return total / sharers + (index < total % sharers);
}

int pm_courier_start(pm_courier *courier, pm_error *err)
{
    pm_crawl *crawl = courier->crawl;
    pm_cluster *cluster = crawl->options->cluster;
    uint64_t most = crawl->options->max_pages ? crawl->options->max_pages : UINT64_MAX;
    uint64_t pages = pm_journal_pages(crawl->journal);
    int rc = pm_cluster_sum(&pages, 1, cluster, err);
    crawl->budget =
        share_of(most - PM_MIN(most, pages), pm_cluster_rank(cluster), pm_cluster_size(cluster));
    crawl->may_get_budget = cluster != NULL;
    courier->pause = cluster ? SHORTEST_PAUSE : PM_TICK;
    return rc;
}

void pm_courier_free(pm_courier *courier)
{
    pm_letters_free(&courier->backlog);
}

/* Sending */

/* The order matters. A page is begun before the budget falls, and is open until its links are in
 * the outboxes; so work that is under way shows in at least one of the numbers. */
static int take_stock(standing *own, pm_buffer *remarks, pm_courier *courier, pm_error *err)
{
    pm_crawl *crawl = courier->crawl;
    own->budget = crawl->budget;
    while (!atomic_compare_exchange_weak(&crawl->budget, &own->budget, own->budget / 2))
        continue;
    own->spare = own->budget - own->budget / 2;
    own->starved = atomic_exchange(&crawl->is_starved, false);
    own->begun = crawl->begun;
    own->open = crawl->open;

    pthread_mutex_lock(&crawl->mutex);
    *remarks = crawl->remarks;
    crawl->remarks = (pm_buffer){0};
    for (unsigned rank = 0; rank < crawl->options->cluster->size; rank++) {
        pm_buffer *backlog = &courier->backlog.of[rank];
        if (courier->taken[rank] == PM_COUNT(pm_place, backlog)) {
            pm_buffer_free(backlog);
            *backlog = crawl->outboxes.of[rank];
            crawl->outboxes.of[rank] = (pm_buffer){0};
            courier->taken[rank] = 0;
        }
        own->sending |= backlog->size > 0;
    }
    pthread_mutex_unlock(&crawl->mutex);
    return remarks->failed ? pm_fail_memory(err) : 0;
}

static int enclose_links(pm_buffer *letter, pm_courier *courier, unsigned rank, pm_error *err)
{
    const pm_buffer *backlog = &courier->backlog.of[rank];
    size_t *taken = &courier->taken[rank];
    size_t limit = letter->size + LETTER_LIMIT;
    pm_buffer bytes = {0};
    int rc = 0;
    while (rc == 0 && *taken < PM_COUNT(pm_place, backlog) && letter->size < limit) {
        pm_place place = PM_ITEMS(pm_place, backlog)[(*taken)++];
        rc = pm_journal_read(&(pm_link){0}, &bytes, courier->crawl->journal, place, err);
        pm_write_bytes(letter, pm_buffer_slice(&bytes));
    }
    pm_buffer_free(&bytes);
    return rc;
}

static int write_letters(pm_letters *letters, standing *own, pm_courier *courier, pm_error *err)
{
    pm_buffer remarks;
    int rc = take_stock(own, &remarks, courier, err);
    for (unsigned rank = 0; rc == 0 && rank < courier->crawl->options->cluster->size; rank++) {
        pm_buffer *letter = &letters->of[rank];
        pm_buffer_append(letter, own, sizeof *own);
        pm_write_sized(letter, rank == 0 ? pm_buffer_slice(&remarks) : pm_slice_of(NULL));
        rc = enclose_links(letter, courier, rank, err);
    }
    pm_buffer_free(&remarks);
    return rc;
}

/* Receiving */

static int read_letter(standing *job, pm_crawl *crawl, pm_reader in, pm_error *err)
{
    standing sender = {0};
    pm_slice head = pm_read_bytes(&in, sizeof sender);
    memcpy(&sender, head.data, head.size);
    job->open += sender.open;
    job->begun += sender.begun;
    job->budget += sender.budget;
    job->spare += sender.spare;
    job->starved += sender.starved;
    job->sending += sender.sending;
    job->stopped += sender.stopped;
    pm_crawl_report_add(&job->report, &sender.report);
    pm_crawl_repeat_remarks(crawl, pm_read_sized(&in));
    return pm_frontier_deliver(crawl, pm_reader_rest(&in), err);
}

/* The spare pages go to the ranks that wait for some, or else back to where they came from. */
static void deal_budget(pm_crawl *crawl, const standing *own, const standing *job,
                        uint64_t starved_before)
{
    if (job->starved == 0)
        crawl->budget += own->spare;
    else if (own->starved)
        crawl->budget += share_of(job->spare, starved_before, job->starved);
    crawl->may_get_budget = job->budget > 0;
    for (unsigned i = 0; own->starved && i < crawl->worker_count; i++)
        pm_fetcher_wake(crawl->workers[i].fetcher);
}

static int hold_round(standing *job, standing *own, pm_courier *courier, pm_error *err)
{
    pm_cluster *cluster = courier->crawl->options->cluster;
    pm_letters letters = {0};
    uint64_t starved_before = 0;
    int rc = write_letters(&letters, own, courier, err);
    if (rc == 0)
        rc = pm_cluster_exchange(&letters, cluster, err);
    for (unsigned rank = 0; rc == 0 && rank < cluster->size; rank++) {
        if (rank == cluster->rank)
            starved_before = job->starved;
        rc = read_letter(job, courier->crawl, pm_letter(&letters, rank), err);
    }
    pm_letters_free(&letters);
    if (rc == 0)
        deal_budget(courier->crawl, own, job, starved_before);
    return rc;
}

int pm_courier_meet(pm_crawl_report *report, pm_courier *courier, bool has_stopped, pm_error *err)
{
    pm_cluster *cluster = courier->crawl->options->cluster;
    if (!cluster)
        return 0;
    standing own = {.stopped = has_stopped, .report = *report};
    standing job = {.report.seconds = report->seconds};
    int rc = hold_round(&job, &own, courier, err);
    if (rc < 0)
        return pm_cluster_conclude(cluster, rc, err);
    *report = job.report;
    if (job.stopped || (job.open == 0 && !job.sending) || (job.budget == 0 && job.begun == 0))
        pm_crawl_end(courier->crawl, NULL);
    courier->pause =
        job.sending || job.starved ? SHORTEST_PAUSE : PM_MIN(2 * courier->pause, PM_TICK);
    return job.stopped < cluster->size || job.sending;
}

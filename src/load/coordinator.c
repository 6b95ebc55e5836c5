#include "load/coordinator.h"

enum { RECORDS_PER_SHARD = 256, SHARDS_PER_RELEASE = 16 };

/* Releasing pages interrupts every thread, so it is done for many shards at once. */
static void release_portion(pm_portion *portion)
{
    pm_slice map = portion->document ? portion->document->content.map : (pm_slice){0};
    size_t offset = (uintptr_t)portion->bytes.data - (uintptr_t)map.data;
    if (offset < map.size && (portion->index + 1) % SHARDS_PER_RELEASE == 0)
        pm_map_release(pm_slice_at(map.data, offset));
    pm_portion_release(portion);
}

/* Returns 1, 0 at the source's end, or an error. */
static int cut_source(pm_shard *shard, pm_open_source *source, pm_hand *hand, pm_error *err)
{
    int rc = pm_feed_next(&shard->portion, &source->feed, &hand->carried, err);
    shard->job = source->job;
    shard->rewrites = NULL;
    shard->index = rc > 0 ? shard->portion.number : 0;
    if (rc <= 0 || source->feed.has_ended) {
        pm_feed_close(&source->feed);
        source->job = NULL;
    }
    return rc;
}

static int cut_records(pm_shard *shard, pm_coordinator *coordinator, pm_job *job)
{
    const pm_load_input *input = coordinator->round->load->input;
    size_t count = PM_MIN(input->count - coordinator->next_record, RECORDS_PER_SHARD);
    *shard = (pm_shard){job, coordinator->next_record / RECORDS_PER_SHARD,
                        .records = input->records + coordinator->next_record, .count = count};
    coordinator->next_record += count;
    coordinator->next_job += count == 0;
    return count > 0;
}

/* The edits of one record stay together. */
static int cut_rewrites(pm_shard *shard, pm_coordinator *coordinator, pm_job *job)
{
    const pm_round *round = coordinator->round;
    const pm_rewrite *all = PM_ITEMS(pm_rewrite, &round->rewrites);
    size_t count = PM_COUNT(pm_rewrite, &round->rewrites);
    size_t first = coordinator->next_record;
    size_t end =
        PM_MIN(first + (round->load->input->work == PM_REBALANCING ? 1 : RECORDS_PER_SHARD), count);
    while (end < count && pm_rewrites_share_record(&all[end - 1], &all[end]))
        end++;
    *shard = (pm_shard){.job = job, .rewrites = all ? all + first : NULL, .count = end - first};
    coordinator->next_record = end;
    coordinator->next_job += end == first;
    return end > first;
}

static bool passes_over(pm_coordinator *coordinator)
{
    unsigned stride = coordinator->round->load->input->stride;
    return stride > 1 && coordinator->shards_cut++ % stride != stride / 2;
}

/* Ranks that share a source each cut all of it, and take its shards in turn. */
static bool is_for_another_rank(const pm_shard *shard)
{
    pm_job *job = shard->job;
    const uint64_t cut[] = {shard->portion.bytes.size, (uint64_t)shard->portion.failure.code};
    job->cuts = pm_hash_wide(pm_slice_at(cut, sizeof cut), job->cuts).low;
    return shard->index % job->readers != job->turn;
}

/* The source that is being cut is left too, for it can only be wholly in or wholly out. */
static void leave_the_rest(pm_coordinator *coordinator)
{
    pm_round *round = coordinator->round;
    if (coordinator->current.job)
        coordinator->current.job->is_left = true;
    coordinator->current.job = NULL;
    for (; coordinator->next_job < pm_round_size(round); coordinator->next_job++)
        pm_round_job(round, coordinator->next_job)->is_left = true;
    round->load->ledger.counts.was_stopped = true;
}

/* One step under the mutex. It may end without a shard, having only moved on. */
static int step(pm_shard *shard, pm_coordinator *coordinator, pm_hand *hand, pm_error *err)
{
    const pm_load_state *load = coordinator->round->load;
    if (pm_load_is_stopping(load)) {
        leave_the_rest(coordinator);
        return 0;
    }
    if (coordinator->current.job) {
        int rc = cut_source(shard, &coordinator->current, hand, err);
        /* What stops a load may stop the writer of its pipe too, whose end is then no true one. */
        if (shard->job->source.kind == PM_SOURCE_STREAM && pm_load_is_stopping(load)) {
            shard->job->is_left = true;
            leave_the_rest(coordinator);
        }
        if (rc <= 0 || !(is_for_another_rank(shard) || passes_over(coordinator)))
            return rc;
        release_portion(&shard->portion);
        return 0;
    }
    pm_job *job = pm_round_job(coordinator->round, coordinator->next_job);
    if (load->input->work != PM_LOADING || coordinator->round->pass != PM_PASS_FIRST)
        return cut_rewrites(shard, coordinator, job);
    if (job->source.kind == PM_SOURCE_MEMORY)
        return cut_records(shard, coordinator, job);
    coordinator->next_job++;
    if (job->turn == PM_NO_TURN)
        return 0;
    pm_open_source source = {job, pm_job_feed(job, &load->reading)};
    if (job->source.kind != PM_SOURCE_FILE || job->source.stamp.size > PM_SHARD_SIZE)
        coordinator->current = source;
    else if (!passes_over(coordinator))
        hand->small = source;
    return 0;
}

int pm_coordinator_take(pm_shard *shard, pm_coordinator *coordinator, pm_hand *hand, pm_error *err)
{
    int rc = 0;
    do {
        if (hand->small.job && (rc = cut_source(shard, &hand->small, hand, err)) != 0)
            break;
        pthread_mutex_lock(&coordinator->mutex);
        while (
            rc == 0 && !hand->small.job &&
            (coordinator->current.job || coordinator->next_job < pm_round_size(coordinator->round)))
            rc = step(shard, coordinator, hand, err);
        pthread_mutex_unlock(&coordinator->mutex);
    } while (hand->small.job);
    return rc;
}

int pm_coordinator_return(pm_coordinator *coordinator, pm_shard *shard, pm_shard_account *account,
                          pm_error *err)
{
    if (shard->rewrites)
        return 0;
    release_portion(&shard->portion);
    pthread_mutex_lock(&coordinator->accounts_mutex);
    pm_shards_put(&shard->job->shards, shard->index, account);
    int rc = shard->job->shards.failed ? pm_fail_memory(err) : 0;
    pthread_mutex_unlock(&coordinator->accounts_mutex);
    return rc;
}

void pm_hand_free(pm_hand *hand)
{
    pm_feed_close(&hand->small.feed);
    pm_spool_free(&hand->carried);
}

void pm_coordinator_free(pm_coordinator *coordinator)
{
    pm_feed_close(&coordinator->current.feed);
    pthread_mutex_destroy(&coordinator->mutex);
    pthread_mutex_destroy(&coordinator->accounts_mutex);
}

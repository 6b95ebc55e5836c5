#include "load/pipeline.h"

#include "load/progress.h"

#include <stdlib.h>

#define PROGRAM_MEMORY (8 * PM_MIB) /* RocksDB's, and the lists of a round */
#define COLLECTOR_MEMORY (2 * PM_SHARD_SIZE)
#define PARSER_MEMORY (16 * PM_MIB) /* a collector's, at the most that XML usually takes */
#define WRITERS_MEMORY (2 * PM_MIB) /* what RocksDB and zstd hold for a partition */
#define LEAST_PARTITION_MEMORY PM_MIB
/* While one partition writes a segment its lanes fill up and the team stalls. Partitions fill at
 * the same pace, so those that are this full write theirs at the same time. */
#define EARLY_FLUSH 0.6

/* A rank that is kept from sending for so long takes it that another is writing a segment. */
#define STALLED_SECONDS 20e-3

enum { LANES_SHARE = 16, MAIL_SHARE = 16, PARSERS_SHARE = 8 }; /* of the memory */

typedef struct {
    pm_pipeline *pipeline;
    const pm_member *member;
    unsigned collectors;        /* in the team as it was granted */
    unsigned first_own, stride; /* its partitions; stride is 0 if it only collects */
    bool collects;
    pm_collector collector;
    unsigned ticket; /* taken before it last looked for work */
} worker;

/* Fresh memory is not free, least of all in a virtual machine. So by default a round takes only
 * what it needs to end with about two segments a partition: each one more slows every query. */
static size_t memory_budget(const pm_round *round)
{
    enum { PERCENT_OF_INPUT = 100 };
    const pm_load_options *options = round->load->options;
    if (options->memory)
        return options->memory;
    const pm_manifest *manifest = &round->transaction.base->manifest;
    size_t threads = options->threads;
    size_t wanted = 0;
    for (size_t i = 0; i < pm_round_size(round); i++) {
        const pm_source *source = &pm_round_job(round, i)->source;
        wanted += source->kind == PM_SOURCE_FILE && round->load->input->work == PM_LOADING
                      ? source->stamp.size / 100 * PERCENT_OF_INPUT / manifest->ranks
                      : threads * PM_MOST_MEMORY_PER_THREAD;
    }
    wanted += manifest->ranks > 1 ? wanted / MAIL_SHARE : 0;
    size_t least = PM_MAX(threads, pm_partitions_of_rank(manifest, manifest->rank)) *
                   PM_LEAST_MEMORY_PER_THREAD;
    return PM_CLAMP(wanted, least, threads * PM_MOST_MEMORY_PER_THREAD);
}

/* Pinning a team takes longer than a few records do. */
static bool is_tiny(const pm_round *round)
{
    enum { FEW_RECORDS = 64 };
    const pm_load_state *load = round->load;
    size_t bytes = 0;
    for (size_t i = 0; load->input->records && i < PM_MIN(load->input->count, FEW_RECORDS); i++) {
        const pm_record *record = &load->input->records[i];
        for (size_t value = 0; value < record->count && record->values[value].text; value++)
            bytes += record->values[value].size ? record->values[value].size
                                                : strlen(record->values[value].text);
    }
    return load->input->records && load->input->count <= FEW_RECORDS && bytes < PM_SHARD_SIZE &&
           !load->options->collectors;
}

static int open_office(pm_pipeline *pipeline, size_t memory, pm_error *err)
{
    pm_cluster *cluster = pipeline->coordinator.round->transaction.base->cluster;
    if (!cluster)
        return 0;
    size_t window = PM_CLAMP(memory / PM_MAX(cluster->size - 1, 1), 128 * PM_KIB, 8 * PM_MIB);
    pipeline->office.parcel_size =
        PM_CLAMP(window / 4 / pipeline->collectors, 16 * PM_KIB, 192 * PM_KIB);
    return pm_mail_open(&pipeline->office.mail, cluster, window, err);
}

static bool open_processors(pm_pipeline *pipeline, pm_transaction *transaction)
{
    const pm_manifest *manifest = &transaction->base->manifest;
    bool ready = pipeline->transport && pipeline->processors;
    for (; ready && pipeline->partitions < manifest->partitions; pipeline->partitions++) {
        pm_processor *processor = &pipeline->processors[pipeline->partitions];
        if (pm_rank_of_partition(manifest, pipeline->partitions) != manifest->rank) {
            *processor = (pm_processor){.finished = true};
            pipeline->partitions_done++;
            continue;
        }
        pm_workplace place = pm_transaction_workplace(
            transaction, pipeline->partitions, pipeline->index_memory / pipeline->own_partitions);
        ready = pm_processor_init(processor, transaction, pipeline->transport, &place);
    }
    return ready;
}

int pm_pipeline_init(pm_pipeline *pipeline, pm_round *round, pm_error *err)
{
    const pm_load_options *options = round->load->options;
    const pm_manifest *manifest = &round->transaction.base->manifest;
    unsigned partitions = PM_MAX(pm_partitions_of_rank(manifest, manifest->rank), 1);
    const pm_load_input *input = round->load->input;
    unsigned threads = is_tiny(round) ? 1 : options->threads;
    unsigned collectors = options->collectors ? options->collectors : threads;
    size_t memory = memory_budget(round);

    /* A lane holds a few shards' worth of its records, and a buffer may be twice its contents. */
    size_t lanes = PM_MAX((size_t)collectors * partitions, 1);
    size_t lane_size = PM_MIN(memory / LANES_SHARE / lanes / 2, 3 * PM_SHARD_SIZE / partitions);
    size_t batch_size = PM_CLAMP(lane_size / 8, 4 * PM_KIB, 48 * PM_KIB);
    size_t depth = PM_MAX(lane_size / batch_size, 2);
    size_t mail_memory = round->transaction.base->cluster ? memory / MAIL_SHARE : 0;
    size_t overhead = PROGRAM_MEMORY + mail_memory + partitions * WRITERS_MEMORY +
                      collectors * COLLECTOR_MEMORY + 2 * lanes * depth * batch_size +
                      PM_MIN(collectors * PARSER_MEMORY, options->memory / PARSERS_SHARE);
    *pipeline = (pm_pipeline){
        .coordinator = {round, PTHREAD_MUTEX_INITIALIZER,
                        .accounts_mutex = PTHREAD_MUTEX_INITIALIZER},
        .transport = (input->open_transport ? input->open_transport : pm_rings_open)(
            collectors, (unsigned)manifest->partitions, (unsigned)depth),
        .processors = aligned_alloc(PM_CACHE_LINE, manifest->partitions * sizeof(pm_processor)),
        .own_partitions = partitions,
        .threads = threads,
        .collectors = collectors,
        .batch_size = batch_size,
        .index_memory =
            PM_MAX(memory - PM_MIN(overhead, memory), partitions * LEAST_PARTITION_MEMORY),
    };
    return open_processors(pipeline, &round->transaction) ? open_office(pipeline, mail_memory, err)
                                                          : pm_fail_memory(err);
}

int pm_pipeline_close(pm_pipeline *pipeline, int rc, pm_error *err)
{
    for (unsigned i = 0; i < pipeline->partitions; i++)
        pm_processor_free(&pipeline->processors[i]);
    free(pipeline->processors);
    if (pipeline->transport)
        pipeline->transport->close(pipeline->transport);
    pm_coordinator_free(&pipeline->coordinator);
    return pipeline->office.mail.cluster ? pm_mail_close(&pipeline->office.mail, rc, err) : rc;
}

static int report_progress(worker *w, pm_error *err)
{
    return w->member->number == 0 ? pm_report_progress(w->pipeline, err) : 0;
}

/* The functions below return 1 if they found work, 0 if not, or an error. */

/* Takes what waits for a claimed partition, and finishes it once nothing more can come. */
static int drain(worker *w, pm_processor *processor, pm_error *err)
{
    pm_pipeline *pipeline = w->pipeline;
    bool all_sent = pipeline->collectors_done == w->collectors;
    int worked = 0;
    int rc = 0;
    while (!pm_team_failed(w->member->team) &&
           (rc = pm_processor_step(processor, w->collectors, err)) > 0) {
        worked = 1;
        pm_team_wake(w->member->team);
        if ((rc = report_progress(w, err)) < 0)
            break;
    }
    if (rc < 0 || !all_sent || pm_team_failed(w->member->team))
        return rc < 0 ? rc : worked;
    rc = pm_processor_flush_above(processor, 0, err);
    pm_processor_free(processor);
    processor->finished = true;
    pipeline->partitions_done++;
    return rc < 0 ? rc : 1;
}

static int flush_early(worker *w, pm_processor *processor, pm_error *err)
{
    (void)w;
    return pm_processor_flush_above(processor, EARLY_FLUSH, err);
}

typedef int (*partition_work)(worker *w, pm_processor *processor, pm_error *err);

/* Works on every `stride`th partition from `first` on that is free. */
static int visit_now(worker *w, unsigned first, unsigned stride, partition_work work, pm_error *err)
{
    int worked = 0;
    for (unsigned i = first; stride > 0 && i < w->pipeline->partitions; i += stride) {
        pm_processor *processor = &w->pipeline->processors[i];
        if (processor->finished || !pm_processor_claim(processor))
            continue;
        int rc = processor->finished ? 0 : work(w, processor, err);
        /* A partition that has failed stays claimed, so that nobody works on it again. */
        if (rc < 0)
            return rc;
        pm_processor_unclaim(processor);
        if (rc > 0)
            pm_team_wake(w->member->team);
        worked |= rc;
    }
    return worked;
}

static int visit(worker *w, unsigned first, unsigned stride, partition_work work, pm_error *err)
{
    if (!w->pipeline->coordinator.round->load->input->takes_turns || stride == 0)
        return visit_now(w, first, stride, work, err);
    if (atomic_exchange(&w->pipeline->has_turn, true))
        return 0;
    int rc = visit_now(w, 0, 1, work, err);
    w->pipeline->has_turn = false;
    return rc;
}

/* Helps wherever it can, and otherwise sleeps. */
static int idle(worker *w, pm_error *err)
{
    const pm_pipeline *pipeline = w->pipeline;
    int rc = visit(w, 0, w->stride > 0, drain, err);
    bool stalled = false;
    for (unsigned i = 0; i < pipeline->partitions; i++)
        stalled |= pipeline->processors[i].writing;
    if (rc == 0 && stalled)
        rc = visit(w, 0, w->stride > 0, flush_early, err);
    if (rc == 0)
        pm_team_wait(w->member->team, w->ticket);
    return rc < 0 ? rc : report_progress(w, err);
}

static int make_room(void *context, unsigned partition, pm_error *err)
{
    worker *w = context;
    if (pm_team_failed(w->member->team))
        return pm_fail(err, PM_ECANCELED, "another thread has failed");
    int rc = visit(w, partition, w->stride ? w->pipeline->partitions : 0, drain, err);
    if (rc == 0)
        rc = idle(w, err);
    w->ticket = pm_team_ticket(w->member->team);
    return PM_MIN(rc, 0);
}

/* Other ranks cannot wake this one, so it looks now and then. */
static int await_mail(void *context, double since, pm_error *err)
{
    worker *w = context;
    if (pm_team_failed(w->member->team))
        return pm_fail(err, PM_ECANCELED, "another thread has failed");
    int rc = visit(w, 0, w->stride > 0, drain, err);
    if (rc == 0 && w->pipeline->office.collectors_done == 0 && pm_now() - since > STALLED_SECONDS)
        rc = visit(w, 0, w->stride > 0, flush_early, err);
    if (rc == 0)
        pm_cluster_pause(since);
    return rc < 0 ? rc : report_progress(w, err);
}

static void batch_sent(void *context)
{
    const worker *w = context;
    pm_team_wake(w->member->team);
}

static int step(worker *w, pm_error *err)
{
    int rc = visit(w, w->first_own, w->stride, drain, err);
    if (rc < 0 || !w->collects)
        return rc != 0 ? rc : idle(w, err);
    rc = pm_collector_step(&w->collector, err);
    if (rc == 0) {
        w->collects = false;
        w->pipeline->collectors_done++;
        pm_team_wake(w->member->team);
    }
    return rc < 0 ? rc : report_progress(w, err);
}

static void assign_roles(worker *w)
{
    unsigned number = w->member->number;
    unsigned granted = w->member->count;
    w->collectors = PM_MIN(w->pipeline->collectors, granted);
    w->collects = number < w->collectors;
    /* With too few threads for a group of processors, the collectors do that work too. */
    unsigned first_processor = w->collectors < granted ? w->collectors : 0;
    if (number >= first_processor) {
        w->first_own = number - first_processor;
        w->stride = granted - first_processor;
    }
}

void pm_pipeline_work(pm_pipeline *pipeline, const pm_member *member)
{
    worker w = {.pipeline = pipeline, .member = member};
    w.collector = (pm_collector){.coordinator = &pipeline->coordinator,
                                 .transport = pipeline->transport,
                                 .office = pipeline->office.mail.cluster ? &pipeline->office : NULL,
                                 .number = member->number,
                                 .batch_size = pipeline->batch_size,
                                 .make_room = make_room,
                                 .sent = batch_sent,
                                 .await_mail = await_mail,
                                 .context = &w};
    assign_roles(&w);
    w.collector.collectors = w.collectors;
    for (;;) {
        w.ticket = pm_team_ticket(member->team);
        if (pm_team_failed(member->team) ||
            (pipeline->partitions_done == pipeline->partitions && !w.collects))
            break;
        pm_error error;
        if (step(&w, &error) < 0)
            pm_team_fail(member->team, &error);
    }
    pm_collector_free(&w.collector);
}

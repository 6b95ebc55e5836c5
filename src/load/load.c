#include "load/load.h"

#include "base/hash.h"
#include "input/json.h"
#include "load/pipeline.h"
#include "load/resolve.h"
#include "text/fields.h"

#include <time.h>
#include <unistd.h>

#define LEAST_MEMORY (4 * PM_MIB)

typedef struct {
    pm_round round;
    pm_pipeline pipeline;
    pm_resolver resolver;
} round_work;

static int total_lines(void *context, unsigned job, pm_error *err)
{
    (void)err;
    pm_job_total_lines(pm_round_job(context, job));
    return 0;
}

static int settle_partition(void *context, unsigned partition, pm_error *err)
{
    round_work *work = context;
    const pm_pipeline *pipeline = &work->pipeline;
    size_t memory = pipeline->index_memory / PM_MIN(pipeline->threads, pipeline->partitions);
    pm_workplace place = pm_transaction_workplace(&work->round.transaction, partition, memory);
    return pm_transaction_settle(&work->round.transaction, &place, err);
}

static void work_on_round(const pm_member *member, void *context)
{
    round_work *work = context;
    pm_team *team = member->team;
    unsigned segments = (unsigned)pm_snapshot_size(work->round.transaction.base);
    pm_pipeline_work(&work->pipeline, member);
    pm_team_share(team, (unsigned)pm_round_size(&work->round), total_lines, &work->round);
    pm_team_share(team, work->resolver.ranges, pm_resolve_range, &work->resolver);
    pm_team_share(team, segments, pm_count_vanished, &work->resolver);
    pm_team_share(team, segments, pm_settle_vanished, &work->resolver);
    pm_team_share(team, work->pipeline.partitions, settle_partition, work);
}

static int run_round(pm_load_state *load, pm_store *store, pm_error *err)
{
    round_work work = {0};
    int rc = pm_round_begin(&work.round, load, store, err);
    if (rc == 0 && pm_round_size(&work.round) > 0) {
        rc = pm_pipeline_init(&work.pipeline, &work.round, err);
        if (rc == 0)
            rc = pm_resolver_init(&work.resolver, &work.round, err);
        if (rc == 0)
            rc = pm_team_run(work.pipeline.threads, work_on_round, &work, err);
        pm_resolver_free(&work.resolver);
        pm_pipeline_free(&work.pipeline);
        if (rc == 0)
            rc = pm_round_commit(&work.round, err);
    }
    pm_round_end(&work.round);
    return rc;
}

static int check_request(const pm_load_state *load, pm_error *err)
{
    const pm_load_options *options = load->options;
    if (options->threads > PM_THREAD_LIMIT)
        return pm_fail(err, PM_EINVAL, "a load can use at most %d threads", PM_THREAD_LIMIT);
    if (options->memory && options->memory < LEAST_MEMORY)
        return pm_fail(err, PM_EINVAL, "a load needs at least 4M of memory");
    if (options->format && load->content.format == PM_FORMAT_UNKNOWN)
        return pm_fail(err, PM_EINVAL, "unknown format '%s'; choose jsonl or text",
                       options->format);
    if (options->encoding && !pm_charset_exists(options->encoding))
        return pm_fail(err, PM_EINVAL, "unknown encoding '%s'; iconv --list shows the known ones",
                       options->encoding);
    if (options->id_prefix && !pm_is_utf8(options->id_prefix, strlen(options->id_prefix)))
        return pm_fail(err, PM_EINVAL, "the id prefix is not UTF-8");
    for (size_t i = 0; i < load->walk.count; i++) {
        const char *source = load->walk.arguments[i];
        if (strcmp(source, PM_STANDARD_INPUT) != 0 && access(source, F_OK) < 0)
            return pm_fail_system(err, source, "open");
    }
    return 0;
}

/* Covers every option that changes what a file's records become. */
static uint64_t hash_options(const pm_load_state *load)
{
    const pm_load_options *options = load->options;
    const pm_slice texts[] = {load->id_field, pm_slice_of(options->id_prefix),
                              pm_slice_of(options->encoding)};
    uint64_t hash = (uint64_t)load->content.format << 1 | (options->flags & PM_LOAD_REPLACE);
    for (size_t i = 0; i < PM_LENGTH(texts); i++)
        hash = pm_hash_wide(texts[i], hash).low;
    return hash;
}

static pm_load_state plan_load(const pm_load_input *input, const pm_load_options *options)
{
    return (pm_load_state){
        .input = input,
        .options = options,
        .content = {.format = pm_format_named(options->format ? options->format : ""),
                    .encoding = options->encoding,
                    .may_map = options->flags & PM_LOAD_MAP},
        .loaded_at = (uint64_t)time(NULL),
        .started = pm_now(),
        .walk = {.arguments = input->sources, .count = input->sources ? input->count : 0},
        .ledger = {.mutex = PTHREAD_MUTEX_INITIALIZER},
    };
}

int pm_load_check_request(const pm_load_input *input, const pm_load_options *options, pm_error *err)
{
    pm_load_state load = plan_load(input, options);
    return check_request(&load, err);
}

int pm_load_run(pm_load_report **out, pm_store *store, const pm_load_input *input,
                const pm_load_options *options, pm_error *err)
{
    pm_load_state load = plan_load(input, options);
    load.content.scratch = pm_store_home(store)->scratch;
    pm_buffer key = {0};
    load.id_field = pm_field_key(&key, pm_slice_of(options->id_field));
    load.options_hash = hash_options(&load);
    int rc = key.failed ? pm_fail_memory(err) : check_request(&load, err);
    while (rc == 0 && !load.ended)
        rc = run_round(&load, store, err);

    load.ledger.counts.seconds = pm_now() - load.started;
    *out = rc == 0 ? pm_ledger_report(&load.ledger) : NULL;
    if (rc == 0 && !*out)
        rc = pm_fail_memory(err);
    pm_ledger_free(&load.ledger);
    pm_walk_free(&load.walk);
    pm_buffer_free(&key);
    return rc;
}

#include "load/load.h"

#include "base/hash.h"
#include "input/formats.h"
#include "input/json.h"
#include "load/history.h"
#include "load/pipeline.h"
#include "load/placer.h"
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

static int close_job(void *context, unsigned job, pm_error *err)
{
    (void)err;
    pm_round_close_job(context, pm_round_job(context, job));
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

static int settle_moves(void *context, unsigned index, pm_error *err)
{
    (void)index;
    pm_round *round = context;
    uint64_t moved;
    int rc = pm_moves_settle(&moved, &round->moves, err);
    round->load->ledger.counts.added -= moved;
    round->load->ledger.counts.moved += moved;
    return rc;
}

/* Stored records keep their ids, so only a load proper has any to resolve. */
static void work_on_round(const pm_member *member, void *context)
{
    round_work *work = context;
    pm_team *team = member->team;
    unsigned segments = (unsigned)pm_snapshot_size(work->round.transaction.base);
    pm_pipeline_work(&work->pipeline, member);
    if (work->round.load->input->work == PM_LOADING) {
        pm_team_share(team, (unsigned)pm_round_size(&work->round), close_job, &work->round);
        pm_team_share(team, work->resolver.ranges, pm_resolve_range, &work->resolver);
        pm_team_share(team, 1, settle_moves, &work->round);
        pm_team_share(team, segments, pm_count_vanished, &work->resolver);
        pm_team_share(team, segments, pm_settle_vanished, &work->resolver);
    }
    pm_team_share(team, work->pipeline.partitions, settle_partition, work);
}

static int run_jobs(round_work *work, pm_error *err)
{
    bool is_load = work->round.load->input->work == PM_LOADING;
    int rc = pm_round_sample(&work->round, err);
    if (rc < 0)
        return rc;
    rc = pm_pipeline_init(&work->pipeline, &work->round, err);
    if (rc == 0 && is_load)
        rc = pm_resolver_init(&work->resolver, &work->round, err);
    if (rc == 0)
        rc = pm_team_run(work->pipeline.threads, work_on_round, work, err);
    if (rc == 0 && is_load && !work->round.load->ledger.counts.was_stopped)
        rc = pm_history_note(&work->round, err);
    pm_resolver_free(&work->resolver);
    pm_pipeline_free(&work->pipeline);
    return rc;
}

static int run_round(pm_load_state *load, pm_store *store, pm_error *err)
{
    round_work work = {0};
    int rc = pm_round_begin(&work.round, load, store, err);
    if (rc == 0 && pm_round_size(&work.round) > 0)
        rc = run_jobs(&work, err);
    if (rc == 0 && (pm_round_size(&work.round) > 0 || work.round.classes_changed))
        rc = pm_round_commit(&work.round, err);
    pm_round_end(&work.round);
    return rc;
}

static int refuse_format(const char *name, pm_error *err)
{
    pm_buffer known = {0};
    pm_list_formats(&known);
    pm_error_set(err, PM_EINVAL, "unknown format '%s'; choose from %s", name,
                 pm_buffer_string(&known));
    pm_buffer_free(&known);
    return PM_EINVAL;
}

static int check_request(const pm_load_state *load, pm_error *err)
{
    const pm_load_options *options = load->options;
    if (options->threads > PM_THREAD_LIMIT)
        return pm_fail(err, PM_EINVAL, "a load can use at most %d threads", PM_THREAD_LIMIT);
    if (options->memory && options->memory < LEAST_MEMORY)
        return pm_fail(err, PM_EINVAL, "a load needs at least 4M of memory");
    if (options->format && !load->reading.format)
        return refuse_format(options->format, err);
    if (options->encoding && !pm_charset_exists(options->encoding))
        return pm_fail(err, PM_EINVAL, "unknown encoding '%s'; iconv --list shows the known ones",
                       options->encoding);
    if (options->id_prefix && !pm_is_utf8(options->id_prefix, strlen(options->id_prefix)))
        return pm_fail(err, PM_EINVAL, "the id prefix is not UTF-8");
    if (options->class_code && (!pm_is_utf8(options->class_code, strlen(options->class_code)) ||
                                pm_slice_trim(pm_slice_of(options->class_code)).size == 0))
        return pm_fail(err, PM_EINVAL, "the code of the class is empty, or not UTF-8");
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
    const pm_format *format = load->reading.format;
    const pm_slice texts[] = {load->reading.id_field, pm_slice_of(options->id_prefix),
                              pm_slice_of(options->encoding), pm_slice_of(options->record_element),
                              pm_slice_of(format ? format->name : NULL)};
    uint64_t hash = options->flags & PM_LOAD_REPLACE;
    for (size_t i = 0; i < PM_LENGTH(texts); i++)
        hash = pm_hash_wide(texts[i], hash).low;
    return hash;
}

static pm_load_state plan_load(const pm_load_input *input, const pm_load_options *options)
{
    return (pm_load_state){
        .input = input,
        .options = options,
        .reading = {.format = pm_format_named(pm_slice_of(options->format)),
                    .encoding = options->encoding,
                    .record_element = options->record_element,
                    .portion_size = PM_SHARD_SIZE,
                    .xml_part_size = input->xml_part_size,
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

/* `key` keeps the id field's, and is the caller's to free. */
static int begin_load(pm_load_state *load, pm_buffer *key, pm_error *err)
{
    load->reading.id_field = pm_field_key(key, pm_slice_of(load->options->id_field));
    load->options_hash = hash_options(load);
    return key->failed ? pm_fail_memory(err) : check_request(load, err);
}

static void end_load(pm_load_state *load, pm_buffer *key)
{
    pm_ledger_free(&load->ledger);
    pm_walk_free(&load->walk);
    PM_FREE_BUFFERS(key, &load->files_met, &load->claimed);
}

int pm_load_run(pm_load_report **out, pm_store *store, const pm_load_input *input,
                const pm_load_options *options, pm_error *err)
{
    uint64_t shortages = pm_buffer_shortages();
    pm_load_state load = plan_load(input, options);
    load.reading.scratch = pm_store_home(store)->scratch;
    pm_buffer key = {0};
    int rc = begin_load(&load, &key, err);
    if (sched_getaffinity(0, sizeof load.cpus, &load.cpus) == 0)
        load.reading.cpus = &load.cpus;
    int *was_stopped = &load.ledger.counts.was_stopped;
    while (rc == 0 && !load.ended && !(*was_stopped = pm_load_is_stopping(&load)))
        rc = run_round(&load, store, err);
    if (rc == 0 && input->work == PM_LOADING && input->sources && load.first_source > 1 &&
        !*was_stopped)
        rc = pm_review_absent(&load, store, err);

    load.ledger.counts.seconds = pm_now() - load.started;
    if (pm_buffer_shortages() != shortages)
        rc = pm_fail_memory(err);
    *out = rc == 0 ? pm_ledger_report(&load.ledger) : NULL;
    if (rc == 0 && !*out)
        rc = pm_fail_memory(err);
    end_load(&load, &key);
    return rc;
}

static int measure_source(pm_forecast *out, const pm_load_state *load, pm_store *store,
                          const pm_source *source, pm_error *err)
{
    if (source->kind == PM_SOURCE_STREAM)
        return pm_fail(err, PM_EINVAL, "%s: a pipe has no size to make a forecast by",
                       source->name);
    pm_source_state state = {0};
    bool is_file = source->kind == PM_SOURCE_FILE;
    int rc = store && is_file
                 ? pm_catalog_find_source(&state, store, pm_slice_of(source->name), err)
                 : 0;
    if (rc > 0 && pm_load_can_skip(load, source, &state, (uint32_t)state.filed_under - 1)) {
        out->files_unchanged++;
    } else if (is_file) {
        out->files++;
        out->bytes += source->stamp.size;
    }
    return PM_MIN(rc, 0);
}

int pm_load_measure(pm_forecast *out, pm_store *store, const pm_load_input *input,
                    const pm_load_options *options, pm_error *err)
{
    pm_load_state load = plan_load(input, options);
    pm_buffer key = {0};
    int rc = begin_load(&load, &key, err);
    for (int more = 1; rc == 0 && more;) {
        pm_source source;
        pm_error why;
        more = pm_walk_next(&source, &load.walk, &why);
        rc = more > 0   ? measure_source(out, &load, store, &source, err)
             : more < 0 ? pm_fail_memory(err)
                        : 0;
        pm_source_free(&source);
    }
    end_load(&load, &key);
    return rc;
}

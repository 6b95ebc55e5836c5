#include "load/load.h"

#include "base/hash.h"
#include "input/formats.h"
#include "input/json.h"
#include "load/history.h"
#include "load/passes.h"
#include "load/placer.h"
#include "team/team.h"
#include "text/fields.h"

#include <time.h>
#include <unistd.h>

#define LEAST_MEMORY (4 * PM_MIB)

static int run_jobs(pm_round *round, pm_error *err)
{
    const pm_load_state *load = round->load;
    int rc = pm_round_sample(round, err);
    if (rc == 0)
        rc = pm_round_work(round, err);
    if (rc == 0 && load->input->work == PM_LOADING && !load->ledger.counts.was_stopped &&
        !load->cluster)
        rc = pm_history_note(round, err);
    return rc;
}

static int run_round(pm_load_state *load, pm_store *store, pm_error *err)
{
    pm_round round;
    int rc = pm_round_begin(&round, load, store, err);
    if (rc == 0 && pm_round_size(&round) > 0)
        rc = run_jobs(&round, err);
    if (rc == 0 && (pm_round_size(&round) > 0 || round.classes_changed))
        rc = pm_round_commit(&round, err);
    pm_round_end(&round);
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

/* A source must be there for some rank, and a file of edits for rank 0. */
static int check_sources(const pm_load_state *load, pm_error *err)
{
    pm_buffer seen = {0};
    const char *const *sources = load->walk.arguments;
    bool looks = load->input->work == PM_LOADING || pm_cluster_leads(load->cluster);
    for (size_t i = 0; i < load->walk.count; i++)
        PM_PUSH(uint64_t, &seen,
                looks &&
                    (strcmp(sources[i], PM_STANDARD_INPUT) == 0 || access(sources[i], F_OK) == 0));
    int rc = seen.failed
                 ? pm_fail_memory(err)
                 : pm_cluster_sum(PM_ITEMS(uint64_t, &seen), load->walk.count, load->cluster, err);
    for (size_t i = 0; rc == 0 && i < load->walk.count; i++) {
        if (!PM_ITEMS(uint64_t, &seen)[i] && access(sources[i], F_OK) < 0)
            rc = pm_fail_system(err, sources[i], "open");
    }
    pm_buffer_free(&seen);
    return rc;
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
    return check_sources(load, err);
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
        .unheard = {.mutex = PTHREAD_MUTEX_INITIALIZER},
    };
}

int pm_load_check_request(const pm_load_input *input, const pm_load_options *options,
                          pm_cluster *cluster, pm_error *err)
{
    pm_load_state load = plan_load(input, options);
    load.cluster = cluster;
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
    pm_ledger_free(&load->unheard);
    pm_census_free(&load->census);
    pm_walk_free(&load->walk);
    PM_FREE_BUFFERS(key, &load->files_met, &load->claimed);
}

int pm_load_run(pm_load_report **out, pm_store *store, const pm_load_input *input,
                const pm_load_options *options, pm_error *err)
{
    uint64_t shortages = pm_buffer_shortages();
    pm_load_state load = plan_load(input, options);
    load.reading.scratch = pm_store_home(store)->scratch;
    load.cluster = pm_store_home(store)->cluster;
    pm_buffer key = {0};
    int rc = begin_load(&load, &key, err);
    if (rc == 0 && load.cluster && input->work == PM_LOADING)
        rc = pm_census_take(&load.census, store, input->sources, input->count, err);
    if (sched_getaffinity(0, sizeof load.cpus, &load.cpus) == 0)
        load.reading.cpus = &load.cpus;
    int *was_stopped = &load.ledger.counts.was_stopped;
    while (rc == 0 && !load.ended && !(*was_stopped = pm_load_is_stopping(&load)))
        rc = run_round(&load, store, err);
    if (rc == 0 && input->work == PM_LOADING && input->sources && load.first_source > 1 &&
        !*was_stopped)
        rc = pm_review_absent(&load, store, err);
    if (rc == 0 && load.cluster)
        rc = pm_ledger_gather(&load.ledger, load.cluster, err);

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

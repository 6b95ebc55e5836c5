/* What a load would take: a trial in a scratch library says what this input costs, and the
 * library's past loads how that changes with size and threads. */
#include "library/library.h"
#include "load/history.h"
#include "team/team.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#define TRIAL_BYTES (32 * PM_MIB)
enum { MOST_TIMES = 8 };

typedef struct {
    pm_open_options open; /* with the library's settings, if it exists */
    pm_load_input input;
    pm_load_options options;
    pm_placement placement;
    pm_past_load trial; /* the last */
    double trial_growth;
    pm_buffer loads; /* pm_past_load */
} request;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int load_sample(request *r, const char *folder, unsigned stride, pm_error *err)
{
    pm_open_options open = r->open;
    open.flags = PM_OPEN_CREATE;
    pm_load_input input = r->input;
    input.stride = stride;
    pm_load_options options = r->options;
    options.progress = NULL;

    pm_library *lib;
    pm_load_report *report = NULL;
    pm_info *info = NULL;
    int rc = pm_library_open(&lib, folder, &open, err);
    if (rc == 0 && (rc = pm_library_begin_change(lib, err)) == 0)
        rc = pm_library_end_change(lib, pm_load_run(&report, lib->store, &input, &options, err),
                                   err);
    if (rc == 0 && (rc = pm_library_info(&info, lib, err)) == 0) {
        r->trial =
            pm_load_shape((double)report->bytes, &options, &r->placement, pm_permitted_cpus());
        r->trial.seconds = report->seconds;
        r->trial_growth = (double)info->bytes;
    }
    pm_info_free(info);
    free(report);
    pm_library_close(lib);
    return rc;
}

static int run_trial(request *r, unsigned stride, pm_error *err)
{
    const char *scratch = secure_getenv("TMPDIR");
    char *folder = pm_path_join(scratch && *scratch ? scratch : P_tmpdir, "pressmark-trial-XXXXXX");
    if (!folder)
        return pm_fail_memory(err);
    bool is_made = mkdtemp(folder);
    int rc = is_made ? load_sample(r, folder, stride, err)
                     : pm_fail_system(err, folder, "make a folder for a trial");
    if (is_made)
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    return rc;
}

/* A trial reads from every file, changed or not. Where a few large records are most of the input, a
 * stride may meet nothing. */
static int try_loading(request *r, pm_error *err)
{
    pm_forecast all = {0};
    int rc = pm_load_measure(&all, NULL, &r->input, &r->options, err);
    size_t stride = PM_MIN(pm_divide_up(all.bytes, TRIAL_BYTES), UINT32_MAX);
    if (rc == 0 && stride > 1)
        rc = run_trial(r, UINT32_MAX, err);
    /* Finding and cutting all the input is done in full even by a trial that reads none of it. */
    double overhead = r->trial.seconds;
    for (r->trial.bytes = 0; rc == 0 && stride > 0 && r->trial.bytes == 0; stride /= 4)
        rc = run_trial(r, (unsigned)stride, err);
    double unread = 1 - PM_MIN(r->trial.bytes / (double)(all.bytes + 1), 1);
    r->trial.seconds = PM_MAX(r->trial.seconds - unread * overhead, r->trial.seconds / 4);
    return rc;
}

/* A new library would have a partition for each CPU of a larger machine. */
static void fill_in(pm_forecast *out, const request *r, bool has_fixed_partitions)
{
    pm_cost_model model =
        out->past_loads ? pm_cost_model_fit(PM_ITEMS(pm_past_load, &r->loads), out->past_loads)
                        : pm_cost_model_fit(&r->trial, 1);
    pm_cost_model_scale(&model, &r->trial);
    unsigned cpus = pm_permitted_cpus();
    pm_past_load load = pm_load_shape((double)out->bytes, &r->options, &r->placement, cpus);
    out->seconds = pm_cost_model_seconds(&model, &load);
    out->growth = (uint64_t)(r->trial_growth / r->trial.bytes * load.bytes);

    pm_forecast_time *times = (pm_forecast_time *)(out + 1);
    out->times = times;
    for (unsigned threads = 1; out->time_count < MOST_TIMES && threads <= PM_MAX(4 * cpus, 16);
         threads *= 2) {
        pm_placement placement = r->placement;
        if (!has_fixed_partitions)
            placement.partitions =
                PM_MAX(placement.partitions, PM_MIN(threads, PM_DEFAULT_PARTITION_LIMIT));
        pm_load_options options = {.threads = threads, .class_code = r->options.class_code};
        load = pm_load_shape(load.bytes, &options, &placement, threads);
        times[out->time_count++] =
            (pm_forecast_time){threads, pm_cost_model_seconds(&model, &load), threads > cpus};
    }
}

static int forecast(pm_forecast *out, request *r, pm_library *lib, pm_error *err)
{
    const pm_manifest *manifest = lib ? &lib->current->snapshot->manifest : NULL;
    if (manifest)
        r->open = (pm_open_options){sizeof r->open,
                                    r->open.threads,
                                    0,
                                    manifest->language,
                                    (unsigned)manifest->partitions,
                                    manifest->placement};
    int rc = pm_placement_of_options(&r->placement, &r->open, NULL, err);
    if (rc == 0)
        rc = pm_load_measure(out, lib ? lib->store : NULL, &r->input, &r->options, err);
    if (rc < 0 || out->bytes == 0)
        return rc;
    /* Past loads are large ones, and a small load is its own best trial. */
    if (lib && out->bytes > TRIAL_BYTES)
        rc = pm_catalog_find_setting(&r->loads, lib->store, PM_HISTORY_KEY, err);
    out->past_loads = PM_COUNT(pm_past_load, &r->loads);
    if (rc == 0)
        rc = try_loading(r, err);
    if (rc == 0 && r->trial.bytes > 0)
        fill_in(out, r, r->open.partitions > 0);
    return rc;
}

int pm_load_forecast(pm_forecast **out, const char *path, const pm_open_options *open,
                     const char *const *sources, size_t count, const pm_load_options *opts,
                     pm_error *err)
{
    *out = NULL;
    request r = {.input = {.sources = sources, .count = count}};
    int rc = pm_copy_options(&r.open, sizeof r.open, open, err);
    if (rc == 0)
        rc = pm_complete_load_options(&r.options, opts, r.open.threads, err);
    r.open.flags = 0;
    pm_library *lib = NULL;
    if (rc == 0 && (rc = pm_library_open(&lib, path, &r.open, err)) == PM_ENOTFOUND)
        rc = 0;
    pm_forecast *result =
        rc == 0 ? calloc(1, sizeof *result + MOST_TIMES * sizeof(pm_forecast_time)) : NULL;
    if (rc == 0)
        rc = result ? forecast(result, &r, lib, err) : pm_fail_memory(err);
    pm_library_close(lib);
    pm_buffer_free(&r.loads);
    if (rc < 0)
        free(result);
    else
        *out = result;
    return rc;
}

void pm_forecast_free(pm_forecast *forecast)
{
    free(forecast);
}

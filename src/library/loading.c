/* The public face of load/. */
#include "input/watch.h"
#include "library/library.h"
#include "load/load.h"
#include "team/team.h"

#include <stdlib.h>

int pm_complete_load_options(pm_load_options *options, const pm_load_options *given,
                             unsigned default_threads, pm_error *err)
{
    int rc = pm_copy_options(options, sizeof *options, given, err);
    if (!options->threads)
        options->threads = default_threads ? default_threads : pm_permitted_cpus();
    if (!options->collectors && !options->processors)
        return rc;
    /* A group whose size is not given has the other threads. */
    unsigned named = PM_MAX(options->collectors, options->processors);
    unsigned others = options->threads > named ? options->threads - named : 1;
    options->collectors = options->collectors ? options->collectors : others;
    options->processors = options->processors ? options->processors : others;
    options->threads = named > PM_THREAD_LIMIT ? named : options->collectors + options->processors;
    return rc;
}

static int load(pm_load_report **out, pm_library *lib, const pm_load_input *input,
                const pm_load_options *opts, pm_error *err)
{
    pm_load_report *report = NULL;
    pm_load_options options;
    int rc = pm_complete_load_options(&options, opts, lib->threads, err);
    if (input->new_class)
        options.class_code = input->new_class->code ? input->new_class->code : "";
    else if (input->work != PM_LOADING)
        options.class_code = NULL;
    if (rc == 0)
        rc = pm_library_begin_change(lib, err);
    if (rc == 0)
        rc =
            pm_library_end_change(lib, pm_load_run(&report, lib->store, input, &options, err), err);
    if (out)
        *out = rc == 0 ? report : NULL;
    if (!out || rc < 0)
        free(report);
    return rc;
}

int pm_load(pm_load_report **out, pm_library *lib, const char *const *sources, size_t count,
            const pm_load_options *opts, pm_error *err)
{
    return load(out, lib, &(pm_load_input){.sources = sources, .count = count}, opts, err);
}

int pm_add(pm_load_report **out, pm_library *lib, const pm_record *records, size_t count,
           const pm_load_options *opts, pm_error *err)
{
    return load(out, lib, &(pm_load_input){.records = records, .count = count}, opts, err);
}

int pm_edit(pm_load_report **out, pm_library *lib, const pm_record *edits, size_t count,
            const pm_load_options *opts, pm_error *err)
{
    return load(out, lib, &(pm_load_input){PM_EDITING, .records = edits, .count = count}, opts,
                err);
}

int pm_edit_from(pm_load_report **out, pm_library *lib, const char *source,
                 const pm_load_options *opts, pm_error *err)
{
    return load(out, lib, &(pm_load_input){PM_EDITING, .sources = &source, .count = 1}, opts, err);
}

int pm_class_add(pm_load_report **out, pm_library *lib, const pm_class *added,
                 const char *const *sources, size_t count, const pm_load_options *opts,
                 pm_error *err)
{
    return load(out, lib, &(pm_load_input){.sources = sources, .count = count, .new_class = added},
                opts, err);
}

int pm_rebalance(pm_library *lib, const char *distribute, unsigned partitions,
                 const pm_load_options *opts, pm_error *err)
{
    pm_load_input input = {PM_REBALANCING, .distribute = distribute, .partitions = partitions};
    return load(NULL, lib, &input, opts, err);
}

int pm_rebalance_spread(pm_library *lib, const char *distribute, unsigned partitions,
                        unsigned ranks, const pm_load_options *opts, pm_error *err)
{
    pm_load_input input = {PM_REBALANCING, .distribute = distribute, .partitions = partitions,
                           .ranks = ranks};
    const pm_manifest *manifest = &lib->current->snapshot->manifest;
    int rc =
        partitions || ranks == manifest->ranks
            ? 0
            : pm_usual_partitions(&input.partitions, distribute ? distribute : manifest->placement,
                                  lib->cluster, ranks, err);
    return rc < 0 ? rc : load(NULL, lib, &input, opts, err);
}

int pm_load_absorb_fault(const void *address)
{
    return pm_watch_mend(address);
}

int pm_load_validate(const char *const *sources, size_t count, const pm_load_options *opts,
                     pm_error *err)
{
    return pm_load_validate_spread(NULL, sources, count, opts, err);
}

int pm_load_validate_spread(pm_cluster *cluster, const char *const *sources, size_t count,
                            const pm_load_options *opts, pm_error *err)
{
    pm_load_options options;
    int rc = pm_complete_load_options(&options, opts, 0, err);
    pm_load_input input = {.sources = sources, .count = count};
    return pm_cluster_conclude(
        cluster, rc < 0 ? rc : pm_load_check_request(&input, &options, cluster, err), err);
}

void pm_load_report_free(pm_load_report *report)
{
    free(report);
}

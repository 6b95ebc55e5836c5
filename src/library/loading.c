/* The public face of load/. */
#include "library/library.h"
#include "load/load.h"
#include "team/team.h"

#include <stdlib.h>

static int complete_options(pm_load_options *options, const pm_load_options *given,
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
    int rc = complete_options(&options, opts, lib->threads, err);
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

int pm_load_validate(const char *const *sources, size_t count, const pm_load_options *opts,
                     pm_error *err)
{
    pm_load_options options;
    int rc = complete_options(&options, opts, 0, err);
    pm_load_input input = {.sources = sources, .count = count};
    return rc < 0 ? rc : pm_load_check_request(&input, &options, err);
}

void pm_load_report_free(pm_load_report *report)
{
    free(report);
}

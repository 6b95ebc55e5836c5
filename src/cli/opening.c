/* Opening and closing the library of a command, alone or with the other ranks. */
#include "cli/cli.h"
#include "cli/output.h"

pm_cluster *job_ranks;

int open_library(pm_library **out, const char *path, const pm_open_options *options, pm_error *err)
{
    return pm_library_open_spread(out, job_ranks, path, options, err);
}

pm_library *open_for_writing(const arguments *args, pm_error *err)
{
    pm_library *lib;
    open_library(&lib, args->words[0],
                 &(pm_open_options){sizeof(pm_open_options), .flags = PM_OPEN_WRITE}, err);
    return lib;
}

int close_after(pm_library *lib, bool is_done, const pm_error *err)
{
    pm_library_close(lib);
    return is_done ? STATUS_DONE : report_error(err);
}

/* The commands that copy a library out, or lay it out anew. */
#include "cli/lines.h"
#include "cli/load.h"
#include "cli/load_report.h"
#include "cli/output.h"

#include <stdlib.h>

static void say_export_report(const pm_export_report *report)
{
    enum { LOSSES_SHOWN = 50 };
    if (report->hint)
        say("%s", report->hint);
    for (size_t i = 0; i < report->loss_count && i < LOSSES_SHOWN; i++) {
        const pm_export_loss *loss = &report->losses[i];
        say("%s: %s, in %s record%s", loss->field, loss->what, count_text(loss->records).text,
            plural(loss->records));
    }
    if (report->loss_count > LOSSES_SHOWN)
        say("and so for %s more fields", count_text(report->loss_count - LOSSES_SHOWN).text);
    fprintf(stderr, "%s record%s exported%s\n", count_text(report->records).text,
            plural(report->records),
            report->loss_count ? "; --format jsonl carries every field, and a backup everything"
                               : "");
}

int run_export(arguments *args)
{
    pm_export_options o = PM_EXPORT_OPTIONS_INIT;
    pm_open_options open = PM_OPEN_OPTIONS_INIT;
    bool plain = false;
    const option options[] = {
        {"--format", OPTION_TEXT, &o.format, "FORMAT", "jsonl, csv, dc, bibtex or ris (jsonl)"},
        {"--plain", OPTION_FLAG, &plain, NULL, "read the query as words, with no operators"},
        {"--threads", OPTION_POSITIVE, &open.threads, "N", "at most (every permitted CPU)"},
    };
    parse_arguments(args, options, LENGTH(options));
    char *query = args->count > 1 ? join_operands(args->words + 1, args->count - 1) : NULL;
    o.query = query;
    o.flags = plain ? PM_SEARCH_PLAIN : 0;

    pm_error err = {PM_ENOMEM, "out of memory"};
    pm_library *lib = NULL;
    pm_export_report *report = NULL;
    if ((query || args->count == 1) && open_library(&lib, args->words[0], &open, &err) == 0)
        pm_export(&report, lib, &o, write_to_output, NULL, &err);
    pm_library_close(lib);
    free(query);
    if (!report) /* a failed write is said on the way out */
        return err.code == PM_ECANCELED ? STATUS_FAILED : report_misuse(&err);
    if (fflush(stdout) == 0)
        say_export_report(report);
    pm_export_report_free(report);
    return STATUS_DONE;
}

/* Says what a library is now, after `what` has been done. */
static bool say_state(pm_library *lib, const char *what, pm_error *err)
{
    pm_info *info;
    if (pm_library_info(&info, lib, err) < 0)
        return false;
    fprintf(stderr, "%s: %s record%s, %s, in %zu partition%s by ", what,
            count_text(info->records).text, plural(info->records),
            bytes_text((double)info->bytes).text, info->partition_count,
            plural(info->partition_count));
    put_on_one_line(stderr, info->distribute);
    fputc('\n', stderr);
    pm_info_free(info);
    return true;
}

int run_backup(arguments *args)
{
    parse_arguments(args, NULL, 0);
    pm_error err;
    pm_library *lib;
    /* Ranks copy one after another, so they keep writers out meanwhile. */
    pm_open_options options = {sizeof options, .flags = job_ranks ? PM_OPEN_WRITE : 0};
    bool done = open_library(&lib, args->words[0], &options, &err) == 0 &&
                pm_backup(lib, args->words[1], &err) == 0;
    pm_library_close(lib);
    lib = NULL;
    done = done && open_library(&lib, args->words[1], NULL, &err) == 0 &&
           say_state(lib, "copied and checked", &err);
    return close_after(lib, done, &err);
}

int run_optimize(arguments *args)
{
    parse_arguments(args, NULL, 0);
    pm_error err;
    pm_library *lib = open_for_writing(args, &err);
    return close_after(lib, lib && pm_optimize(lib, &err) == 0 && say_state(lib, "optimized", &err),
                       &err);
}

int run_rebalance(arguments *args)
{
    load_request request;
    unsigned ranks = pm_cluster_size(job_ranks);
    const option own[] = {
        {"--ranks", OPTION_POSITIVE, &ranks, "N", "under MPI, keep it on the first N (all)"}};
    parse_load_arguments(args, &request, TAKES_THREADS | TAKES_PLACEMENT, own, LENGTH(own));
    if (ranks > pm_cluster_size(job_ranks))
        return usage_error(args, "for %u ranks, use mpirun -np %u pressmark-mpi", ranks, ranks);
    pm_open_options wanted = request.open;
    request.open = (pm_open_options)PM_OPEN_OPTIONS_INIT;
    pm_library *lib;
    int status = begin_loading(&lib, args, &request, PM_OPEN_WRITE | PM_OPEN_MORE_RANKS, NULL, 0);
    if (status != STATUS_DONE)
        return status;
    pm_error err;
    int rc = pm_rebalance_spread(lib, wanted.distribute, wanted.partitions, ranks, &request.options,
                                 &err);
    if (request.options.progress)
        erase_progress();
    status = close_after(lib, rc == 0 && say_state(lib, "rebalanced", &err), &err);
    return rc == PM_EINVAL ? STATUS_USAGE : status;
}

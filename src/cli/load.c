#include "cli/load.h"

#include "cli/load_report.h"
#include "cli/output.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

void parse_load_arguments(arguments *args, load_request *request, unsigned takes, const option *own,
                          size_t own_count)
{
    *request = (load_request){PM_OPEN_OPTIONS_INIT, PM_LOAD_OPTIONS_INIT, false};
    pm_load_options *o = &request->options;
    pm_open_options *open = &request->open;
    bool replace = false, force = false, prune = false;
    const struct {
        unsigned group;
        option option;
    } shared[] = {
        {TAKES_LOADING,
         {"--replace", OPTION_FLAG, &replace, NULL, "of two records with one id, the later wins"}},
        {TAKES_LOADING,
         {"--prune", OPTION_FLAG, &prune, NULL, "remove the records that have left these sources"}},
        {TAKES_LOADING,
         {"--force", OPTION_FLAG, &force, NULL,
          "read unchanged files; undo deletions; prune over half"}},
        {TAKES_READING,
         {"--id-field", OPTION_TEXT, &o->id_field, "FIELD",
          "take ids from this field (id, or else _id)"}},
        {TAKES_READING,
         {"--id-prefix", OPTION_TEXT, &o->id_prefix, "TEXT", "put this before every id"}},
        {TAKES_READING,
         {"--format", OPTION_TEXT, &o->format, "FORMAT",
          "such as jsonl, csv or text (told from name and content)"}},
        {TAKES_READING,
         {"--encoding", OPTION_TEXT, &o->encoding, "NAME",
          "such as windows-1252 (UTF-8, or detected)"}},
        {TAKES_LOADING,
         {"--record-element", OPTION_TEXT, &o->record_element, "NAME",
          "in XML, make each such element a record"}},
        {TAKES_READING,
         {"--json", OPTION_FLAG, &request->as_json, NULL, "print the report as JSON"}},
        {TAKES_THREADS, {"--threads", OPTION_POSITIVE, &o->threads, "N", "(one for each CPU)"}},
        {TAKES_THREADS,
         {"--collectors", OPTION_POSITIVE, &o->collectors, "N",
          "threads that only read and parse"}},
        {TAKES_THREADS,
         {"--processors", OPTION_POSITIVE, &o->processors, "N", "threads that only index"}},
        {TAKES_THREADS,
         {"--memory", OPTION_SIZE, &o->memory, "SIZE",
          "in all, such as 1G (64M to 192M a thread)"}},
        {TAKES_LOADING,
         {"--language", OPTION_TEXT, &open->language, "NAME",
          "for stemming, or none; fixed at creation (english)"}},
        {TAKES_PLACEMENT,
         {"--partitions", OPTION_POSITIVE, &open->partitions, "N",
          "(at creation, one for each CPU, up to 64)"}},
        {TAKES_PLACEMENT,
         {"--distribute", OPTION_TEXT, &open->distribute, "HOW",
          "such as range:year or hilbert:year,pages (hash:id)"}},
    };
    enum { MOST_OWN = 4 };
    option options[LENGTH(shared) + MOST_OWN];
    size_t count = 0;
    for (; count < own_count && count < MOST_OWN; count++)
        options[count] = own[count];
    for (size_t i = 0; i < LENGTH(shared); i++) {
        if (shared[i].group & takes)
            options[count++] = shared[i].option;
    }
    parse_arguments(args, options, count);
    o->flags = PM_LOAD_MAP | (replace ? PM_LOAD_REPLACE : 0) | (force ? PM_LOAD_FORCE : 0) |
               (prune ? PM_LOAD_PRUNE : 0);
}

int begin_loading(pm_library **lib, const arguments *args, load_request *request, unsigned flags,
                  const char *const *sources, size_t count)
{
    pm_error err;
    request->open.flags = flags;
    if (pm_load_validate_spread(job_ranks, sources, count, &request->options, &err) < 0 ||
        open_library(lib, args->words[0], &request->open, &err) < 0)
        return report_misuse(&err);
    if (is_interactive(stderr))
        request->options.progress = draw_progress;
    return STATUS_DONE;
}

int end_loading(pm_library *lib, const load_request *request, int rc, const pm_error *err)
{
    if (request->options.progress)
        erase_progress();
    pm_library_close(lib);
    return rc < 0 ? report_error(err) : STATUS_DONE;
}

int conclude(int status, pm_load_report *report, const load_request *request,
             void (*say_report)(const pm_load_report *))
{
    if (!report)
        return status;
    say_report(report);
    if (request->as_json)
        put_json_load_report(report);
    status = report->rejected ? STATUS_REJECTED : status;
    pm_load_report_free(report);
    return status;
}

static int forecast(const arguments *args, const load_request *request)
{
    pm_error err;
    pm_forecast *result;
    if (pm_load_forecast(&result, args->words[0], &request->open, operands_from(args, 1),
                         args->count - 1, &request->options, &err) < 0)
        return report_misuse(&err);
    (request->as_json ? put_json_forecast : put_forecast)(result);
    pm_forecast_free(result);
    return STATUS_DONE;
}

static volatile sig_atomic_t stop_signal;

static void on_stop(int signal_number)
{
    static const char message[] = "\npressmark: stopping, to keep the files that have been read; "
                                  "Ctrl-C again stops at once\n";
    stop_signal = signal_number;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
}

/* A signal that the caller ignores stays ignored. */
static void stop_gently_on(int signal_number)
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(
            signal_number,
            &(struct sigaction){.sa_handler = on_stop, .sa_flags = (int)SA_RESETHAND | SA_RESTART},
            NULL);
}

int run_load(arguments *args)
{
    load_request request;
    const char *code = NULL;
    bool dry_run = false;
    const option own[] = {
        {"--class", OPTION_TEXT, &code, "CODE", "file every record under this class"},
        {"--dry-run", OPTION_FLAG, &dry_run, NULL, "only forecast the time and the size"},
    };
    parse_load_arguments(args, &request, ~0U, own, LENGTH(own));
    request.options.class_code = code;
    if (dry_run && job_ranks)
        return usage_error(args, "a dry run forecasts one host; use pressmark");
    if (dry_run && (request.options.flags & PM_LOAD_PRUNE))
        fputs("pressmark: a dry run does not show what --prune would remove; a load without it "
              "counts those records as absent\n",
              stderr);
    if (dry_run)
        return forecast(args, &request);

    pm_library *lib = NULL;
    int status = begin_loading(&lib, args, &request, PM_OPEN_CREATE, operands_from(args, 1),
                               args->count - 1);
    if (status != STATUS_DONE)
        return status;
    pm_error err;
    pm_load_report *report;
    if (!job_ranks) { /* a launcher kills its ranks */
        request.options.stop = &stop_signal;
        stop_gently_on(SIGINT);
    }
    int rc = pm_load(&report, lib, operands_from(args, 1), args->count - 1, &request.options, &err);
    status = conclude(end_loading(lib, &request, rc, &err), report, &request, say_load_report);
    /* A shell stops its script only if the command has ended by the signal. */
    if (stop_signal && fflush(NULL) == 0)
        raise(stop_signal);
    return status;
}

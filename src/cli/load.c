#include "cli/cli.h"
#include "cli/load_report.h"
#include "cli/output.h"

/* An option that the library cannot use is wrong usage, like one that the command does not know. */
static int report_load_error(const pm_error *err)
{
    int status = report_error(err);
    return err->code == PM_EINVAL ? STATUS_USAGE : status;
}

static int load(const arguments *args, const pm_open_options *open, pm_load_options *options,
                bool as_json)
{
    const char *const *sources = (const char *const *)args->words + 1;
    size_t count = args->count - 1;
    pm_error err;
    pm_library *lib;
    if (pm_load_validate(sources, count, options, &err) < 0 ||
        pm_library_open(&lib, args->words[0], open, &err) < 0)
        return report_load_error(&err);

    if (is_interactive(stderr))
        options->progress = draw_progress;
    pm_load_report *report;
    int rc = pm_load(&report, lib, sources, count, options, &err);
    if (options->progress)
        erase_progress();
    pm_library_close(lib);
    if (rc < 0)
        return report_error(&err);
    say_load_report(report);
    if (as_json)
        put_json_load_report(report);
    int status = report->rejected ? STATUS_REJECTED : STATUS_DONE;
    pm_load_report_free(report);
    return status;
}

int run_load(arguments *args)
{
    pm_open_options open = PM_OPEN_OPTIONS_INIT;
    pm_load_options o = PM_LOAD_OPTIONS_INIT;
    bool replace = false;
    bool force = false;
    bool as_json = false;
    const option options[] = {
        {"--replace", OPTION_FLAG, &replace, NULL, "of two records with one id, the later wins"},
        {"--force", OPTION_FLAG, &force, NULL,
         "read unchanged files too; bring deleted records back"},
        {"--id-field", OPTION_TEXT, &o.id_field, "FIELD",
         "take ids from this field (id, or else _id)"},
        {"--id-prefix", OPTION_TEXT, &o.id_prefix, "TEXT", "put this before every id"},
        {"--format", OPTION_TEXT, &o.format, "FORMAT",
         "jsonl or text (told from name and content)"},
        {"--encoding", OPTION_TEXT, &o.encoding, "NAME",
         "such as windows-1252 (UTF-8, or detected)"},
        {"--json", OPTION_FLAG, &as_json, NULL, "print the report as JSON"},
        {"--threads", OPTION_POSITIVE, &o.threads, "N", "(one for each CPU)"},
        {"--collectors", OPTION_POSITIVE, &o.collectors, "N", "threads that only read and parse"},
        {"--processors", OPTION_POSITIVE, &o.processors, "N", "threads that only index"},
        {"--memory", OPTION_SIZE, &o.memory, "SIZE",
         "for the whole load, such as 1G (64M to 192M a thread)"},
        {"--language", OPTION_TEXT, &open.language, "NAME",
         "for stemming, or none; fixed at creation (english)"},
        {"--partitions", OPTION_POSITIVE, &open.partitions, "N",
         "fixed at creation (one for each CPU, up to 64)"},
        {"--distribute", OPTION_TEXT, &open.distribute, "HOW",
         "the placement of records (hash:id)"},
    };
    parse_arguments(args, options, LENGTH(options));
    open.flags = PM_OPEN_CREATE;
    o.flags = PM_LOAD_MAP | (replace ? PM_LOAD_REPLACE : 0) | (force ? PM_LOAD_FORCE : 0);
    return load(args, &open, &o, as_json);
}

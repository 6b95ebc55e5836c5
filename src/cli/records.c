/* The commands that take ids. */
#include "cli/cli.h"
#include "cli/output.h"

#include <stdlib.h>

static int status_after(size_t found, size_t asked)
{
    return found == asked ? STATUS_DONE : found > 0 ? STATUS_REJECTED : STATUS_FAILED;
}

int run_get(arguments *args)
{
    parse_arguments(args, NULL, 0);
    pm_error err;
    pm_library *lib;
    if (open_library(&lib, args->words[0], NULL, &err) < 0)
        return report_error(&err);
    size_t found = 0;
    bool failed = false;
    for (size_t i = 1; !failed && i < args->count; i++) {
        pm_record *record;
        if (pm_get(&record, lib, args->words[i], &err) < 0) {
            report_error(&err);
            failed = err.code != PM_ENOTFOUND;
            continue;
        }
        put_json_record(stdout, record);
        pm_record_free(record);
        found++;
    }
    pm_library_close(lib);
    return failed ? STATUS_FAILED : status_after(found, args->count - 1);
}

static void say_deleted(uint64_t count)
{
    fprintf(stderr, "%s record%s deleted\n", count_text(count).text, plural(count));
}

static int delete_hits(const arguments *args, const char *query, bool plain)
{
    pm_search_options options = {sizeof options, .flags = plain ? PM_SEARCH_PLAIN : 0};
    pm_error err;
    uint64_t count = 0;
    pm_library *lib = open_for_writing(args, &err);
    int status =
        close_after(lib, lib && pm_delete_query(&count, lib, query, &options, &err) == 0, &err);
    if (status == STATUS_DONE)
        say_deleted(count);
    return status;
}

int run_delete(arguments *args)
{
    const char *query = NULL;
    bool plain = false;
    const option options[] = {
        {"--query", OPTION_TEXT, &query, "QUERY", "delete every hit; search --count says how many"},
        {"--plain", OPTION_FLAG, &plain, NULL, "read the query as words, with no operators"},
    };
    parse_arguments(args, options, LENGTH(options));
    if ((query != NULL) == (args->count > 1))
        return usage_error(args, "give either IDs or --query; a query with spaces needs quotes");
    if (query)
        return delete_hits(args, query, plain);

    const char *const *ids = operands_from(args, 1);
    size_t count = args->count - 1;
    pm_error err = {PM_ENOMEM, "out of memory"};
    unsigned char *found = malloc(count);
    pm_library *lib = found ? open_for_writing(args, &err) : NULL;
    bool done = lib && pm_delete(found, lib, ids, count, &err) == 0;
    pm_library_close(lib);

    size_t deleted = 0;
    for (size_t i = 0; done && i < count; i++) {
        deleted += found[i];
        if (!found[i])
            say("no record has the id '%s'", ids[i]);
    }
    free(found);
    if (!done)
        return report_error(&err);
    say_deleted(deleted);
    return status_after(deleted, count);
}

/* The commands that say where words stand. */
#include "cli/cli.h"
#include "cli/lines.h"
#include "cli/output.h"

#include <inttypes.h>

typedef struct {
    pm_library *lib;
    pm_locate_options options;
    uint64_t listed;
} locator;

static int put_place(const pm_occurrence *occurrence, void *listed)
{
    ++*(uint64_t *)listed;
    put_on_one_line(stdout, occurrence->id);
    printf("\t%" PRIu64 "\n", occurrence->number);
    return ferror(stdout);
}

static int put_word(const pm_occurrence *occurrence, void *listed)
{
    put_on_one_line(stdout, occurrence->word);
    putchar_unlocked('\t');
    return put_place(occurrence, listed);
}

static int locate(void *context, const char *word, pm_error *err)
{
    locator *l = context;
    l->listed = 0;
    int rc = pm_locate(l->lib, word, &l->options, put_place, &l->listed, err);
    if (rc == 0)
        rc = pm_cluster_sum(&l->listed, 1, job_ranks, err);
    if (rc < 0 || l->listed > 0)
        return rc == PM_ECANCELED ? 0 : rc; /* a failed write is reported at the end */
    uint64_t elsewhere;
    rc = pm_count(&elsewhere, l->lib, word,
                  &(pm_search_options){sizeof(pm_search_options), .flags = PM_SEARCH_PLAIN}, err);
    say("'%s' not found in the text of any record%s", word,
        elsewhere ? "; search also tries other forms and other fields" : "");
    return rc;
}

int run_locate(arguments *args)
{
    bool all = false;
    unsigned limit = 0;
    const option options[] = {
        {"--all", OPTION_FLAG, &all, NULL, "every occurrence, not only the first in each record"},
        {"-n", OPTION_NUMBER, &limit, "N", "only the first N records; 0 is all (0)"},
    };
    parse_arguments(args, options, LENGTH(options));
    locator l = {.options = {sizeof l.options, limit, all ? PM_LOCATE_ALL : 0}};
    pm_error err;
    if (open_library(&l.lib, args->words[0], NULL, &err) < 0)
        return report_error(&err);
    int status = answer_or_prompt(l.lib, args->words + 1, args->count - 1, "locate> ", locate, &l);
    pm_library_close(l.lib);
    return status;
}

int run_words(arguments *args)
{
    parse_arguments(args, NULL, 0);
    pm_error err;
    pm_library *lib;
    uint64_t listed = 0;
    int rc = open_library(&lib, args->words[0], NULL, &err);
    if (rc == 0)
        rc = pm_words(lib, put_word, &listed, &err);
    pm_library_close(lib);
    if (rc == 0 && listed == 0)
        say("no record has any words in a field named text");
    return rc < 0 && rc != PM_ECANCELED ? report_error(&err) : STATUS_DONE;
}

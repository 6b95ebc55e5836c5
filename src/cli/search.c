#include "cli/answers.h"
#include "cli/cli.h"
#include "cli/lines.h"
#include "cli/output.h"

#include <stdlib.h>

static int answer(void *context, const char *query, pm_error *err)
{
    const searcher *s = context;
    pm_hits *hits;
    int rc = pm_search(&hits, s->lib, query, &s->options, err);
    if (rc == 0)
        rc = put_answer(stdout, stderr, s, NULL, hits, err);
    pm_hits_free(hits);
    return rc;
}

static int search_library(searcher *s, const arguments *args, const char *queries)
{
    /* An empty query tries the options, before anything is printed or asked. */
    pm_error err;
    uint64_t none;
    if (pm_count(&none, s->lib, "", &s->options, &err) < 0)
        return err.code == PM_EINVAL ? usage_error(args, "%s", err.message) : report_error(&err);
    if (s->format->put_header && !(s->options.flags & PM_SEARCH_NO_HITS))
        s->format->put_header(stdout, queries != NULL);
    return queries
               ? answer_file(s, queries)
               : answer_or_prompt(s->lib, args->words + 1, args->count - 1, "search> ", answer, s);
}

int run_search(arguments *args)
{
    searcher s = {.options = PM_SEARCH_OPTIONS_INIT};
    pm_open_options open = PM_OPEN_OPTIONS_INIT;
    unsigned limit = 10, offset = 0, facet_limit = 10;
    bool count = false, plain = false, expand = false, explain = false;
    const char *format = "text", *queries = NULL;
    text_list facets = {0};
    const option options[] = {
        {"-n", OPTION_NUMBER, &limit, "N", "how many hits; 0 is all (10)"},
        {"--offset", OPTION_NUMBER, &offset, "N", "pass over that many hits first"},
        {"--count", OPTION_FLAG, &count, NULL, "print the number of hits in place of them"},
        {"--plain", OPTION_FLAG, &plain, NULL, "read the query as words, with no operators"},
        {"--expand", OPTION_FLAG, &expand, NULL, "add the words that mark the best hits"},
        {"--sort", OPTION_TEXT, &s.options.sort, "[-]FIELD", "order by a field; - descends"},
        {"--facet", OPTION_LIST, &facets, "FIELD", "count a field's values; may be repeated"},
        {"--facet-limit", OPTION_NUMBER, &facet_limit, "N", "how many values; 0 is all (10)"},
        {"--explain", OPTION_FLAG, &explain, NULL, "show how the query was read and scored"},
        {"--format", OPTION_TEXT, &format, "FORMAT", "text, ids, jsonl, csv or trec (text)"},
        {"--queries", OPTION_TEXT, &queries, "FILE",
         "answer each line, ID<tab>QUERY, of a file or -"},
        {"--threads", OPTION_POSITIVE, &open.threads, "N", "at most (every permitted CPU)"},
    };
    parse_arguments(args, options, LENGTH(options));
    s.format = find_hit_format(format);
    if (!s.format)
        return usage_error(args, "unknown format '%s'; choose text, ids, jsonl, csv or trec",
                           format);
    if (queries && args->count > 1)
        return usage_error(args, "give either a QUERY or --queries");
    s.in_colour = wants_colour();
    s.options.limit = limit ? limit : PM_ALL_HITS;
    s.options.offset = offset;
    s.options.facets = facets.items;
    s.options.facet_count = facets.count;
    s.options.facet_limit = facet_limit ? facet_limit : PM_ALL_HITS;
    s.options.flags = (count ? PM_SEARCH_NO_HITS : 0) | (plain ? PM_SEARCH_PLAIN : 0) |
                      (expand ? PM_SEARCH_EXPAND : 0) | (explain ? PM_SEARCH_EXPLAIN : 0) |
                      (queries ? 0 : PM_SEARCH_SUGGEST) |
                      (s.format->shows_records ? PM_FETCH_CONTENTS : 0) |
                      (s.format->is_for_people && !queries ? PM_SEARCH_TOTAL : 0);

    pm_error err;
    if (open_library(&s.lib, args->words[0], &open, &err) < 0)
        return report_error(&err);
    int status = search_library(&s, args, queries);
    pm_library_close(s.lib);
    return status;
}

#include "cli/cli.h"
#include "cli/hit_formats.h"
#include "cli/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    pm_library *lib;
    pm_search_options options;
    const hit_format *format;
    bool only_count, for_people;
} searcher;

static int put_hit(const searcher *s, const pm_hits *hits, size_t i, const char *query_id,
                   pm_error *err)
{
    pm_record *record = NULL;
    pm_snippet *snippet = NULL;
    int rc = s->format->shows_records ? pm_hits_record(&record, hits, i, err) : 0;
    if (record)
        rc = pm_hits_snippet(&snippet, hits, record, err);
    if (rc == 0)
        s->format->put(&(shown_hit){query_id, i + 1, pm_hits_id(hits, i), pm_hits_score(hits, i),
                                    record, snippet});
    pm_snippet_free(snippet);
    pm_record_free(record);
    return rc;
}

static int say_total(const searcher *s, const char *query, size_t shown, pm_error *err)
{
    uint64_t total = shown;
    int rc = shown == s->options.limit ? pm_count(&total, s->lib, query, &s->options, err) : 0;
    fflush(stdout);
    if (rc == 0 && total > shown)
        fprintf(stderr, "%zu of %s hits; -n shows more\n", shown, count_text(total).text);
    else if (rc == 0)
        fprintf(stderr, "%s hit%s\n", total ? count_text(total).text : "no", plural(total));
    return rc;
}

static int put_hits(const searcher *s, const char *query_id, const char *query, pm_error *err)
{
    pm_hits *hits;
    int rc = pm_search(&hits, s->lib, query, &s->options, err);
    if (rc < 0)
        return rc;
    if (pm_hits_hint(hits))
        say("%s", pm_hits_hint(hits));
    if (s->for_people && query_id) {
        fputs("Query ", stdout);
        put_on_one_line(stdout, query_id);
        putchar('\n');
    }
    for (size_t i = 0; rc == 0 && i < pm_hits_size(hits); i++)
        rc = put_hit(s, hits, i, query_id, err);
    if (rc == 0 && s->for_people && !query_id)
        rc = say_total(s, query, pm_hits_size(hits), err);
    pm_hits_free(hits);
    return rc;
}

/* The hint comes with hits, and only a query with a colon can have one. */
static void say_hint(const searcher *s, const char *query)
{
    pm_hits *hits = NULL;
    pm_search_options options = s->options;
    options.limit = 1;
    if (strchr(query, ':') && pm_search(&hits, s->lib, query, &options, NULL) == 0 &&
        pm_hits_hint(hits))
        say("%s", pm_hits_hint(hits));
    pm_hits_free(hits);
}

static int answer(const searcher *s, const char *query_id, const char *query, pm_error *err)
{
    if (!s->only_count)
        return put_hits(s, query_id, query, err);
    uint64_t count;
    int rc = pm_count(&count, s->lib, query, &s->options, err);
    if (rc < 0)
        return rc;
    say_hint(s, query);
    if (query_id) {
        put_on_one_line(stdout, query_id);
        putchar('\t');
    }
    printf("%" PRIu64 "\n", count);
    return 0;
}

/* A query that cannot be answered costs only itself. */
static int answer_line(const searcher *s, char *line, bool has_id, const char *name, size_t number)
{
    char *tab = has_id ? strchr(line, '\t') : NULL;
    if (has_id && (!tab || tab == line)) {
        say("%s: line %zu: expected an id, a tab and a query", name, number);
        return STATUS_REJECTED;
    }
    if (tab)
        *tab = '\0';
    pm_error err;
    if (answer(s, tab ? line : NULL, tab ? tab + 1 : line, &err) == 0)
        return STATUS_DONE;
    if (err.code != PM_ELIMIT && err.code != PM_EINVAL)
        return report_error(&err);
    say("%s: line %zu: %s", name, number, err.message);
    return STATUS_REJECTED;
}

static int answer_lines(const searcher *s, FILE *in, const char *name, bool has_ids)
{
    bool prompts = !has_ids && isatty(fileno(in));
    int status = STATUS_DONE;
    char *buffer = NULL;
    size_t capacity = 0;
    for (size_t number = 1; status != STATUS_FAILED; number++) {
        if (!has_ids)
            fflush(stdout);
        if (prompts && fputs("search> ", stderr) >= 0)
            fflush(stderr);
        ssize_t size = getline(&buffer, &capacity, in);
        if (size < 0)
            break;
        if (strlen(buffer) < (size_t)size) {
            say("%s: line %zu: it holds NUL bytes; save the queries as UTF-8", name, number);
            status = STATUS_FAILED;
            break;
        }
        while (size > 0 && strchr(" \r\n", buffer[size - 1]))
            buffer[--size] = '\0';
        char *line = buffer + (strncmp(buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        if (!has_ids && strcmp(line, "quit") == 0)
            break;
        int outcome =
            line[strspn(line, " \t")] ? answer_line(s, line, has_ids, name, number) : STATUS_DONE;
        status = outcome != STATUS_DONE ? outcome : status;
    }
    if (ferror(in)) {
        say("%s: cannot read: %s", name, strerror(errno));
        status = STATUS_FAILED;
    }
    free(buffer);
    return status;
}

static int answer_file(const searcher *s, const char *path)
{
    if (strcmp(path, "-") == 0)
        return answer_lines(s, stdin, "stdin", true);
    FILE *in = fopen(path, "re");
    if (!in) {
        say("%s: cannot open: %s", path, strerror(errno));
        return STATUS_FAILED;
    }
    int status = answer_lines(s, in, path, true);
    fclose(in);
    return status;
}

static int answer_words(const searcher *s, char *const *words, size_t count)
{
    char *query = NULL;
    size_t size;
    FILE *joined = open_memstream(&query, &size);
    for (size_t i = 0; joined && i < count; i++)
        fprintf(joined, "%s%s", i ? " " : "", words[i]);
    pm_error err = {PM_ENOMEM, "out of memory"};
    int rc = joined && fclose(joined) == 0 ? answer(s, NULL, query, &err) : PM_ENOMEM;
    free(query);
    return rc < 0 ? report_error(&err) : STATUS_DONE;
}

int run_search(arguments *args)
{
    searcher s = {.options = PM_SEARCH_OPTIONS_INIT};
    pm_open_options open = PM_OPEN_OPTIONS_INIT;
    unsigned limit = 10;
    bool plain = false;
    const char *format = "text";
    const char *queries = NULL;
    const option options[] = {
        {"-n", OPTION_NUMBER, &limit, "N", "how many hits; 0 is all (10)"},
        {"--count", OPTION_FLAG, &s.only_count, NULL, "print only the number of hits"},
        {"--plain", OPTION_FLAG, &plain, NULL, "read the query as words, with no operators"},
        {"--format", OPTION_TEXT, &format, "FORMAT", "text, ids, jsonl, csv or trec (text)"},
        {"--queries", OPTION_TEXT, &queries, "FILE",
         "answer each line, ID<tab>QUERY, of a file or -"},
        {"--threads", OPTION_POSITIVE, &open.threads, "N", "at most; a query uses one"},
    };
    parse_arguments(args, options, LENGTH(options));
    s.format = find_hit_format(format);
    if (!s.format)
        return usage_error(args, "unknown format '%s'; choose text, ids, jsonl, csv or trec",
                           format);
    if (queries && args->count > 1)
        return usage_error(args, "give either a QUERY or --queries");
    s.for_people = strcmp(format, "text") == 0;
    s.options.limit = limit ? limit : PM_ALL_HITS;
    s.options.flags = plain ? PM_SEARCH_PLAIN : 0;

    pm_error err;
    if (pm_library_open(&s.lib, args->words[0], &open, &err) < 0)
        return report_error(&err);
    if (s.format->put_header && !s.only_count)
        s.format->put_header(queries != NULL);
    int status = queries           ? answer_file(&s, queries)
                 : args->count > 1 ? answer_words(&s, args->words + 1, args->count - 1)
                                   : answer_lines(&s, stdin, "stdin", false);
    pm_library_close(s.lib);
    return status;
}

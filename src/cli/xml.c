#include "cli/cli.h"
#include "cli/hit_formats.h"
#include "cli/lines.h"
#include "cli/output.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    pm_library *lib;
    pm_xml_options options;
    bool as_json, shows_element, in_colour;
} xml_searcher;

static int write_as_json(const char *bytes, size_t size, void *context)
{
    (void)context;
    put_json_characters(stdout, bytes, size);
    return ferror(stdout);
}

static int put_json_node(const xml_searcher *s, const pm_xml_hits *hits, size_t i,
                         const pm_xml_node *node, pm_error *err)
{
    fputs("{\"id\":", stdout);
    put_json_string(stdout, node->id);
    fputs(",\"path\":", stdout);
    put_json_string(stdout, node->path);
    printf(",\"seq\":%" PRIu64 ",\"end\":%" PRIu64 ",\"depth\":%u,\"parent\":%" PRId64
           ",\"score\":%.9g",
           node->seq, node->end, node->depth, node->parent, (double)node->score);
    put_json_snippet(stdout, &node->snippet);
    fputs(s->shows_element ? ",\"element\":\"" : "", stdout);
    int rc = s->shows_element ? pm_xml_hits_write(hits, i, write_as_json, NULL, err) : 0;
    puts(s->shows_element ? "\"}" : "}");
    return rc;
}

static int put_text_node(const xml_searcher *s, const pm_xml_hits *hits, size_t i,
                         const pm_xml_node *node, pm_error *err)
{
    int rc = 0;
    if (s->shows_element) {
        rc = pm_xml_hits_write(hits, i, write_to_output, NULL, err);
    } else if (s->options.flags & PM_XML_VALUES) {
        put_on_one_line(stdout, node->snippet.text);
        putchar('\t');
        put_on_one_line(stdout, node->id);
        putchar('\t');
        put_on_one_line(stdout, node->path);
    } else {
        printf("%2zu. ", s->options.offset + i + 1);
        put_on_one_line(stdout, node->path);
        fputs("\n    ", stdout);
        put_marked(stdout, &node->snippet, s->in_colour, "");
        fputs(*node->snippet.text ? "\n    id " : "id ", stdout);
        put_on_one_line(stdout, node->id);
        printf("  score %.2f", (double)node->score);
    }
    putchar('\n');
    return rc;
}

static int answer(void *context, const char *query, pm_error *err)
{
    const xml_searcher *s = context;
    pm_xml_hits *hits;
    int rc = pm_xml_search(&hits, s->lib, query, &s->options, err);
    if (rc < 0)
        return rc;
    if (pm_xml_hits_hint(hits))
        say("%s", pm_xml_hits_hint(hits));
    size_t count = pm_xml_hits_size(hits);
    for (size_t i = 0; rc == 0 && i < count && !ferror(stdout); i++) {
        pm_xml_node *node;
        if ((rc = pm_xml_hits_node(&node, hits, i, err)) == 0)
            rc = (s->as_json ? put_json_node : put_text_node)(s, hits, i, node, err);
        pm_xml_node_free(node);
    }
    if (s->options.flags & PM_XML_NO_HITS)
        printf("%" PRIu64 "\n", pm_xml_hits_total(hits));
    else if (rc == 0 && fflush(stdout) == 0 && (!s->as_json || count < pm_xml_hits_total(hits)))
        put_total(stderr, s->options.offset, count, pm_xml_hits_total(hits));
    pm_xml_hits_free(hits);
    return rc;
}

int run_xml(arguments *args)
{
    xml_searcher s = {.options = PM_XML_OPTIONS_INIT, .in_colour = wants_colour()};
    pm_open_options open = PM_OPEN_OPTIONS_INIT;
    unsigned limit = UINT32_MAX, offset = 0;
    bool elca = false, count = false;
    const char *algorithm = "idlist", *format = "text", *tag = NULL;
    const option options[] = {
        {"--elca", OPTION_FLAG, &elca, NULL,
         "also elements that have all the words outside those that do"},
        {"--values", OPTION_TEXT, &tag, "TAG", "in place of a search, list every such element"},
        {"--element", OPTION_FLAG, &s.shows_element, NULL, "print each element as XML"},
        {"-n", OPTION_NUMBER, &limit, "N", "how many hits; 0 is all (10; of --values, all)"},
        {"--offset", OPTION_NUMBER, &offset, "N", "pass over that many hits first"},
        {"--count", OPTION_FLAG, &count, NULL, "print the number of hits in place of them"},
        {"--format", OPTION_TEXT, &format, "FORMAT",
         "text, the best first; or jsonl, in document order"},
        {"--algorithm", OPTION_TEXT, &algorithm, "NAME",
         "idlist or b-slca, which give the same hits (idlist)"},
        {"--threads", OPTION_POSITIVE, &open.threads, "N", "at most (every permitted CPU)"},
    };
    parse_arguments(args, options, LENGTH(options));
    s.as_json = strcmp(format, "jsonl") == 0;
    bool bottom_up = strcmp(algorithm, "b-slca") == 0;
    if (!s.as_json && strcmp(format, "text") != 0)
        return usage_error(args, "unknown format '%s'; choose text or jsonl", format);
    if (!bottom_up && strcmp(algorithm, "idlist") != 0)
        return usage_error(args, "unknown algorithm '%s'; choose idlist or b-slca", algorithm);
    if (tag && args->count > 1)
        return usage_error(args, "give either WORDs or --values");
    s.options.limit = limit == 0 || (limit == UINT32_MAX && tag) ? PM_ALL_HITS
                      : limit == UINT32_MAX                      ? 0
                                                                 : limit;
    s.options.offset = offset;
    s.options.flags = (elca ? PM_XML_ELCA : 0) | (bottom_up ? PM_XML_BOTTOM_UP : 0) |
                      (s.as_json ? PM_XML_IN_ORDER : 0) | (count ? PM_XML_NO_HITS : 0) |
                      (tag ? PM_XML_VALUES : 0) | (s.shows_element ? PM_FETCH_CONTENTS : 0);
    pm_error err;
    if (open_library(&s.lib, args->words[0], &open, &err) < 0)
        return report_error(&err);
    if (tag)
        return close_after(s.lib, answer(&s, tag, &err) == 0, &err);
    int status = answer_or_prompt(s.lib, args->words + 1, args->count - 1, "xml> ", answer, &s);
    pm_library_close(s.lib);
    return status;
}

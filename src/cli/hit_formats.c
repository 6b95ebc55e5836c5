#include "cli/hit_formats.h"

#include "cli/cli.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define MATCH "\033[1;31m"
#define PLAIN "\033[0m"

enum { TITLE_BYTES = 200 };

static const char *value_or_empty(const shown_hit *hit, const char *name)
{
    const char *value = pm_record_value(hit->record, name);
    return value ? value : "";
}

static void set_style(const char *style)
{
    static int coloured = -1;
    if (coloured < 0) {
        const char *refusal = getenv("NO_COLOR");
        coloured = is_interactive(stdout) && !(refusal && *refusal);
    }
    if (coloured)
        fputs(style, stdout);
}

/* People would rather see a space than an escaped line break, and need no more than a line or two.
 */
static void put_shortened(const char *text)
{
    char line[TITLE_BYTES + 4];
    size_t size = 0;
    for (; *text && (size < TITLE_BYTES || (size < sizeof line - 1 && (*text & 0xc0) == 0x80));
         text++)
        line[size++] = (char)(strchr("\t\r\n", *text) ? ' ' : *text);
    line[size] = '\0';
    put_on_one_line(stdout, line);
    fputs(*text ? "\u2026" : "", stdout);
}

static void put_marked(const pm_snippet *snippet)
{
    size_t at = 0;
    for (const pm_range *match = snippet->matches; match < snippet->matches + snippet->match_count;
         at = match++->end) {
        fwrite(snippet->text + at, 1, match->start - at, stdout);
        set_style(MATCH);
        fwrite(snippet->text + match->start, 1, match->end - match->start, stdout);
        set_style(PLAIN);
    }
    fputs(snippet->text + at, stdout);
}

static void put_text(const shown_hit *hit)
{
    const char *title = value_or_empty(hit, "title");
    const char *author = value_or_empty(hit, "author");
    const char *year = value_or_empty(hit, "year");
    printf("%2zu. ", hit->rank);
    set_style(BOLD);
    put_shortened(*title ? title : hit->id);
    set_style(PLAIN);
    fputs(*author || *year ? " (" : "", stdout);
    put_shortened(author);
    fputs(*author && *year ? ", " : "", stdout);
    put_shortened(year);
    fputs(*author || *year ? ")\n    " : "\n    ", stdout);
    if (*hit->snippet->text && strcmp(hit->snippet->text, title) != 0) {
        put_marked(hit->snippet);
        fputs("\n    ", stdout);
    }
    set_style(FAINT);
    fputs("id ", stdout);
    put_on_one_line(stdout, hit->id);
    printf("  score %.2f", (double)hit->score);
    set_style(PLAIN);
    putchar('\n');
}

static void put_id(const shown_hit *hit)
{
    if (hit->query_id) {
        put_on_one_line(stdout, hit->query_id);
        putchar('\t');
    }
    put_on_one_line(stdout, hit->id);
    putchar('\n');
}

static void put_json(const shown_hit *hit)
{
    putchar('{');
    if (hit->query_id) {
        fputs("\"query\":", stdout);
        put_json_string(hit->query_id);
        putchar(',');
    }
    fputs("\"id\":", stdout);
    put_json_string(hit->id);
    printf(",\"score\":%.9g,\"title\":", (double)hit->score);
    put_json_string(value_or_empty(hit, "title"));
    fputs(",\"snippet\":", stdout);
    put_json_string(hit->snippet->text);
    fputs("}\n", stdout);
}

static void put_csv_header(bool with_query_ids)
{
    printf("%sid,score,title,snippet\n", with_query_ids ? "query," : "");
}

static void put_csv(const shown_hit *hit)
{
    if (hit->query_id) {
        put_csv_field(hit->query_id);
        putchar(',');
    }
    put_csv_field(hit->id);
    printf(",%.9g,", (double)hit->score);
    put_csv_field(value_or_empty(hit, "title"));
    putchar(',');
    put_csv_field(hit->snippet->text);
    putchar('\n');
}

/* Spaces separate the columns of a TREC run, so none may be within one. */
static void put_trec_column(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at <= ' ')
            printf("%%%02X", *at);
        else
            putchar_unlocked(*at);
    }
}

static void put_trec(const shown_hit *hit)
{
    put_trec_column(hit->query_id ? hit->query_id : "1");
    fputs(" Q0 ", stdout);
    put_trec_column(hit->id);
    printf(" %zu %.9g pressmark\n", hit->rank, (double)hit->score);
}

const hit_format *find_hit_format(const char *name)
{
    static const hit_format formats[] = {
        {"text", true, put_text, NULL},  {"ids", false, put_id, NULL},
        {"jsonl", true, put_json, NULL}, {"csv", true, put_csv, put_csv_header},
        {"trec", false, put_trec, NULL},
    };
    for (size_t i = 0; i < LENGTH(formats); i++) {
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    }
    return NULL;
}

/* The scenarios that only read. */
#include "arena.h"
#include "scenario.h"

#include <inttypes.h>
#include <stdatomic.h>

static int get(const stage *on)
{
    pm_record *record;
    int rc = pm_get(&record, on->lib, on->argument, on->err);
    if (rc == 0)
        describe_record(on->out, record);
    pm_record_free(record);
    return rc;
}

static int open_and_get(const stage *on)
{
    stage own = *on;
    pm_open_options options = {sizeof options, on->threads, .language = "english"};
    int rc = pm_library_open(&own.lib, LIBRARY, &options, on->err);
    if (rc == 0)
        rc = pm_library_refresh(own.lib, on->err);
    if (rc == 0)
        rc = get(&own);
    pm_library_close(own.lib);
    return rc;
}

static int search_with(const stage *on, pm_search_options options)
{
    pm_hits *hits;
    options.size = sizeof options;
    options.limit = 2;
    int rc = pm_search(&hits, on->lib, on->argument, &options, on->err);
    if (rc == 0)
        rc = describe_hits(on, hits);
    pm_hits_free(hits);
    return rc;
}

static int search(const stage *on)
{
    return search_with(on, (pm_search_options){.flags = PM_SEARCH_SUGGEST | PM_SEARCH_TOTAL});
}

static int explain(const stage *on)
{
    return search_with(on, (pm_search_options){.flags = PM_SEARCH_EXPLAIN | PM_SEARCH_EXPAND});
}

static int survey(const stage *on)
{
    static const char *const facets[] = {"author", "class", "year", "source_file"};
    return search_with(
        on,
        (pm_search_options){.sort = "-title", .facets = facets, .facet_count = PM_LENGTH(facets)});
}

static int count(const stage *on)
{
    uint64_t hits = 0;
    int rc = pm_count(&hits, on->lib, on->argument, NULL, on->err);
    fprintf(on->out, "%" PRIu64, hits);
    return rc;
}

typedef struct {
    uint64_t totals[3];
    atomic_bool is_refused;
    pm_error refusal;
} batch_answers;

static int take_answer(size_t index, const pm_hits *hits, const pm_error *refusal, void *context)
{
    batch_answers *answers = context;
    if (hits)
        answers->totals[index] = pm_hits_total(hits);
    else if (!atomic_exchange(&answers->is_refused, true))
        answers->refusal = *refusal;
    return 0;
}

static int search_batch(const stage *on)
{
    static const char *const queries[] = {"bees", "\"honey bees\"", "wasp* pages:>120"};
    batch_answers answers = {0};
    pm_search_options options = {sizeof options, .flags = PM_SEARCH_TOTAL};
    int rc = pm_search_batch(on->lib, queries, PM_LENGTH(queries), &options, take_answer, &answers,
                             on->err);
    for (size_t i = 0; i < PM_LENGTH(queries); i++)
        fprintf(on->out, "%" PRIu64 " ", answers.totals[i]);
    if (rc == 0 && answers.is_refused)
        *on->err = answers.refusal;
    return rc < 0 ? rc : answers.refusal.code;
}

/* Takes a call's result and its report, which it frees. */
static int describe_export(const stage *on, int rc, pm_export_report **out)
{
    const pm_export_report *report = *out;
    for (size_t i = 0; rc == 0 && i < report->loss_count; i++)
        fprintf(on->out, "%s %s %" PRIu64 "\n", report->losses[i].field, report->losses[i].what,
                report->losses[i].records);
    pm_export_report_free(*out);
    return rc;
}

static int export(const stage *on)
{
    pm_export_options options = {sizeof options, on->argument, .query = "year:..1904 OR hive"};
    pm_export_report *report;
    return describe_export(
        on, pm_export(&report, on->lib, &options, write_to_stream, on->out, on->err), &report);
}

static int search_publicly(const stage *on)
{
    static const pm_filter filters[] = {{"class", .value = "sci"}, {"year", "1900", "1920"}};
    pm_search_options options = {sizeof options, .limit = 2, .flags = PM_SEARCH_TOTAL};
    pm_hits *hits;
    pm_export_report *report;
    int rc = pm_public_search(&hits, on->lib, on->argument, filters, 2, &options, on->err);
    if (rc == 0)
        rc = describe_hits(on, hits);
    if (rc == 0)
        rc = describe_export(
            on, pm_hits_export(&report, hits, "csv", 0, write_to_stream, on->out, on->err),
            &report);
    pm_hits_free(hits);
    return rc;
}

static int find_publicly(const stage *on)
{
    pm_id_room room;
    pm_hits *hits;
    const char *id = pm_public_id(&room, on->lib, on->argument);
    int rc = pm_public_find(&hits, on->lib, id, "bees", on->err);
    if (rc == 0)
        rc = describe_hits(on, hits);
    pm_hits_free(hits);
    return rc;
}

static int search_xml(const stage *on)
{
    return describe_elements(on, on->argument, 0);
}

static int search_xml_bottom_up(const stage *on)
{
    return describe_elements(on, on->argument, PM_XML_BOTTOM_UP | PM_XML_IN_ORDER);
}

static int search_xml_exclusively(const stage *on)
{
    return describe_elements(on, on->argument, PM_XML_ELCA);
}

static int list_xml_values(const stage *on)
{
    return describe_elements(on, on->argument, PM_XML_VALUES);
}

static int locate(const stage *on)
{
    pm_locate_options options = {sizeof options, .flags = PM_LOCATE_ALL};
    return pm_locate(on->lib, on->argument, &options, write_occurrence, on->out, on->err);
}

static int check(const stage *on)
{
    return pm_library_check(on->lib, NULL, NULL, on->err);
}

static int forecast(const stage *on)
{
    pm_forecast *made;
    pm_open_options options = {sizeof options, .threads = on->threads};
    int rc = pm_load_forecast(&made, LIBRARY, &options, &on->argument, 1, NULL, on->err);
    if (rc == 0)
        fprintf(on->out, "%" PRIu64 " files, %" PRIu64 " bytes", made->files, made->bytes);
    pm_forecast_free(made);
    return rc;
}

static int write_page(size_t index, const pm_page *page, const char *refusal, void *out)
{
    (void)index;
    if (!page)
        return fputs(refusal, out) < 0;
    return fprintf(out, "%s\n%s\n%s\n%s %s %zu %s", page->text, page->other_text, page->title,
                   page->date, page->encoding, page->author_count, page->source) < 0;
}

static int extract(const stage *on)
{
    pm_extract_options options = {sizeof options, on->argument, .threads = on->threads};
    const char *page = "inputs/texts/page.html";
    return pm_extract_files(&page, 1, &options, write_page, on->out, on->err);
}

#define QUESTION(name, act, text)                                                                  \
    {                                                                                              \
        name, act, text, .access = READS_LIBRARY                                                   \
    }

const scenario questions[] = {
    {"open", open_and_get, "b1", .access = OPENS_NOTHING},
    QUESTION("get", get, "b4"),
    QUESTION("search-words", search, "the bees OR Gödel o'brien stoke-on-trent"),
    QUESTION("search-boolean", search, "+bees (honey AND wax OR wasps) -hornets"),
    QUESTION("search-phrases", search, "\"honey bees\" OR \"bees wax\"~3 OR 图书馆的蜜蜂很多"),
    QUESTION("search-fields", search, "Title:(bees OR wasps) author:=\"Hale, Ann\" pages:*"),
    QUESTION("search-ranges", search, "year:1902..1920 pages:>105 date:<=1915-06"),
    QUESTION("search-keys", search, "id:b5 OR isbn:0-306-40615-2 OR class:QA OR source_file:play"),
    QUESTION("search-classes", search, "class:sci -class:QA76"),
    QUESTION("search-patterns", search, "hon* wasq~ title:be*"),
    QUESTION("search-misspelt", search, "honney nosuch:wasq"),
    QUESTION("explain", explain, "bees \"honey bees\" year:1900..1910 wa*"),
    QUESTION("survey", survey, "bees wasps"),
    QUESTION("count", count, "bees -wasps"),
    QUESTION("batch", search_batch, NULL),
    QUESTION("public-search", search_publicly, "bees"),
    QUESTION("public-find", find_publicly, "shelf/7"),
    QUESTION("xml", search_xml, "speaker:queen \"the hive\" who:*"),
    QUESTION("xml-bottom-up", search_xml_bottom_up, "queen hive"),
    QUESTION("xml-elca", search_xml_exclusively, "queen hive"),
    QUESTION("xml-values", list_xml_values, "speaker"),
    QUESTION("locate", locate, "honey bees"),
    QUESTION("words", describe_words, NULL),
    QUESTION("classes", describe_classes, NULL),
    QUESTION("info", describe_info, NULL),
    QUESTION("export-jsonl", export, "jsonl"),
    QUESTION("export-csv", export, "csv"),
    QUESTION("export-dc", export, "dc"),
    QUESTION("export-bibtex", export, "bibtex"),
    QUESTION("export-ris", export, "ris"),
    QUESTION("check", check, NULL),
    {"forecast", forecast, "inputs/few.jsonl", .access = OPENS_NOTHING},
    {"extract", extract, "auto", .access = OPENS_NOTHING},
    {"extract-by-lines", extract, "line-block", .access = OPENS_NOTHING},
    {0},
};

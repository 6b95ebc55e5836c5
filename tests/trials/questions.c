#include "questions.h"

#include "trial.h"

#include <inttypes.h>

typedef struct question question;

struct question {
    int (*ask)(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err);
    const char *text;
    unsigned flags;
    const char *sort, *facet;
};

static void put_record(pm_buffer *answer, const pm_record *record)
{
    for (const pm_value *value = record->values; value < record->values + record->count; value++)
        pm_buffer_printf(answer, "%s %s=%s\n", record->id, value->name, value->text);
}

static int put_hit(pm_buffer *answer, const pm_hits *hits, size_t i, pm_error *err)
{
    pm_record *record;
    pm_snippet *snippet = NULL;
    int rc = pm_hits_record(&record, hits, i, err);
    if (rc == 0) {
        put_record(answer, record);
        rc = pm_hits_snippet(&snippet, hits, record, err);
    }
    if (rc == 0)
        pm_buffer_printf(answer, "%s %zu\n", snippet->text, snippet->match_count);
    pm_snippet_free(snippet);
    pm_record_free(record);
    return rc;
}

static void put_hit_list(pm_buffer *answer, const pm_hits *hits, unsigned flags)
{
    const char *remarks[] = {pm_hits_hint(hits), pm_hits_suggestion(hits)};
    for (size_t i = 0; i < PM_LENGTH(remarks); i++)
        pm_write_bytes(answer, pm_slice_of(remarks[i]));
    if (flags & PM_SEARCH_TOTAL)
        pm_buffer_printf(answer, "%" PRIu64 " in all\n", pm_hits_total(hits));
    for (size_t i = 0; i < pm_hits_size(hits); i++)
        pm_buffer_printf(answer, "%s %a\n", pm_hits_id(hits, i), pm_hits_score(hits, i));
    const pm_facet *facet = pm_hits_facet(hits, 0);
    for (size_t i = 0; facet && i < facet->value_count; i++)
        pm_buffer_printf(answer, "%s %s %" PRIu64 "\n", facet->values[i].text,
                         facet->values[i].label, facet->values[i].count);
}

static int search(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    enum { RECORDS_SHOWN = 3 };
    pm_search_options options = {sizeof options, .flags = q->flags, .sort = q->sort,
                                 .facets = &q->facet, .facet_count = q->facet != NULL};
    pm_hits *hits;
    int rc = pm_search(&hits, lib, q->text, &options, err);
    if (rc == 0)
        put_hit_list(answer, hits, q->flags);
    for (size_t i = 0; rc == 0 && i < PM_MIN(pm_hits_size(hits), RECORDS_SHOWN); i++)
        rc = put_hit(answer, hits, i, err);
    pm_hits_free(hits);
    return rc;
}

static int count(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    uint64_t total;
    int rc = pm_count(&total, lib, q->text, NULL, err);
    if (rc == 0)
        pm_buffer_printf(answer, "%" PRIu64 "\n", total);
    return rc;
}

/* That there is no such record is an answer too. */
static int get(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    pm_record *record;
    int rc = pm_get(&record, lib, q->text, err);
    if (rc == 0)
        put_record(answer, record);
    else if (rc == PM_ENOTFOUND)
        pm_buffer_printf(answer, "none\n");
    pm_record_free(record);
    return rc == PM_ENOTFOUND ? 0 : rc;
}

static int export_all(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    return pm_export(NULL, lib, &(pm_export_options){sizeof(pm_export_options), .format = q->text},
                     append_to_buffer, answer, err);
}

static int export_hits(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    return pm_export(NULL, lib, &(pm_export_options){sizeof(pm_export_options), "csv", q->text, 0},
                     append_to_buffer, answer, err);
}

static int search_xml(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    pm_xml_hits *hits;
    pm_xml_options options = {sizeof options, .flags = q->flags};
    int rc = pm_xml_search(&hits, lib, q->text, &options, err);
    if (rc == 0)
        pm_buffer_printf(answer, "%" PRIu64 " in all\n", pm_xml_hits_total(hits));
    for (size_t i = 0; rc == 0 && i < pm_xml_hits_size(hits); i++) {
        pm_xml_node *node;
        if ((rc = pm_xml_hits_node(&node, hits, i, err)) < 0)
            break;
        pm_buffer_printf(answer, "%s %s %a %s\n", node->id, node->path, node->score,
                         node->snippet.text);
        pm_xml_node_free(node);
        rc = pm_xml_hits_write(hits, i, append_to_buffer, answer, err);
    }
    pm_xml_hits_free(hits);
    return rc;
}

static int put_occurrence(const pm_occurrence *found, void *answer)
{
    pm_write_bytes(answer, pm_slice_of(found->word));
    pm_write_sized(answer, pm_slice_of(found->id));
    pm_write_varint(answer, found->number);
    return 0;
}

static int list_words(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    (void)q;
    return pm_words(lib, put_occurrence, answer, err);
}

static int locate(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    pm_locate_options options = {sizeof options, .flags = q->flags};
    return pm_locate(lib, q->text, &options, put_occurrence, answer, err);
}

static int list_classes(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    (void)q;
    pm_classes *classes;
    int rc = pm_class_list(&classes, lib, err);
    for (size_t i = 0; rc == 0 && i < classes->count; i++) {
        const pm_class_entry *entry = &classes->entries[i];
        pm_buffer_printf(answer, "%u %s %s %" PRIu64 "\n", entry->depth, entry->identity.code,
                         entry->identity.name, entry->records);
    }
    pm_classes_free(classes);
    return rc;
}

static int describe(pm_buffer *answer, pm_library *lib, const question *q, pm_error *err)
{
    (void)q;
    pm_info *info;
    int rc = pm_library_info(&info, lib, err);
    if (rc < 0)
        return rc;
    pm_buffer_printf(answer, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %s %s\n", info->records,
                     info->words, info->commit, info->language, info->distribute);
    for (size_t i = 0; i < info->field_count; i++)
        pm_buffer_printf(answer, "%s\n", info->fields[i]);
    for (size_t i = 0; i < info->partition_count; i++)
        pm_buffer_printf(answer, "%" PRIu64 " %" PRIu64 "\n", info->partitions[i].records,
                         info->partitions[i].segments);
    pm_info_free(info);
    return 0;
}

static const question questions[] = {
    {describe, .text = "info"},
    {list_classes, .text = "class list"},
    {search, .text = "bees"},
    {search, "dances river wasps", .flags = PM_SEARCH_TOTAL},
    {search, "whale AND garden -paper", .flags = PM_SEARCH_EXPLAIN},
    {search, "\"white whale\"", .flags = PM_SEARCH_TOTAL},
    {search, .text = "\"honey bees\"~3"},
    {search, .text = "title:library"},
    {search, .text = "author:=\"wasps\""},
    {search, "year:1890..1930", .flags = PM_SEARCH_TOTAL},
    {search, "class:P river", .facet = "class"},
    {search, "wa* ab*", .flags = PM_SEARCH_TOTAL},
    {search, .text = "libary~"},
    {search, "gardem", .flags = PM_SEARCH_SUGGEST},
    {search, "honey", .flags = PM_SEARCH_EXPAND},
    {search, .text = "id:r12"},
    {search, .text = "shelf:*"},
    {search, "paper", .sort = "-year", .facet = "author"},
    {search, "-the", .sort = "title", .facet = "source_file"},
    {count, .text = "the"},
    {count, .text = "\"the bees\" year:>1950"},
    {get, .text = "r12"},
    {get, .text = "r7"},
    {get, .text = "r4999"},
    {get, .text = "r5050"},
    {export_all, .text = "jsonl"},
    {export_hits, .text = "title:whale"},
    {search_xml, .text = "speaker:whale the"},
    {search_xml, "honey river", .flags = PM_XML_ELCA | PM_XML_BOTTOM_UP},
    {search_xml, "speaker", .flags = PM_XML_VALUES},
    {list_words, .text = "words"},
    {locate, "white whale", .flags = PM_LOCATE_ALL},
    {locate, .text = "wasps"},
};

const size_t question_count = PM_LENGTH(questions);

const char *question_text(size_t number)
{
    return questions[number].text;
}

int ask_question(pm_buffer *answer, pm_library *lib, size_t number, pm_error *err)
{
    return questions[number].ask(answer, lib, &questions[number], err);
}

/* Writes out what the API returns, so that two runs can be compared. */
#include "base/hash.h"
#include "scenario.h"

#include <inttypes.h>
#include <string.h>

static const char *or_none(const char *text)
{
    return text ? text : "(none)";
}

int write_to_stream(const char *bytes, size_t size, void *out)
{
    return fwrite(bytes, 1, size, out) != size;
}

int write_occurrence(const pm_occurrence *occurrence, void *out)
{
    fprintf(out, "%s in %s at %" PRIu64 "\n", occurrence->word, occurrence->id, occurrence->number);
    return 0;
}

void describe_record(FILE *out, const pm_record *record)
{
    fprintf(out, "record %s\n", record->id);
    for (const pm_value *value = record->values; value < record->values + record->count; value++) {
        if (strcmp(value->name, "loaded_at") != 0)
            fprintf(out, "  %s %d %.60s %" PRIx64 "\n", value->name, value->kind, value->text,
                    pm_hash_wide(pm_slice_at(value->text, value->size), 0).low);
    }
}

static void describe_ranges(FILE *out, const char *text, const pm_range *ranges, size_t count)
{
    fputs(text, out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, " %zu-%zu", ranges[i].start, ranges[i].end);
    fputc('\n', out);
}

static int describe_hit(const stage *on, const pm_hits *hits, size_t i)
{
    fprintf(on->out, "hit %s %a\n", pm_hits_id(hits, i), pm_hits_score(hits, i));
    const pm_score_part *part;
    for (size_t n = 0; (part = pm_hits_score_part(hits, i, n)); n++)
        fprintf(on->out, "  %s %" PRIu64 " %a\n", part->clause, part->records, part->score);
    pm_record *record;
    pm_snippet *snippet = NULL;
    pm_marks *marks = NULL;
    int rc = pm_hits_record(&record, hits, i, on->err);
    if (rc == 0)
        rc = pm_hits_snippet(&snippet, hits, record, on->err);
    if (rc == 0)
        rc = pm_hits_marks(&marks, hits, record->values, on->err);
    if (rc == 0) {
        describe_record(on->out, record);
        describe_ranges(on->out, snippet->text, snippet->matches, snippet->match_count);
        describe_ranges(on->out, "marks", marks->ranges, marks->count);
    }
    pm_marks_free(marks);
    pm_snippet_free(snippet);
    pm_record_free(record);
    return rc;
}

int describe_hits(const stage *on, const pm_hits *hits)
{
    fprintf(on->out, "total %" PRIu64 ", hint %s, suggestion %s\n", pm_hits_total(hits),
            or_none(pm_hits_hint(hits)), or_none(pm_hits_suggestion(hits)));
    const pm_explanation *explanation = pm_hits_explanation(hits);
    if (explanation)
        fprintf(on->out, "read as %s, in %zu partitions\n", explanation->reading,
                explanation->visited_count);
    const pm_facet *facet;
    for (size_t i = 0; (facet = pm_hits_facet(hits, i)); i++) {
        fprintf(on->out, "facet %s %" PRIu64 " %" PRIu64 "\n", facet->field, facet->distinct,
                facet->missing);
        for (const pm_facet_value *v = facet->values; v < facet->values + facet->value_count; v++)
            fprintf(on->out, "  %s (%s) %" PRIu64 "\n", v->text, v->label, v->count);
    }
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < pm_hits_size(hits); i++)
        rc = describe_hit(on, hits, i);
    return rc;
}

static int describe_element(const stage *on, const pm_xml_hits *hits, size_t i)
{
    pm_xml_node *node;
    int rc = pm_xml_hits_node(&node, hits, i, on->err);
    if (rc < 0)
        return rc;
    fprintf(on->out, "element %s %s %" PRIu64 " %a ", node->id, node->path, node->seq, node->score);
    describe_ranges(on->out, node->snippet.text, node->snippet.matches, node->snippet.match_count);
    pm_xml_node_free(node);
    return pm_xml_hits_write(hits, i, write_to_stream, on->out, on->err);
}

int describe_elements(const stage *on, const char *query, unsigned flags)
{
    pm_xml_hits *hits;
    pm_xml_options options = {sizeof options, .limit = 3, .flags = flags};
    int rc = pm_xml_search(&hits, on->lib, query, &options, on->err);
    if (rc == 0)
        fprintf(on->out, "elements %" PRIu64 ", hint %s\n", pm_xml_hits_total(hits),
                or_none(pm_xml_hits_hint(hits)));
    for (size_t i = 0; rc == 0 && i < pm_xml_hits_size(hits); i++)
        rc = describe_element(on, hits, i);
    pm_xml_hits_free(hits);
    return rc;
}

int describe_classes(const stage *on)
{
    pm_classes *classes;
    int rc = pm_class_list(&classes, on->lib, on->err);
    for (size_t i = 0; rc == 0 && i < classes->count; i++) {
        const pm_class_entry *entry = &classes->entries[i];
        fprintf(on->out, "class %s (%s) under %s: %" PRIu64 "\n", entry->identity.code,
                entry->identity.name, or_none(entry->identity.parent), entry->records);
    }
    pm_classes_free(classes);
    return rc;
}

int describe_words(const stage *on)
{
    return pm_words(on->lib, write_occurrence, on->out, on->err);
}

int describe_info(const stage *on)
{
    pm_info *info;
    int rc = pm_library_info(&info, on->lib, on->err);
    if (rc < 0)
        return rc;
    fprintf(on->out, "%" PRIu64 " words, by %s, rules changed %d\n", info->words, info->distribute,
            info->word_rules_changed);
    for (size_t i = 0; i < info->partition_count; i++)
        fprintf(on->out, "partition of %" PRIu64 "\n", info->partitions[i].records);
    for (size_t i = 0; i < info->field_count; i++)
        fprintf(on->out, "field %s\n", info->fields[i]);
    pm_info_free(info);
    return 0;
}

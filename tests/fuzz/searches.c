/* Queries of both kinds, on the sample library. An input is a byte of options, and the query. */
#include "fuzz.h"

#include "base/hash.h"

pm_library *sample_library(void)
{
    static pm_library *lib;
    pm_open_options options = {sizeof options, .threads = 1};
    REQUIRE(lib || pm_library_open(&lib, "library", &options, NULL) == 0);
    return lib;
}

int discard(const char *bytes, size_t size, void *context)
{
    (void)context;
    pm_hash(pm_slice_at(bytes, size));
    return 0;
}

static void check_snippet(const pm_snippet *snippet)
{
    for (size_t i = 0; i < snippet->match_count; i++)
        REQUIRE(snippet->matches[i].start <= snippet->matches[i].end);
    discard(snippet->text, strlen(snippet->text), NULL);
}

static int fetch_hit(const pm_hits *hits, size_t i)
{
    pm_record *record;
    pm_snippet *snippet = NULL;
    int rc = pm_hits_record(&record, hits, i, NULL);
    if (rc == 0 && (rc = pm_hits_snippet(&snippet, hits, record, NULL)) == 0)
        check_snippet(snippet);
    pm_snippet_free(snippet);
    pm_record_free(record);
    return rc;
}

int try_search(pm_library *lib, const char *query, uint8_t choice)
{
    static const char *const fields[] = {"subject", "class", "year"};
    static const char *const sorts[] = {NULL, NULL, "-year", "title"};
    pm_search_options options = {
        sizeof options,         .limit = 2,
        .flags = choice & 0x3f, .sort = sorts[choice >> 6],
        .facets = fields,       .facet_count = choice >> 6 == 1 ? PM_LENGTH(fields) : 0};
    pm_hits *hits;
    int rc = pm_search(&hits, lib, query, &options, NULL);
    for (size_t i = 0; rc == 0 && i < pm_hits_size(hits); i++)
        rc = fetch_hit(hits, i);
    pm_hits_free(hits);
    return rc;
}

int try_xml_search(pm_library *lib, const char *query, uint8_t choice)
{
    pm_xml_hits *hits;
    pm_xml_options options = {sizeof options, .limit = 2, .flags = choice & 0x1f};
    int rc = pm_xml_search(&hits, lib, query, &options, NULL);
    for (size_t i = 0; rc == 0 && i < pm_xml_hits_size(hits); i++) {
        pm_xml_node *node;
        if ((rc = pm_xml_hits_node(&node, hits, i, NULL)) == 0) {
            check_snippet(&node->snippet);
            rc = pm_xml_hits_write(hits, i, discard, NULL, NULL);
        }
        pm_xml_node_free(node);
    }
    pm_xml_hits_free(hits);
    return rc;
}

void fuzz_query(pm_slice input, const char *const *kinds)
{
    (void)kinds;
    uint8_t choice = take_choice(&input);
    pm_buffer query = {0};
    pm_write_bytes(&query, input);
    int rc = try_search(sample_library(), pm_buffer_string(&query), choice);
    REQUIRE(rc == 0 || rc == PM_ELIMIT || rc == PM_EINVAL);
    rc = try_xml_search(sample_library(), pm_buffer_string(&query), choice);
    REQUIRE(rc == 0 || rc == PM_ELIMIT || rc == PM_EINVAL);
    pm_buffer_free(&query);
}

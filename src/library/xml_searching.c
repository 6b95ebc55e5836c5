/* The public face of elements/. */
#include "library/xml_hits.h"

#include <stdlib.h>

enum { DEFAULT_LIMIT = 10 };

/* A search that finds nothing may have asked for a name that no document has. */
static int hint_at_scopes(pm_xml_hits *hits, pm_error *err)
{
    const pm_snapshot *library = hits->searcher->snapshot;
    pm_query *words = &hits->query.words;
    pm_buffer name = {0};
    int rc = 0;
    for (unsigned i = 0; rc == 0 && words->hint.size == 0 && i < hits->query.count; i++) {
        if (hits->query.clauses[i].scope == PM_NONE)
            continue;
        pm_buffer_assign(&name, pm_query_string(words, hits->query.clauses[i].scope));
        pm_clauses any = {0};
        pm_elements found = {0};
        rc = pm_clauses_parse(&any, pm_buffer_string(&name), true, library, err);
        if (rc == 0 && !hits->lists_values)
            rc = pm_find_elements(&found, &any, 0, library, hits->atlas, NULL, err);
        if (found.total == 0)
            pm_buffer_printf(&words->hint, "no element%s is named '%s'",
                             hits->lists_values ? "" : " or attribute", pm_buffer_string(&name));
        pm_query_free(&any.words);
    }
    pm_buffer_free(&name);
    return rc;
}

static int answer(pm_xml_hits *hits, const char *query, const pm_xml_options *options,
                  pm_crew *crew, pm_error *err)
{
    const pm_snapshot *library = hits->searcher->snapshot;
    size_t limit = options->limit ? options->limit : DEFAULT_LIMIT;
    hits->offset = options->offset;
    hits->lists_values = options->flags & PM_XML_VALUES;
    hits->found = (pm_elements){
        options->flags & PM_XML_NO_HITS ? 0 : limit + PM_MIN(options->offset, SIZE_MAX - limit),
        .in_order = options->flags & (PM_XML_IN_ORDER | PM_XML_VALUES)};
    pm_buffer *hint = &hits->query.words.hint;
    int rc = pm_searcher_atlas(&hits->atlas, hits->searcher, err);
    uint64_t has_any = rc == 0 && hits->atlas->has_any;
    if (rc == 0 && (rc = pm_cluster_sum(&has_any, 1, library->cluster, err)) == 0 && !has_any)
        pm_buffer_printf(hint, "the library has no XML documents; records made by --record-element "
                               "are found by search");
    if (rc == 0)
        rc = pm_clauses_parse(&hits->query, query, hits->lists_values, library, err);
    if (rc == 0)
        rc = pm_find_elements(&hits->found, &hits->query, options->flags, library, hits->atlas,
                              crew, err);
    if (rc == 0 && hits->found.total == 0)
        rc = hint_at_scopes(hits, err);
    if (rc == 0 && library->cluster)
        rc = pm_xml_hits_gather(hits, options->flags & PM_FETCH_CONTENTS, err);
    if (hint->size > 0)
        pm_buffer_string(hint);
    return rc < 0 ? rc : hint->failed ? pm_fail_memory(err) : pm_snapshot_status(library, err);
}

int pm_xml_search(pm_xml_hits **out, pm_library *lib, const char *query, const pm_xml_options *opts,
                  pm_error *err)
{
    *out = NULL;
    pm_xml_options options;
    int rc = pm_copy_options(&options, sizeof options, opts, err);
    pm_xml_hits *hits = rc == 0 ? calloc(1, sizeof *hits) : NULL;
    if (!hits)
        return pm_cluster_conclude(lib->cluster, rc < 0 ? rc : pm_fail_memory(err), err);
    hits->searcher = pm_library_searcher(lib);
    rc = answer(hits, query, &options, pm_library_begin_search(lib), err);
    pm_library_end_search(lib);
    if ((rc = pm_cluster_conclude(lib->cluster, rc, err)) < 0)
        pm_xml_hits_free(hits);
    else
        *out = hits;
    return rc;
}

#include "library/answering.h"

#include "query/facets.h"
#include "query/feedback.h"
#include "query/filter.h"
#include "query/rank.h"
#include "query/suggest.h"

#include <stdlib.h>

enum { DEFAULT_LIMIT = 10 };

static int find_view(const pm_view **out, pm_searcher *searcher, const char *name,
                     pm_view_kind kind, pm_error *err)
{
    const char *use = kind == PM_VIEW_ORDER ? "sort" : "count";
    pm_buffer scratch = {0};
    pm_slice key = pm_field_key(&scratch, pm_slice_of(name));
    if (kind == PM_VIEW_SPELLING && pm_slice_equal(key, pm_slice_of("class")))
        kind = PM_VIEW_CLASSES;
    int rc;
    if (scratch.failed)
        rc = pm_fail_memory(err);
    else if (!pm_snapshot_knows_field(searcher->snapshot, key) && searcher->snapshot->whole.records)
        rc = pm_fail(err, PM_EINVAL, "the library has no field '%s' to %s by", name, use);
    else if (pm_field_traits(key) & PM_FIELD_PROSE)
        rc = pm_fail(err, PM_EINVAL, "'%s' is running text, which is too long to %s by", name, use);
    else
        rc = pm_searcher_view(out, searcher, key, kind, err);
    pm_buffer_free(&scratch);
    return rc;
}

int pm_request_open(pm_request *r, pm_library *lib, const pm_search_options *opts, pm_error *err)
{
    pm_search_options *options = &r->options;
    r->searcher = pm_library_searcher(lib);
    r->order = NULL;
    r->filters = NULL;
    r->filter_count = 0;
    int rc = pm_copy_options(options, sizeof *options, opts, err);
    options->limit = options->limit ? options->limit : DEFAULT_LIMIT;
    options->facet_limit = options->facet_limit ? options->facet_limit : DEFAULT_LIMIT;
    if (rc == 0 && options->facet_count > PM_FACET_LIMIT)
        rc = pm_fail(err, PM_ELIMIT, "there are more than the limit of %d facets", PM_FACET_LIMIT);
    if (rc == 0 && options->sort)
        rc = find_view(&r->order, r->searcher, options->sort + (*options->sort == '-'),
                       PM_VIEW_ORDER, err);
    for (size_t i = 0; rc == 0 && i < options->facet_count; i++)
        rc = find_view(&r->facets[i], r->searcher, options->facets[i], PM_VIEW_SPELLING, err);
    return rc;
}

/* `top` is NULL unless it is to be filled in the order of a field. */
static int survey_hits(pm_hits *hits, pm_top_hits *top, const pm_request *r, const pm_plan *plan,
                       pm_crew *crew, pm_error *err)
{
    pm_facet_tally tallies[PM_FACET_LIMIT];
    size_t count = r->options.facet_count;
    for (size_t i = 0; i < count; i++)
        tallies[i] = (pm_facet_tally){.view = r->facets[i]};
    pm_survey survey = {tallies, count, top ? r->order : NULL, top && *r->options.sort == '-',
                        top,     0};
    int rc = pm_survey_run(&survey, plan, crew, err);
    hits->total = survey.count;
    for (size_t i = 0; i < count; i++) {
        pm_facet *facet = rc == 0 && pm_buffer_reserve(&hits->facets, sizeof(pm_facet *))
                              ? pm_facet_of(&tallies[i], r->options.facet_limit)
                              : NULL;
        if (facet)
            PM_PUSH(pm_facet *, &hits->facets, facet);
        else if (rc == 0)
            rc = pm_fail_memory(err);
        pm_buffer_free(&tallies[i].counts);
    }
    return rc;
}

void pm_hits_trim(pm_hits *hits, size_t first, size_t count)
{
    first = PM_MIN(first, pm_hits_size(hits));
    hits->found.size = PM_MIN(count, pm_hits_size(hits) - first) * sizeof(pm_hit);
    if (first > 0)
        memmove(hits->found.data, PM_ITEMS(pm_hit, &hits->found) + first, hits->found.size);
}

static int list_hits(pm_hits *hits, const pm_request *r, const pm_plan *plan, pm_crew *crew,
                     pm_error *err)
{
    size_t wanted = pm_request_depth(r);
    pm_top_hits top = {{.limit = wanted, .least = hits->floor}, .library = r->searcher->snapshot};
    int rc =
        r->order ? survey_hits(hits, &top, r, plan, crew, err) : pm_rank(&top, plan, crew, err);
    hits->found = top.hits;
    pm_buffer_free(&top.threshold.heap);
    if (pm_hits_size(hits) < wanted && hits->floor == 0)
        hits->total = pm_hits_size(hits);
    pm_hits_trim(hits, r->options.offset, SIZE_MAX);
    return rc;
}

int pm_hits_find(pm_hits *hits, const pm_request *r, const pm_plan *plan, pm_crew *crew,
                 pm_error *err)
{
    unsigned flags = r->options.flags;
    hits->score_unit = plan->unit;
    int rc = flags & PM_SEARCH_NO_HITS ? 0 : list_hits(hits, r, plan, crew, err);
    bool lacks_total =
        hits->total == PM_UNCOUNTED && (flags & (PM_SEARCH_TOTAL | PM_SEARCH_NO_HITS));
    if (rc == 0 && (lacks_total || (r->options.facet_count > 0 && hits->facets.size == 0)))
        rc = survey_hits(hits, NULL, r, plan, crew, err);
    return rc;
}

int pm_hits_describe(pm_hits *hits, const pm_request *r, const pm_plan *plan, pm_error *err)
{
    int rc =
        r->order ? pm_rescore(&hits->found, plan, pm_query_node_count(plan->query) - 1, err) : 0;
    if (rc == 0)
        rc = pm_hits_fetch_ids(hits, err);
    if (rc == 0 && (r->options.flags & PM_SEARCH_EXPLAIN))
        rc = pm_explain(&hits->account, plan, &hits->found, err);
    return rc;
}

/* What an extractor took for a page's menus and margins is searched only on request. */
static void hint_at_page_text(pm_hits *hits, const pm_request *r, pm_crew *crew)
{
    if (hits->total != 0 || hits->query.hint.size > 0 ||
        !pm_snapshot_has_field(r->searcher->snapshot, pm_slice_of("page_text")))
        return;
    pm_buffer text = {0};
    pm_buffer_printf(&text, "page_text:(%.*s)", PM_SLICE_ARGS(pm_buffer_slice(&hits->query.text)));
    pm_hits *others;
    const pm_request counting = {
        .options.flags = PM_SEARCH_NO_HITS, .searcher = r->searcher, r->filters, r->filter_count};
    uint64_t pages =
        pm_answer(&others, &counting, pm_buffer_string(&text), crew, NULL) == 0 ? others->total : 0;
    if (pm_cluster_sum(&pages, 1, r->searcher->snapshot->cluster, NULL) == 0 && pages > 0)
        pm_buffer_printf(&hits->query.hint,
                         "no main text matches, but the rest of %llu page%s does; search for %s",
                         (unsigned long long)pages, pages == 1 ? "" : "s", pm_buffer_string(&text));
    pm_hits_free(others);
    pm_buffer_free(&text);
}

int pm_hits_advise(pm_hits *hits, const pm_request *r, const pm_plan *plan, pm_crew *crew,
                   pm_error *err)
{
    if (r->options.flags & PM_SEARCH_SUGGEST) {
        pm_suggest(&hits->suggestion, plan);
        hint_at_page_text(hits, r, crew);
    }
    pm_buffer *texts[] = {&hits->suggestion, &hits->query.hint};
    for (size_t i = 0; i < PM_LENGTH(texts); i++) {
        if (texts[i]->size > 0)
            pm_buffer_string(texts[i]);
        if (texts[i]->failed)
            return pm_fail_memory(err);
    }
    return pm_snapshot_status(r->searcher->snapshot, err);
}

int pm_hits_begin(pm_hits **out, const pm_request *r, const char *text, pm_crew *crew,
                  pm_error *err)
{
    pm_hits *hits = *out = calloc(1, sizeof *hits);
    if (!hits)
        return pm_fail_memory(err);
    hits->searcher = pm_searcher_retain(r->searcher);
    hits->total = PM_UNCOUNTED;
    unsigned flags = r->options.flags;
    int rc =
        pm_query_parse(&hits->query, text, flags & PM_SEARCH_PLAIN, r->searcher->snapshot, err);
    for (size_t i = 0; rc == 0 && i < r->filter_count; i++)
        rc = pm_query_add_filter(&hits->query, &r->filters[i], r->searcher, err);
    return rc == 0 && (flags & PM_SEARCH_EXPAND) ? pm_expand(&hits->query, r->searcher, crew, err)
                                                 : rc;
}

int pm_answer(pm_hits **out, const pm_request *r, const char *text, pm_crew *crew, pm_error *err)
{
    pm_hits *hits;
    pm_plan plan = {0};
    bool weighs = !(r->options.flags & PM_SEARCH_NO_HITS);
    int rc = pm_hits_begin(&hits, r, text, crew, err);
    if (rc == 0)
        rc = pm_plan_make(&plan, &hits->query, r->searcher, weighs, crew, err);
    if (rc == 0)
        rc = pm_hits_find(hits, r, &plan, crew, err);
    if (rc == 0)
        rc = pm_hits_describe(hits, r, &plan, err);
    if (rc == 0)
        rc = pm_hits_advise(hits, r, &plan, crew, err);
    pm_plan_free(&plan);
    if (rc < 0)
        pm_hits_free(hits);
    *out = rc == 0 ? hits : NULL;
    return rc;
}

/* The public face of a search. */
#include "library/joint_search.h"

static int search(pm_hits **out, pm_library *lib, const char *query, const pm_filter *filters,
                  size_t filter_count, const pm_search_options *opts, bool only_counts,
                  pm_error *err)
{
    *out = NULL;
    pm_request r;
    int rc = pm_request_open(&r, lib, opts, err);
    r.filters = filters;
    r.filter_count = filter_count;
    if (only_counts) {
        r.options.flags =
            (r.options.flags & (PM_SEARCH_PLAIN | PM_SEARCH_EXPAND)) | PM_SEARCH_NO_HITS;
        r.options.facet_count = 0;
    }
    pm_crew *crew = pm_library_begin_search(lib);
    if (rc == 0)
        rc = (lib->cluster ? pm_answer_jointly : pm_answer)(out, &r, query, crew, err);
    else
        rc = pm_cluster_conclude(lib->cluster, rc, err);
    pm_library_end_search(lib);
    pm_searcher_release(r.searcher);
    return rc;
}

int pm_find_own_hits(pm_hits **out, pm_library *lib, const char *query, unsigned flags,
                     pm_error *err)
{
    *out = NULL;
    pm_request r;
    pm_search_options all = {sizeof all, PM_ALL_HITS, .flags = flags & PM_SEARCH_PLAIN};
    int rc = pm_request_open(&r, lib, &all, err);
    pm_crew *crew = pm_library_begin_search(lib);
    if (rc == 0)
        rc = pm_answer(out, &r, query, crew, err);
    pm_library_end_search(lib);
    pm_searcher_release(r.searcher);
    return rc;
}

int pm_search(pm_hits **out, pm_library *lib, const char *query, const pm_search_options *opts,
              pm_error *err)
{
    return search(out, lib, query, NULL, 0, opts, false, err);
}

int pm_search_filtered(pm_hits **out, pm_library *lib, const char *query, const pm_filter *filters,
                       size_t filter_count, const pm_search_options *opts, pm_error *err)
{
    return search(out, lib, query, filters, filter_count, opts, false, err);
}

int pm_count(uint64_t *out, pm_library *lib, const char *query, const pm_search_options *opts,
             pm_error *err)
{
    pm_hits *hits;
    int rc = search(&hits, lib, query, NULL, 0, opts, true, err);
    *out = hits ? hits->total : 0;
    pm_hits_free(hits);
    return rc;
}

typedef struct {
    pm_request request;
    const char *const *queries;
    pm_crew *crew; /* for a batch too small to share out */
    pm_answer_fn take;
    void *context;
} batch;

static int answer_in_batch(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const batch *b = context;
    pm_hits *hits;
    pm_error refusal;
    int rc = pm_answer(&hits, &b->request, b->queries[index], b->crew, &refusal);
    if (rc < 0 && !pm_is_refusal(rc))
        return pm_error_forward(err, &refusal);
    int stops = b->take(index, hits, hits ? NULL : &refusal, b->context);
    pm_hits_free(hits);
    return stops ? pm_fail(err, PM_ECANCELED, "the batch was cancelled") : 0;
}

int pm_search_batch(pm_library *lib, const char *const *queries, size_t count,
                    const pm_search_options *opts, pm_answer_fn take, void *context, pm_error *err)
{
    pm_library_begin_search(lib);
    batch b = {.queries = queries,
               .crew = count == 1 ? &lib->crew : NULL,
               .take = take,
               .context = context};
    int rc = pm_request_open(&b.request, lib, opts, err);
    if (rc == 0)
        rc = lib->cluster ? pm_answer_batch_jointly(&b.request, queries, count, &lib->crew, take,
                                                    context, err)
                          : pm_crew_run_heavy(&lib->crew, count, answer_in_batch, &b, err);
    rc = pm_cluster_conclude(lib->cluster, rc, err);
    pm_library_end_search(lib);
    pm_searcher_release(b.request.searcher);
    return rc;
}

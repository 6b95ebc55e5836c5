/* The steps of a search on this rank: parse, expand, plan, survey, rank, and fetch. */
#ifndef PM_LIBRARY_ANSWERING_H
#define PM_LIBRARY_ANSWERING_H

#include "library/hits.h"

enum { PM_FACET_LIMIT = 64 };

/* Options that have been checked, with the views that they name. */
typedef struct {
    pm_search_options options;
    pm_searcher *searcher;
    const pm_filter *filters;
    size_t filter_count;
    const pm_view *order;
    const pm_view *facets[PM_FACET_LIMIT];
} pm_request;

/* Release the searcher whatever the result. */
int pm_request_open(pm_request *request, pm_library *lib, const pm_search_options *opts,
                    pm_error *err);

/* The hits that are passed over, and those that are listed. */
static inline size_t pm_request_depth(const pm_request *request)
{
    return request->options.offset +
           PM_MIN(request->options.limit, SIZE_MAX - request->options.offset);
}

/* Whether an error is the query's own, so that it costs a batch only that query. */
static inline bool pm_is_refusal(int rc)
{
    return rc == PM_ELIMIT || rc == PM_EINVAL;
}

/* All the steps. In a cluster it finds only this rank's hits, with the whole library's weights. */
int pm_answer(pm_hits **out, const pm_request *request, const char *text, pm_crew *crew,
              pm_error *err);

/* The same one by one, with a plan after the first. Free *out whatever the result. */
int pm_hits_begin(pm_hits **out, const pm_request *request, const char *text, pm_crew *crew,
                  pm_error *err);
int pm_hits_find(pm_hits *hits, const pm_request *request, const pm_plan *plan, pm_crew *crew,
                 pm_error *err);
int pm_hits_describe(pm_hits *hits, const pm_request *request, const pm_plan *plan, pm_error *err);
int pm_hits_advise(pm_hits *hits, const pm_request *request, const pm_plan *plan, pm_crew *crew,
                   pm_error *err);

/* Keeps so many of the hits that have been found, from the first on. */
void pm_hits_trim(pm_hits *hits, size_t first, size_t count);

#endif

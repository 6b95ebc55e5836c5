/* What a search leaves for its caller. */
#ifndef PM_LIBRARY_HITS_H
#define PM_LIBRARY_HITS_H

#include "library/library.h"
#include "query/explain.h"
#include "query/top_hits.h"

struct pm_hits {
    pm_searcher *searcher;
    pm_query query;
    pm_buffer found; /* pm_hit */
    int32_t floor;   /* which another rank's hits have set: none below it is wanted */
    double score_unit;
    uint64_t total;
    pm_buffer ids;               /* each ends with NUL */
    pm_buffer id_starts;         /* size_t */
    pm_buffer facets;            /* pm_facet * */
    pm_buffer bodies, body_ends; /* in a cluster: those that have been fetched; size_t */
    pm_buffer suggestion;
    pm_account account;
    bool is_public; /* as in pressmark/public.h */
};

int pm_search_filtered(pm_hits **out, pm_library *lib, const char *query, const pm_filter *filters,
                       size_t filter_count, const pm_search_options *opts, pm_error *err);

/* Every hit that this rank has. Of the flags, only PM_SEARCH_PLAIN applies. */
int pm_find_own_hits(pm_hits **out, pm_library *lib, const char *query, unsigned flags,
                     pm_error *err);

int pm_hits_fetch_ids(pm_hits *hits, pm_error *err);

/* Puts public ids in place of those that were fetched. */
int pm_hits_veil_ids(pm_hits *hits, pm_error *err);

#endif

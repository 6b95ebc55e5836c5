/* The commonest values of a field among the hits. */
#ifndef PM_QUERY_FACETS_H
#define PM_QUERY_FACETS_H

#include "query/survey.h"

/* One allocation, for free(); NULL if memory runs out. */
pm_facet *pm_facet_of(const pm_facet_tally *tally, size_t limit);

/* Appends a facet that lists all its values. */
void pm_write_facet(pm_buffer *out, const pm_facet *facet);

/* Reads one from each reader, and sums them, as pm_facet_of() would. `view` is any rank's. */
pm_facet *pm_merge_facets(pm_reader *readers, size_t count, const pm_view *view, size_t limit);

#endif

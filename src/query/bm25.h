/* BM25, as Lucene computes it. Every score comes from pm_bm25_score(), so that it does not depend
 * on the path by which a record was found. */
#ifndef PM_QUERY_BM25_H
#define PM_QUERY_BM25_H

#include "index/segment.h"

typedef struct {
    double records;
    float pivot; /* the p of index/postings.h */
    float saturation[PM_NORMS];
} pm_bm25;

/* The totals are those of the whole library. */
void pm_bm25_init(pm_bm25 *model, pm_totals live);
float pm_bm25_idf(const pm_bm25 *model, uint64_t records_with_term);

PM_INLINE float pm_bm25_score(const pm_bm25 *model, float weight, uint32_t freq, uint8_t norm)
{
    return weight * ((float)freq / ((float)freq + model->saturation[norm]));
}

/* Turns the skip entries of one segment into bounds on scores. */
typedef struct {
    unsigned lower; /* the pivots on either side of the library's are this one and the next */
    float lower_share, upper_share;
} pm_bounder;

pm_bounder pm_bounder_for(const pm_bm25 *model, const pm_segment *segment);

/* Covers the rounding of a bound, and of a sum of them. */
#define PM_BOUND_MARGIN 1.0005F

/* No record of the block scores more, for a weight of 1. */
PM_INLINE float pm_bound(const pm_bounder *bounder, pm_skip skip)
{
    return PM_BOUND_MARGIN /
           (1 + bounder->lower_share * pm_ratio_decode(skip.least_ratio[bounder->lower]) +
            bounder->upper_share * pm_ratio_decode(skip.least_ratio[bounder->lower + 1]));
}

#endif

/* Finds the records of one segment that one leaf matches, a window of records at a time. */
#ifndef PM_QUERY_MATCHER_H
#define PM_QUERY_MATCHER_H

#include "query/phrase.h"
#include "query/plan.h"

enum { PM_WINDOW = 2048, PM_WINDOW_WORDS = PM_WINDOW / 64 };

/* A bit for each record of a window. */
typedef struct {
    uint64_t words[PM_WINDOW_WORDS];
} pm_window_bits;

/* What the matchers of a segment share. */
typedef struct {
    pm_segment *segment;
    pm_bounder bounder;
    uint32_t start; /* the window's first record; windows only move forward */
    pm_phrase_scratch scratch;
} pm_window;

typedef struct {
    const pm_leaf *leaf;
    pm_phrase words; /* its cursors are given by the owner */
    const pm_posting *gathered, *gathered_end;

    /* Its records in the window, from pm_matcher_load(). */
    uint32_t count;
    uint16_t offsets[PM_WINDOW];
    uint32_t freqs[PM_WINDOW];
    pm_window_bits bits;
} pm_matcher;

void pm_matcher_open(pm_matcher *matcher, const pm_plan *plan, size_t segment, const pm_leaf *leaf,
                     pm_cursor *cursors);

/* It matches no record from `from` up to the one returned, which may be PM_NO_DOC. */
uint32_t pm_matcher_first(pm_matcher *matcher, uint32_t from);

/* No record of the window scores more, for a weight of 1. */
float pm_matcher_bound(const pm_matcher *matcher, const pm_window *window);

/* Finds its records among those `wanted`, once for each window. It may pass over any whose score,
 * for a weight of 1, would be below `floor`. */
void pm_matcher_load(pm_matcher *matcher, pm_window *window, const pm_window_bits *wanted,
                     float floor);

#endif

/* A library whose every commit can be told from a mixture of two.
 *
 * Its records are in groups. Generation N replaces the whole of one group, in turn, so a sound view
 * has the latest generations, one to a group, each with all its records. */
#ifndef PM_TESTS_GENERATIONS_H
#define PM_TESTS_GENERATIONS_H

#include "pressmark.h"

enum { GROUPS = 12 };

/* Generations count from 1. */
void commit_generation(pm_library *lib, unsigned generation);

/* These give up on a view that is torn. They need at least GROUPS generations. */

/* One search, for the caller to free. */
pm_hits *take_view(pm_library *lib);
unsigned newest_in_view(const pm_hits *view);

/* Reads the records of the hits, which must still be as they were found. */
void read_view(const pm_hits *view);

/* Both use a team of threads. They return the newest generation. */
unsigned newest_in_export(pm_library *lib);
unsigned newest_in_batch(pm_library *lib);

#endif

/* The tests of one segment. Each returns what is wrong, pm_check_no_memory, or NULL. They may give
 * any answer after damage, which the caller tests for. */
#ifndef PM_LIBRARY_CHECK_H
#define PM_LIBRARY_CHECK_H

#include "index/snapshot.h"

extern const char pm_check_no_memory[];

/* Rows, stored text and columns. */
const char *pm_check_records(const pm_snapshot *library, pm_segment *segment);

/* Dictionaries and posting lists. */
const char *pm_check_terms(pm_segment *segment);

/* A step: tests that the ranks have one catalog, and no id twice between them. */
int pm_check_shares(const pm_snapshot *library, pm_error *err);

#endif

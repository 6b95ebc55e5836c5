/* Loading: sources -> coordinator -> collectors -> rings -> query processors -> commit. */
#ifndef PM_LOAD_LOAD_H
#define PM_LOAD_LOAD_H

#include "store/store.h"

/* The range of the default budget. */
#define PM_LEAST_MEMORY_PER_THREAD (64 * PM_MIB)
#define PM_MOST_MEMORY_PER_THREAD (192 * PM_MIB)

/* Either sources or records. */
typedef struct {
    const char *const *sources;
    const pm_record *records;
    size_t count;
} pm_load_input;

/* Fails as the load would at its start: for an option that cannot be used, or a missing source. */
int pm_load_check_request(const pm_load_input *input, const pm_load_options *options,
                          pm_error *err);

/* `options` is complete, with its number of threads filled in. The report is for free(). A failure
 * may come after some commits. */
int pm_load_run(pm_load_report **out, pm_store *store, const pm_load_input *input,
                const pm_load_options *options, pm_error *err);

#endif

/* Loading: sources -> coordinator -> collectors -> rings -> query processors -> commit. */
#ifndef PM_LOAD_LOAD_H
#define PM_LOAD_LOAD_H

#include "store/store.h"
#include "team/transport.h"

/* An edit and a rebalance are loads too, whose collectors read the library's own records. */
typedef enum { PM_LOADING, PM_EDITING, PM_REBALANCING } pm_load_work;

typedef struct {
    pm_load_work work;
    const char *const *sources; /* either these or records; of edits, one file */
    const pm_record *records;
    size_t count;
    const pm_class
        *new_class;         /* added in one commit with all the sources, which are filed under it */
    const char *distribute; /* for a rebalance; NULL, and 0 for the next two: as before */
    unsigned partitions, ranks;
    unsigned stride; /* above 1, only every so many shards are read: a trial for a forecast */

    /* For experiments: another transport than rings, and processors that work only in turn. */
    pm_transport *(*open_transport)(unsigned senders, unsigned receivers, unsigned depth);
    bool takes_turns;
    size_t xml_part_size; /* for tests: cut every XML document so */
} pm_load_input;

/* Fails as the load would at its start: for an option that cannot be used, or a missing source. */
int pm_load_check_request(const pm_load_input *input, const pm_load_options *options,
                          pm_cluster *cluster, pm_error *err);

/* `options` is complete, with its number of threads filled in. The report is for free(). A failure
 * may come after some commits. */
int pm_load_run(pm_load_report **out, pm_store *store, const pm_load_input *input,
                const pm_load_options *options, pm_error *err);

/* Fills in what the load would read. `store` is NULL if there is no library yet. */
int pm_load_measure(pm_forecast *out, pm_store *store, const pm_load_input *input,
                    const pm_load_options *options, pm_error *err);

#endif

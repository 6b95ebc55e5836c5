/* The API, for a library that is spread over the ranks of a cluster.
 *
 * Every rank makes the same calls on its handle, one at a time, and each call fails on all or on
 * none. `err` is never NULL. Counts reach every rank. Hits, records, listings and the remarks of a
 * report reach rank 0, except that the ranks take the answers of a batch in turn.
 */
#ifndef PM_LIBRARY_SPREAD_H
#define PM_LIBRARY_SPREAD_H

#include "pressmark.h"
#include "team/cluster.h"

enum {
    /* To open: the cluster may have more ranks than the library, for a rebalance to fill. */
    PM_OPEN_MORE_RANKS = 1 << 30,
    /* To either search: pm_hits_record() or pm_xml_hits_write() will be called, which cannot ask
     * another rank. */
    PM_FETCH_CONTENTS = 1 << 30
};

/* With a NULL cluster, these two are pm_library_open() and pm_load_validate(). */
int pm_library_open_spread(pm_library **out, pm_cluster *cluster, const char *path,
                           const pm_open_options *opts, pm_error *err);
int pm_load_validate_spread(pm_cluster *cluster, const char *const *sources, size_t count,
                            const pm_load_options *opts, pm_error *err);

/* As pm_rebalance(), onto the first so many ranks of the cluster. The others' shares are removed
 * when the handle is closed. */
int pm_rebalance_spread(pm_library *lib, const char *distribute, unsigned partitions,
                        unsigned ranks, const pm_load_options *opts, pm_error *err);

#endif

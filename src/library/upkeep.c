/* Backing up and optimizing. A rebalance is a load, and so is in loading.c. */
#include "library/library.h"
#include "library/shares.h"
#include "store/copy.h"

#include <stdlib.h>

static int copy_share(const pm_snapshot *snapshot, const char *destination, pm_error *err)
{
    unsigned rank = pm_cluster_rank(snapshot->cluster);
    char *path = pm_path_of_share(destination, rank);
    int rc = !path ? pm_fail_memory(err) : rank > 0 ? pm_make_room_for_share(destination, err) : 0;
    if (rc == 0)
        rc = pm_store_copy(pm_store_home(snapshot->store)->absolute, path, err);
    free(path);
    return rc;
}

int pm_backup(pm_library *lib, const char *destination, pm_error *err)
{
    pm_snapshot *snapshot = pm_library_snapshot(lib);
    /* Rank 0 goes first, for it needs its folder empty. */
    bool leads = pm_cluster_leads(lib->cluster);
    int rc =
        pm_cluster_conclude(lib->cluster, leads ? copy_share(snapshot, destination, err) : 0, err);
    if (rc == 0)
        rc = pm_cluster_conclude(lib->cluster, leads ? 0 : copy_share(snapshot, destination, err),
                                 err);
    pm_snapshot_release(snapshot);

    pm_library *copy = NULL;
    pm_open_options options = {sizeof options, .threads = lib->threads};
    if (rc == 0)
        rc = pm_library_open_spread(&copy, lib->cluster, destination, &options, err);
    if (rc == 0)
        rc = pm_library_check(copy, NULL, NULL, err);
    pm_library_close(copy);
    return rc;
}

static int optimize_partition(void *transaction, unsigned worker, size_t partition, pm_error *err)
{
    (void)worker;
    /* A merge maps most of what it reads, so a generous limit costs little. */
    pm_workplace place =
        pm_transaction_workplace(transaction, (unsigned)partition, 4 * PM_MOST_MEMORY_PER_THREAD);
    return pm_transaction_optimize(transaction, &place, err);
}

static int optimize(pm_transaction *transaction, void *crew, pm_error *err)
{
    int rc = pm_crew_run_heavy(crew, transaction->base->manifest.partitions, optimize_partition,
                               transaction, err);
    return rc < 0 ? rc : pm_transaction_commit(transaction, err);
}

int pm_optimize(pm_library *lib, pm_error *err)
{
    return pm_library_change(lib, optimize, &lib->crew, err);
}

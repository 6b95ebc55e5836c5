#include "library/library.h"

#include "library/shares.h"
#include "placement/hashing.h"
#include "team/team.h"
#include "text/stemmer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_LANGUAGE "english"

const char *pm_version(void)
{
    return PACKAGE_VERSION;
}

int pm_copy_options(void *copy, size_t size, const void *options, pm_error *err)
{
    memset(copy, 0, size);
    if (!options)
        return 0;
    size_t given = *(const size_t *)options;
    if (given < sizeof given)
        return pm_fail(err, PM_EINVAL,
                       "the options have no size; start them with their _INIT macro");
    for (size_t at = size; at < given; at++) {
        if (((const uint8_t *)options)[at])
            return pm_fail(err, PM_EINVAL,
                           "the options need a later release than " PACKAGE_VERSION);
    }
    memcpy(copy, options, PM_MIN(given, size));
    return 0;
}

int pm_usual_partitions(unsigned *out, const char *distribute, pm_cluster *cluster, unsigned ranks,
                        pm_error *err)
{
    uint64_t cpus = pm_cluster_rank(cluster) < ranks ? pm_permitted_cpus() : 0;
    int rc = pm_cluster_sum(&cpus, 1, cluster, err);
    unsigned each = (unsigned)PM_MIN(cpus / ranks, PM_DEFAULT_PARTITION_LIMIT);
    *out = pm_placement_fitting_partitions(distribute,
                                           PM_MIN(each, PM_PARTITION_LIMIT / ranks) * ranks);
    return rc;
}

int pm_placement_of_options(pm_placement *placement, const pm_open_options *opts,
                            pm_cluster *cluster, pm_error *err)
{
    const char *distribute = opts->distribute ? opts->distribute : PM_PLACEMENT_BY_ID;
    unsigned partitions = opts->partitions;
    int rc = partitions ? 0
                        : pm_usual_partitions(&partitions, distribute, cluster,
                                              pm_cluster_size(cluster), err);
    return rc < 0 ? rc : pm_placement_parse(placement, distribute, partitions, err);
}

static int check_language(const char *language, pm_error *err)
{
    pm_stemmer *stemmer = NULL;
    int rc = language ? pm_stemmer_open(&stemmer, language, err) : 0;
    pm_stemmer_close(stemmer);
    return rc;
}

static int check_fixed_settings(const pm_manifest *manifest, const pm_open_options *opts,
                                const pm_placement *placement, const char *path, pm_error *err)
{
    if (opts->language && strcmp(opts->language, manifest->language) != 0)
        return pm_fail(err, PM_EINVAL, "%s: its language was fixed as '%s' when it was created",
                       path, manifest->language);
    if ((opts->partitions && opts->partitions != manifest->partitions) ||
        (opts->distribute && strcmp(placement->spelling, manifest->placement) != 0))
        return pm_fail(err, PM_EINVAL,
                       "%s: it has %" PRIu64 " partitions, by %s; only a rebalance changes that",
                       path, manifest->partitions, manifest->placement);
    return 0;
}

static int move_to_newest(pm_library *lib, pm_store *store, pm_error *err)
{
    pm_searcher *newest;
    int rc = pm_searcher_open(&newest, store, err);
    if (rc < 0)
        return rc;
    pthread_mutex_lock(&lib->mutex);
    pm_searcher *former = lib->current;
    lib->current = newest;
    pthread_mutex_unlock(&lib->mutex);
    pm_searcher_release(former);
    return 0;
}

static int open_library(pm_library *lib, const char *path, const pm_open_options *opts,
                        const pm_placement *placement, pm_error *err)
{
    pm_access access = opts->flags & PM_OPEN_CREATE  ? PM_ACCESS_CREATE
                       : opts->flags & PM_OPEN_WRITE ? PM_ACCESS_WRITE
                                                     : PM_ACCESS_READ;
    lib->writable = access != PM_ACCESS_READ;
    lib->threads = opts->threads;
    lib->crew.size = opts->threads ? PM_MIN(opts->threads, PM_THREAD_LIMIT) : pm_permitted_cpus();
    pm_share_request share = {lib->cluster,
                              path,
                              access,
                              opts->flags & PM_OPEN_MORE_RANKS,
                              opts->language ? opts->language : DEFAULT_LANGUAGE,
                              placement};
    int rc =
        (lib->path = strdup(path)) ? pm_open_share(&lib->store, &share, err) : pm_fail_memory(err);
    if (rc == 0)
        rc = move_to_newest(lib, lib->store, err);
    if (rc == 0 && lib->writable)
        rc = pm_store_announce(lib->store, lib->current->snapshot->manifest.commit, err);
    return rc < 0 ? rc
                  : check_fixed_settings(&lib->current->snapshot->manifest, opts, placement, path,
                                         err);
}

int pm_library_open(pm_library **out, const char *path, const pm_open_options *opts, pm_error *err)
{
    return pm_library_open_spread(out, NULL, path, opts, err);
}

int pm_library_open_spread(pm_library **out, pm_cluster *cluster, const char *path,
                           const pm_open_options *opts, pm_error *err)
{
    *out = NULL;
    pm_open_options options;
    int rc = pm_copy_options(&options, sizeof options, opts, err);
    pm_placement placement; /* it has no cuts, and so nothing to free */
    if (rc == 0)
        rc = pm_placement_of_options(&placement, &options, cluster, err);
    if (rc == 0)
        rc = check_language(options.language, err);
    pm_library *lib = rc == 0 ? calloc(1, sizeof *lib) : NULL;
    if (!lib)
        return pm_cluster_conclude(cluster, rc < 0 ? rc : pm_fail_memory(err), err);
    lib->cluster = cluster;
    pthread_mutex_init(&lib->writing, NULL);
    pthread_mutex_init(&lib->mutex, NULL);
    rc = pm_cluster_conclude(cluster, open_library(lib, path, &options, &placement, err), err);
    if (rc < 0) {
        pm_library_close(lib);
        return rc;
    }
    *out = lib;
    return 0;
}

/* After a failure it is not known whether the library has come to use the share. */
static bool has_spare_share(const pm_library *lib)
{
    return lib->cluster && !lib->cluster->failure.code && lib->current &&
           lib->cluster->rank >= lib->current->snapshot->manifest.ranks;
}

void pm_library_close(pm_library *lib)
{
    if (!lib)
        return;
    char *spare = has_spare_share(lib) ? pm_path_of_share(lib->path, lib->cluster->rank) : NULL;
    pm_crew_free(&lib->crew);
    pm_searcher_release(lib->current);
    pm_store_release(lib->store);
    if (spare && pm_home_vacate(spare, NULL) == 0)
        rmdir(spare);
    free(spare);
    free(lib->path);
    pthread_mutex_destroy(&lib->writing);
    pthread_mutex_destroy(&lib->mutex);
    free(lib);
}

/* RocksDB shows a reader only what there was when it opened, so it has to open again. */
int pm_library_refresh(pm_library *lib, pm_error *err)
{
    if (lib->writable)
        return 0;
    pthread_mutex_lock(&lib->writing);
    const pm_home *home = pm_store_home(lib->store);
    pm_store *newest = NULL;
    uint64_t changes = pm_home_has_changed(home);
    int rc = pm_cluster_sum(&changes, 1, lib->cluster, err);
    pm_share_request share = {lib->cluster, lib->cluster ? lib->path : home->absolute,
                              .access = PM_ACCESS_READ};
    if (rc == 0 && changes > 0 && (rc = pm_open_share(&newest, &share, err)) == 0 &&
        (rc = pm_cluster_conclude(lib->cluster, move_to_newest(lib, newest, err), err)) == 0) {
        pm_store_release(lib->store);
        lib->store = pm_store_retain(newest);
    }
    pm_store_release(newest);
    pthread_mutex_unlock(&lib->writing);
    return rc;
}

pm_searcher *pm_library_searcher(pm_library *lib)
{
    pthread_mutex_lock(&lib->mutex);
    pm_searcher *searcher = pm_searcher_retain(lib->current);
    pthread_mutex_unlock(&lib->mutex);
    return searcher;
}

pm_snapshot *pm_library_snapshot(pm_library *lib)
{
    pm_searcher *searcher = pm_library_searcher(lib);
    pm_snapshot *snapshot = pm_snapshot_retain(searcher->snapshot);
    pm_searcher_release(searcher);
    return snapshot;
}

int pm_library_begin_change(pm_library *lib, pm_error *err)
{
    pthread_mutex_lock(&lib->writing);
    if (lib->writable)
        return 0;
    pm_error_set(err, PM_EREADONLY, "%s: the library was opened for reading only",
                 pm_store_home(lib->store)->path);
    pthread_mutex_unlock(&lib->writing);
    return PM_EREADONLY;
}

int pm_library_end_change(pm_library *lib, int rc, pm_error *err)
{
    rc = pm_cluster_conclude(lib->cluster, rc, err);
    int moved = move_to_newest(lib, lib->store, rc < 0 ? NULL : err);
    pthread_mutex_unlock(&lib->writing);
    return rc < 0 ? rc : pm_cluster_conclude(lib->cluster, moved, err);
}

int pm_library_change(pm_library *lib, pm_change_fn change, void *context, pm_error *err)
{
    int rc = pm_library_begin_change(lib, err);
    if (rc < 0)
        return rc;
    pm_transaction transaction;
    rc = pm_transaction_begin(&transaction, lib->store, err);
    if (rc == 0)
        rc = change(&transaction, context, err);
    /* Input that was cut short for lack of memory may have been taken for a mistake. */
    if (rc < 0 && pm_buffer_shortages() != transaction.shortages)
        rc = pm_fail_memory(err);
    pm_transaction_end(&transaction);
    return pm_library_end_change(lib, rc, err);
}

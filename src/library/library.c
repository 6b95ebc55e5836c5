#include "library/library.h"

#include "index/transaction.h"
#include "placement/hashing.h"
#include "team/team.h"
#include "text/stemmer.h"

#include <inttypes.h>
#include <stdlib.h>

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

int pm_placement_of_options(pm_placement *placement, const pm_open_options *opts, pm_error *err)
{
    const char *distribute = opts->distribute ? opts->distribute : PM_PLACEMENT_BY_ID;
    unsigned usual = PM_MIN(pm_permitted_cpus(), PM_DEFAULT_PARTITION_LIMIT);
    return pm_placement_parse(placement, distribute,
                              opts->partitions ? opts->partitions
                                               : pm_placement_fitting_partitions(distribute, usual),
                              err);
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
    int rc = pm_store_open(&lib->store, path, access, err);
    if (rc == 0 && pm_store_home(lib->store)->unfinished)
        rc = pm_transaction_create(lib->store, opts->language ? opts->language : DEFAULT_LANGUAGE,
                                   placement, err);
    if (rc == 0 && lib->writable)
        rc = pm_transaction_sweep(lib->store, err);
    if (rc == 0)
        rc = move_to_newest(lib, lib->store, err);
    return rc < 0 ? rc
                  : check_fixed_settings(&lib->current->snapshot->manifest, opts, placement, path,
                                         err);
}

int pm_library_open(pm_library **out, const char *path, const pm_open_options *opts, pm_error *err)
{
    *out = NULL;
    pm_open_options options;
    int rc = pm_copy_options(&options, sizeof options, opts, err);
    pm_placement placement; /* it has no cuts, and so nothing to free */
    if (rc == 0)
        rc = pm_placement_of_options(&placement, &options, err);
    if (rc == 0)
        rc = check_language(options.language, err);
    if (rc < 0)
        return rc;
    pm_library *lib = calloc(1, sizeof *lib);
    if (!lib)
        return pm_fail_memory(err);
    pthread_mutex_init(&lib->writing, NULL);
    pthread_mutex_init(&lib->mutex, NULL);
    rc = open_library(lib, path, &options, &placement, err);
    if (rc < 0) {
        pm_library_close(lib);
        return rc;
    }
    *out = lib;
    return 0;
}

void pm_library_close(pm_library *lib)
{
    if (!lib)
        return;
    pm_crew_free(&lib->crew);
    pm_searcher_release(lib->current);
    pm_store_release(lib->store);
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
    int rc =
        pm_home_has_changed(home) ? pm_store_open(&newest, home->absolute, PM_ACCESS_READ, err) : 0;
    if (newest && (rc = move_to_newest(lib, newest, err)) == 0) {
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
    int moved = move_to_newest(lib, lib->store, rc < 0 ? NULL : err);
    pthread_mutex_unlock(&lib->writing);
    return rc < 0 ? rc : moved;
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

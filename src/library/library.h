/* The handle behind the public API. */
#ifndef PM_LIBRARY_LIBRARY_H
#define PM_LIBRARY_LIBRARY_H

#include "index/snapshot.h"
#include "pressmark.h"
#include "query/bm25.h"

#include <pthread.h>

struct pm_library {
    pm_store *store;
    unsigned threads;
    bool writable;
    pthread_mutex_t writing; /* held throughout a change */
    pthread_mutex_t mutex;   /* for `current` and `model` */
    pm_snapshot *current;
    pm_bm25 model;
};

/* The snapshot that the handle stands on, for pm_snapshot_release(). `model` may be NULL. */
pm_snapshot *pm_library_snapshot(pm_library *lib, pm_bm25 *model);

/* These bracket a change. The second moves the handle to the newest commit, and returns `rc` unless
 * that fails. A failed begin needs no end. */
int pm_library_begin_change(pm_library *lib, pm_error *err);
int pm_library_end_change(pm_library *lib, int rc, pm_error *err);

/* Copies the caller's options, which may be NULL or of an older release, over `size` zero bytes. */
int pm_copy_options(void *copy, size_t size, const void *options, pm_error *err);

/* A stored record, with the fields that the loader adds. */
int pm_read_record(pm_record **out, const pm_snapshot *snapshot, pm_address address, pm_error *err);

#endif

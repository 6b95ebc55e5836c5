/* The handle behind the public API. */
#ifndef PM_LIBRARY_LIBRARY_H
#define PM_LIBRARY_LIBRARY_H

#include "index/transaction.h"
#include "library/spread.h"
#include "query/searcher.h"
#include "team/crew.h"

#include <pthread.h>

struct pm_library {
    pm_store *store; /* a reader's changes when it is refreshed */
    pm_cluster *cluster;
    char *path; /* as it was given */
    unsigned threads;
    bool writable;
    pthread_mutex_t writing; /* held throughout a change or a refresh */
    pthread_mutex_t mutex;   /* for `current` */
    pm_searcher *current;
    atomic_uint searches; /* that are under way */
    pm_crew crew;
};

/* What the handle stands on, for the caller to release. */
pm_searcher *pm_library_searcher(pm_library *lib);
pm_snapshot *pm_library_snapshot(pm_library *lib);

/* These bracket a search. There is no crew while the caller's own threads are searching too. */
static inline pm_crew *pm_library_begin_search(pm_library *lib)
{
    return lib->searches++ == 0 ? &lib->crew : NULL;
}

static inline void pm_library_end_search(pm_library *lib)
{
    lib->searches--;
}

/* These bracket a change. The second moves the handle to the newest commit, and returns `rc` unless
 * that fails. A failed begin needs no end. */
int pm_library_begin_change(pm_library *lib, pm_error *err);
int pm_library_end_change(pm_library *lib, int rc, pm_error *err);

/* Runs `change`, which commits if it has anything to, in a transaction between those two. */
typedef int (*pm_change_fn)(pm_transaction *transaction, void *context, pm_error *err);
int pm_library_change(pm_library *lib, pm_change_fn change, void *context, pm_error *err);

/* A step: the partitions that a library on the first so many ranks has, unless it is told. */
int pm_usual_partitions(unsigned *out, const char *distribute, pm_cluster *cluster, unsigned ranks,
                        pm_error *err);

/* What a library that is created by these options has. */
int pm_placement_of_options(pm_placement *placement, const pm_open_options *opts,
                            pm_cluster *cluster, pm_error *err);

/* Copies load options, and fills in their threads. `default_threads` may be 0. */
int pm_complete_load_options(pm_load_options *options, const pm_load_options *given,
                             unsigned default_threads, pm_error *err);

/* Copies the caller's options, which may be NULL or of an older release, over `size` zero bytes. */
int pm_copy_options(void *copy, size_t size, const void *options, pm_error *err);

/* A stored record, with the fields that the loader adds. */
int pm_read_record(pm_record **out, pm_snapshot *snapshot, pm_address address, pm_error *err);

/* The same for many, on one thread, which keeps what neighbours share. It starts as {snapshot},
 * with or without a reader. */
typedef struct {
    pm_snapshot *snapshot;
    pm_stored_reader *reader;
    bool is_public; /* as in pressmark/public.h */
    const pm_segment *segment;
    pm_row_reader rows;
    pm_buffer body, origins[2];
    uint64_t origin_numbers[2]; /* plus one */
} pm_record_source;

int pm_read_next_record(pm_record **out, pm_record_source *source, pm_address address,
                        pm_error *err);
void pm_record_source_free(pm_record_source *source);

#endif

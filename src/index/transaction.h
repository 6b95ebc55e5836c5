/* A change to the library, which shows all at once or never. One is open at a time.
 *
 * New parts enter RocksDB as they are finished, under numbers that no manifest names yet. The
 * commit is one synced write; whatever the manifest then does not name is swept away.
 *
 * In a cluster every rank has one open, for its own partitions. Each keeps the whole catalog, so
 * all must commit the same `changes`.
 */
#ifndef PM_INDEX_TRANSACTION_H
#define PM_INDEX_TRANSACTION_H

#include "index/segment_writer.h"
#include "index/snapshot.h"

#include <pthread.h>

/* The range of the default budget. */
#define PM_LEAST_MEMORY_PER_THREAD (64 * PM_MIB)
#define PM_MOST_MEMORY_PER_THREAD (192 * PM_MIB)

typedef struct {
    pm_snapshot *base;     /* a copy of its own, whose bitmaps it may change */
    pm_buffer *added;      /* by partition: pm_segment * */
    bool starts_afresh;    /* none of the base's segments will stay */
    pthread_mutex_t mutex; /* for `changes` */
    pm_buffer changes;     /* to the catalog */
    uint64_t shortages;    /* as it began; after another it does not commit */
} pm_transaction;

/* Writes the first manifest of an unfinished library, unless it has one. */
int pm_transaction_create(pm_store *store, const char *language, const pm_placement *placement,
                          pm_error *err);

/* Writes this one instead, with changes that it frees, and finishes the library. */
int pm_transaction_found(pm_store *store, const pm_manifest *manifest, pm_buffer *changes,
                         pm_error *err);

/* Frees what the newest commit does not need, such as the leavings of a writer that was killed. */
int pm_transaction_sweep(pm_store *store, pm_error *err);

/* Call pm_transaction_end() whatever the result. */
int pm_transaction_begin(pm_transaction *transaction, pm_store *store, pm_error *err);

/* Gives the library another placement, and no cuts; NULL and 0 keep what it has. The caller then
 * adds every record anew. */
int pm_transaction_redistribute(pm_transaction *transaction, const char *distribute,
                                unsigned partitions, unsigned ranks, pm_error *err);

void pm_transaction_put_classes(pm_transaction *transaction, const pm_class_tree *classes);

pm_workplace pm_transaction_workplace(const pm_transaction *transaction, unsigned partition,
                                      size_t memory);

/* Opens a new segment, taking over `entry`. Threads may work on different partitions at once, here
 * and in the next two. */
int pm_transaction_add(pm_transaction *transaction, pm_segment_entry *entry, pm_error *err);

/* Makes one segment of the last `count` that were added, which a record runs through. */
int pm_transaction_join(pm_transaction *transaction, const pm_workplace *place, size_t count,
                        pm_error *err);

/* Ends the work on a partition: counts its deletions, and merges what is worth merging. */
int pm_transaction_settle(pm_transaction *transaction, const pm_workplace *place, pm_error *err);

/* The same, but merges all that the memory allows, and leaves nothing of deleted records. */
int pm_transaction_optimize(pm_transaction *transaction, const pm_workplace *place, pm_error *err);

/* Settles every partition on this thread, and commits. */
int pm_transaction_finish(pm_transaction *transaction, pm_error *err);

/* Every partition has been settled. */
int pm_transaction_commit(pm_transaction *transaction, pm_error *err);

/* Abandons the change if there was no commit. */
void pm_transaction_end(pm_transaction *transaction);

#endif

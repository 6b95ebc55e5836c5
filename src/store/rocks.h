/* What the files of this folder share. No other folder sees RocksDB. */
#ifndef PM_STORE_ROCKS_H
#define PM_STORE_ROCKS_H

#include "store/logs.h"
#include "store/store.h"

#include <pthread.h>
#include <rocksdb/c.h>
#include <stdatomic.h>

#define PM_FAMILY_PREFIX "partition-"
enum { PM_FAMILY_LIMIT = 256 };

struct pm_store {
    atomic_uint references;
    pm_home home;
    bool writable;
    rocksdb_t *db;
    rocksdb_options_t *options;
    rocksdb_readoptions_t *reads;
    rocksdb_column_family_handle_t *catalog;
    _Atomic uint64_t next_part;

    pthread_mutex_t mutex; /* for what follows, and for the gate */
    rocksdb_column_family_handle_t *families[PM_FAMILY_LIMIT]; /* made when first needed */
    size_t unflushed;                                          /* the cost of replaying the log */
    pm_log_marks marks;
    pm_error
        failure; /* of a change, after which the logs may end with bytes that are not durable */
};

/* Turns RocksDB's message into a result, and frees it. NULL is success. */
int pm_rocks_result(const pm_store *store, char *message, pm_error *err);

/* A writer brackets with these whatever changes the set of files. A failed begin needs no end.
 * The end takes the change's message, as pm_rocks_result() does. */
int pm_rocks_begin_change(pm_store *store, pm_error *err);
int pm_rocks_end_change(pm_store *store, char *message, pm_error *err);

/* A part is one sorted file. Its values are its extents, and last its directory. */
enum { PM_PART_KEY_SIZE = 12 };
#define PM_DIRECTORY_EXTENT UINT32_MAX

typedef struct {
    char bytes[PM_PART_KEY_SIZE];
} pm_part_key;

pm_part_key pm_part_key_of(uint64_t part, uint32_t extent);

/* Moves a finished file into the partition's family. */
int pm_rocks_ingest(pm_store *store, unsigned partition, const char *path, pm_error *err);

/* An iterator that keeps the partition's files mapped, or NULL if it has no family. */
rocksdb_iterator_t *pm_rocks_pin(pm_store *store, unsigned partition);

#endif

/* A library's RocksDB database. The default column family holds small keyed values; each partition
 * has a family of its own, which holds immutable parts (store/part.h). Threads may share a store.
 */
#ifndef PM_STORE_STORE_H
#define PM_STORE_STORE_H

#include "base/buffer.h"
#include "store/home.h"

typedef struct pm_store pm_store;

int pm_store_open(pm_store **out, const char *path, pm_access access, pm_error *err);
pm_store *pm_store_retain(pm_store *store);
/* The last release closes it. */
void pm_store_release(pm_store *store);

pm_home *pm_store_home(pm_store *store);

/* Returns 1 and the value, 0 if there is no such key, or an error. */
int pm_store_get(pm_buffer *value, pm_store *store, pm_slice key, pm_error *err);

/* Visits, in order, the keys that start with `prefix`. */
typedef void (*pm_store_visitor)(void *context, pm_slice key, pm_slice value);
int pm_store_scan(pm_store *store, pm_slice prefix, pm_store_visitor visit, void *context,
                  pm_error *err);

/* Changes are collected in a buffer, and then written all together or not at all. */
void pm_changes_put(pm_buffer *changes, pm_slice key, pm_slice value);
void pm_changes_remove(pm_buffer *changes, pm_slice key);

#define PM_NO_COMMIT UINT64_MAX

/* Changes that make a commit are synced. The outcome of a change that fails on the disk is unknown,
 * so the store then refuses every later one, of any kind. */
int pm_store_write(pm_store *store, const pm_buffer *changes, uint64_t commit, pm_error *err);

/* Tells open readers of the newest commit, in case the writer that made it did not live to. */
int pm_store_announce(pm_store *store, uint64_t commit, pm_error *err);

/* Part numbers are never used twice. The manifest carries the next one across openings. */
uint64_t pm_store_next_part(const pm_store *store);
void pm_store_skip_parts(pm_store *store, uint64_t next);

/* Frees every part that `keep` does not want. */
int pm_store_sweep(pm_store *store, bool (*keep)(void *context, uint64_t part), void *context,
                   pm_error *err);

#endif

/* The partitions' column families: how parts enter them, stay mapped, and leave. */
#include "store/rocks.h"

#include <stdio.h>

pm_part_key pm_part_key_of(uint64_t part, uint32_t extent)
{
    pm_part_key key;
    uint32_t extent_bytes = __builtin_bswap32(extent);
    pm_store_u64(key.bytes, __builtin_bswap64(part));
    memcpy(key.bytes + 8, &extent_bytes, sizeof extent_bytes);
    return key;
}

uint64_t pm_store_next_part(const pm_store *store)
{
    return store->next_part;
}

void pm_store_skip_parts(pm_store *store, uint64_t next)
{
    if (store->next_part < next)
        store->next_part = next;
}

static void family_name(char name[32], unsigned partition)
{
    snprintf(name, 32, PM_FAMILY_PREFIX "%u", partition);
}

int pm_rocks_ingest(pm_store *store, unsigned partition, const char *path, pm_error *err)
{
    int rc = pm_rocks_begin_change(store, err);
    if (rc < 0)
        return rc;
    char *message = NULL;
    if (!store->families[partition]) {
        char name[32];
        family_name(name, partition);
        rocksdb_column_family_handle_t *family =
            rocksdb_create_column_family(store->db, store->options, name, &message);
        if (!message)
            store->families[partition] = family;
        else if (family)
            rocksdb_column_family_handle_destroy(family);
    }
    if (!message) {
        rocksdb_ingestexternalfileoptions_t *options = rocksdb_ingestexternalfileoptions_create();
        rocksdb_ingestexternalfileoptions_set_move_files(options, 1);
        /* Otherwise an open snapshot would have RocksDB write a sequence number into the file. */
        rocksdb_ingestexternalfileoptions_set_snapshot_consistency(options, 0);
        pm_log_mark before = pm_logs_end_of_manifest(&store->home);
        rocksdb_ingest_external_file_cf(store->db, store->families[partition], &path, 1, options,
                                        &message);
        /* RocksDB has then deleted the table. A MANIFEST that named it would never open again. */
        if (message)
            pm_logs_cut_manifest(&store->home, before);
        rocksdb_ingestexternalfileoptions_destroy(options);
    }
    return pm_rocks_end_change(store, message, err);
}

rocksdb_iterator_t *pm_rocks_pin(pm_store *store, unsigned partition)
{
    pthread_mutex_lock(&store->mutex);
    rocksdb_column_family_handle_t *family =
        partition < PM_FAMILY_LIMIT ? store->families[partition] : NULL;
    pthread_mutex_unlock(&store->mutex);
    return family ? rocksdb_create_iterator_cf(store->db, store->reads, family) : NULL;
}

/* A part overlaps no other, so it lies in the bottom level, where its file can be dropped whole. */
static char *drop_part(pm_store *store, const char *family, uint64_t part)
{
    char *message = NULL;
    pm_part_key first = pm_part_key_of(part, 0);
    pm_part_key last = pm_part_key_of(part, PM_DIRECTORY_EXTENT);
    for (unsigned partition = 0; partition < PM_FAMILY_LIMIT; partition++) {
        char name[32];
        family_name(name, partition);
        if (store->families[partition] && strcmp(name, family) == 0) {
            rocksdb_delete_file_in_range_cf(store->db, store->families[partition], first.bytes,
                                            sizeof first, last.bytes, sizeof last, &message);
            break;
        }
    }
    return message;
}

int pm_store_sweep(pm_store *store, bool (*keep)(void *context, uint64_t part), void *context,
                   pm_error *err)
{
    int rc = pm_rocks_begin_change(store, err);
    if (rc < 0)
        return rc;
    char *message = NULL;
    const rocksdb_livefiles_t *files = rocksdb_livefiles(store->db);
    for (int i = 0; !message && i < rocksdb_livefiles_count(files); i++) {
        const char *family = rocksdb_livefiles_column_family_name(files, i);
        size_t size;
        const char *key = rocksdb_livefiles_smallestkey(files, i, &size);
        if (strcmp(family, "default") == 0 || size != PM_PART_KEY_SIZE)
            continue;
        uint64_t part = __builtin_bswap64(pm_load_u64(key));
        pm_store_skip_parts(store, part + 1);
        if (!keep(context, part))
            message = drop_part(store, family, part);
    }
    rocksdb_livefiles_destroy(files);
    return pm_rocks_end_change(store, message, err);
}

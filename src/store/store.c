/* Opening and closing the database, and the keyed values of its default family. */
#include "store/rocks.h"

#include <errno.h>
#include <stdlib.h>

/* doc/format.md gives the reasons for these. */
static const char rocksdb_settings[] =
    "compression=kNoCompression;disable_auto_compactions=true;allow_mmap_reads=true;"
    "advise_random_on_open=false;max_open_files=-1;max_file_opening_threads=1;"
    "skip_stats_update_on_db_open=true;info_log_level=HEADER_LEVEL;keep_log_file_num=1;"
    "stats_dump_period_sec=0;stats_persist_period_sec=0;allow_fallocate=false;"
    "wal_recovery_mode=kTolerateCorruptedTailRecords;"
    "block_based_table_factory={no_block_cache=true;format_version=5;block_size=1;checksum=kXXH3}";

/* Every reader replays the log, so it is flushed once it costs this much, counted in bytes. */
#define FLUSH_COST (2 * PM_MIB)
#define WRITE_COST (4 * PM_KIB)
enum { COMPACT_FILES = 6 };

enum { CHANGE_PUT, CHANGE_REMOVE };

static int code_of_trouble(const char *message)
{
    char text[128];
    return strstr(message, strerror_r(ENOMEM, text, sizeof text)) ? PM_ENOMEM : PM_EIO;
}

static bool shows_damage(const char *message)
{
    /* The C API gives no codes. The last two are how a truncated file shows. */
    static const char *const signs[] = {"Corruption", "No such file", "does not exist",
                                        "larger than file length", ".sst: Invalid argument"};
    bool damaged = false;
    for (size_t i = 0; i < PM_LENGTH(signs); i++)
        damaged |= strstr(message, signs[i]) != NULL;
    return damaged;
}

int pm_rocks_result(const pm_store *store, char *message, pm_error *err)
{
    if (!message)
        return 0;
    bool damaged = shows_damage(message);
    int rc = damaged ? PM_ECORRUPT : code_of_trouble(message);
    pm_error_set(err, rc, "%s: %s%s", store->home.path, damaged ? "the library is damaged: " : "",
                 message);
    rocksdb_free(message);
    return rc;
}

int pm_rocks_begin_change(pm_store *store, pm_error *err)
{
    pthread_mutex_lock(&store->mutex);
    if (store->failure.code) {
        pthread_mutex_unlock(&store->mutex);
        return pm_fail(err, store->failure.code, "%s; open the library again",
                       store->failure.message);
    }
    pm_home_enter_gate(&store->home, true);
    return 0;
}

static void note_logs(pm_store *store, bool writes_are_durable)
{
    if (!store->failure.code)
        pm_logs_note(&store->marks, &store->home, writes_are_durable);
}

int pm_rocks_end_change(pm_store *store, char *message, pm_error *err)
{
    int rc = pm_rocks_result(store, message, &store->failure);
    note_logs(store, false);
    pm_home_leave_gate(&store->home);
    pthread_mutex_unlock(&store->mutex);
    return rc < 0 ? pm_error_forward(err, &store->failure) : 0;
}

/* As pm_rocks_result(), but names the file that is at fault. RocksDB calls any trouble with a table
 * corruption in the MANIFEST, a lack of memory included, and names no file for its log of writes.
 */
static int opening_result(const pm_store *store, char *message, pm_error *err)
{
    if (!message || strncmp(message, "Corruption", strlen("Corruption")) != 0)
        return pm_rocks_result(store, message, err);
    const pm_home *home = &store->home;
    const char *trouble = strstr(message, "IO error: ");
    int rc;
    if (trouble && !shows_damage(trouble)) {
        rc = pm_fail(err, code_of_trouble(trouble), "%s: %s", home->path, trouble);
    } else if (!strstr(message, home->database)) {
        rc = pm_logs_fail_writes(home, message, err);
    } else if (!strstr(message, ".sst")) {
        rc = pm_fail(err, PM_ECORRUPT,
                     "%s: the library is damaged: a table in " PM_DATABASE_NAME
                     "/ cannot be opened: %s",
                     home->path, message);
    } else {
        return pm_rocks_result(store, message, err);
    }
    rocksdb_free(message);
    return rc;
}

static void adopt_family(pm_store *store, const char *name, rocksdb_column_family_handle_t *family)
{
    size_t prefix = strlen(PM_FAMILY_PREFIX);
    unsigned long partition = strncmp(name, PM_FAMILY_PREFIX, prefix) == 0
                                  ? strtoul(name + prefix, NULL, 10)
                                  : PM_FAMILY_LIMIT;
    if (partition < PM_FAMILY_LIMIT)
        store->families[partition] = family;
    else if (strcmp(name, "default") == 0)
        store->catalog = family;
    else
        rocksdb_column_family_handle_destroy(family);
}

static int open_families(pm_store *store, const char *const *names, size_t count, bool may_retry,
                         pm_error *err)
{
    const rocksdb_options_t *options[PM_FAMILY_LIMIT + 1];
    rocksdb_column_family_handle_t *families[PM_FAMILY_LIMIT + 1];
    count = PM_MIN(count, PM_LENGTH(options));
    for (size_t i = 0; i < PM_LENGTH(options); i++)
        options[i] = store->options;
    const char *path = store->home.database;
    char *message = NULL;
    store->db = store->writable
                    ? rocksdb_open_column_families(store->options, path, (int)count, names, options,
                                                   families, &message)
                    : rocksdb_open_for_read_only_column_families(
                          store->options, path, (int)count, names, options, families, 0, &message);
    /* That is what RocksDB says if it fails to open a file, and then succeeds. */
    if (message && may_retry && strstr(message, "Direct I/O is not supported")) {
        rocksdb_free(message);
        return open_families(store, names, count, false, err);
    }
    for (size_t i = 0; store->db && i < count; i++)
        adopt_family(store, names[i], families[i]);
    return opening_result(store, message, err);
}

static int open_database(pm_store *store, pm_error *err)
{
    char *message = NULL;
    rocksdb_options_t *defaults = rocksdb_options_create();
    rocksdb_options_set_create_if_missing(defaults, store->home.unfinished);
    rocksdb_get_options_from_string(defaults, rocksdb_settings, store->options, &message);
    rocksdb_options_destroy(defaults);
    if (message)
        return pm_rocks_result(store, message, err);

    size_t count = 0;
    char **names =
        rocksdb_list_column_families(store->options, store->home.database, &count, &message);
    int rc = pm_rocks_result(store, message, err);
    if (rc == 0)
        rc = open_families(store, (const char *const *)names, count, true, err);
    else if (store->home.unfinished)
        rc = open_families(store, (const char *[]){"default"}, 1, true, err);
    if (names)
        rocksdb_list_column_families_destroy(names, count);
    return rc;
}

int pm_store_open(pm_store **out, const char *path, pm_access access, pm_error *err)
{
    *out = NULL;
    pm_store *store = calloc(1, sizeof *store);
    if (!store)
        return pm_fail_memory(err);
    store->references = 1;
    store->next_part = 1;
    store->writable = access != PM_ACCESS_READ;
    pthread_mutex_init(&store->mutex, NULL);
    store->options = rocksdb_options_create();
    store->reads = rocksdb_readoptions_create();

    int rc = pm_home_open(&store->home, path, access, err);
    if (rc == 0) {
        pm_home_enter_gate(&store->home, store->writable);
        rc = pm_home_read_note(&store->home, err);
        if (rc == 0)
            rc = pm_logs_verify(&store->home, err);
        if (rc == 0)
            rc = open_database(store, err);
        if (rc == 0 && store->writable)
            note_logs(store, false);
        pm_home_leave_gate(&store->home);
    }
    if (rc < 0) {
        pm_store_release(store);
        return rc;
    }
    *out = store;
    return 0;
}

/* Moves the log into a sorted file. The log is durable already, so a failure loses nothing. */
static void flush_catalog(pm_store *store)
{
    char *message = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    rocksdb_flush(store->db, options, &message);
    rocksdb_flushoptions_destroy(options);
    char *files = rocksdb_property_value(store->db, "rocksdb.num-files-at-level0");
    if (!message && files && strtol(files, NULL, 10) >= COMPACT_FILES)
        rocksdb_compact_range(store->db, NULL, 0, NULL, 0);
    rocksdb_free(files);
    pm_rocks_result(store, message, &store->failure);
    store->unflushed = 0;
}

static void close_database(pm_store *store)
{
    if (store->writable)
        pm_home_enter_gate(&store->home, true);
    if (store->unflushed && !store->failure.code) {
        flush_catalog(store);
        note_logs(store, false);
    }
    for (size_t i = 0; i < PM_FAMILY_LIMIT; i++) {
        if (store->families[i])
            rocksdb_column_family_handle_destroy(store->families[i]);
    }
    if (store->catalog)
        rocksdb_column_family_handle_destroy(store->catalog);
    rocksdb_close(store->db);
    pm_home_leave_gate(&store->home);
}

pm_store *pm_store_retain(pm_store *store)
{
    atomic_fetch_add(&store->references, 1);
    return store;
}

void pm_store_release(pm_store *store)
{
    if (!store || atomic_fetch_sub(&store->references, 1) > 1)
        return;
    if (store->db)
        close_database(store);
    rocksdb_readoptions_destroy(store->reads);
    rocksdb_options_destroy(store->options);
    pm_home_close(&store->home);
    pthread_mutex_destroy(&store->mutex);
    free(store);
}

pm_home *pm_store_home(pm_store *store)
{
    return &store->home;
}

int pm_store_get(pm_buffer *value, pm_store *store, pm_slice key, pm_error *err)
{
    char *message = NULL;
    size_t size = 0;
    char *found =
        rocksdb_get(store->db, store->reads, (const char *)key.data, key.size, &size, &message);
    if (!found)
        return pm_rocks_result(store, message, err);
    pm_buffer_assign(value, pm_slice_at(found, size));
    rocksdb_free(found);
    return value->failed ? pm_fail_memory(err) : 1;
}

int pm_store_scan(pm_store *store, pm_slice prefix, pm_store_visitor visit, void *context,
                  pm_error *err)
{
    rocksdb_iterator_t *iterator = rocksdb_create_iterator(store->db, store->reads);
    rocksdb_iter_seek(iterator, (const char *)prefix.data, prefix.size);
    for (; rocksdb_iter_valid(iterator); rocksdb_iter_next(iterator)) {
        pm_slice key;
        key.data = (const uint8_t *)rocksdb_iter_key(iterator, &key.size);
        if (!pm_slice_starts(key, prefix))
            break;
        pm_slice value;
        value.data = (const uint8_t *)rocksdb_iter_value(iterator, &value.size);
        visit(context, key, value);
    }
    char *message = NULL;
    rocksdb_iter_get_error(iterator, &message);
    rocksdb_iter_destroy(iterator);
    return pm_rocks_result(store, message, err);
}

void pm_changes_put(pm_buffer *changes, pm_slice key, pm_slice value)
{
    pm_write_varint(changes, CHANGE_PUT);
    pm_write_sized(changes, key);
    pm_write_sized(changes, value);
}

void pm_changes_remove(pm_buffer *changes, pm_slice key)
{
    pm_write_varint(changes, CHANGE_REMOVE);
    pm_write_sized(changes, key);
}

static rocksdb_writebatch_t *batch_of(const pm_buffer *changes)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (pm_reader in = pm_reader_of(pm_buffer_slice(changes)); pm_reader_more(&in);) {
        uint64_t change = pm_read_varint(&in);
        pm_slice key = pm_read_sized(&in);
        if (change == CHANGE_REMOVE) {
            rocksdb_writebatch_delete(batch, (const char *)key.data, key.size);
            continue;
        }
        pm_slice value = pm_read_sized(&in);
        rocksdb_writebatch_put(batch, (const char *)key.data, key.size, (const char *)value.data,
                               value.size);
    }
    return batch;
}

int pm_store_write(pm_store *store, const pm_buffer *changes, uint64_t commit, pm_error *err)
{
    int rc = changes->failed ? pm_fail_memory(err) : pm_rocks_begin_change(store, err);
    if (rc < 0)
        return rc;
    rocksdb_writebatch_t *batch = batch_of(changes);
    rocksdb_writeoptions_t *options = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(options, commit != PM_NO_COMMIT);
    char *message = NULL;
    rocksdb_write(store->db, options, batch, &message);
    rocksdb_writeoptions_destroy(options);
    rocksdb_writebatch_destroy(batch);

    if (!message && commit != PM_NO_COMMIT && !store->home.unfinished) {
        rc = pm_home_note_commit(&store->home, commit, err);
        note_logs(store, true);
    }
    store->unflushed += WRITE_COST + changes->size;
    if (!message && store->unflushed > FLUSH_COST)
        flush_catalog(store);
    int written = pm_rocks_end_change(store, message, err);
    return written < 0 ? written : rc;
}

int pm_store_announce(pm_store *store, uint64_t commit, pm_error *err)
{
    if (commit == store->home.noted_commit)
        return 0;
    int rc = pm_rocks_begin_change(store, err);
    if (rc < 0)
        return rc;
    rc = pm_home_note_commit(&store->home, commit, err);
    pm_rocks_end_change(store, NULL, NULL);
    return rc;
}

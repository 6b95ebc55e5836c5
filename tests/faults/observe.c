/* Describes all that a scenario may have changed. No fault is armed meanwhile. */
#include "arena.h"
#include "base/hash.h"
#include "library/library.h"
#include "scenario.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define UNPACKED "unpacked"

/* A search for a value's words scores otherwise if any of them is missing from the index. */
static int describe_findability(const stage *on, const pm_record *record)
{
    char query[1024] = "";
    for (const pm_value *value = record->values; value < record->values + record->count; value++) {
        size_t size = strlen(query);
        if (strcmp(value->name, "loaded_at") != 0 && strcmp(value->name, "source_file") != 0)
            snprintf(query + size, sizeof query - size, "%.200s ", value->text);
    }
    pm_hits *hits;
    pm_search_options options = {sizeof options, .limit = 1, .flags = PM_SEARCH_PLAIN};
    int rc = pm_search(&hits, on->lib, query, &options, on->err);
    if (rc == 0 && pm_hits_size(hits) > 0)
        fprintf(on->out, "  finds %s %a\n", pm_hits_id(hits, 0), pm_hits_score(hits, 0));
    pm_hits_free(hits);
    return rc;
}

static int describe_records(const stage *on)
{
    pm_hits *hits;
    pm_search_options options = {sizeof options, .limit = PM_ALL_HITS, .sort = "year"};
    int rc = pm_search(&hits, on->lib, "-nowhere", &options, on->err);
    for (size_t i = 0; rc == 0 && i < pm_hits_size(hits); i++) {
        pm_record *record;
        if ((rc = pm_hits_record(&record, hits, i, on->err)) < 0)
            break;
        describe_record(on->out, record);
        rc = describe_findability(on, record);
        pm_record_free(record);
    }
    pm_hits_free(hits);
    return rc;
}

static void describe_key(void *out, pm_slice key, pm_slice value)
{
    fprintf(out, "key %c %" PRIx64 "\n", *key.data,
            pm_hash_wide(value, pm_hash_wide(key, 0).low).low);
}

/* What only a later load would show: the sources that were read, and the records that must stay
 * out. doc/format.md has the keys. */
static int describe_memory(const stage *on)
{
    int rc = 0;
    for (const char *prefix = "lpst"; rc == 0 && *prefix; prefix++)
        rc = pm_store_scan(on->lib->store, pm_slice_at(prefix, 1), describe_key, on->out, on->err);
    return rc;
}

static int describe_library(const stage *on)
{
    static const action parts[] = {describe_info, describe_records, describe_classes,
                                   describe_memory};
    uint64_t records = 0;
    int rc = pm_library_check(on->lib, NULL, NULL, on->err);
    if (rc == 0)
        rc = pm_count(&records, on->lib, "-nowhere", NULL, on->err);
    for (size_t i = 0; rc == 0 && records > 0 && i < PM_LENGTH(parts); i++)
        rc = parts[i](on);
    return rc < 0 || records == 0 ? rc : describe_elements(on, "line:hive", 0);
}

static int observe_path(const stage *on, const char *path)
{
    stage own = *on;
    pm_open_options options = {sizeof options, .threads = 1};
    int rc = pm_library_open(&own.lib, path, &options, on->err);
    if (rc < 0)
        return rc == PM_ENOTFOUND ? 0 : rc;
    rc = describe_library(&own);
    pm_library_close(own.lib);
    return rc;
}

int observe_library(const stage *on)
{
    return observe_path(on, LIBRARY);
}

int observe_new_library(const stage *on)
{
    return observe_path(on, OUTPUT);
}

static void describe_entry(void *out, const char *name, int fd)
{
    pm_buffer contents = {0};
    if (is_folder(fd))
        visit_entries(fd, describe_entry, out);
    else
        read_whole(&contents, fd);
    fprintf(out, "%s %" PRIx64 "\n", name, pm_hash_wide(pm_buffer_slice(&contents), 0).low);
    pm_buffer_free(&contents);
}

static void describe_folder(FILE *out, const char *path)
{
    int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return;
    describe_entry(out, path, folder);
    close(folder);
}

int observe_archive(const stage *on)
{
    if (access(OUTPUT, F_OK) < 0)
        return 0;
    arena_free_disk();
    pm_pack_options options = {sizeof options, .threads = 1};
    int rc = pm_unpack_files(NULL, OUTPUT, UNPACKED, &options, on->err);
    describe_folder(on->out, UNPACKED);
    remove_tree(UNPACKED);
    return rc;
}

int observe_files(const stage *on)
{
    describe_folder(on->out, OUTPUT);
    return 0;
}

#include "index/snapshot.h"

#include "index/catalog.h"
#include "placement/hashing.h"
#include "text/fields.h"

#include <stdlib.h>

static int read_deletions(pm_snapshot *snapshot, pm_segment *segment, pm_error *err)
{
    pm_buffer value = {0};
    pm_deletions_key key = pm_deletions_key_of(&segment->entry);
    int rc = pm_store_get(&value, snapshot->store, pm_slice_at(&key, sizeof key), err);
    if (rc >= 0 && !pm_segment_allow_deletions(segment))
        rc = pm_fail_memory(err);
    if (rc > 0 && value.size == pm_bitmap_bytes(segment->doc_count))
        memcpy(segment->deleted, value.data, value.size);
    else if (rc >= 0)
        pm_part_damaged(segment->part);
    pm_buffer_free(&value);
    return PM_MIN(rc, 0);
}

static int add_segment(pm_snapshot *snapshot, pm_segment_entry *entry, pm_error *err)
{
    pm_segment *segment;
    int rc = pm_segment_open(&segment, snapshot->store, entry, &snapshot->damage, err);
    if (rc < 0)
        return rc;
    PM_PUSH(pm_segment *, &snapshot->segments, segment);
    if (snapshot->segments.failed) {
        pm_segment_close(segment);
        return pm_fail_memory(err);
    }
    snapshot->live.records += entry->live.records;
    snapshot->live.worded += entry->live.worded;
    snapshot->live.words += entry->live.words;
    return entry->deletions_commit ? read_deletions(snapshot, segment, err) : 0;
}

static int read_manifest(pm_snapshot *snapshot, pm_slice sealed, pm_error *err)
{
    pm_reader in = pm_unseal(sealed);
    snapshot->manifest = pm_read_manifest(&in, snapshot->store);
    int rc = 0;
    while (rc == 0 && pm_reader_more(&in)) {
        pm_segment_entry entry = pm_read_segment_entry(&in);
        if (entry.partition >= snapshot->manifest.partitions)
            pm_reader_fail(&in);
        if (!in.failed)
            rc = add_segment(snapshot, &entry, err);
        pm_buffer_free(&entry.stored);
    }
    return in.failed ? pm_fail_manifest(snapshot->store, err) : rc;
}

static int fail_setting(const pm_snapshot *snapshot, int code, const char *what, pm_error *err)
{
    return code == PM_ENOMEM ? pm_fail_memory(err)
                             : pm_fail(err, PM_ECORRUPT, "%s: the library is damaged, in its %s",
                                       pm_store_home(snapshot->store)->path, what);
}

static int read_settings(pm_snapshot *snapshot, pm_buffer *scratch, pm_error *err)
{
    pm_placement *placement = &snapshot->placement;
    int rc = pm_catalog_find_setting(&snapshot->classes, snapshot->store, PM_CLASSES_KEY, err);
    if (rc == 0)
        rc = pm_catalog_find_setting(scratch, snapshot->store, PM_CUTS_KEY, err);
    if (rc < 0)
        return rc;
    rc = pm_placement_parse(placement, snapshot->manifest.placement,
                            (unsigned)snapshot->manifest.partitions, NULL);
    if (rc == 0)
        rc = pm_placement_restore(placement, pm_buffer_slice(scratch));
    return rc < 0 ? fail_setting(snapshot, rc, "distribution", err) : 0;
}

int pm_snapshot_read_classes(pm_class_tree *tree, const pm_snapshot *snapshot, pm_error *err)
{
    int rc = pm_class_tree_read(tree, pm_buffer_slice(&snapshot->classes));
    return rc < 0 ? fail_setting(snapshot, rc, "classes", err) : 0;
}

bool pm_snapshot_list_fields(pm_interner *fields, const pm_snapshot *snapshot)
{
    bool is_whole = true;
    for (uint32_t field = 0; field < pm_interner_count(&snapshot->fields); field++)
        is_whole &=
            pm_intern(fields, pm_interner_string(&snapshot->fields, field)) != PM_NOT_INTERNED;
    for (size_t i = 0; i < pm_snapshot_size(snapshot); i++) {
        const pm_segment *segment = pm_snapshot_segment(snapshot, i);
        for (uint32_t field = 0; field < pm_interner_count(&segment->fields); field++) {
            pm_slice key = pm_interner_string(&segment->fields, field);
            if (pm_interner_find(fields, key) == PM_NOT_INTERNED &&
                pm_segment_has_field(segment, key))
                is_whole &= pm_intern(fields, key) != PM_NOT_INTERNED;
        }
    }
    return is_whole;
}

/* What a query must know of the other ranks before it is read. */
static int learn_whole(pm_snapshot *snapshot, pm_error *err)
{
    pm_interner own = {0};
    pm_buffer keys = {.failed = !pm_snapshot_list_fields(&own, snapshot)};
    for (uint32_t i = 0; i < pm_interner_count(&own); i++)
        pm_write_sized(&keys, pm_interner_string(&own, i));
    int rc = pm_cluster_share(&keys, snapshot->cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&keys)); rc == 0 && pm_reader_more(&in);) {
        if (pm_intern(&snapshot->fields, pm_read_sized(&in)) == PM_NOT_INTERNED)
            rc = pm_fail_memory(err);
    }
    pm_interner_free(&own);
    pm_buffer_free(&keys);
    uint64_t sums[] = {snapshot->live.records, snapshot->live.worded, snapshot->live.words};
    if (rc == 0)
        rc = pm_cluster_sum(sums, PM_LENGTH(sums), snapshot->cluster, err);
    snapshot->whole = (pm_totals){sums[0], sums[1], sums[2]};
    return rc;
}

int pm_snapshot_open(pm_snapshot **out, pm_store *store, pm_error *err)
{
    *out = NULL;
    pm_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return pm_fail_memory(err);
    snapshot->references = 1;
    snapshot->store = pm_store_retain(store);
    pm_buffer sealed = {0};
    int rc = pm_store_get(&sealed, store, PM_MANIFEST_KEY, err);
    if (rc >= 0)
        rc = read_manifest(snapshot, pm_buffer_slice(&sealed), err);
    if (rc == 0)
        rc = read_settings(snapshot, &sealed, err);
    snapshot->whole = snapshot->live;
    if (rc == 0 && (snapshot->cluster = pm_store_home(store)->cluster))
        rc = learn_whole(snapshot, err);
    pm_buffer_free(&sealed);
    if (rc < 0) {
        pm_snapshot_release(snapshot);
        return rc;
    }
    *out = snapshot;
    return 0;
}

pm_snapshot *pm_snapshot_retain(pm_snapshot *snapshot)
{
    atomic_fetch_add(&snapshot->references, 1);
    return snapshot;
}

static void free_reader(pm_stored_reader *reader)
{
    if (reader)
        pm_stored_reader_free(reader);
    free(reader);
}

void pm_snapshot_read_body(pm_buffer *body, pm_snapshot *snapshot, const pm_segment *segment,
                           pm_stored_place place)
{
    pm_stored_reader *_Atomic *spares = snapshot->spare_readers;
    pm_stored_reader *reader = NULL;
    for (size_t i = 0; !reader && i < PM_SPARE_READERS; i++)
        reader = spares[i] ? atomic_exchange(&spares[i], NULL) : NULL;
    if (!reader && !(reader = calloc(1, sizeof *reader))) {
        body->failed = true;
        return;
    }
    pm_segment_read_body(body, segment, reader, place);
    for (size_t i = 0; reader && !reader->block.failed && i < PM_SPARE_READERS; i++)
        reader = spares[i] ? reader : atomic_exchange(&spares[i], reader);
    free_reader(reader);
}

void pm_snapshot_release(pm_snapshot *snapshot)
{
    if (!snapshot || atomic_fetch_sub(&snapshot->references, 1) > 1)
        return;
    for (size_t i = 0; i < pm_snapshot_size(snapshot); i++)
        pm_segment_close(pm_snapshot_segment(snapshot, i));
    for (size_t i = 0; i < PM_SPARE_READERS; i++)
        free_reader(snapshot->spare_readers[i]);
    PM_FREE_BUFFERS(&snapshot->segments, &snapshot->classes);
    pm_placement_free(&snapshot->placement);
    pm_interner_free(&snapshot->fields);
    pm_store_release(snapshot->store);
    free(snapshot);
}

bool pm_snapshot_has_field(const pm_snapshot *snapshot, pm_slice key)
{
    if (snapshot->cluster)
        return pm_interner_find(&snapshot->fields, key) != PM_NOT_INTERNED;
    for (size_t i = 0; i < pm_snapshot_size(snapshot); i++) {
        if (pm_segment_has_field(pm_snapshot_segment(snapshot, i), key))
            return true;
    }
    return false;
}

bool pm_snapshot_knows_field(const pm_snapshot *snapshot, pm_slice key)
{
    return pm_snapshot_has_field(snapshot, key) || pm_slice_equal(key, pm_slice_of("id")) ||
           (pm_field_traits(key) & PM_FIELD_PROVENANCE) ||
           (snapshot->classes.size > 0 && pm_slice_equal(key, pm_slice_of("class")));
}

pm_address pm_snapshot_find_id(const pm_snapshot *snapshot, pm_slice id)
{
    uint32_t hash = pm_id_hash(id);
    for (size_t i = 0; i < pm_snapshot_size(snapshot); i++) {
        pm_segment *segment = pm_snapshot_segment(snapshot, i);
        uint32_t doc = pm_segment_find_id(segment, id, hash);
        if (doc != PM_NO_DOC)
            return (pm_address){segment, doc};
    }
    return (pm_address){0};
}

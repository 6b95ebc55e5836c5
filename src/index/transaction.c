#include "index/transaction.h"

#include "index/catalog.h"
#include "index/joint_commit.h"
#include "index/merge.h"
#include "placement/hashing.h"
#include "text/stemmer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

int pm_transaction_found(pm_store *store, const pm_manifest *manifest, pm_buffer *changes,
                         pm_error *err)
{
    pm_buffer value = {0};
    pm_write_manifest(&value, manifest);
    pm_seal(&value);
    changes->failed |= value.failed;
    pm_changes_put(changes, PM_MANIFEST_KEY, pm_buffer_slice(&value));
    int rc = pm_store_write(store, changes, manifest->commit, err);
    PM_FREE_BUFFERS(&value, changes);
    return rc < 0 ? rc : pm_home_finish(pm_store_home(store), err);
}

static int write_first_manifest(pm_store *store, const char *language,
                                const pm_placement *placement, pm_error *err)
{
    pm_manifest manifest = {.partitions = placement->partitions,
                            .ranks = pm_cluster_size(pm_store_home(store)->cluster),
                            .next_part = 1,
                            .next_reading = 1,
                            .unicode_version = pm_unicode_version()};
    if (getentropy(manifest.library_id, sizeof manifest.library_id) < 0)
        return pm_fail_system(err, pm_store_home(store)->path, "make an id for the library");
    int rc = pm_stemmer_fingerprint(&manifest.stemmer_fingerprint, language, err);
    if (rc < 0)
        return rc;
    snprintf(manifest.language, sizeof manifest.language, "%s", language);
    memcpy(manifest.placement, placement->spelling, sizeof manifest.placement);
    return pm_transaction_found(store, &manifest, &(pm_buffer){0}, err);
}

int pm_transaction_create(pm_store *store, const char *language, const pm_placement *placement,
                          pm_error *err)
{
    pm_buffer existing = {0};
    int rc = pm_store_get(&existing, store, PM_MANIFEST_KEY, err);
    pm_buffer_free(&existing);
    if (rc == 0)
        return write_first_manifest(store, language, placement, err);
    return rc < 0 ? rc : pm_home_finish(pm_store_home(store), err);
}

int pm_transaction_begin(pm_transaction *transaction, pm_store *store, pm_error *err)
{
    *transaction =
        (pm_transaction){.mutex = PTHREAD_MUTEX_INITIALIZER, .shortages = pm_buffer_shortages()};
    int rc = pm_snapshot_open(&transaction->base, store, err);
    if (rc < 0)
        return rc;
    const pm_snapshot *base = transaction->base;
    transaction->added = calloc(PM_PARTITION_LIMIT, sizeof *transaction->added);
    bool ready = transaction->added != NULL;
    for (size_t i = 0; i < pm_snapshot_size(base); i++)
        ready &= pm_segment_allow_deletions(pm_snapshot_segment(base, i));
    return ready ? pm_snapshot_status(base, err) : pm_fail_memory(err);
}

int pm_transaction_redistribute(pm_transaction *transaction, const char *distribute,
                                unsigned partitions, unsigned ranks, pm_error *err)
{
    pm_snapshot *base = transaction->base;
    pm_placement placement;
    int rc = pm_placement_parse(&placement, distribute ? distribute : base->manifest.placement,
                                partitions ? partitions : (unsigned)base->manifest.partitions, err);
    if (rc < 0)
        return rc;
    for (unsigned i = 0; distribute && base->whole.records > 0 && i < placement.field_count; i++) {
        pm_slice key = pm_placed_field_key(&placement, i);
        if (!pm_snapshot_knows_field(base, key) && !pm_placement_is(&placement, "class"))
            return pm_fail(err, PM_EINVAL, "no record has a field '%.*s' to be placed by",
                           PM_SLICE_ARGS(key));
    }
    pm_placement_free(&base->placement);
    base->placement = placement;
    base->manifest.partitions = placement.partitions;
    base->manifest.ranks = ranks ? ranks : base->manifest.ranks;
    memcpy(base->manifest.placement, placement.spelling, sizeof base->manifest.placement);
    pm_catalog_put_setting(&transaction->changes, PM_CUTS_KEY, &placement.stored);
    transaction->starts_afresh = true;
    return 0;
}

void pm_transaction_put_classes(pm_transaction *transaction, const pm_class_tree *classes)
{
    pm_buffer stored = {0};
    pm_class_tree_write(&stored, classes);
    pm_catalog_put_setting(&transaction->changes, PM_CLASSES_KEY, &stored);
    pm_buffer_free(&stored);
}

pm_workplace pm_transaction_workplace(const pm_transaction *transaction, unsigned partition,
                                      size_t memory)
{
    return (pm_workplace){transaction->base->store, partition, transaction->base->manifest.language,
                          memory};
}

int pm_transaction_add(pm_transaction *transaction, pm_segment_entry *entry, pm_error *err)
{
    pm_snapshot *base = transaction->base;
    pm_buffer *added = &transaction->added[entry->partition];
    pm_segment *segment;
    int rc = pm_segment_open(&segment, base->store, entry, &base->damage, err);
    if (rc < 0)
        return rc;
    if (!pm_segment_allow_deletions(segment) || !pm_buffer_reserve(added, sizeof(pm_segment *))) {
        pm_segment_close(segment);
        return pm_fail_memory(err);
    }
    PM_PUSH(pm_segment *, added, segment);
    return 0;
}

/* The inputs stay where they are, with no live records, until the transaction ends. */
static int merge(pm_transaction *transaction, const pm_workplace *place, pm_merge_inputs inputs,
                 pm_error *err)
{
    pm_segment_entry entry;
    inputs.damage = &transaction->base->damage;
    int rc = pm_merge(&entry, &inputs, place, err);
    for (size_t i = 0; rc == 0 && i < inputs.count; i++)
        inputs.segments[i]->entry.live = (pm_totals){0};
    return rc < 0 ? rc : pm_transaction_add(transaction, &entry, err);
}

int pm_transaction_join(pm_transaction *transaction, const pm_workplace *place, size_t count,
                        pm_error *err)
{
    pm_buffer *added = &transaction->added[place->partition];
    size_t first = PM_COUNT(pm_segment *, added) - count;
    pm_merge_inputs inputs = {PM_ITEMS(pm_segment *, added) + first, count, .chained = true};
    int rc = merge(transaction, place, inputs, err);
    if (rc < 0)
        return rc;
    pm_segment **segments = PM_ITEMS(pm_segment *, added) + first;
    for (size_t i = 0; i < count; i++)
        pm_segment_close(segments[i]);
    segments[0] = segments[count];
    added->size -= count * sizeof(pm_segment *);
    return 0;
}

/* Lists the segments of a partition that have live records, the older ones first. */
static void list_live(pm_buffer *list, const pm_transaction *transaction, unsigned partition)
{
    const pm_buffer *both[] = {&transaction->base->segments, &transaction->added[partition]};
    list->size = 0;
    for (size_t which = transaction->starts_afresh; which < PM_LENGTH(both); which++) {
        for (size_t i = 0; i < PM_COUNT(pm_segment *, both[which]); i++) {
            pm_segment *segment = PM_ITEMS(pm_segment *, both[which])[i];
            if (segment->entry.partition == partition && segment->entry.live.records > 0)
                PM_PUSH(pm_segment *, list, segment);
        }
    }
}

static int settle(pm_transaction *transaction, const pm_workplace *place, bool fully, pm_error *err)
{
    pm_buffer list = {0};
    list_live(&list, transaction, place->partition);
    for (size_t i = 0; i < PM_COUNT(pm_segment *, &list); i++)
        pm_segment_recount(PM_ITEMS(pm_segment *, &list)[i]);
    int rc = 0;
    for (size_t chosen = 1; rc == 0 && chosen > 0;) {
        list_live(&list, transaction, place->partition);
        pm_segment **segments = PM_ITEMS(pm_segment *, &list);
        chosen = (fully ? pm_merge_choose_all
                        : pm_merge_choose)(segments, PM_COUNT(pm_segment *, &list), place->memory);
        if (list.failed)
            rc = pm_fail_memory(err);
        else if (segments && chosen > 0)
            rc = merge(transaction, place,
                       (pm_merge_inputs){segments, .count = chosen, .purges = fully}, err);
    }
    pm_buffer_free(&list);
    return rc;
}

int pm_transaction_settle(pm_transaction *transaction, const pm_workplace *place, pm_error *err)
{
    return settle(transaction, place, false, err);
}

int pm_transaction_optimize(pm_transaction *transaction, const pm_workplace *place, pm_error *err)
{
    return settle(transaction, place, true, err);
}

int pm_transaction_finish(pm_transaction *transaction, pm_error *err)
{
    int rc = 0;
    for (unsigned partition = 0; rc == 0 && partition < transaction->base->manifest.partitions;
         partition++) {
        pm_workplace place =
            pm_transaction_workplace(transaction, partition, PM_MOST_MEMORY_PER_THREAD);
        rc = pm_transaction_settle(transaction, &place, err);
    }
    return rc < 0 ? rc : pm_transaction_commit(transaction, err);
}

static void write_segment(pm_transaction *transaction, pm_buffer *manifest, pm_segment *segment)
{
    if (segment->deletions_changed) {
        segment->entry.deletions_commit = transaction->base->manifest.commit;
        pm_deletions_key key = pm_deletions_key_of(&segment->entry);
        pm_changes_put(&transaction->changes, pm_slice_at(&key, sizeof key),
                       pm_slice_at(segment->deleted, pm_bitmap_bytes(segment->doc_count)));
    }
    pm_write_segment_entry(manifest, &segment->entry);
}

int pm_transaction_commit(pm_transaction *transaction, pm_error *err)
{
    pm_snapshot *base = transaction->base;
    pm_buffer *changes = &transaction->changes;
    pm_buffer value = {0};
    int rc = pm_snapshot_status(base, err);
    if (rc == 0)
        rc = pm_choose_mark(&base->manifest, base->cluster, err);
    base->manifest.commit++;
    base->manifest.next_part = pm_store_next_part(base->store);
    pm_write_manifest(&value, &base->manifest);
    pm_buffer list = {0};
    for (unsigned partition = 0; partition < base->manifest.partitions; partition++) {
        list_live(&list, transaction, partition);
        for (size_t i = 0; i < PM_COUNT(pm_segment *, &list); i++)
            write_segment(transaction, &value, PM_ITEMS(pm_segment *, &list)[i]);
    }
    pm_seal(&value);
    pm_changes_put(changes, PM_MANIFEST_KEY, pm_buffer_slice(&value));
    changes->failed |=
        pm_buffer_shortages() != transaction->shortages || value.failed || list.failed;
    pm_buffer_free(&list);
    pm_buffer_free(&value);
    return rc < 0 ? rc : pm_commit_jointly(base->store, changes, &base->manifest, err);
}

void pm_transaction_end(pm_transaction *transaction)
{
    pm_snapshot *base = transaction->base;
    for (size_t partition = 0; transaction->added && partition < PM_PARTITION_LIMIT; partition++) {
        pm_buffer *added = &transaction->added[partition];
        for (size_t i = 0; i < PM_COUNT(pm_segment *, added); i++)
            pm_segment_close(PM_ITEMS(pm_segment *, added)[i]);
        pm_buffer_free(added);
    }
    free(transaction->added);
    pm_buffer_free(&transaction->changes);
    pthread_mutex_destroy(&transaction->mutex);
    /* What a failed sweep leaves costs only room, and the next sweep finds it. */
    if (base)
        pm_transaction_sweep(base->store, NULL);
    pm_snapshot_release(base);
}

#include "index/manifest.h"

#include "placement/hashing.h"

/* Each list gives the stored order of a structure's numbers, for its writer and its reader. */
#define MANIFEST_NUMBERS(m)                                                                        \
    &(m)->library_id[0], &(m)->library_id[1], &(m)->commit, &(m)->partitions, &(m)->next_part,     \
        &(m)->next_reading, &(m)->unicode_version, &(m)->stemmer_fingerprint, &(m)->mark,          \
        &(m)->rank, &(m)->ranks
#define SEGMENT_NUMBERS(s)                                                                         \
    &(s)->partition, &(s)->part, &(s)->bytes, &(s)->all.records, &(s)->all.worded,                 \
        &(s)->all.words, &(s)->live.records, &(s)->live.worded, &(s)->live.words,                  \
        &(s)->deletions_commit
#define STORED_NUMBERS(s) &(s)->part, &(s)->bytes, &(s)->text_size

static void read_setting(pm_reader *in, char setting[PM_SETTING_SIZE])
{
    pm_slice text = pm_read_sized(in);
    if (text.size < PM_SETTING_SIZE)
        memcpy(setting, text.data, text.size);
    else
        pm_reader_fail(in);
}

void pm_write_manifest(pm_buffer *out, const pm_manifest *manifest)
{
    pm_write_varint(out, PM_FORMAT_VERSION);
    PM_WRITE_VARINTS(out, MANIFEST_NUMBERS(manifest));
    pm_write_sized(out, pm_slice_of(manifest->language));
    pm_write_sized(out, pm_slice_of(manifest->placement));
}

pm_manifest pm_read_manifest(pm_reader *in, pm_store *store)
{
    pm_manifest manifest = {0};
    uint64_t version = pm_read_varint(in);
    PM_READ_VARINTS(in, MANIFEST_NUMBERS(&manifest));
    read_setting(in, manifest.language);
    read_setting(in, manifest.placement);
    if (version != PM_FORMAT_VERSION || manifest.partitions - 1 >= PM_PARTITION_LIMIT ||
        manifest.ranks - 1 >= PM_RANK_LIMIT || manifest.commit < pm_store_home(store)->noted_commit)
        pm_reader_fail(in);
    return manifest;
}

int pm_find_manifest(pm_manifest *out, pm_store *store, pm_error *err)
{
    pm_buffer sealed = {0};
    int rc = pm_store_get(&sealed, store, PM_MANIFEST_KEY, err);
    pm_reader in = pm_unseal(pm_buffer_slice(&sealed));
    *out = pm_read_manifest(&in, store);
    pm_buffer_free(&sealed);
    return rc < 0 ? rc : in.failed ? pm_fail_manifest(store, err) : 0;
}

void pm_write_segment_entry(pm_buffer *out, const pm_segment_entry *entry)
{
    size_t count = PM_COUNT(pm_stored_entry, &entry->stored);
    PM_WRITE_VARINTS(out, SEGMENT_NUMBERS(entry));
    pm_write_varint(out, count);
    for (size_t i = 0; i < count; i++)
        PM_WRITE_VARINTS(out, STORED_NUMBERS(PM_ITEMS(pm_stored_entry, &entry->stored) + i));
}

pm_segment_entry pm_read_segment_entry(pm_reader *in)
{
    pm_segment_entry entry = {0};
    PM_READ_VARINTS(in, SEGMENT_NUMBERS(&entry));
    for (uint64_t count = pm_read_varint(in); count > 0 && !in->failed; count--) {
        pm_stored_entry stored;
        PM_READ_VARINTS(in, STORED_NUMBERS(&stored));
        pm_buffer_append(&entry.stored, &stored, sizeof stored);
    }
    if (entry.part == 0 || entry.all.records - 1 >= INT32_MAX)
        pm_reader_fail(in);
    return entry;
}

pm_deletions_key pm_deletions_key_of(const pm_segment_entry *entry)
{
    pm_deletions_key key = {{PM_DELETIONS_PREFIX[0]}};
    pm_store_u64(key.bytes + 1, entry->part);
    pm_store_u64(key.bytes + 1 + sizeof entry->part, entry->deletions_commit);
    return key;
}

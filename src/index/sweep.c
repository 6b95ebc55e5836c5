/* Frees the parts and bitmaps that the newest commit does not need. */
#include "base/hash.h"
#include "index/joint_commit.h"
#include "index/transaction.h"

typedef struct {
    pm_interner needed; /* part numbers and bitmap keys, as bytes */
    pm_buffer changes;
} sweep;

static bool is_needed_part(void *context, uint64_t part)
{
    const sweep *s = context;
    return pm_interner_find(&s->needed, pm_slice_at(&part, sizeof part)) != PM_NOT_INTERNED;
}

static void remove_unless_needed(void *context, pm_slice key, pm_slice value)
{
    (void)value;
    sweep *s = context;
    if (pm_interner_find(&s->needed, key) == PM_NOT_INTERNED)
        pm_changes_remove(&s->changes, key);
}

static void need(sweep *s, const void *bytes, size_t size)
{
    s->changes.failed |= pm_intern(&s->needed, pm_slice_at(bytes, size)) == PM_NOT_INTERNED;
}

static int list_needed(sweep *s, pm_store *store, pm_slice sealed, pm_error *err)
{
    pm_reader in = pm_unseal(sealed);
    pm_store_skip_parts(store, pm_read_manifest(&in, store).next_part);
    while (pm_reader_more(&in)) {
        pm_segment_entry entry = pm_read_segment_entry(&in);
        pm_deletions_key key = pm_deletions_key_of(&entry);
        need(s, &key, sizeof key);
        need(s, &entry.part, sizeof entry.part);
        for (size_t i = 0; i < PM_COUNT(pm_stored_entry, &entry.stored); i++)
            need(s, &PM_ITEMS(pm_stored_entry, &entry.stored)[i].part, sizeof entry.part);
        s->changes.failed |= entry.stored.failed;
        pm_buffer_free(&entry.stored);
    }
    if (in.failed)
        return pm_fail_manifest(store, err);
    return s->changes.failed ? pm_fail_memory(err) : 0;
}

int pm_transaction_sweep(pm_store *store, pm_error *err)
{
    /* A promise needs its parts until it is known whether rank 0 has committed. */
    uint64_t promise;
    int rc = pm_find_promise(&promise, store, err);
    if (rc < 0 || promise)
        return rc;
    sweep s = {0};
    pm_buffer sealed = {0};
    rc = pm_store_get(&sealed, store, PM_MANIFEST_KEY, err);
    if (rc >= 0)
        rc = list_needed(&s, store, pm_buffer_slice(&sealed), err);
    if (rc == 0)
        rc = pm_store_scan(store, pm_slice_of(PM_DELETIONS_PREFIX), remove_unless_needed, &s, err);
    if (rc == 0 && s.changes.size > 0)
        rc = pm_store_write(store, &s.changes, PM_NO_COMMIT, err);
    if (rc == 0)
        rc = pm_store_sweep(store, is_needed_part, &s, err);
    pm_buffer_free(&sealed);
    pm_buffer_free(&s.changes);
    pm_interner_free(&s.needed);
    return rc;
}

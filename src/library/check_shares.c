#include "library/check.h"
#include "placement/hashing.h"

#include <stdlib.h>

static int fail_shares(const pm_snapshot *library, const char *problem, pm_error *err)
{
    return pm_fail(err, PM_ECORRUPT, "%s: the library is damaged: %s",
                   pm_store_home(library->store)->path, problem);
}

static void digest_entry(void *context, pm_slice key, pm_slice value)
{
    uint64_t *digest = context;
    if (pm_is_catalog_key(key))
        *digest = pm_hash_wide(value, pm_hash_wide(key, *digest).low).low;
}

static int compare_catalogs(const pm_snapshot *library, pm_error *err)
{
    uint64_t own = 0;
    int rc = pm_store_scan(library->store, pm_slice_of(NULL), digest_entry, &own, err);
    uint64_t first = pm_cluster_leads(library->cluster) ? own : 0;
    rc = rc < 0 ? rc : pm_cluster_sum(&first, 1, library->cluster, err);
    return rc == 0 && first != own ? fail_shares(library, "its catalog is not that of rank 0", err)
                                   : rc;
}

static int by_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(pm_hash128));
}

/* Each rank is sent the hashes of a share of the ids. */
static int compare_ids(const pm_snapshot *library, pm_error *err)
{
    pm_cluster *cluster = library->cluster;
    pm_letters letters = {0};
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        const pm_segment *segment = pm_snapshot_segment(library, i);
        pm_strings ids;
        pm_strings_open(&ids, &segment->rows.ids);
        for (uint32_t doc = 0; doc < segment->doc_count; doc++) {
            if (!pm_segment_is_live(segment, doc) || !pm_strings_seek(&ids, doc))
                continue;
            unsigned rank = pm_place_by_hash(pm_id_hash(ids.text), cluster->size);
            PM_PUSH(pm_hash128, &letters.of[rank], pm_hash_wide(ids.text, 0));
        }
    }
    int rc = pm_cluster_exchange(&letters, cluster, err);
    pm_buffer *all = letters.of;
    for (unsigned rank = 1; rc == 0 && rank < cluster->size; rank++)
        pm_write_bytes(all, pm_buffer_slice(&letters.of[rank]));
    if (rc == 0 && all->failed)
        rc = pm_fail_memory(err);
    pm_buffer_sort(all, sizeof(pm_hash128), by_bytes);
    for (size_t i = 1; rc == 0 && i < PM_COUNT(pm_hash128, all); i++) {
        if (by_bytes(PM_ITEMS(pm_hash128, all) + i - 1, PM_ITEMS(pm_hash128, all) + i) == 0)
            rc = fail_shares(library, "two ranks have a live record with one id", err);
    }
    pm_letters_free(&letters);
    return rc;
}

int pm_check_shares(const pm_snapshot *library, pm_error *err)
{
    int rc = compare_catalogs(library, err);
    return rc < 0 ? rc : compare_ids(library, err);
}

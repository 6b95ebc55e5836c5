#include "index/catalog.h"
#include "index/transaction.h"
#include "library/hits.h"
#include "library/library.h"
#include "load/load.h"

static int delete_alone(pm_transaction *transaction, pm_slice id, pm_address record, pm_error *err)
{
    const pm_rows *rows = &record.segment->rows;
    pm_buffer tombstones = {0};
    int rc = pm_catalog_find_tombstones(&tombstones, transaction->base->store, id, err);
    pm_tombstone added = {pm_rows_number(rows, PM_ROW_SOURCE, record.doc),
                          pm_rows_number(rows, PM_ROW_CONTENT_HASH, record.doc)};
    pm_buffer_append(&tombstones, &added, sizeof added);
    pm_catalog_put_tombstones(&transaction->changes, id, &tombstones);
    pm_buffer_free(&tombstones);
    pm_segment_delete(record.segment, record.doc);
    return rc;
}

static bool is_part(pm_address record)
{
    return pm_rows_number(&record.segment->rows, PM_ROW_FLAGS, record.doc) &
           (PM_RECORD_FIRST_PART | PM_RECORD_LATER_PART);
}

/* The parts of a document go together. */
static int delete_record(pm_transaction *transaction, pm_slice id, pm_address record, pm_error *err)
{
    uint64_t flags = pm_rows_number(&record.segment->rows, PM_ROW_FLAGS, record.doc);
    int rc = delete_alone(transaction, id, record, err);
    if (!is_part(record))
        return rc;
    pm_slice first = flags & PM_RECORD_LATER_PART ? pm_first_part_id(id) : id;
    pm_buffer other = {0};
    for (size_t part = 1; rc == 0; part++) {
        pm_buffer_assign(&other, first);
        if (part > 1)
            pm_buffer_printf(&other, "#%zu", part);
        record = pm_snapshot_find_id(transaction->base, pm_buffer_slice(&other));
        if (other.failed)
            rc = pm_fail_memory(err);
        else if (record.segment)
            rc = delete_alone(transaction, pm_buffer_slice(&other), record, err);
        else if (!pm_slice_equal(pm_buffer_slice(&other), id))
            break;
    }
    pm_buffer_free(&other);
    return rc;
}

/* Every rank keeps every tombstone. */
static int finish_deleting(pm_transaction *transaction, pm_error *err)
{
    int rc = pm_cluster_share(&transaction->changes, transaction->base->cluster, err);
    if (rc < 0)
        return rc;
    return transaction->changes.size > 0 ? pm_transaction_finish(transaction, err)
                                         : pm_snapshot_status(transaction->base, err);
}

/* Asked before any is deleted, so that an id that is named twice is found twice. */
static int find_ids(unsigned char *found, const pm_snapshot *library, const char *const *ids,
                    size_t count, pm_error *err)
{
    pm_buffer indices = {0};
    for (size_t i = 0; i < count; i++) {
        found[i] = false;
        if (pm_snapshot_find_id(library, pm_slice_of(ids[i])).segment)
            PM_PUSH(size_t, &indices, i);
    }
    int rc = pm_cluster_share(&indices, library->cluster, err);
    for (size_t i = 0; rc == 0 && i < PM_COUNT(size_t, &indices); i++)
        found[PM_ITEMS(size_t, &indices)[i]] = true;
    pm_buffer_free(&indices);
    return rc;
}

typedef struct {
    const char *const *ids;
    size_t count;
    unsigned char *found;
} by_ids;

static int delete_ids(pm_transaction *transaction, void *context, pm_error *err)
{
    const by_ids *request = context;
    const pm_snapshot *library = transaction->base;
    int rc =
        request->found ? find_ids(request->found, library, request->ids, request->count, err) : 0;
    for (size_t i = 0; rc == 0 && i < request->count; i++) {
        pm_slice id = pm_slice_of(request->ids[i]);
        pm_address record = pm_snapshot_find_id(library, id);
        if (record.segment)
            rc = delete_record(transaction, id, record, err);
    }
    return rc < 0 ? rc : finish_deleting(transaction, err);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the request */
int pm_delete(unsigned char *found, pm_library *lib, const char *const *ids, size_t count,
              pm_error *err)
{
    return pm_library_change(lib, delete_ids, &(by_ids){ids, count, found}, err);
}

typedef struct {
    pm_library *lib;
    const char *query;
    unsigned flags;
    uint64_t count;
} by_query;

static bool excludes_anything(const pm_query *query)
{
    bool excludes = false;
    for (uint32_t i = 0; i < pm_query_node_count(query); i++)
        excludes |= pm_query_node(query, i)->role == PM_EXCLUDED;
    return excludes;
}

static int delete_hits(pm_transaction *transaction, void *context, pm_error *err)
{
    by_query *request = context;
    pm_hits *hits;
    int rc = pm_find_own_hits(&hits, request->lib, request->query, request->flags, err);
    if (rc == 0 && pm_hits_hint(hits))
        rc = pm_fail(err, PM_EINVAL,
                     "nothing was deleted, since the query may not mean what it seems to: %.900s",
                     pm_hits_hint(hits));
    for (size_t i = 0; rc == 0 && i < pm_hits_size(hits); i++) {
        pm_slice id = pm_slice_of(pm_hits_id(hits, i));
        pm_address record = pm_snapshot_find_id(transaction->base, id);
        if (record.segment && is_part(record) && excludes_anything(&hits->query))
            rc = pm_fail(err, PM_EINVAL,
                         "nothing was deleted, since %.500s is one part of a document, whose other "
                         "parts may have what the query excludes",
                         pm_hits_id(hits, i));
        else if (record.segment)
            rc = delete_record(transaction, id, record, err);
    }
    for (size_t i = 0; i < pm_snapshot_size(transaction->base); i++) {
        const pm_segment *segment = pm_snapshot_segment(transaction->base, i);
        request->count += segment->entry.live.records - pm_segment_count_live(segment).records;
    }
    pm_hits_free(hits);
    if (rc == 0)
        rc = pm_cluster_sum(&request->count, 1, transaction->base->cluster, err);
    return rc < 0 ? rc : finish_deleting(transaction, err);
}

int pm_delete_query(uint64_t *count, pm_library *lib, const char *query,
                    const pm_search_options *opts, pm_error *err)
{
    pm_search_options given;
    int rc = pm_copy_options(&given, sizeof given, opts, err);
    by_query request = {lib, query, given.flags, 0};
    if (rc == 0)
        rc = pm_library_change(lib, delete_hits, &request, err);
    *count = rc == 0 ? request.count : 0;
    return rc;
}

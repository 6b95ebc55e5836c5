#include "index/catalog.h"
#include "index/transaction.h"
#include "library/library.h"
#include "load/load.h"

static int delete_record(pm_transaction *transaction, pm_slice id, pm_address record, pm_error *err)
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

static int delete_records(unsigned char *found, pm_transaction *transaction, const char *const *ids,
                          size_t count, pm_error *err)
{
    const pm_snapshot *library = transaction->base;
    /* Asked first, so that an id that is named twice is found twice. */
    for (size_t i = 0; found && i < count; i++)
        found[i] = pm_snapshot_find_id(library, pm_slice_of(ids[i])).segment != NULL;
    int rc = 0;
    bool changed = false;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        pm_address record = pm_snapshot_find_id(library, pm_slice_of(ids[i]));
        if (record.segment)
            rc = delete_record(transaction, pm_slice_of(ids[i]), record, err);
        changed |= record.segment != NULL;
    }
    if (!changed)
        return pm_snapshot_status(library, err);
    for (unsigned partition = 0; rc == 0 && partition < library->manifest.partitions; partition++) {
        pm_workplace place =
            pm_transaction_workplace(transaction, partition, PM_MOST_MEMORY_PER_THREAD);
        rc = pm_transaction_settle(transaction, &place, err);
    }
    return rc < 0 ? rc : pm_transaction_commit(transaction, err);
}

int pm_delete(unsigned char *found, pm_library *lib, const char *const *ids, size_t count,
              pm_error *err)
{
    int rc = pm_library_begin_change(lib, err);
    if (rc < 0)
        return rc;
    pm_transaction transaction;
    rc = pm_transaction_begin(&transaction, lib->store, err);
    if (rc == 0)
        rc = delete_records(found, &transaction, ids, count, err);
    pm_transaction_end(&transaction);
    return pm_library_end_change(lib, rc, err);
}

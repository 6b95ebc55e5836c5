/* Getting records. */
#include "index/catalog.h"
#include "library/library.h"
#include "library/veil.h"
#include "text/fields.h"

#include <stdlib.h>

/* Known fields are stored in lower case. Where the input had the field, its value stands. */
static void add_unless_present(pm_buffer *body, const char *name, pm_slice text)
{
    pm_fragment added = {.name = pm_slice_of(name), .text = text};
    for (pm_reader in = pm_reader_of(pm_buffer_slice(body)); pm_reader_more(&in);) {
        if (pm_slice_equal(pm_read_fragment(&in).name, added.name))
            return;
    }
    if (text.size > 0)
        pm_write_fragment(body, &added);
}

static int add_provenance(pm_record_source *source, const pm_record_head *head, pm_error *err)
{
    const uint64_t numbers[] = {head->source, head->loaded_at};
    int rc = 0;
    for (int is_time = 0; rc == 0 && is_time < 2; is_time++) {
        if (source->origin_numbers[is_time] != numbers[is_time] + 1)
            rc = pm_catalog_provenance(&source->origins[is_time], source->snapshot->store, is_time,
                                       numbers[is_time], err);
        source->origin_numbers[is_time] = rc == 0 ? numbers[is_time] + 1 : 0;
        add_unless_present(&source->body, is_time ? "loaded_at" : "source_file",
                           pm_buffer_slice(&source->origins[is_time]));
    }
    return rc;
}

int pm_read_next_record(pm_record **out, pm_record_source *source, pm_address address,
                        pm_error *err)
{
    *out = NULL;
    pm_snapshot *snapshot = source->snapshot;
    if (source->segment != address.segment)
        pm_row_reader_open(&source->rows, &(source->segment = address.segment)->rows);
    pm_row row = pm_row_read(&source->rows, address.doc);
    pm_buffer *body = &source->body;
    if (source->reader)
        pm_segment_read_body(body, address.segment, source->reader, row.body);
    else
        pm_snapshot_read_body(body, snapshot, address.segment, row.body);
    int rc = pm_snapshot_status(snapshot, err);
    pm_id_room room;
    if (source->is_public)
        row.head.id = pm_veil_id(&room, snapshot, row.head.id);
    else if (rc == 0)
        rc = add_provenance(source, &row.head, err);
    if (rc == 0) {
        rc = body->failed ? PM_ENOMEM : pm_record_decode(out, row.head.id, pm_buffer_slice(body));
        if (rc == PM_ECORRUPT)
            pm_part_damaged(address.segment->part);
        rc = rc == PM_ENOMEM ? pm_fail_memory(err) : rc < 0 ? pm_snapshot_status(snapshot, err) : 0;
    }
    if (*out && source->is_public)
        pm_record_drop(*out, pm_field_is_private);
    return rc;
}

void pm_record_source_free(pm_record_source *source)
{
    PM_FREE_BUFFERS(&source->body, &source->origins[0], &source->origins[1]);
}

int pm_read_record(pm_record **out, pm_snapshot *snapshot, pm_address address, pm_error *err)
{
    pm_record_source source = {.snapshot = snapshot};
    int rc = pm_read_next_record(out, &source, address, err);
    pm_record_source_free(&source);
    return rc;
}

/* Replaces *record, which one rank may have found, with a copy on every rank. */
static int share_record(pm_record **record, pm_cluster *cluster, const char *id, pm_error *err)
{
    pm_buffer body = {0};
    if (*record) {
        PM_PUSH(bool, &body, true);
        pm_record_encode(&body, *record);
    }
    pm_record_free(*record);
    *record = NULL;
    int rc = pm_cluster_share(&body, cluster, err);
    if (rc == 0 && body.size > 0 &&
        pm_record_decode(record, pm_slice_of(id),
                         pm_slice_from(pm_buffer_slice(&body), sizeof(bool))) < 0)
        rc = pm_fail_memory(err);
    pm_buffer_free(&body);
    return rc;
}

int pm_get(pm_record **out, pm_library *lib, const char *id, pm_error *err)
{
    *out = NULL;
    pm_snapshot *snapshot = pm_library_snapshot(lib);
    pm_address address = pm_snapshot_find_id(snapshot, pm_slice_of(id));
    int rc = address.segment ? pm_read_record(out, snapshot, address, err)
                             : pm_snapshot_status(snapshot, err);
    if (rc == 0 && lib->cluster)
        rc = share_record(out, lib->cluster, id, err);
    if ((rc = pm_cluster_conclude(lib->cluster, rc, err)) == 0 && !*out)
        rc = pm_fail(err, PM_ENOTFOUND, "no record has the id '%s'", id);
    pm_snapshot_release(snapshot);
    return rc;
}

void pm_record_free(pm_record *record)
{
    free(record);
}

const char *pm_record_value(const pm_record *record, const char *name)
{
    pm_buffer scratch[2] = {0};
    pm_slice wanted = pm_field_key(&scratch[0], pm_slice_of(name));
    const char *found = NULL;
    for (const pm_value *value = record->values; !found && value < record->values + record->count;
         value++) {
        if (pm_slice_equal(wanted, pm_field_key(&scratch[1], pm_slice_of(value->name))))
            found = value->text;
    }
    pm_buffer_free(&scratch[0]);
    pm_buffer_free(&scratch[1]);
    return found;
}

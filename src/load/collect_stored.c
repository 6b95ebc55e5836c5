/* What a collector does with the records that the library already has. */
#include "input/edits.h"
#include "load/collector.h"

static int restore(pm_draft *draft, pm_collector *collector, const pm_segment *segment,
                   pm_stored_place place, pm_error *err)
{
    pm_segment_read_body(&collector->body, segment, &collector->reader, place);
    if (!collector->body.failed && !pm_draft_restore(draft, &collector->body))
        pm_part_damaged(segment->part);
    if (collector->body.failed || pm_draft_failed(draft))
        return pm_fail_memory(err);
    return pm_snapshot_status(pm_collector_round(collector)->transaction.base, err);
}

/* The class goes beside any that the record has of its own. */
static void file_under(pm_draft *draft, pm_slice code)
{
    const pm_slice key = pm_slice_of("class");
    pm_draft_value *value = pm_draft_find(draft, key, NULL);
    while (value && !pm_slice_equal(value->text, code))
        value = pm_draft_find(draft, key, value);
    if (!value)
        pm_draft_add(draft, key, code, PM_VALUE_TEXT);
}

static int restore_former(pm_collector *collector, const pm_former *former, pm_error *err)
{
    pm_address at = former->address;
    if (at.segment)
        return restore(&collector->stored, collector, at.segment,
                       pm_rows_body(&at.segment->rows, at.doc), err);
    pm_buffer_assign(&collector->body, former->body);
    pm_draft_restore(&collector->stored, &collector->body);
    return collector->body.failed || pm_draft_failed(&collector->stored) ? pm_fail_memory(err) : 0;
}

static int carry_edits_over(pm_collector *collector, pm_record_head *head, const pm_former *former,
                            pm_error *err)
{
    int rc = restore_former(collector, former, err);
    if (rc < 0)
        return rc;
    collector->edit.size = 0;
    pm_write_earlier_edits(&collector->edit, &collector->stored);
    pm_draft_edit(&collector->reading.draft, pm_buffer_slice(&collector->edit), true);
    /* The text may have been edited before the file became XML. */
    if (pm_draft_has_stale_outline(&collector->reading.draft))
        pm_draft_remove(&collector->reading.draft, pm_slice_of("\ufffd"),
                        NULL); /* its name's key */
    head->flags |= PM_RECORD_EDITED;
    return collector->edit.failed || pm_draft_failed(&collector->reading.draft)
               ? pm_fail_memory(err)
               : 1;
}

static uint64_t number_of(pm_address record, pm_row_number number)
{
    return pm_rows_number(&record.segment->rows, number, record.doc);
}

/* Adds what is not in the file: a class, and the edits of a former self. Returns 1 or an error. */
static int complete(pm_collector *collector, pm_record_head *head, const pm_former *former,
                    pm_error *err)
{
    const pm_class_tree *classes = &pm_collector_round(collector)->classes;
    if (!head->filed_under)
        head->filed_under = former->filed_under;
    if (head->filed_under > pm_class_count(classes))
        head->filed_under = 0;
    if (head->filed_under) {
        file_under(&collector->reading.draft,
                   pm_class_code(classes, (uint32_t)head->filed_under - 1));
        pm_draft_hash(&collector->reading.draft);
    }
    if (former->is_edited)
        return carry_edits_over(collector, head, former, err);
    return pm_draft_failed(&collector->reading.draft) ? pm_fail_memory(err) : 1;
}

/* Whether a record's file is gone, or had lost it when last read: 1, 0 or an error. The records of
 * a source come together, so what was learnt of the last one is kept. */
static int has_left_source(pm_collector *collector, pm_address record, pm_error *err)
{
    pm_round *round = pm_collector_round(collector);
    uint64_t source = number_of(record, PM_ROW_SOURCE);
    if (source != collector->tested_source) {
        collector->tested_leavers.size = 0;
        int is_gone = pm_moves_source_is_gone(&round->moves, source, err);
        int rc = is_gone ? is_gone
                         : pm_catalog_find_leavers(&collector->tested_leavers,
                                                   round->transaction.base->store, source, err);
        if (rc < 0)
            return rc;
        collector->tested_source = source;
        collector->tested_source_is_gone = is_gone;
    }
    return collector->tested_source_is_gone ||
           pm_leavers_include(&collector->tested_leavers,
                              pm_rows_order(&record.segment->rows, record.doc));
}

/* A document that was deleted stays out whole, though it has grown new parts. */
static int admit_later_part(pm_collector *collector, const pm_record_head *head, pm_error *err)
{
    pm_round *round = pm_collector_round(collector);
    pm_buffer tombstones = {0};
    int rc = pm_catalog_find_tombstones(&tombstones, round->transaction.base->store,
                                        pm_first_part_id(head->id), err);
    bool is_barred = false;
    for (size_t i = 0; i < PM_COUNT(pm_tombstone, &tombstones); i++)
        is_barred |= PM_ITEMS(pm_tombstone, &tombstones)[i].source == head->source;
    pm_buffer_free(&tombstones);
    pm_ledger_add(&round->load->ledger.counts.deleted, is_barred);
    return rc < 0 ? rc : !is_barred;
}

/* A record that was deleted stays out under its new path too. */
static int follow_move(pm_collector *collector, pm_record_head *head, pm_error *err)
{
    pm_round *round = pm_collector_round(collector);
    pm_former former = {0};
    int rc = pm_moves_find_former(&former, &round->moves, head, err);
    if (former.exists)
        pm_moves_note(&round->moves, head, &former);
    if (rc <= 0 || former.exists || (round->load->options->flags & PM_LOAD_FORCE))
        return rc < 0 ? rc : complete(collector, head, &former, err);
    pm_buffer tombstones = {0};
    PM_PUSH(pm_tombstone, &tombstones, {head->source, head->content_hash});
    pm_round_put_tombstones(round, head->id, &tombstones);
    pm_buffer_free(&tombstones);
    pm_ledger_add(&round->load->ledger.counts.deleted, 1);
    return 0;
}

int pm_collector_recognise(pm_collector *collector, pm_record_head *head, const pm_job *job,
                           pm_error *err)
{
    const pm_round *round = pm_collector_round(collector);
    bool is_file = job->source.kind == PM_SOURCE_FILE;
    pm_address found = pm_id_filter_find(&round->stored_ids, round->transaction.base, head->id);
    if (!found.segment) {
        bool may_be_barred = is_file && (head->flags & PM_RECORD_LATER_PART) &&
                             !(round->load->options->flags & PM_LOAD_FORCE);
        int rc = may_be_barred ? admit_later_part(collector, head, err) : 1;
        if (rc <= 0)
            return rc;
        return is_file && (head->flags & (PM_RECORD_PATH_ID | PM_RECORD_DERIVED_ID))
                   ? follow_move(collector, head, err)
                   : complete(collector, head, &(pm_former){0}, err);
    }
    if (number_of(found, PM_ROW_CONTENT_HASH) == head->content_hash) {
        bool is_refiled = round->filed_under != PM_NO_CLASS &&
                          head->filed_under != number_of(found, PM_ROW_FILED_UNDER);
        int has_moved = is_file && number_of(found, PM_ROW_SOURCE) != head->source
                            ? has_left_source(collector, found, err)
                            : 0;
        head->flags |= has_moved ? PM_RECORD_MOVED : is_refiled ? 0 : PM_RECORD_SIGHTING;
        if (has_moved < 0 || (head->flags & PM_RECORD_SIGHTING))
            return has_moved < 0 ? has_moved : 1;
    }
    pm_former former = pm_former_at(found);
    return complete(collector, head, &former, err);
}

/* Applies the edits of one record, from `first` on. Returns the end of them. */
static const pm_rewrite *apply_edits(bool *changed, pm_collector *collector,
                                     const pm_rewrite *first, const pm_rewrite *end)
{
    const pm_buffer *edits = &pm_collector_round(collector)->edits;
    const pm_rewrite *next = first;
    for (; next < end && pm_rewrites_share_record(first, next); next++) {
        pm_slice edit = pm_slice_at(pm_buffer_slice(edits).data + next->edit_at, next->edit_size);
        *changed |= pm_draft_edit(&collector->reading.draft, edit, false);
    }
    return next;
}

/* Makes the draft a stored record, whose row it leaves in *row. `rows` is open on its segment. */
static int take_stored(pm_row *row, pm_collector *collector, pm_row_reader *rows, pm_address record,
                       pm_error *err)
{
    *row = pm_row_read(rows, record.doc);
    int rc = restore(&collector->reading.draft, collector, record.segment, row->body, err);
    pm_draft_add_outline(&collector->reading.draft, pm_rows_outline(&record.segment->rows, row));
    return rc;
}

static int edit_records(pm_collector *collector, const pm_shard *shard, pm_error *err)
{
    pm_round *round = pm_collector_round(collector);
    pm_draft *draft = &collector->reading.draft;
    pm_row_reader rows;
    int rc = 0;
    for (const pm_rewrite *next = shard->rewrites, *end = next + shard->count;
         rc == 0 && next < end;) {
        pm_address record = next->address;
        if (next == shard->rewrites || record.segment != next[-1].address.segment)
            pm_row_reader_open(&rows, &record.segment->rows);
        pm_row row;
        if ((rc = take_stored(&row, collector, &rows, record, err)) < 0)
            break;
        bool changed = false;
        next = apply_edits(&changed, collector, next, end);
        pm_error why;
        if (pm_draft_check(draft, &why) == PM_ENOMEM)
            return pm_fail_memory(err);
        if (pm_draft_is_too_large(draft)) {
            pm_round_reject(round, shard->job, next[-1].line, why.message);
        } else if (pm_draft_has_stale_outline(draft)) {
            pm_round_reject(round, shard->job, next[-1].line,
                            "the text and the markup of an XML document change only with its file");
        } else if (changed) {
            row.head.flags |= PM_RECORD_EDITED;
            pm_segment_delete(record.segment, record.doc);
            rc = pm_collector_send(collector, &row.head, PM_NO_CLASS, err);
            pm_ledger_add(&round->load->ledger.counts.replaced, 1);
        } else {
            pm_ledger_add(&round->load->ledger.counts.unchanged, 1);
        }
    }
    return rc;
}

static int move_run(pm_collector *collector, pm_address first, pm_error *err)
{
    pm_segment *segment = first.segment;
    pm_row_reader rows;
    pm_row_reader_open(&rows, &segment->rows);
    uint64_t bytes = 0;
    int rc = 0;
    for (uint32_t doc = first.doc;
         rc == 0 && doc < PM_MIN(first.doc + PM_REWRITE_RUN, segment->doc_count); doc++) {
        bytes += pm_numbers_at(&rows.numbers[PM_ROW_BODY_SIZE], doc);
        if (!pm_segment_is_live(segment, doc))
            continue;
        pm_row row;
        rc = take_stored(&row, collector, &rows, (pm_address){segment, doc}, err);
        if (rc == 0)
            rc = pm_collector_send(collector, &row.head, PM_NO_CLASS, err);
        collector->account.records++;
    }
    pm_ledger_add(&pm_collector_round(collector)->load->ledger.counts.bytes, bytes);
    return rc;
}

/* For the later passes of a round in a cluster. */
static int pass_on(pm_collector *collector, const pm_shard *shard, pm_error *err)
{
    const pm_round *round = pm_collector_round(collector);
    pm_row_reader rows;
    int rc = 0;
    for (const pm_rewrite *next = shard->rewrites; rc == 0 && next < shard->rewrites + shard->count;
         next++) {
        if (next == shard->rewrites || next->address.segment != next[-1].address.segment)
            pm_row_reader_open(&rows, &next->address.segment->rows);
        pm_row row;
        if ((rc = take_stored(&row, collector, &rows, next->address, err)) < 0)
            break;
        rc = round->pass == PM_PASS_HOMING
                 ? pm_collector_send(collector, &row.head, (uint32_t)row.head.filed_under - 1, err)
                 : pm_collector_post(collector, &row.head,
                                     pm_partition_within(&round->transaction.base->manifest,
                                                         next->rank,
                                                         next->address.doc % PM_PARTITION_LIMIT),
                                     err);
    }
    return rc;
}

int pm_collector_rewrite(pm_collector *collector, const pm_shard *shard, pm_error *err)
{
    const pm_round *round = pm_collector_round(collector);
    if (round->pass != PM_PASS_FIRST)
        return pass_on(collector, shard, err);
    return round->load->input->work == PM_REBALANCING
               ? move_run(collector, shard->rewrites->address, err)
               : edit_records(collector, shard, err);
}

/* Stages what an edit or a rebalance is to write anew: stored records, in the order in which they
 * lie, each with the edits for it. */
#include "input/edits.h"
#include "input/readers.h"
#include "input/rows.h"
#include "load/round.h"
#include "text/characters.h"

enum { SHOWN_ID_SIZE = 200 };

static int by_address_and_line(const void *a, const void *b)
{
    const pm_rewrite *left = a;
    const pm_rewrite *right = b;
    return pm_order_compare((pm_order){left->address.segment->entry.part,
                                       (uint64_t)left->address.doc << 32 | left->line},
                            (pm_order){right->address.segment->entry.part,
                                       (uint64_t)right->address.doc << 32 | right->line});
}

void pm_sort_rewrites(pm_buffer *rewrites)
{
    pm_buffer_sort(rewrites, sizeof(pm_rewrite), by_address_and_line);
}

/* An edit that has come from an export repeats what the loader adds, which is then no edit. */
static int drop_usual_provenance(pm_draft *row, const pm_snapshot *library, pm_address record,
                                 pm_error *err)
{
    pm_buffer usual = {0};
    int rc = 0;
    for (int is_time = 0; rc == 0 && is_time < 2; is_time++) {
        pm_slice key = pm_slice_of(is_time ? "loaded_at" : "source_file");
        const pm_draft_value *value = pm_draft_find(row, key, NULL);
        if (!value)
            continue;
        uint64_t number = pm_rows_number(&record.segment->rows,
                                         is_time ? PM_ROW_LOADED_AT : PM_ROW_SOURCE, record.doc);
        rc = pm_catalog_provenance(&usual, library->store, is_time, number, err);
        if (pm_slice_equal(value->text, pm_buffer_slice(&usual)))
            pm_draft_remove(row, key, NULL);
    }
    pm_buffer_free(&usual);
    return rc;
}

/* Leaves the record's id in the row's. */
static int settle_id(pm_round *round, pm_draft *row, pm_slice given, pm_error *why)
{
    pm_id_rules rules = pm_job_id_rules(round, pm_round_job(round, 0), given);
    if (given.size > 0 && pm_draft_find(row, pm_slice_of("id"), NULL))
        return pm_fail(why, PM_EINVAL, "a record's id cannot be edited");
    pm_slice id;
    int rc = pm_draft_take_id(&id, row, &rules, why);
    if (rc == 0 && id.size == 0)
        return pm_fail(why, PM_EINVAL, "it has no id; a column or key named '%s' should hold it",
                       rules.field.size ? round->load->options->id_field : "id");
    pm_buffer_assign(&row->id, rules.prefix);
    pm_write_bytes(&row->id, rc == 0 ? id : pm_slice_of(NULL));
    return rc < 0 ? rc : pm_draft_check(row, why);
}

static void reject_unknown(pm_round *round, pm_slice id, uint64_t line)
{
    pm_error why;
    id.size = pm_char_boundary(id, SHOWN_ID_SIZE);
    pm_error_set(&why, PM_ENOTFOUND, "no record has the id '%.*s'", PM_SLICE_ARGS(id));
    pm_round_reject(round, pm_round_job(round, 0), line, why.message);
}

static int stage_edit(pm_round *round, pm_draft *row, pm_address record, uint64_t line,
                      pm_error *err)
{
    pm_rewrite rewrite = {record, (uint32_t)line, .edit_at = round->edits.size};
    int rc = drop_usual_provenance(row, round->transaction.base, record, err);
    pm_write_edit(&round->edits, row);
    rewrite.edit_size = round->edits.size - rewrite.edit_at;
    pm_buffer_append(&round->rewrites, &rewrite, sizeof rewrite);
    return rc;
}

/* In a cluster rank 0 reads the edits. Those for records that it lacks wait in `unplaced`. */
static int stage(pm_round *round, pm_draft *row, pm_slice given, uint64_t line,
                 const pm_error *outcome, pm_error *err)
{
    pm_error why;
    int rc = outcome->code ? pm_error_forward(&why, outcome) : settle_id(round, row, given, &why);
    if (rc == PM_ENOMEM)
        return pm_fail_memory(err);
    if (rc < 0) {
        pm_round_reject(round, pm_round_job(round, 0), line, why.message);
        return 0;
    }
    pm_slice id = pm_buffer_slice(&row->id);
    pm_address record = pm_snapshot_find_id(round->transaction.base, id);
    if (record.segment)
        return stage_edit(round, row, record, line, err);
    size_t start = round->edits.size;
    pm_write_edit(&round->edits, row);
    pm_write_varint(&round->unplaced, line);
    pm_write_sized(&round->unplaced, id);
    pm_write_sized(&round->unplaced, pm_slice_from(pm_buffer_slice(&round->edits), start));
    round->edits.size = start;
    return 0;
}

static int stage_unplaced(pm_round *round, pm_draft *row, pm_error *err)
{
    pm_cluster *cluster = round->load->cluster;
    pm_buffer holders = {0}; /* uint64_t, by edit */
    pm_buffer edit = {0};
    int rc = pm_cluster_share(&round->unplaced, cluster, err);
    pm_reader all = pm_reader_of(pm_buffer_slice(&round->unplaced));
    for (pm_reader in = all; rc == 0 && pm_reader_more(&in);) {
        uint64_t line = pm_read_varint(&in);
        pm_address record = pm_snapshot_find_id(round->transaction.base, pm_read_sized(&in));
        pm_buffer_assign(&edit, pm_read_sized(&in));
        PM_PUSH(uint64_t, &holders, record.segment != NULL);
        if (record.segment && pm_draft_restore(row, &edit))
            rc = stage_edit(round, row, record, line, err);
    }
    uint64_t *counts = PM_ITEMS(uint64_t, &holders);
    if (rc == 0)
        rc = holders.failed || edit.failed
                 ? pm_fail_memory(err)
                 : pm_cluster_sum(counts, PM_COUNT(uint64_t, &holders), cluster, err);
    for (size_t i = 0; rc == 0 && pm_cluster_leads(cluster) && i < PM_COUNT(uint64_t, &holders);
         i++) {
        uint64_t line = pm_read_varint(&all);
        pm_slice id = pm_read_sized(&all);
        pm_read_sized(&all);
        if (counts[i] == 0)
            reject_unknown(round, id, line);
    }
    PM_FREE_BUFFERS(&holders, &edit, &round->unplaced);
    return rc;
}

static int stage_row(void *round, pm_draft *row, uint64_t line, const pm_error *outcome,
                     pm_error *err)
{
    return stage(round, row, pm_slice_of(NULL), line, outcome, err);
}

static void note_file(void *context, const char *text)
{
    pm_round *round = context;
    pm_subject subject = pm_job_subject(pm_round_job(round, 0), PM_WHOLE_SOURCE);
    pm_ledger_note(&round->load->ledger, &subject, text);
}

static int stage_file(pm_round *round, pm_error *err)
{
    pm_job *job = pm_round_job(round, 0);
    pm_feed feed = pm_job_feed(job, &round->load->reading);
    pm_error failure;
    int rc = pm_read_rows(&feed, stage_row, note_file, round, &failure);
    return rc < 0 ? pm_fail(err, rc, "%s: %.900s", job->source.name, failure.message) : 0;
}

static void stage_library(pm_round *round)
{
    const pm_snapshot *library = round->transaction.base;
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        pm_segment *segment = pm_snapshot_segment(library, i);
        for (uint32_t doc = 0; doc < segment->doc_count; doc += PM_REWRITE_RUN)
            PM_PUSH(pm_rewrite, &round->rewrites, {.address = {segment, doc}});
    }
}

int pm_round_stage(pm_round *round, pm_error *err)
{
    const pm_load_input *input = round->load->input;
    pm_job *job = pm_round_job(round, 0);
    pm_shards_put(&job->shards, 0, &(pm_shard_account){.unit = input->sources ? "line" : "record"});
    if (job->shards.failed)
        return pm_fail_memory(err);
    pm_draft row = {0};
    bool reads = pm_cluster_leads(round->load->cluster);
    int rc = 0;
    if (input->work == PM_REBALANCING)
        stage_library(round);
    else if (input->sources && reads)
        rc = stage_file(round, err);
    for (size_t i = 0; rc == 0 && input->records && reads && i < input->count; i++) {
        pm_error outcome;
        outcome.code = 0;
        pm_draft_clear(&row);
        pm_read_memory(&row, &input->records[i], &outcome);
        rc = stage(round, &row, pm_slice_of(input->records[i].id), i, &outcome, err);
    }
    if (rc == 0)
        rc = stage_unplaced(round, &row, err);
    pm_draft_free(&row);
    pm_sort_rewrites(&round->rewrites);
    bool failed = round->rewrites.failed || round->edits.failed;
    return rc == 0 && failed ? pm_fail_memory(err) : rc;
}

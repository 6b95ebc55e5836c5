#include "load/collector.h"

#include "load/batch.h"
#include "placement/placement.h"

#include <stdio.h>
#include <stdlib.h>

static pm_load_state *load_of(const pm_collector *collector)
{
    return collector->coordinator->round->load;
}

static const pm_snapshot *library_of(const pm_collector *collector)
{
    return collector->coordinator->round->transaction.base;
}

static int send_batch(pm_collector *collector, unsigned partition, pm_error *err)
{
    pm_buffer *batch = collector->batches[partition];
    if (batch->failed)
        return pm_fail_memory(err);
    collector->batches[partition] = NULL;
    collector->transport->send(collector->transport, (pm_lane){collector->number, partition},
                               batch);
    collector->sent(collector->context);
    return 0;
}

static int begin_batch(pm_collector *collector, unsigned partition, pm_error *err)
{
    pm_lane lane = {collector->number, partition};
    int rc = 0;
    while (rc == 0 && !(collector->batches[partition] =
                            collector->transport->begin(collector->transport, lane)))
        rc = collector->make_room(collector->context, partition, err);
    return rc;
}

static int send_record(pm_collector *collector, const pm_record_head *head, pm_error *err)
{
    unsigned partition = pm_place_by_hash(pm_id_hash(head->id),
                                          (unsigned)library_of(collector)->manifest.partitions);
    pm_piece_writer writer = {.head = head, .draft = &collector->draft};
    int rc = 0;
    for (bool ended = false; rc == 0 && !ended;) {
        if (!collector->batches[partition] && (rc = begin_batch(collector, partition, err)) < 0)
            break;
        pm_buffer *batch = collector->batches[partition];
        ended = pm_write_piece(batch, &writer);
        /* A processor in the middle of a record serves no other lane, so pieces never linger. */
        if (batch->size >= collector->batch_size || !ended || writer.pieces > 1)
            rc = send_batch(collector, partition, err);
    }
    return rc;
}

static bool library_has(const pm_snapshot *library, const pm_record_head *head)
{
    pm_address found = pm_snapshot_find_id(library, head->id);
    return found.segment && pm_rows_number(&found.segment->rows, PM_ROW_CONTENT_HASH, found.doc) ==
                                head->content_hash;
}

/* Sends the draft, or reports it if its reader has failed with `outcome`. */
static int deliver(pm_collector *collector, const pm_shard *shard, uint64_t place, pm_slice id,
                   pm_error *outcome, pm_error *err)
{
    pm_round *round = collector->coordinator->round;
    const pm_load_state *load = round->load;
    pm_job *job = shard->job;
    pm_draft *draft = &collector->draft;
    pm_id_rules rules = {id, load->id_field, pm_slice_of(load->options->id_prefix),
                         pm_slice_of(job->source.name)};
    if (outcome->code == 0)
        pm_draft_finish(draft, &rules, outcome);
    if (outcome->code == PM_ENOMEM)
        return pm_error_forward(err, outcome);
    if (outcome->code < 0) {
        pm_round_reject(round, job, place, outcome->message);
        return 0;
    }
    pm_record_head head = {.id = pm_buffer_slice(&draft->id),
                           .order = {job->reading, place},
                           .source = job->state.source,
                           .loaded_at = load->loaded_at,
                           .content_hash = draft->content_hash,
                           .flags = draft->id_is_derived ? PM_RECORD_DERIVED_ID : 0};
    if (library_has(library_of(collector), &head))
        head.flags |= PM_RECORD_SIGHTING;
    if (draft->id_is_derived && load->id_field.size)
        pm_ledger_add(&job->without_id, 1);
    collector->records++;
    return send_record(collector, &head, err);
}

static uint64_t place_in(const pm_shard *shard, uint64_t line)
{
    return shard->index << PM_PLACE_LINE_BITS | line;
}

static int collect_lines(pm_collector *collector, const pm_shard *shard, uint64_t *lines,
                         pm_error *err)
{
    int rc = 0;
    for (pm_slice rest = shard->lines; rc == 0 && rest.size > 0; ++*lines) {
        const uint8_t *end = memchr(rest.data, '\n', rest.size);
        pm_slice line = {rest.data, end ? (size_t)(end - rest.data) : rest.size};
        rest = pm_slice_from(rest, line.size + (end != NULL));
        pm_error outcome;
        outcome.code = 0;
        pm_draft_clear(&collector->draft);
        pm_spool_clear(&collector->unescaped);
        rc = pm_spool_reserve(&collector->unescaped, line.size > PM_RECORD_LIMIT ? 0 : line.size,
                              err);
        if (rc == 0 && pm_read_json_line(&collector->draft, collector->json, line,
                                         collector->unescaped.bytes.data, &outcome) != 0)
            rc = deliver(collector, shard, place_in(shard, *lines), pm_slice_of(NULL), &outcome,
                         err);
    }
    pm_ledger_add(&load_of(collector)->ledger.counts.bytes, shard->lines.size);
    return rc;
}

static int collect_records(pm_collector *collector, const pm_shard *shard, uint64_t *count,
                           pm_error *err)
{
    int rc = 0;
    for (; rc == 0 && *count < shard->record_count; ++*count) {
        const pm_record *record = &shard->records[*count];
        pm_error outcome;
        outcome.code = 0;
        pm_draft_clear(&collector->draft);
        pm_read_memory(&collector->draft, record, &outcome);
        pm_ledger_add(&load_of(collector)->ledger.counts.bytes, collector->draft.size);
        rc = deliver(collector, shard, place_in(shard, *count), pm_slice_of(record->id), &outcome,
                     err);
    }
    return rc;
}

static int collect_text(pm_collector *collector, const pm_shard *shard, pm_error *err)
{
    pm_ledger *ledger = &load_of(collector)->ledger;
    pm_content *content = shard->content;
    pm_job *job = shard->job;
    pm_error outcome = {0};
    job->is_one_record = true;
    if (pm_content_whole_text(content, &outcome) < 0)
        return pm_coordinator_blame(collector->coordinator, job, content, &outcome, err);
    if (*content->guessed_encoding) {
        char note[PM_CHARSET_NAME_SIZE + 64];
        snprintf(note, sizeof note, "read as %s, which is a guess; --encoding overrides it",
                 content->guessed_encoding);
        pm_subject subject = pm_job_subject(job, PM_WHOLE_SOURCE);
        pm_ledger_note(ledger, &subject, note);
    }
    pm_slice name = pm_slice_of(job->source.kind == PM_SOURCE_FILE ? job->source.name : NULL);
    pm_draft_clear(&collector->draft);
    pm_read_text(&collector->draft, content->bytes, name);
    int rc = deliver(collector, shard, 0, name, &outcome, err);
    pm_ledger_add(&ledger->counts.bytes, name.size ? job->source.stamp.size : content->bytes.size);
    return rc;
}

static int send_all(pm_collector *collector, pm_error *err)
{
    int rc = 0;
    for (unsigned partition = 0; rc == 0 && partition < library_of(collector)->manifest.partitions;
         partition++) {
        if (collector->batches[partition])
            rc = send_batch(collector, partition, err);
    }
    return rc;
}

int pm_collector_step(pm_collector *collector, pm_error *err)
{
    if (!collector->batches) {
        collector->batches =
            calloc(library_of(collector)->manifest.partitions, sizeof(pm_buffer *));
        collector->json = pm_json_new();
        collector->streamed.folder = collector->unescaped.folder =
            load_of(collector)->content.scratch;
    }
    if (!collector->batches || !collector->json)
        return pm_fail_memory(err);
    pm_shard shard;
    int rc = pm_coordinator_take(&shard, collector->coordinator, &collector->streamed, err);
    if (rc <= 0)
        return rc < 0 ? rc : send_all(collector, err);

    uint64_t lines = 0;
    collector->records = 0;
    if (!shard.open)
        rc = collect_records(collector, &shard, &lines, err);
    else if (shard.content->format == PM_FORMAT_JSONL)
        rc = collect_lines(collector, &shard, &lines, err);
    else
        rc = collect_text(collector, &shard, err);
    pm_ledger_add(&shard.job->state.records, collector->records);
    pm_ledger_add(&load_of(collector)->records_read, collector->records);
    pm_coordinator_return(collector->coordinator, &shard, lines);
    return rc < 0 ? rc : 1;
}

void pm_collector_free(pm_collector *collector)
{
    free(collector->batches);
    pm_spool_free(&collector->streamed);
    pm_spool_free(&collector->unescaped);
    pm_json_free(collector->json);
    pm_draft_free(&collector->draft);
}

#include "load/collector.h"

#include "input/readers.h"
#include "load/batch.h"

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

static int write_to_lane(pm_collector *collector, const pm_record_head *head, unsigned partition,
                         pm_error *err)
{
    const pm_draft *draft = &collector->reading.draft;
    pm_piece_writer writer = {.head = head, .draft = draft};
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

int pm_collector_deliver(pm_collector *collector, pm_record_head *head, unsigned partition,
                         pm_error *err)
{
    const pm_round *round = pm_collector_round(collector);
    int rc = round->load->input->work == PM_LOADING && round->pass != PM_PASS_HOMING
                 ? pm_collector_recognise(collector, head, pm_round_job_of(round, head->order), err)
                 : 1;
    return rc <= 0 ? rc : write_to_lane(collector, head, partition, err);
}

int pm_collector_send(pm_collector *collector, pm_record_head *head, uint32_t filed_under,
                      pm_error *err)
{
    const pm_manifest *manifest = &library_of(collector)->manifest;
    unsigned partition =
        pm_placer_choose(&collector->placer, &collector->reading.draft, head, filed_under);
    if (!collector->office)
        return write_to_lane(collector, head, partition, err);
    return pm_rank_of_partition(manifest, partition) == manifest->rank
               ? pm_collector_deliver(collector, head, partition, err)
               : pm_collector_post(collector, head, partition, err);
}

static uint64_t place_in(const pm_shard *shard, uint64_t unit)
{
    return shard->index << PM_PLACE_UNIT_BITS | unit;
}

static void take_finding(pm_reading *reading, const pm_finding *finding)
{
    pm_collector *collector = reading->context;
    pm_ledger *ledger = &load_of(collector)->ledger;
    pm_shard_account *account = &collector->account;
    pm_job *job = collector->shard->job;
    pm_subject subject = {finding->name, job->sequence, finding->where ? NULL : account->unit,
                          place_in(collector->shard, finding->place), finding->where};
    if (finding->kind == PM_OPENED) {
        pm_ledger_add(&ledger->counts.files_read, 1);
    } else if (finding->kind == PM_REJECTED) {
        pm_ledger_add(&job->rejected, 1);
        pm_ledger_reject(ledger, &subject, finding->text);
    } else if (finding->kind != PM_REFUSED) {
        pm_ledger_note(ledger, &subject, finding->text);
        pm_ledger_add(&ledger->counts.files_skipped, finding->kind == PM_SKIPPED);
    } else if (!account->refusal) {
        account->refusal = strdup(finding->text);
        account->refused_at = strdup(finding->where);
        collector->lacks_memory |= !account->refusal || !account->refused_at;
    }
}

static void reject(pm_collector *collector, uint64_t place, const char *reason)
{
    const pm_document *document = collector->shard->portion.document;
    take_finding(&collector->reading,
                 &(pm_finding){PM_REJECTED,
                               document ? document->name : collector->shard->job->source.name,
                               place, .text = reason});
}

static uint64_t flags_of(const pm_draft *draft, const pm_origin *origin)
{
    return origin->flags | origin->time << PM_RECORD_TIME_SHIFT |
           (origin->is_deletion ? PM_RECORD_DELETION : 0) |
           (draft->id_is_derived ? PM_RECORD_DERIVED_ID
            : origin->is_whole   ? PM_RECORD_PATH_ID
                                 : 0);
}

static int take_record(pm_reading *reading, const pm_origin *origin, pm_error *err)
{
    pm_collector *collector = reading->context;
    pm_round *round = collector->coordinator->round;
    const pm_load_state *load = round->load;
    pm_job *job = collector->shard->job;
    pm_draft *draft = &reading->draft;
    pm_id_rules rules = pm_job_id_rules(round, job, origin->id);
    if (origin->document)
        rules.source = pm_slice_of(origin->document);
    pm_error outcome;
    int rc = pm_draft_finish(draft, &rules, &outcome);
    if (rc == PM_ENOMEM)
        return pm_fail_memory(err);
    if (rc < 0) {
        reject(collector, origin->place, outcome.message);
        return 0;
    }
    pm_record_head head = {.id = pm_buffer_slice(&draft->id),
                           .order = {job->reading, place_in(collector->shard, origin->place)},
                           .source = job->state.source,
                           .loaded_at = load->loaded_at,
                           .content_hash = draft->content_hash,
                           .flags = flags_of(draft, origin),
                           .filed_under = job->state.filed_under};
    if (draft->id_is_derived && load->reading.id_field.size)
        pm_ledger_add(&job->without_id, 1);
    collector->account.records += !origin->is_deletion;
    if (origin->is_deletion)
        round->has_deletions = true;
    /* Alone, it is placed as it will be stored. In a cluster only its rank can recognise it. */
    rc = collector->office ? 1 : pm_collector_recognise(collector, &head, job, err);
    return rc <= 0 ? rc : pm_collector_send(collector, &head, (uint32_t)head.filed_under - 1, err);
}

static int collect_records(pm_collector *collector, const pm_shard *shard, pm_error *err)
{
    pm_draft *draft = &collector->reading.draft;
    collector->account = (pm_shard_account){.unit = "record", .units = shard->count};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < shard->count; i++) {
        pm_error outcome;
        pm_draft_clear(draft);
        if (pm_read_memory(draft, &shard->records[i], &outcome) < 0) {
            reject(collector, i, outcome.message);
            continue;
        }
        pm_ledger_add(&load_of(collector)->ledger.counts.bytes, draft->size);
        rc = take_record(&collector->reading,
                         &(pm_origin){i, .id = pm_slice_of(shard->records[i].id)}, err);
    }
    return rc;
}

static int collect_portion(pm_collector *collector, const pm_portion *portion, pm_error *err)
{
    const pm_document *document = portion->document;
    collector->account = (pm_shard_account){
        document->first_number, document->depth, document->depth ? strdup(document->name) : NULL,
        .unit = document->format ? document->format->unit : NULL};
    collector->lacks_memory |= document->depth && !collector->account.name;
    int rc = pm_read_portion(&collector->reading, portion, err);
    collector->account.units = collector->reading.units;
    if (document->skipped && document->depth == 0)
        collector->shard->job->skipped = true;
    pm_ledger_add(&load_of(collector)->ledger.counts.bytes, portion->weight);
    return rc == 0 && collector->lacks_memory ? pm_fail_memory(err) : rc;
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

static bool set_up(pm_collector *collector)
{
    const pm_snapshot *library = library_of(collector);
    collector->batches = calloc(library->manifest.partitions, sizeof(pm_buffer *));
    collector->parcels = calloc(pm_cluster_size(library->cluster), sizeof(pm_buffer));
    collector->hand.carried.folder = load_of(collector)->reading.scratch;
    collector->reading = (pm_reading){take_record, take_finding, .context = collector};
    collector->placer =
        (pm_placer){pm_collector_round(collector),
                    .number = library->whole.records + collector->number +
                              pm_first_partition(&library->manifest, library->manifest.rank)};
    return collector->batches && collector->parcels;
}

int pm_collector_step(pm_collector *collector, pm_error *err)
{
    if (!collector->batches && !set_up(collector))
        return pm_fail_memory(err);
    int rc = collector->office ? pm_collector_take_mail(collector, err) : 0;
    if (rc < 0)
        return rc;
    pm_shard shard;
    rc = pm_coordinator_take(&shard, collector->coordinator, &collector->hand, err);
    if (rc == 0 && collector->office)
        rc = pm_collector_finish_mail(collector, err);
    if (rc <= 0)
        return rc < 0 ? rc : send_all(collector, err);

    collector->shard = &shard;
    collector->account.records = 0;
    if (shard.rewrites)
        rc = pm_collector_rewrite(collector, &shard, err);
    else if (shard.portion.document)
        rc = collect_portion(collector, &shard.portion, err);
    else
        rc = collect_records(collector, &shard, err);
    collector->shard = NULL;
    pm_ledger_add(&shard.job->state.records, collector->account.records);
    pm_ledger_add(&load_of(collector)->records_read, collector->account.records);
    int returned = pm_coordinator_return(collector->coordinator, &shard, &collector->account,
                                         rc < 0 ? NULL : err);
    return rc < 0 ? rc : returned < 0 ? returned : 1;
}

void pm_collector_free(pm_collector *collector)
{
    for (unsigned rank = 0;
         collector->parcels && rank < pm_cluster_size(library_of(collector)->cluster); rank++)
        pm_buffer_free(&collector->parcels[rank]);
    free(collector->parcels);
    free(collector->batches);
    pm_hand_free(&collector->hand);
    pm_reading_free(&collector->reading);
    pm_placer_free(&collector->placer);
    pm_stored_reader_free(&collector->reader);
    PM_FREE_BUFFERS(&collector->arrival, &collector->body, &collector->edit,
                    &collector->tested_leavers);
    pm_draft_free(&collector->stored);
}

#include "load/round.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A round ends after this many sources or bytes, so that a crash costs little. Neither depends on
 * the machine: where a round ends can show in how a conflict is counted. */
enum { SOURCE_LIMIT = 1 << 16 };
#define BYTE_LIMIT (4096 * PM_MIB)

static int add_job(pm_round *round, pm_job *job, pm_error *err)
{
    pm_load_state *load = round->load;
    job->sequence = load->sources_met;
    job->reading = round->transaction.base->manifest.next_reading++;
    job->state = (pm_source_state){.source = job->read_before ? job->state.source : job->reading,
                                   .stamp = job->source.stamp,
                                   .options_hash = load->options_hash};
    pm_buffer_append(&round->jobs, job, sizeof *job);
    if (round->jobs.failed)
        return pm_fail_memory(err);
    load->has_stream |= job->source.kind != PM_SOURCE_FILE;
    load->bytes_found += job->source.stamp.size;
    job->source = (pm_source){0};
    return 0;
}

static int consider_file(pm_round *round, pm_job *job, pm_interner *names, pm_error *err)
{
    pm_load_state *load = round->load;
    pm_slice name = pm_slice_of(job->source.name);
    uint32_t known = pm_interner_count(names);
    uint32_t number = pm_intern(names, name);
    if (number != known) /* named twice, perhaps through its folder */
        return number == PM_NOT_INTERNED ? pm_fail_memory(err) : 0;

    int found = pm_catalog_find_source(&job->state, round->transaction.base->store, name, err);
    if (found < 0)
        return found;
    job->read_before = found;
    /* With --replace a file must speak even if it is unchanged, or an earlier one would win. */
    if (!found || !job->state.settled ||
        (load->options->flags & (PM_LOAD_FORCE | PM_LOAD_REPLACE)) ||
        job->state.options_hash != load->options_hash ||
        memcmp(&job->state.stamp, &job->source.stamp, sizeof job->state.stamp) != 0)
        return add_job(round, job, err);
    load->ledger.counts.files_unchanged++;
    load->ledger.counts.unchanged += job->state.records;
    return 0;
}

static int consider_next(pm_round *round, pm_interner *names, pm_error *err)
{
    pm_load_state *load = round->load;
    pm_job job = {0};
    pm_error why;
    int rc = pm_walk_next(&job.source, &load->walk, &why);
    pm_subject subject = {.source = job.source.name, .sequence = ++load->sources_met};
    load->ended = rc == 0;
    if (rc < 0) {
        pm_error_forward(err, &why);
    } else if (rc > 0 && job.source.kind == PM_SOURCE_SKIPPED) {
        load->ledger.counts.files_skipped++;
        pm_ledger_note(&load->ledger, &subject, why.message);
    } else if (rc > 0 && job.source.kind == PM_SOURCE_UNREADABLE) {
        pm_ledger_reject(&load->ledger, &subject, why.message);
    } else if (rc > 0) {
        rc = job.source.kind == PM_SOURCE_FILE ? consider_file(round, &job, names, err)
                                               : add_job(round, &job, err);
    }
    pm_source_free(&job.source);
    return PM_MIN(rc, 0);
}

static int take_records(pm_round *round, pm_error *err)
{
    round->load->ended = true;
    int rc = add_job(round, &(pm_job){.source.kind = PM_SOURCE_MEMORY}, err);
    if (rc == 0 && !(pm_round_job(round, 0)->source.name = strdup("memory")))
        rc = pm_fail_memory(err);
    return rc;
}

int pm_round_begin(pm_round *round, pm_load_state *load, pm_store *store, pm_error *err)
{
    *round = (pm_round){.load = load};
    int rc = pm_transaction_begin(&round->transaction, store, err);
    if (rc == 0 && load->input->records)
        return take_records(round, err);
    pm_interner names = {0};
    uint64_t enough = load->bytes_found + BYTE_LIMIT;
    while (rc == 0 && !load->ended && load->bytes_found < enough &&
           pm_interner_count(&names) < SOURCE_LIMIT)
        rc = consider_next(round, &names, err);
    pm_interner_free(&names);
    return rc;
}

void pm_job_total_lines(pm_job *job)
{
    uint64_t total = 0;
    for (size_t shard = 0; shard < PM_COUNT(uint64_t, &job->lines_before); shard++) {
        uint64_t *entry = PM_ITEMS(uint64_t, &job->lines_before) + shard;
        total += *entry;
        *entry = total - *entry;
    }
}

uint64_t pm_job_line_number(const pm_job *job, uint64_t place)
{
    return PM_ITEMS(uint64_t, &job->lines_before)[place >> PM_PLACE_LINE_BITS] + (uint32_t)place +
           1;
}

pm_subject pm_job_subject(const pm_job *job, uint64_t place)
{
    const char *unit = job->source.kind == PM_SOURCE_MEMORY ? "record" : "line";
    return (pm_subject){job->source.name, job->sequence,
                        place == PM_WHOLE_SOURCE || job->is_one_record ? NULL : unit, place};
}

void pm_round_reject(pm_round *round, pm_job *job, uint64_t place, const char *reason)
{
    pm_subject subject = pm_job_subject(job, place);
    pm_ledger_add(&job->rejected, 1);
    pm_ledger_reject(&round->load->ledger, &subject, reason);
}

static int by_sequence(const void *sequence, const void *job)
{
    return PM_COMPARE(*(const uint64_t *)sequence, ((const pm_job *)job)->sequence);
}

static uint64_t number_place(void *context, const pm_subject *subject)
{
    const pm_round *round = context;
    const pm_job *job = bsearch(&subject->sequence, round->jobs.data, pm_round_size(round),
                                sizeof *job, by_sequence);
    return pm_job_line_number(job, subject->place);
}

static void note_missing_ids(pm_load_state *load, const pm_job *job)
{
    char text[256];
    snprintf(text, sizeof text,
             "%" PRIu64
             " of its records lack the field '%.100s', and got ids made from their content",
             job->without_id, load->options->id_field);
    pm_subject subject = pm_job_subject(job, PM_WHOLE_SOURCE);
    pm_ledger_note(&load->ledger, &subject, text);
}

int pm_round_commit(pm_round *round, pm_error *err)
{
    pm_buffer *changes = &round->transaction.changes;
    for (size_t i = 0; i < pm_round_size(round); i++) {
        pm_job *job = pm_round_job(round, i);
        pm_slice name = pm_slice_of(job->source.name);
        if (!job->read_before && job->source.kind != PM_SOURCE_MEMORY)
            pm_catalog_put_source_name(changes, job->state.source, name);
        job->state.settled =
            !job->rejected && !job->source.just_changed && !job->skipped && !job->held_elsewhere;
        if (!job->rejected && (job->left_before.size || job->left_now.size || job->left_now.failed))
            pm_catalog_put_leavers(changes, job->state.source, &job->left_now);
        if (job->without_id)
            note_missing_ids(round->load, job);
        if (job->source.kind == PM_SOURCE_FILE)
            pm_catalog_put_source(changes, name, &job->state);
    }
    pm_ledger_number_places(&round->load->ledger, number_place, round);
    return pm_transaction_commit(&round->transaction, err);
}

void pm_round_end(pm_round *round)
{
    for (size_t i = 0; i < pm_round_size(round); i++) {
        pm_source_free(&pm_round_job(round, i)->source);
        pm_buffer_free(&pm_round_job(round, i)->lines_before);
        pm_buffer_free(&pm_round_job(round, i)->left_before);
        pm_buffer_free(&pm_round_job(round, i)->left_now);
    }
    pm_buffer_free(&round->jobs);
    pm_transaction_end(&round->transaction);
}

#include "load/round.h"

#include "load/dealing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A round ends after this many sources or bytes, so that a crash costs little. Neither depends on
 * the machine: where a round ends can show in how a conflict is counted. */
enum { SOURCE_LIMIT = 1 << 16 };
#define BYTE_LIMIT (4096 * PM_MIB)

static void note_met(pm_load_state *load, uint64_t source)
{
    while (source / 8 >= load->files_met.size && !load->files_met.failed)
        PM_PUSH(uint64_t, &load->files_met, 0);
    if (!load->files_met.failed)
        load->files_met.data[source / 8] |= (uint8_t)(1U << source % 8);
}

static int add_job(pm_round *round, pm_job *job, pm_error *err)
{
    pm_load_state *load = round->load;
    job->readers = 1;
    job->sequence = load->sources_met;
    job->reading = round->transaction.base->manifest.next_reading++;
    job->state = (pm_source_state){.source = job->read_before ? job->state.source : job->reading,
                                   .stamp = job->source.stamp,
                                   .options_hash = load->options_hash,
                                   .filed_under = job->state.filed_under};
    note_met(load, job->state.source);
    if (round->filed_under != PM_NO_CLASS) /* or else it keeps the class that it was given */
        job->state.filed_under = round->filed_under + 1;
    pm_job *added = pm_buffer_extend(&round->jobs, sizeof *added);
    if (!added)
        return pm_fail_memory(err);
    *added = *job;
    load->has_stream |= job->source.kind != PM_SOURCE_FILE;
    load->bytes_found += job->source.stamp.size;
    job->source = (pm_source){0};
    return 0;
}

/* With --replace a file must speak even if it is unchanged, or an earlier one would win. */
bool pm_load_can_skip(const pm_load_state *load, const pm_source *file,
                      const pm_source_state *state, uint32_t filed_under)
{
    return state->settled && !(load->options->flags & (PM_LOAD_FORCE | PM_LOAD_REPLACE)) &&
           state->options_hash == load->options_hash &&
           (!load->options->class_code ||
            (filed_under != PM_NO_CLASS && state->filed_under == filed_under + 1)) &&
           memcmp(&state->stamp, &file->stamp, sizeof state->stamp) == 0;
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
    if (!found || !pm_load_can_skip(load, &job->source, &job->state, round->filed_under))
        return add_job(round, job, err);
    note_met(load, job->state.source);
    pm_load_common_ledger(load)->counts.files_unchanged++;
    pm_load_common_ledger(load)->counts.unchanged += job->state.records;
    return 0;
}

static int consider_next(pm_round *round, pm_interner *names, pm_error *err)
{
    pm_load_state *load = round->load;
    pm_job job = {0};
    pm_error why;
    pm_ledger *ledger = pm_load_common_ledger(load);
    int rc = load->cluster ? pm_census_next(&job.source, &job.holders, &load->census, &why)
                           : pm_walk_next(&job.source, &load->walk, &why);
    pm_subject subject = {.source = job.source.name, .sequence = ++load->sources_met};
    load->ended = rc == 0;
    if (rc < 0) {
        pm_error_forward(err, &why);
    } else if (rc > 0 && job.source.kind == PM_SOURCE_SKIPPED) {
        ledger->counts.files_skipped++;
        pm_ledger_note(ledger, &subject, why.message);
    } else if (rc > 0 && job.source.kind == PM_SOURCE_UNREADABLE) {
        pm_ledger_reject(ledger, &subject, why.message);
    } else if (rc > 0) {
        rc = job.source.kind == PM_SOURCE_FILE ? consider_file(round, &job, names, err)
                                               : add_job(round, &job, err);
    }
    pm_source_free(&job.source);
    return PM_MIN(rc, 0);
}

/* Work that is not a walk of sources has one job: for its file of edits, or else for memory. */
static int take_one_job(pm_round *round, pm_error *err)
{
    pm_load_state *load = round->load;
    pm_job job = {.source.kind = PM_SOURCE_MEMORY};
    pm_error why;
    load->ended = true;
    bool has_file = load->input->sources && pm_cluster_leads(load->cluster);
    const char *name = load->input->sources ? *load->input->sources : "memory";
    int rc = has_file ? pm_walk_next(&job.source, &load->walk, &why) : 0;
    if (rc < 0 || (!has_file && !(job.source.name = strdup(name))))
        rc = pm_fail_memory(err);
    else if (has_file && (load->walk.folders.size > 0 || !job.source.name ||
                          job.source.kind > PM_SOURCE_MEMORY))
        rc = pm_fail(err, PM_EINVAL, "%s: not a file that can be read", name);
    else
        rc = add_job(round, &job, err);
    pm_source_free(&job.source);
    return rc;
}

/* A new class and its sources come in one commit, however many they are. */
static int take_sources(pm_round *round, pm_error *err)
{
    pm_load_state *load = round->load;
    pm_interner names = {0};
    int rc = 0;
    while (rc == 0 && !load->ended && !pm_load_is_stopping(load) &&
           (load->input->new_class || (load->bytes_found < round->bytes_before + BYTE_LIMIT &&
                                       pm_interner_count(&names) < SOURCE_LIMIT)))
        rc = consider_next(round, &names, err);
    pm_interner_free(&names);
    return rc == 0 && load->files_met.failed ? pm_fail_memory(err) : rc;
}

static uint64_t stored_text_size(const pm_snapshot *library)
{
    uint64_t size = 0;
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        const pm_segment *segment = pm_snapshot_segment(library, i);
        for (size_t part = 0; part < segment->stored_count; part++)
            size += segment->stored[part].entry.text_size;
    }
    return size;
}

int pm_round_begin(pm_round *round, pm_load_state *load, pm_store *store, pm_error *err)
{
    const pm_load_input *input = load->input;
    *round = (pm_round){load, .started = pm_now(), .bytes_before = load->bytes_found,
                        .moves = {&round->transaction, .gone = pm_load_gone_sources(load),
                                  .mutex = PTHREAD_MUTEX_INITIALIZER}};
    int rc = pm_transaction_begin(&round->transaction, store, err);
    if (rc == 0 && input->work == PM_REBALANCING)
        rc = pm_transaction_redistribute(&round->transaction, input->distribute, input->partitions,
                                         input->ranks, err);
    if (rc < 0 || (rc = pm_round_prepare_class(round, err)) < 0)
        return rc;
    load->first_source =
        load->first_source ? load->first_source : round->transaction.base->manifest.next_reading;
    round->moves.first_new_source = load->first_source;
    rc = input->work == PM_LOADING && !input->records ? take_sources(round, err)
                                                      : take_one_job(round, err);
    if (rc == 0 && input->work == PM_LOADING)
        pm_id_filter_build(&round->stored_ids, round->transaction.base,
                           load->bytes_found - round->bytes_before);
    if (rc == 0 && input->work == PM_LOADING && load->cluster && pm_round_size(round) > 0) {
        pm_round_deal(round);
        rc = pm_moves_list(&round->moves, err);
    }
    if (rc < 0 || input->work == PM_LOADING)
        return rc;
    load->has_stream = input->work == PM_EDITING; /* so that it has no total */
    load->bytes_found = stored_text_size(round->transaction.base);
    return pm_round_stage(round, err);
}

pm_id_rules pm_job_id_rules(const pm_round *round, const pm_job *job, pm_slice given)
{
    const pm_load_state *load = round->load;
    return (pm_id_rules){given, load->reading.id_field, pm_slice_of(load->options->id_prefix),
                         pm_slice_of(job->source.name)};
}

uint64_t pm_job_unit_number(const pm_job *job, uint64_t place)
{
    return pm_shard_of(&job->shards, place)->units + (uint32_t)place + 1;
}

pm_subject pm_job_subject(const pm_job *job, uint64_t place)
{
    const pm_shard_account *shard =
        place == PM_WHOLE_SOURCE ? &(pm_shard_account){0} : pm_shard_of(&job->shards, place);
    return (pm_subject){shard->name ? shard->name : job->source.name, job->sequence, shard->unit,
                        .place = place};
}

void pm_round_reject(pm_round *round, pm_job *job, uint64_t place, const char *reason)
{
    pm_subject subject = pm_job_subject(job, place);
    pm_ledger_add(&job->rejected, 1);
    pm_ledger_reject(&round->load->ledger, &subject, reason);
}

typedef struct {
    pm_round *round;
    pm_job *job;
} closing;

static void report_refusal(void *context, uint64_t place)
{
    const closing *c = context;
    const pm_shard_account *shard = pm_shard_of(&c->job->shards, place);
    pm_subject subject = pm_job_subject(c->job, place);
    subject.unit = NULL;
    subject.where = shard->refused_at;
    c->job->rejected++;
    pm_ledger_reject(pm_load_common_ledger(c->round->load), &subject, shard->refusal);
}

void pm_round_close_job(pm_round *round, pm_job *job)
{
    pm_shards_total(&job->shards);
    uint64_t withdrawn = pm_shards_withdraw(&job->shards, job->is_left ? NULL : report_refusal,
                                            &(closing){round, job});
    job->state.records -= withdrawn;
    if (withdrawn > 0 || (round->has_deletions && (job->rejected || job->is_left)))
        round->has_withdrawn = true;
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
    return pm_job_unit_number(job, subject->place);
}

static void note_missing_ids(pm_load_state *load, const pm_job *job)
{
    char text[256];
    snprintf(text, sizeof text,
             "%" PRIu64
             " of its records lack the field '%.100s', and got ids made from their content",
             job->without_id, load->options->id_field);
    pm_subject subject = pm_job_subject(job, PM_WHOLE_SOURCE);
    pm_ledger_note(pm_load_common_ledger(load), &subject, text);
}

int pm_round_commit(pm_round *round, pm_error *err)
{
    pm_buffer *changes = &round->transaction.changes;
    int rc = pm_cluster_share(changes, round->load->cluster, err); /* each rank's tombstones */
    if (rc < 0)
        return rc;
    for (size_t i = 0; round->load->input->work == PM_LOADING && i < pm_round_size(round); i++) {
        pm_job *job = pm_round_job(round, i);
        pm_slice name = pm_slice_of(job->source.name);
        if (job->is_left)
            continue;
        if (!job->read_before && job->source.kind != PM_SOURCE_MEMORY)
            pm_catalog_put_source_name(changes, job->state.source, name);
        job->state.had_errors = job->rejected > 0;
        job->state.settled =
            !job->rejected && !job->source.just_changed && !job->skipped && !job->held_elsewhere;
        pm_leavers_sort(&job->left_now);
        if (!job->rejected && (job->left_before.size || job->left_now.size || job->left_now.failed))
            pm_catalog_put_leavers(changes, job->state.source, &job->left_now);
        if (job->without_id)
            note_missing_ids(round->load, job);
        if (job->source.kind == PM_SOURCE_FILE)
            pm_catalog_put_source(changes, name, &job->state);
    }
    if (round->classes_changed)
        pm_transaction_put_classes(&round->transaction, &round->classes);
    pm_ledger_number_places(&round->load->ledger, number_place, round);
    return pm_transaction_commit(&round->transaction, err);
}

void pm_round_end(pm_round *round)
{
    for (size_t i = 0; i < pm_round_size(round); i++) {
        pm_job *job = pm_round_job(round, i);
        pm_source_free(&job->source);
        pm_shards_free(&job->shards);
        PM_FREE_BUFFERS(&job->left_before, &job->left_now);
        if (job->kept_content)
            pm_content_close(job->kept_content);
        free(job->kept_content);
    }
    PM_FREE_BUFFERS(&round->jobs, &round->rewrites, &round->edits, &round->unplaced,
                    &round->stored_ids.bits);
    pm_moves_free(&round->moves);
    pm_class_tree_free(&round->classes);
    pm_transaction_end(&round->transaction);
}

#include "load/dealing.h"

#include <stdlib.h>

/* A file is shared out by shards only if it is more than this fraction of a rank's due. */
enum { WHOLE_FILES_PER_RANK = 8 };
#define COST_OF_FILE (4 * PM_KIB)

static void deal_job(pm_job *job, uint64_t *loads, const pm_cluster *cluster,
                     uint64_t largest_whole)
{
    uint64_t size = job->source.stamp.size;
    unsigned holders = 0;
    unsigned least = PM_RANK_LIMIT;
    job->turn = PM_NO_TURN;
    for (unsigned rank = 0; rank < cluster->size; rank++) {
        if (!pm_bit_test(job->holders.bits, rank))
            continue;
        job->turn = rank == cluster->rank ? holders : job->turn;
        least = holders++ == 0 || loads[rank] < loads[least] ? rank : least;
    }
    if (size <= largest_whole) {
        loads[least] += size + COST_OF_FILE;
        job->turn = least == cluster->rank ? 0 : PM_NO_TURN;
        return;
    }
    job->readers = holders;
    for (unsigned rank = 0; rank < cluster->size; rank++)
        loads[rank] += pm_bit_test(job->holders.bits, rank) ? size / holders : 0;
}

void pm_round_deal(pm_round *round)
{
    pm_load_state *load = round->load;
    uint64_t due = (load->bytes_found - round->bytes_before) / load->cluster->size;
    uint64_t loads[PM_RANK_LIMIT + 1] = {0};
    for (size_t i = 0; i < pm_round_size(round); i++) {
        pm_job *job = pm_round_job(round, i);
        deal_job(job, loads, load->cluster, PM_MAX(due / WHOLE_FILES_PER_RANK, PM_SHARD_SIZE));
        load->bytes_dealt += job->turn == PM_NO_TURN ? 0 : job->source.stamp.size / job->readers;
    }
}

/* Writes what this rank has of a job, or nothing; and adds what another has. */
typedef void (*job_writer)(pm_buffer *out, const pm_job *job);
typedef void (*job_adder)(pm_round *round, pm_job *job, pm_reader *in, bool *failed);

static int share_jobs(pm_round *round, job_writer write, job_adder add, pm_error *err)
{
    pm_cluster *cluster = round->load->cluster;
    if (!cluster)
        return 0;
    pm_buffer own = {0};
    pm_buffer part = {0};
    for (size_t i = 0, last = 0; i < pm_round_size(round); i++) {
        part.size = 0;
        write(&part, pm_round_job(round, i));
        if (part.size == 0)
            continue;
        pm_write_varint(&own, i - last);
        pm_write_bytes(&own, pm_buffer_slice(&part));
        last = i;
    }
    own.failed |= part.failed;
    pm_letters letters = {0};
    int rc = pm_cluster_circulate(&letters, &own, cluster, err);
    bool failed = false;
    for (unsigned rank = 0; rc == 0 && rank < cluster->size; rank++) {
        pm_reader in = pm_letter(&letters, rank);
        for (size_t i = 0; rank != cluster->rank && !failed && pm_reader_more(&in);)
            add(round, pm_round_job(round, i += pm_read_varint(&in)), &in, &failed);
    }
    pm_letters_free(&letters);
    PM_FREE_BUFFERS(&own, &part);
    return failed ? pm_fail_memory(err) : rc;
}

/* Most texts are missing, so a byte says which follow. */
static void write_account(pm_buffer *out, const pm_shard_account *account, uint64_t index)
{
    const char *texts[] = {account->unit, account->name, account->refusal, account->refused_at};
    uint64_t present = 0;
    for (size_t i = 0; i < PM_LENGTH(texts); i++)
        present |= (uint64_t)(texts[i] != NULL) << i;
    PM_WRITE_VARINTS(out, &(uint64_t){index + 1}, &account->first, &(uint64_t){account->depth},
                     &account->units, &account->records, &present);
    for (size_t i = 0; i < PM_LENGTH(texts); i++) {
        if (texts[i])
            pm_write_sized(out, pm_slice_of(texts[i]));
    }
}

/* A remark keeps its unit until the load ends. */
static const char *keep_unit(pm_load_state *load, pm_slice unit)
{
    size_t at = 0;
    while (at + 1 < PM_UNIT_KINDS && *load->units[at] &&
           !pm_slice_equal(pm_slice_of(load->units[at]), unit))
        at++;
    unit.size = PM_MIN(unit.size, PM_UNIT_SIZE - 1);
    return pm_copy_string(&(char *){load->units[at]}, unit);
}

static pm_shard_account read_account(pm_load_state *load, pm_reader *in, bool *failed)
{
    pm_shard_account account = {0};
    uint64_t depth;
    uint64_t present;
    PM_READ_VARINTS(in, &account.first, &depth, &account.units, &account.records, &present);
    account.depth = (unsigned)depth;
    account.unit = present & 1 ? keep_unit(load, pm_read_sized(in)) : NULL;
    char **texts[] = {&account.name, &account.refusal, &account.refused_at};
    for (size_t i = 0; i < PM_LENGTH(texts); i++) {
        if (present >> (i + 1) & 1) {
            pm_slice text = pm_read_sized(in);
            *failed |= !(*texts[i] = strndup((const char *)text.data, text.size));
        }
    }
    return account;
}

static void write_reading(pm_buffer *out, const pm_job *job)
{
    if (job->turn == PM_NO_TURN)
        return;
    PM_WRITE_VARINTS(out, &job->state.records, &job->rejected, &job->without_id,
                     &(uint64_t){job->skipped});
    if (job->readers > 1)
        PM_PUSH(uint64_t, out, job->cuts);
    for (size_t i = job->turn; i < PM_COUNT(pm_shard_account, &job->shards); i += job->readers)
        write_account(out, PM_ITEMS(pm_shard_account, &job->shards) + i, i);
    pm_write_varint(out, 0);
}

/* Ranks that did not cut a file alike have not read the same bytes, so none of it is kept. */
static void compare_cuts(pm_round *round, pm_job *job, uint64_t cuts)
{
    job->cuts = job->cuts ? job->cuts : cuts;
    if (job->cuts == cuts || job->is_left)
        return;
    job->is_left = true;
    pm_subject subject = pm_job_subject(job, PM_WHOLE_SOURCE);
    pm_ledger_reject(pm_load_common_ledger(round->load), &subject,
                     "it changed while several ranks were reading it, or one could not read it");
}

static void add_reading(pm_round *round, pm_job *job, pm_reader *in, bool *failed)
{
    job->state.records += pm_read_varint(in);
    job->rejected += pm_read_varint(in);
    job->without_id += pm_read_varint(in);
    job->skipped |= pm_read_varint(in) > 0;
    if (job->readers > 1)
        compare_cuts(round, job, pm_read_u64(in));
    for (uint64_t number; (number = pm_read_varint(in)) > 0;) {
        pm_shard_account account = read_account(round->load, in, failed);
        pm_shards_put(&job->shards, number - 1, &account);
    }
    *failed |= job->shards.failed;
}

int pm_round_share_readings(pm_round *round, pm_error *err)
{
    uint64_t deletions = round->has_deletions;
    int rc = share_jobs(round, write_reading, add_reading, err);
    if (rc == 0)
        rc = pm_cluster_sum(&deletions, 1, round->load->cluster, err);
    round->has_deletions = deletions > 0;
    return rc;
}

/* From here on it matters only whether `rejected` is 0. */
static void write_verdicts(pm_buffer *out, const pm_job *job)
{
    if (job->rejected || job->held_elsewhere || job->kept || job->vanished)
        PM_WRITE_VARINTS(out, &job->rejected, &job->held_elsewhere, &job->kept, &job->vanished);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a job_adder */
static void add_verdicts(pm_round *round, pm_job *job, pm_reader *in, bool *failed)
{
    (void)round;
    (void)failed;
    job->rejected += pm_read_varint(in);
    job->held_elsewhere += pm_read_varint(in);
    job->kept += pm_read_varint(in);
    job->vanished += pm_read_varint(in);
}

int pm_round_share_verdicts(pm_round *round, pm_error *err)
{
    return share_jobs(round, write_verdicts, add_verdicts, err);
}

static void write_leavers(pm_buffer *out, const pm_job *job)
{
    if (job->left_now.size > 0)
        pm_write_sized(out, pm_buffer_slice(&job->left_now));
    out->failed |= job->left_now.failed;
}

static void add_leavers(pm_round *round, pm_job *job, pm_reader *in, bool *failed)
{
    (void)round;
    pm_write_bytes(&job->left_now, pm_read_sized(in));
    *failed |= job->left_now.failed;
}

int pm_round_share_leavers(pm_round *round, pm_error *err)
{
    return share_jobs(round, write_leavers, add_leavers, err);
}

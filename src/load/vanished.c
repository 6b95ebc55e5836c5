/* The resolver's account of the records that have left their source. */
#include "load/dealing.h"
#include "load/resolve.h"

#include <stdlib.h>

enum { RANGES_PER_PARTITION = 4 };

int pm_resolver_init(pm_resolver *resolver, pm_round *round, pm_error *err)
{
    const pm_snapshot *library = round->transaction.base;
    *resolver =
        (pm_resolver){.round = round,
                      .ranges = RANGES_PER_PARTITION * (unsigned)library->manifest.partitions,
                      .still_held = calloc(pm_snapshot_size(library) + 1, sizeof(uint64_t *))};
    bool ready = resolver->still_held != NULL;
    for (size_t i = 0; i < pm_round_size(round); i++) {
        pm_job *job = pm_round_job(round, i);
        if (!job->read_before)
            continue;
        int rc = pm_catalog_find_leavers(&job->left_before, library->store, job->state.source, err);
        if (rc < 0)
            return rc;
        pm_slice source = pm_slice_at(&job->state.source, sizeof job->state.source);
        ready &= pm_intern(&resolver->reread_sources, source) != PM_NOT_INTERNED;
        PM_PUSH(pm_job *, &resolver->reread_jobs, job);
    }
    for (size_t i = 0; ready && resolver->reread_jobs.size && i < pm_snapshot_size(library); i++) {
        resolver->still_held[i] =
            calloc(1, pm_bitmap_bytes(pm_snapshot_segment(library, i)->doc_count));
        ready = resolver->still_held[i] != NULL;
    }
    if (!ready || resolver->reread_jobs.failed)
        return pm_fail_memory(err);
    return pm_catalog_tombstone_filter(&resolver->tombstone_filter, library->store, err);
}

void pm_resolver_free(pm_resolver *resolver)
{
    for (size_t i = 0; resolver->still_held && resolver->still_held[i]; i++)
        free(resolver->still_held[i]);
    free(resolver->still_held);
    pm_interner_free(&resolver->reread_sources);
    pm_interner_free(&resolver->members);
    pm_buffer_free(&resolver->member_balances);
    pm_buffer_free(&resolver->reread_jobs);
    pm_buffer_free(&resolver->tombstone_filter);
}

static uint64_t *held_in(const pm_resolver *resolver, const pm_segment *segment)
{
    const pm_snapshot *library = resolver->round->transaction.base;
    size_t index = 0;
    while (pm_snapshot_segment(library, index) != segment)
        index++;
    return resolver->still_held[index];
}

static int64_t add_to_balance(pm_resolver *resolver, pm_slice member, int64_t change)
{
    pm_buffer *balances = &resolver->member_balances;
    uint32_t number = pm_intern(&resolver->members, member);
    if (number == PM_COUNT(int64_t, balances))
        PM_PUSH(int64_t, balances, 0);
    resolver->lost_count |= number >= PM_COUNT(int64_t, balances);
    return resolver->lost_count ? 0 : (PM_ITEMS(int64_t, balances)[number] += change);
}

/* Each member of an archive has a balance of its rows without ids: those kept, less those gone.
 * Adds to that of a record's member, and returns it; or 1 if there is none. */
static int64_t weigh_member(pm_resolver *resolver, const pm_job *job, pm_address record, int change)
{
    const pm_rows *rows = &record.segment->rows;
    if (!(pm_rows_number(rows, PM_ROW_FLAGS, record.doc) & PM_RECORD_DERIVED_ID))
        return 1;
    pm_strings ids;
    pm_strings_open(&ids, &rows->ids);
    if (!pm_strings_seek(&ids, record.doc) ||
        pm_slice_ends(pm_first_part_id(ids.text), pm_slice_of(job->source.name)))
        return 1;
    pthread_mutex_lock(&resolver->round->transaction.mutex);
    int64_t balance = add_to_balance(resolver, pm_first_part_id(ids.text), change);
    pthread_mutex_unlock(&resolver->round->transaction.mutex);
    return balance;
}

int pm_resolver_share_counts(pm_resolver *resolver, pm_error *err)
{
    pm_cluster *cluster = resolver->round->load->cluster;
    pm_buffer all = {.failed = cluster && resolver->lost_count};
    for (uint32_t i = 0; cluster && i < PM_COUNT(int64_t, &resolver->member_balances); i++) {
        int64_t *balance = PM_ITEMS(int64_t, &resolver->member_balances) + i;
        pm_write_sized(&all, pm_interner_string(&resolver->members, i));
        PM_PUSH(int64_t, &all, *balance);
        *balance = 0;
    }
    int rc = pm_cluster_share(&all, cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&all)); rc == 0 && pm_reader_more(&in);) {
        pm_slice member = pm_read_sized(&in);
        add_to_balance(resolver, member, (int64_t)pm_read_u64(&in));
    }
    pm_buffer_free(&all);
    return rc < 0 ? rc : pm_round_share_verdicts(resolver->round, err);
}

void pm_resolver_note_held(pm_resolver *resolver, pm_address record, pm_job *job)
{
    pm_bit_set_shared(held_in(resolver, record.segment), record.doc);
    pm_ledger_add(&job->kept, 1);
    weigh_member(resolver, job, record, 1);
}

static void visit_vanished(pm_resolver *resolver, unsigned index,
                           void (*visit)(pm_resolver *resolver, pm_job *job, pm_address record))
{
    pm_segment *segment = pm_snapshot_segment(resolver->round->transaction.base, index);
    const uint64_t *held = resolver->still_held[index];
    pm_numbers sources = {.table = &segment->rows.numbers[PM_ROW_SOURCE]};
    uint64_t last_source = 0;
    uint32_t job = PM_NOT_INTERNED;
    for (uint32_t doc = 0; held && doc < segment->doc_count; doc++) {
        uint64_t source = pm_numbers_at(&sources, doc);
        if (source != last_source)
            job = pm_interner_find(&resolver->reread_sources, pm_slice_at(&source, sizeof source));
        last_source = source;
        if (job == PM_NOT_INTERNED || pm_bit_test(held, doc) || !pm_segment_is_live(segment, doc))
            continue;
        pm_job *reread = PM_ITEMS(pm_job *, &resolver->reread_jobs)[job];
        if (!reread->is_left)
            visit(resolver, reread, (pm_address){segment, doc});
    }
}

static void count(pm_resolver *resolver, pm_job *job, pm_address record)
{
    if (pm_leavers_include(&job->left_before, pm_rows_order(&record.segment->rows, record.doc)))
        return;
    pm_ledger_add(&job->vanished, 1);
    weigh_member(resolver, job, record, -1);
}

/* Whether it is the tail of a document that has been read again, and is shorter now. */
static bool is_surplus_part(const pm_resolver *resolver, pm_address record)
{
    pm_strings ids;
    pm_strings_open(&ids, &record.segment->rows.ids);
    if (!(pm_rows_number(&record.segment->rows, PM_ROW_FLAGS, record.doc) & PM_RECORD_LATER_PART) ||
        !pm_strings_seek(&ids, record.doc))
        return false;
    pm_address first =
        pm_snapshot_find_id(resolver->round->transaction.base, pm_first_part_id(ids.text));
    return !first.segment || pm_bit_test(held_in(resolver, first.segment), first.doc);
}

/* A row without an id gets a new one when it is corrected, and must not then appear twice. Its old
 * self goes only if the file is plainly still the same file. What was edited, or kept once, stays.
 */
static void settle(pm_resolver *resolver, pm_job *job, pm_address record)
{
    const pm_rows *rows = &record.segment->rows;
    pm_order order = pm_rows_order(rows, record.doc);
    pm_round *round = resolver->round;
    bool is_plain_row = (pm_rows_number(rows, PM_ROW_FLAGS, record.doc) &
                         (PM_RECORD_DERIVED_ID | PM_RECORD_EDITED)) == PM_RECORD_DERIVED_ID;
    if (is_surplus_part(resolver, record) ||
        (is_plain_row && !job->rejected && job->kept > job->vanished &&
         !pm_leavers_include(&job->left_before, order) &&
         weigh_member(resolver, job, record, 0) > 0)) {
        pm_segment_delete(record.segment, record.doc);
        pm_ledger_add(&round->load->ledger.counts.removed, 1);
        return;
    }
    pthread_mutex_lock(&round->transaction.mutex);
    pm_buffer_append(&job->left_now, &order, sizeof order);
    pthread_mutex_unlock(&round->transaction.mutex);
}

int pm_count_vanished(void *resolver, unsigned segment, pm_error *err)
{
    (void)err;
    visit_vanished(resolver, segment, count);
    return 0;
}

int pm_settle_vanished(void *resolver, unsigned segment, pm_error *err)
{
    (void)err;
    visit_vanished(resolver, segment, settle);
    return 0;
}

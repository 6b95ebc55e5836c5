/* The resolver's join of id directories. */
#include "load/id_rules.h"
#include "placement/hashing.h"

#define NO_HASH UINT64_MAX

/* A place in one segment's directory. */
typedef struct {
    pm_segment *segment;
    pm_numbers hashes;
    uint64_t entry, hash;
} walk;

typedef struct {
    pm_resolver *resolver;
    uint64_t first_hash, end_hash;
    pm_buffer fresh, stored; /* walks of the round's segments, and of the library's */
    pm_buffer claims;
    pm_interner ids;
    pm_load_report counts;
} range_join;

static void move_to(walk *w, uint64_t entry)
{
    w->entry = entry;
    w->hash = entry < w->hashes.table->rows ? pm_numbers_at(&w->hashes, entry) : NO_HASH;
}

static void add_walks(const range_join *join, pm_buffer *walks, const pm_buffer *segments)
{
    for (size_t i = 0; i < PM_COUNT(pm_segment *, segments); i++) {
        walk w = {.segment = PM_ITEMS(pm_segment *, segments)[i]};
        const pm_rows *rows = &w.segment->rows;
        if (rows->most_hash < join->first_hash || rows->least_hash >= join->end_hash)
            continue;
        w.hashes.table = &rows->id_hashes;
        move_to(&w, pm_rows_seek_hash(&w.hashes, 0, join->first_hash));
        pm_buffer_append(walks, &w, sizeof w);
    }
}

static bool may_be_known(range_join *join, uint64_t hash)
{
    const pm_buffer *filter = &join->resolver->tombstone_filter;
    bool known =
        filter->size && pm_bit_test(PM_ITEMS(uint64_t, filter), pm_tombstone_bit((uint32_t)hash));
    for (size_t i = 0; !known && i < PM_COUNT(walk, &join->stored); i++) {
        walk *w = PM_ITEMS(walk, &join->stored) + i;
        if (w->hash < hash)
            move_to(w, pm_rows_seek_hash(&w->hashes, w->entry, hash));
        known = w->hash == hash;
    }
    return known;
}

/* Deletes the record of the next entry, if its document has been refused. One that has gone to
 * another rank is deleted already. */
static bool withdraws(const range_join *join, const walk *w)
{
    const pm_round *round = join->resolver->round;
    if (!round->has_withdrawn)
        return false;
    uint32_t doc = pm_segment_directory_doc(w->segment, (uint32_t)w->entry);
    pm_order order = pm_rows_order(&w->segment->rows, doc);
    if (pm_segment_is_live(w->segment, doc) &&
        !pm_shard_of(&pm_round_job_of(round, order)->shards, order.place)->is_withdrawn)
        return false;
    pm_segment_delete(w->segment, doc);
    return true;
}

/* Moves past the next hash, and lists its entries: for now, a claim's `doc` is an entry. */
static uint64_t take_next_hash(range_join *join)
{
    walk *walks = PM_ITEMS(walk, &join->fresh);
    size_t count = PM_COUNT(walk, &join->fresh);
    uint64_t least = NO_HASH;
    for (size_t i = 0; i < count; i++)
        least = PM_MIN(least, walks[i].hash);
    join->claims.size = 0;
    for (walk *w = walks; least < join->end_hash && w < walks + count; w++) {
        for (; w->hash == least; move_to(w, w->entry + 1)) {
            if (!withdraws(join, w))
                PM_PUSH(pm_claim, &join->claims, {.address = {w->segment, (uint32_t)w->entry}});
        }
    }
    return least;
}

static int by_id_and_order(const void *a, const void *b)
{
    const pm_claim *left = a;
    const pm_claim *right = b;
    return left->id_number != right->id_number ? PM_COMPARE(left->id_number, right->id_number)
                                               : pm_order_compare(left->order, right->order);
}

static int read_claims(range_join *join, pm_error *err)
{
    pm_interner_clear(&join->ids);
    for (size_t i = 0; i < PM_COUNT(pm_claim, &join->claims); i++) {
        pm_claim *claim = PM_ITEMS(pm_claim, &join->claims) + i;
        pm_segment *segment = claim->address.segment;
        uint32_t doc = pm_segment_directory_doc(segment, claim->address.doc);
        pm_strings ids;
        pm_strings_open(&ids, &segment->rows.ids);
        if (!pm_strings_seek(&ids, doc))
            pm_part_damaged(segment->part);
        *claim = pm_claim_of((pm_address){segment, doc});
        claim->id_number = pm_intern(&join->ids, ids.text);
        if (claim->id_number == PM_NOT_INTERNED)
            return pm_fail_memory(err);
    }
    pm_buffer_sort(&join->claims, sizeof(pm_claim), by_id_and_order);
    return pm_snapshot_status(join->resolver->round->transaction.base, err);
}

static int judge_hash(range_join *join, pm_error *err)
{
    int rc = read_claims(join, err);
    pm_claim *claims = PM_ITEMS(pm_claim, &join->claims);
    size_t count = PM_COUNT(pm_claim, &join->claims);
    for (size_t start = 0, end = 1; rc == 0 && start < count; start = end++) {
        while (end < count && claims[end].id_number == claims[start].id_number)
            end++;
        rc = pm_judge_id(join->resolver, pm_interner_string(&join->ids, claims[start].id_number),
                         claims + start, end - start, &join->counts, err);
    }
    return rc;
}

int pm_resolve_range(void *resolver, unsigned range, pm_error *err)
{
    range_join join = {.resolver = resolver};
    pm_round *round = join.resolver->round;
    join.first_hash = pm_first_hash(range, join.resolver->ranges);
    join.end_hash = pm_first_hash(range + 1, join.resolver->ranges);
    add_walks(&join, &join.stored, &round->transaction.base->segments);
    for (size_t i = 0; i < round->transaction.base->manifest.partitions; i++)
        add_walks(&join, &join.fresh, &round->transaction.added[i]);

    int rc = join.fresh.failed || join.stored.failed ? pm_fail_memory(err) : 0;
    for (uint64_t hash; rc == 0 && (hash = take_next_hash(&join)) < join.end_hash;) {
        if (join.claims.failed)
            rc = pm_fail_memory(err);
        else if (PM_COUNT(pm_claim, &join.claims) == 1 && !round->has_deletions &&
                 !may_be_known(&join, hash))
            join.counts.added++;
        else if (join.claims.size > 0)
            rc = judge_hash(&join, err);
    }

    pm_load_report *total = &round->load->ledger.counts;
    pm_ledger_add(&total->added, join.counts.added);
    pm_ledger_add(&total->replaced, join.counts.replaced);
    pm_ledger_add(&total->moved, join.counts.moved);
    pm_ledger_add(&total->unchanged, join.counts.unchanged);
    pm_ledger_add(&total->duplicate, join.counts.duplicate);
    pm_ledger_add(&total->removed, join.counts.removed);
    pm_ledger_add(&total->deleted, join.counts.deleted);
    pm_buffer_free(&join.fresh);
    pm_buffer_free(&join.stored);
    pm_buffer_free(&join.claims);
    pm_interner_free(&join.ids);
    return rc;
}

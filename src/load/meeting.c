#include "load/meeting.h"

typedef struct {
    pm_round *round;
    pm_cluster *cluster;
    pm_buffer segments; /* pm_segment *: the round's, and then the library's */
    size_t fresh_count;
} convener;

static void list_segments(convener *c, pm_meeting *meeting)
{
    const pm_transaction *transaction = &c->round->transaction;
    for (size_t i = 0; i < transaction->base->manifest.partitions; i++) {
        meeting->segments_before[i] = PM_COUNT(pm_segment *, &transaction->added[i]);
        pm_write_bytes(&c->segments, pm_buffer_slice(&transaction->added[i]));
    }
    c->fresh_count = PM_COUNT(pm_segment *, &c->segments);
    pm_write_bytes(&c->segments, pm_buffer_slice(&transaction->base->segments));
}

static pm_segment *segment_at(const convener *c, size_t index)
{
    return PM_ITEMS(pm_segment *, &c->segments)[index];
}

/* If every id lies on the rank that its hash names, as by default, its claims are together. */
static bool has_ids_of_others(const convener *c)
{
    const pm_manifest *manifest = &c->round->transaction.base->manifest;
    unsigned partitions = (unsigned)manifest->partitions;
    uint64_t first = pm_first_hash(pm_first_partition(manifest, manifest->rank), partitions);
    uint64_t end = pm_first_hash(pm_first_partition(manifest, manifest->rank + 1), partitions);
    bool has_any = false;
    for (size_t i = 0; i < PM_COUNT(pm_segment *, &c->segments); i++)
        has_any |=
            segment_at(c, i)->rows.least_hash < first || segment_at(c, i)->rows.most_hash >= end;
    return has_any;
}

/* For each new segment, its count and the steps between its hashes. */
static void write_fresh_hashes(pm_buffer *out, const convener *c)
{
    for (size_t i = 0; i < c->fresh_count; i++) {
        pm_numbers hashes = {.table = &segment_at(c, i)->rows.id_hashes};
        pm_write_varint(out, hashes.table->rows);
        for (uint64_t entry = 0, last = 0; entry < hashes.table->rows; entry++) {
            uint64_t hash = pm_numbers_at(&hashes, entry);
            pm_write_varint(out, hash - last);
            last = hash;
        }
    }
}

/* Writes the id of each live record of a segment that has one of the hashes, and where it lies. */
static void write_matches(pm_buffer *out, const convener *c, size_t index, const pm_buffer *sought)
{
    const pm_segment *segment = segment_at(c, index);
    pm_numbers hashes = {.table = &segment->rows.id_hashes};
    pm_strings ids;
    pm_strings_open(&ids, &segment->rows.ids);
    uint64_t entry = 0;
    for (size_t i = 0; i < PM_COUNT(uint32_t, sought) && entry < hashes.table->rows; i++) {
        uint32_t hash = PM_ITEMS(uint32_t, sought)[i];
        if (pm_numbers_at(&hashes, entry) < hash)
            entry = pm_rows_seek_hash(&hashes, entry, hash);
        for (; entry < hashes.table->rows && pm_numbers_at(&hashes, entry) == hash; entry++) {
            uint32_t doc = pm_segment_directory_doc(segment, entry);
            if (doc == PM_NO_DOC || !pm_segment_is_live(segment, doc) ||
                !pm_strings_seek(&ids, doc))
                continue;
            pm_write_sized(out, ids.text);
            pm_write_varint(out, c->cluster->rank + (index < c->fresh_count ? PM_RANK_LIMIT : 0));
        }
    }
}

/* Leaves the ids that several ranks may claim, each with a bid: the lowest names the venue. */
static int find_contested(pm_buffer *bids, const convener *c, pm_error *err)
{
    pm_buffer hashes = {0};
    pm_letters letters = {0};
    write_fresh_hashes(&hashes, c);
    int rc = pm_cluster_circulate(&letters, &hashes, c->cluster, err);
    for (unsigned rank = 0; rc == 0 && rank < c->cluster->size; rank++) {
        for (pm_reader in = pm_letter(&letters, rank);
             rank != c->cluster->rank && pm_reader_more(&in);) {
            hashes.size = 0;
            for (uint64_t left = pm_read_varint(&in), hash = 0; left > 0; left--)
                PM_PUSH(uint32_t, &hashes, (uint32_t)(hash += pm_read_varint(&in)));
            for (size_t i = 0; i < PM_COUNT(pm_segment *, &c->segments); i++)
                write_matches(bids, c, i, &hashes);
        }
    }
    bids->failed |= hashes.failed;
    pm_buffer_free(&hashes);
    pm_letters_free(&letters);
    return rc < 0 ? rc : pm_cluster_share(bids, c->cluster, err);
}

/* The record is deleted here, and its copy is what lives on. */
static void stage(pm_round *round, pm_segment *segment, uint32_t doc, unsigned rank)
{
    pm_segment_delete(segment, doc);
    round->has_withdrawn = true;
    PM_PUSH(pm_rewrite, &round->rewrites, {{segment, doc}, .rank = rank});
}

static void stage_claims(const convener *c, pm_slice id, unsigned venue)
{
    uint32_t hash = pm_id_hash(id);
    for (size_t i = 0; venue != c->cluster->rank && i < c->fresh_count; i++) {
        for (uint32_t doc; (doc = pm_segment_find_id(segment_at(c, i), id, hash)) != PM_NO_DOC;)
            stage(c->round, segment_at(c, i), doc, venue);
    }
}

static int stage_contested(const convener *c, pm_error *err)
{
    pm_buffer bids = {0};
    pm_interner ids = {0};
    pm_buffer lowest = {0}; /* uint64_t, by id */
    int rc = find_contested(&bids, c, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&bids)); rc == 0 && pm_reader_more(&in);) {
        uint32_t number = pm_intern(&ids, pm_read_sized(&in));
        uint64_t bid = pm_read_varint(&in);
        if (number == PM_COUNT(uint64_t, &lowest))
            PM_PUSH(uint64_t, &lowest, bid);
        if (number >= PM_COUNT(uint64_t, &lowest))
            rc = pm_fail_memory(err);
        else if (bid < PM_ITEMS(uint64_t, &lowest)[number])
            PM_ITEMS(uint64_t, &lowest)[number] = bid;
    }
    for (uint32_t i = 0; rc == 0 && i < pm_interner_count(&ids); i++)
        stage_claims(c, pm_interner_string(&ids, i),
                     PM_ITEMS(uint64_t, &lowest)[i] % PM_RANK_LIMIT);
    pm_interner_free(&ids);
    PM_FREE_BUFFERS(&bids, &lowest);
    return rc;
}

static int begin_pass(pm_round *round, pm_pass pass, pm_error *err)
{
    round->pass = pass;
    pm_sort_rewrites(&round->rewrites);
    uint64_t staged = round->rewrites.size;
    int rc = round->rewrites.failed ? pm_fail_memory(err)
                                    : pm_cluster_sum(&staged, 1, round->load->cluster, err);
    return rc < 0 ? rc : staged > 0;
}

int pm_stage_meeting(pm_meeting *meeting, pm_round *round, pm_error *err)
{
    convener c = {round, .cluster = round->load->cluster};
    list_segments(&c, meeting);
    uint64_t strays = !c.segments.failed && has_ids_of_others(&c);
    int rc = c.segments.failed ? pm_fail_memory(err) : pm_cluster_sum(&strays, 1, c.cluster, err);
    if (rc == 0 && strays > 0)
        rc = stage_contested(&c, err);
    pm_buffer_free(&c.segments);
    return rc < 0 || strays == 0 ? rc : begin_pass(round, PM_PASS_MEETING, err);
}

int pm_stage_homing(const pm_meeting *meeting, pm_round *round, pm_error *err)
{
    round->rewrites.size = 0;
    for (size_t partition = 0; partition < round->transaction.base->manifest.partitions;
         partition++) {
        const pm_buffer *added = &round->transaction.added[partition];
        for (size_t i = meeting->segments_before[partition]; i < PM_COUNT(pm_segment *, added);
             i++) {
            pm_segment *segment = PM_ITEMS(pm_segment *, added)[i];
            for (uint32_t doc = 0; doc < segment->doc_count; doc++) {
                if (pm_segment_is_live(segment, doc))
                    stage(round, segment, doc, 0);
            }
        }
    }
    return begin_pass(round, PM_PASS_HOMING, err);
}

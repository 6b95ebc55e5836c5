#include "library/joint_hits.h"

#include "query/facets.h"

#include <stdlib.h>

static unsigned rank_count(const pm_request *request)
{
    return request->searcher->snapshot->cluster->size;
}

/* The next hit that a rank offers. Under a sort it has a key, which is empty for no value. */
typedef struct {
    uint64_t score;
    pm_slice key;
    pm_order order;
    bool exists;
} offer;

void pm_write_offer(pm_buffer *out, const pm_hits *hits, const pm_request *request)
{
    pm_write_varint(out, hits->total + 1);
    for (size_t i = 0; i < request->options.facet_count; i++)
        pm_write_facet(out, pm_hits_facet(hits, i));
    for (size_t i = 0; i < pm_hits_size(hits); i++) {
        const pm_hit *hit = PM_ITEMS(pm_hit, &hits->found) + i;
        const pm_view *view = request->order;
        uint32_t place =
            view ? PM_ITEMS(uint32_t, &view->segments[hit->segment].ranks)[hit->doc] : 0;
        pm_order order =
            hit->has_order
                ? hit->order
                : pm_rows_order(&pm_snapshot_segment(hits->searcher->snapshot, hit->segment)->rows,
                                hit->doc);
        PM_WRITE_VARINTS(out, &(uint64_t){view ? place > 0 : (uint64_t)hit->score}, &order.reading,
                         &order.place);
        pm_write_sized(out, place ? pm_view_key(view, place) : pm_slice_of(NULL));
    }
}

static offer read_offer(pm_reader *in)
{
    offer next = {.exists = pm_reader_more(in)};
    PM_READ_VARINTS(in, &next.score, &next.order.reading, &next.order.place);
    next.key = pm_read_sized(in);
    return next;
}

static bool comes_before(const offer *a, const offer *b, bool descends)
{
    if (a->score != b->score)
        return a->score > b->score;
    int order = pm_slice_compare(a->key, b->key);
    return order ? (order > 0) == descends : pm_order_compare(a->order, b->order) < 0;
}

static void choose_hits(pm_wanted_hits *wanted, pm_buffer *sources, pm_reader *letters,
                        const pm_request *request)
{
    unsigned ranks = rank_count(request);
    bool descends = request->options.sort && *request->options.sort == '-';
    offer offers[PM_RANK_LIMIT];
    for (unsigned rank = 0; rank < ranks; rank++) {
        offers[rank] = read_offer(&letters[rank]);
        wanted[rank] = (pm_wanted_hits){0};
    }
    for (size_t taken = 0; taken < pm_request_depth(request); taken++) {
        unsigned best = ranks;
        for (unsigned rank = 0; rank < ranks; rank++) {
            if (offers[rank].exists &&
                (best == ranks || comes_before(&offers[rank], &offers[best], descends)))
                best = rank;
        }
        if (best == ranks)
            break;
        offers[best] = read_offer(&letters[best]);
        if (taken < request->options.offset) {
            wanted[best].first++;
        } else {
            wanted[best].count++;
            PM_PUSH(uint8_t, sources, (uint8_t)best);
        }
    }
}

int pm_merge_offers(pm_hits *hits, pm_wanted_hits *wanted, pm_buffer *sources, pm_reader *letters,
                    const pm_request *request, pm_error *err)
{
    uint64_t total = 0;
    bool is_counted = true;
    for (unsigned rank = 0; rank < rank_count(request); rank++) {
        uint64_t own = pm_read_varint(&letters[rank]) - 1;
        is_counted &= own != PM_UNCOUNTED;
        total += own;
    }
    hits->total = is_counted ? total : PM_UNCOUNTED;
    for (size_t i = 0; i < request->options.facet_count; i++) {
        pm_facet **facet = PM_ITEMS(pm_facet *, &hits->facets) + i;
        free(*facet);
        *facet = pm_merge_facets(letters, rank_count(request), request->facets[i],
                                 request->options.facet_limit);
        if (!*facet)
            return pm_fail_memory(err);
    }
    choose_hits(wanted, sources, letters, request);
    return sources->failed ? pm_fail_memory(err) : 0;
}

/* Every rank spells the clauses alike, so a part names its own by an offset. */
static void write_parts(pm_buffer *out, const pm_hits *hits, size_t i)
{
    const pm_score_part *part;
    for (size_t n = 0; (part = pm_hits_score_part(hits, i, n)); n++) {
        pm_write_varint(out, (uint64_t)(part->clause - hits->account.summary.reading) + 1);
        pm_buffer_append(out, part, sizeof *part);
    }
    pm_write_varint(out, 0);
}

static void read_parts(pm_account *account, pm_reader *in)
{
    for (uint64_t clause; (clause = pm_read_varint(in)) > 0;) {
        pm_score_part part;
        memcpy(&part, pm_read_bytes(in, sizeof part).data, sizeof part);
        part.clause = account->summary.reading + clause - 1;
        pm_buffer_append(&account->parts, &part, sizeof part);
    }
    PM_PUSH(size_t, &account->part_ends, PM_COUNT(pm_score_part, &account->parts));
}

int pm_write_delivery(pm_buffer *out, const pm_hits *hits, const pm_request *request, pm_error *err)
{
    const pm_explanation *summary = pm_hits_explanation(hits);
    if (summary) {
        pm_write_sized(out, pm_buffer_slice(&hits->account.visited));
        PM_WRITE_VARINTS(out, &summary->cells_met, &summary->cell_count, &summary->cell_records);
    }
    pm_buffer body = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < pm_hits_size(hits); i++) {
        pm_write_varint(out, (uint32_t)PM_ITEMS(pm_hit, &hits->found)[i].score);
        pm_write_sized(out, pm_slice_at(pm_hits_id(hits, i), strlen(pm_hits_id(hits, i)) + 1));
        if (summary)
            write_parts(out, hits, i);
        pm_record *record;
        if (!(request->options.flags & PM_FETCH_CONTENTS) ||
            (rc = pm_hits_record(&record, hits, i, err)) < 0)
            continue;
        body.size = 0;
        pm_record_encode(&body, record);
        pm_write_sized(out, pm_buffer_slice(&body));
        pm_record_free(record);
    }
    out->failed |= body.failed;
    pm_buffer_free(&body);
    return rc < 0 ? rc : pm_snapshot_status(request->searcher->snapshot, err);
}

static void join_summaries(pm_account *account, pm_reader *letters, unsigned ranks)
{
    pm_explanation *summary = &account->summary;
    account->visited.size = account->parts.size = account->part_ends.size = 0;
    summary->cells_met = summary->cell_count = summary->cell_records = 0;
    for (pm_reader *in = letters; in < letters + ranks; in++) {
        pm_write_bytes(&account->visited, pm_read_sized(in));
        summary->cells_met += pm_read_varint(in);
        summary->cell_count += pm_read_varint(in);
        summary->cell_records += pm_read_varint(in);
    }
    summary->visited = PM_ITEMS(unsigned, &account->visited);
    summary->visited_count = PM_COUNT(unsigned, &account->visited);
}

int pm_join_deliveries(pm_hits *hits, const pm_buffer *sources, pm_reader *letters,
                       const pm_request *request, pm_error *err)
{
    pm_account *account = &hits->account;
    bool explains = request->options.flags & PM_SEARCH_EXPLAIN;
    if (explains)
        join_summaries(account, letters, rank_count(request));
    hits->found.size = hits->ids.size = hits->id_starts.size = 0;
    for (size_t i = 0; i < sources->size; i++) {
        pm_reader *in = &letters[sources->data[i]];
        PM_PUSH(pm_hit, &hits->found, {.score = (int32_t)pm_read_varint(in)});
        PM_PUSH(size_t, &hits->id_starts, hits->ids.size);
        pm_write_bytes(&hits->ids, pm_read_sized(in));
        if (explains)
            read_parts(account, in);
        if (request->options.flags & PM_FETCH_CONTENTS)
            pm_write_bytes(&hits->bodies, pm_read_sized(in));
        PM_PUSH(size_t, &hits->body_ends, hits->bodies.size);
    }
    bool failed = hits->found.failed || hits->ids.failed || hits->id_starts.failed ||
                  hits->bodies.failed || hits->body_ends.failed ||
                  (explains &&
                   (account->visited.failed || account->parts.failed || account->part_ends.failed));
    return failed ? pm_fail_memory(err) : 0;
}

#include "library/joint_search.h"

#include "library/joint_hits.h"

#include <stdlib.h>

/* Enough that the waits between exchanges even out, and few enough that plans stay in the cache. */
enum { BLOCK_SIZE = 256, HITS_IN_BLOCK = 64 * BLOCK_SIZE };

/* A query of the block. */
typedef struct {
    pm_hits *hits;
    pm_plan plan;
    pm_buffer letter;  /* that it sends next */
    pm_buffer sources; /* at its home: see pm_merge_offers() */
    pm_error refusal;  /* the same on every rank, after the first exchange */
} slot;

typedef struct {
    const pm_request *request;
    pm_request own; /* all that another rank's hits may leave room for */
    pm_cluster *cluster;
    pm_crew *crew;
    const char *const *queries;
    size_t first, count; /* of the block */
    slot *slots;
    pm_letters letters;
    pm_reader *readers;     /* by slot, then by rank */
    pm_wanted_hits *wanted; /* likewise */
    pm_answer_fn take;
    void *context;
} block;

static unsigned home_of(const block *b, size_t index)
{
    return (unsigned)((b->first + index) % PM_MAX(b->cluster->size, 1));
}

static pm_reader *readers_of(const block *b, size_t index)
{
    return b->readers + index * b->cluster->size;
}

/* One query has the crew to itself; several share it out. */
static pm_crew *crew_of_query(const block *b)
{
    return b->count == 1 ? b->crew : NULL;
}

static int keep_refusal(slot *s, int rc, const pm_error *why, pm_error *err)
{
    if (pm_is_refusal(rc))
        s->refusal = *why;
    return rc == 0 || pm_is_refusal(rc) ? 0 : pm_error_forward(err, why);
}

/* Expanding takes steps of its own, which a refusal on one rank must end on all. */
static int begin_expanded(block *b, pm_error *err)
{
    int rc = 0;
    for (slot *s = b->slots; rc == 0 && s < b->slots + b->count; s++) {
        pm_error why;
        rc = pm_hits_begin(&s->hits, b->request, b->queries[b->first + (size_t)(s - b->slots)],
                           b->crew, &why);
        rc = keep_refusal(s, pm_cluster_conclude(b->cluster, rc, &why), &why, err);
        if (rc == 0)
            pm_cluster_resume(b->cluster);
    }
    return rc;
}

static int plan_query(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const block *b = context;
    slot *s = &b->slots[index];
    pm_error why;
    int rc = pm_error_forward(&why, &s->refusal);
    if (rc == 0 && !s->hits)
        rc = pm_hits_begin(&s->hits, b->request, b->queries[b->first + index], NULL, &why);
    if (rc == 0)
        rc = pm_plan_make(&s->plan, &s->hits->query, b->request->searcher, false, crew_of_query(b),
                          &why);
    pm_write_varint(&s->letter, (uint64_t)-rc);
    if (rc == 0)
        pm_plan_write_statistics(&s->letter, &s->plan);
    else
        pm_write_bytes(&s->letter, pm_slice_of(why.message));
    return keep_refusal(s, rc, &why, err);
}

static int sum_statistics(slot *s, pm_reader *letters, unsigned ranks, pm_error *why)
{
    for (pm_reader *in = letters; in < letters + ranks; in++) {
        int code = -(int)pm_read_varint(in);
        if (code < 0)
            return pm_fail(why, code, "%.*s", PM_SLICE_ARGS(pm_reader_rest(in)));
    }
    int rc = 0;
    for (unsigned rank = 0; rc == 0 && rank < ranks; rank++)
        rc = pm_plan_add_statistics(&s->plan, letters[rank], why);
    return rc;
}

static int find_hits(const block *b, slot *s, pm_error *err)
{
    pm_plan_prefetch(&s->plan);
    int rc = b->own.options.flags & PM_SEARCH_NO_HITS ? 0 : pm_plan_weigh(&s->plan, err);
    return rc < 0 ? rc : pm_hits_find(s->hits, &b->own, &s->plan, crew_of_query(b), err);
}

/* In a batch each rank is busy with queries of its own meanwhile, so a home can search first, and
 * spare the others whatever scores less than its own hits. */
static bool home_goes_first(const block *b)
{
    return b->count > 1 && !b->request->order;
}

static int search_at_home(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const block *b = context;
    slot *s = &b->slots[index];
    pm_error why;
    int rc = sum_statistics(s, readers_of(b, index), b->cluster->size, &why);
    if (rc < 0)
        return keep_refusal(s, rc, &why, err);
    if (!home_goes_first(b) || home_of(b, index) != b->cluster->rank)
        return 0;
    size_t depth = b->own.options.limit;
    if ((rc = find_hits(b, s, err)) == 0 && pm_hits_size(s->hits) == depth)
        pm_write_varint(&s->letter, (uint32_t)PM_ITEMS(pm_hit, &s->hits->found)[depth - 1].score);
    return rc;
}

static int offer_hits(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const block *b = context;
    slot *s = &b->slots[index];
    if (s->refusal.code)
        return 0;
    if (home_goes_first(b))
        s->hits->floor = (int32_t)pm_read_varint(&readers_of(b, index)[home_of(b, index)]);
    int rc = home_goes_first(b) && home_of(b, index) == b->cluster->rank ? 0 : find_hits(b, s, err);
    if (rc == 0)
        pm_write_offer(&s->letter, s->hits, &b->own);
    return rc;
}

static int merge_offers(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const block *b = context;
    slot *s = &b->slots[index];
    if (s->refusal.code || home_of(b, index) != b->cluster->rank)
        return 0;
    return pm_merge_offers(s->hits, b->wanted + index * b->cluster->size, &s->sources,
                           readers_of(b, index), b->request, err);
}

static int deliver_hits(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const block *b = context;
    slot *s = &b->slots[index];
    if (s->refusal.code)
        return 0;
    pm_wanted_hits wanted = {0};
    PM_READ_VARINTS(readers_of(b, index), &s->hits->total, &wanted.first, &wanted.count);
    pm_hits_trim(s->hits, wanted.first, wanted.count);
    int rc = pm_hits_describe(s->hits, b->request, &s->plan, err);
    return rc < 0 ? rc : pm_write_delivery(&s->letter, s->hits, b->request, err);
}

static int finish_query(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    const block *b = context;
    slot *s = &b->slots[index];
    bool is_home = home_of(b, index) == b->cluster->rank;
    int rc = 0;
    if (!s->refusal.code) {
        pm_hits_trim(s->hits, 0, 0);
        if (is_home)
            rc = pm_join_deliveries(s->hits, &s->sources, readers_of(b, index), b->request, err);
        rc = rc < 0 ? rc : pm_hits_advise(s->hits, b->request, &s->plan, crew_of_query(b), err);
    }
    if (rc == 0 && is_home && b->take &&
        b->take(b->first + index, s->refusal.code ? NULL : s->hits,
                s->refusal.code ? &s->refusal : NULL, b->context))
        rc = pm_fail(err, PM_ECANCELED, "the batch was cancelled");
    return rc;
}

/* Sends each query's letter to its home or to all, and sets the readers of those that come. */
static int send_letters(block *b, bool goes_to_all, pm_error *err)
{
    unsigned ranks = b->cluster->size;
    for (unsigned rank = 0; rank < ranks; rank++) {
        pm_buffer *out = &b->letters.of[rank];
        out->size = 0;
        for (size_t i = 0; i < b->count; i++) {
            if (goes_to_all || home_of(b, i) == rank)
                pm_write_sized(out, pm_buffer_slice(&b->slots[i].letter));
            out->failed |= b->slots[i].letter.failed;
        }
    }
    for (size_t i = 0; i < b->count; i++)
        b->slots[i].letter.size = 0;
    int rc = pm_cluster_exchange(&b->letters, b->cluster, err);
    for (unsigned rank = 0; rc == 0 && rank < ranks; rank++) {
        pm_reader in = pm_letter(&b->letters, rank);
        for (size_t i = 0; i < b->count; i++) {
            if (goes_to_all || home_of(b, i) == b->cluster->rank)
                readers_of(b, i)[rank] = pm_reader_of(pm_read_sized(&in));
        }
    }
    return rc;
}

/* Leaves what each query's home wants of this rank in its first reader. */
static int send_verdicts(block *b, pm_error *err)
{
    unsigned ranks = b->cluster->size;
    for (unsigned rank = 0; rank < ranks; rank++) {
        b->letters.of[rank].size = 0;
        for (size_t i = 0; i < b->count; i++) {
            const pm_wanted_hits *wanted = &b->wanted[i * ranks + rank];
            if (!b->slots[i].refusal.code && home_of(b, i) == b->cluster->rank)
                PM_WRITE_VARINTS(&b->letters.of[rank], &b->slots[i].hits->total, &wanted->first,
                                 &wanted->count);
        }
    }
    int rc = pm_cluster_exchange(&b->letters, b->cluster, err);
    for (unsigned rank = 0; rc == 0 && rank < ranks; rank++) {
        pm_reader in = pm_letter(&b->letters, rank);
        for (size_t i = 0; i < b->count; i++) {
            if (b->slots[i].refusal.code || home_of(b, i) != rank)
                continue;
            *readers_of(b, i) = in;
            PM_READ_VARINTS(&in, &(uint64_t){0}, &(uint64_t){0}, &(uint64_t){0});
        }
    }
    return rc;
}

static int for_each_query(block *b, pm_crew_task task, pm_error *err)
{
    return pm_crew_run(b->count == 1 ? NULL : b->crew, b->count, task, b, err);
}

static int answer_block(block *b, pm_error *err)
{
    int rc = b->request->options.flags & PM_SEARCH_EXPAND ? begin_expanded(b, err) : 0;
    rc = rc < 0 ? rc : for_each_query(b, plan_query, err);
    rc = rc < 0 ? rc : send_letters(b, true, err);
    rc = rc < 0 ? rc : for_each_query(b, search_at_home, err);
    rc = rc < 0 || !home_goes_first(b) ? rc : send_letters(b, true, err);
    rc = rc < 0 ? rc : for_each_query(b, offer_hits, err);
    rc = rc < 0 ? rc : send_letters(b, false, err);
    rc = rc < 0 ? rc : for_each_query(b, merge_offers, err);
    rc = rc < 0 ? rc : send_verdicts(b, err);
    rc = rc < 0 ? rc : for_each_query(b, deliver_hits, err);
    rc = rc < 0 ? rc : send_letters(b, false, err);
    return rc < 0 ? rc : for_each_query(b, finish_query, err);
}

static void empty_block(block *b)
{
    for (slot *s = b->slots; s < b->slots + b->count; s++) {
        pm_plan_free(&s->plan);
        pm_hits_free(s->hits);
        s->hits = NULL;
        s->sources.size = 0;
        s->refusal.code = 0;
    }
}

/* Call close_block() whatever the result. */
static int open_block(block *b, size_t size, pm_error *err)
{
    b->cluster = b->request->searcher->snapshot->cluster;
    b->own = *b->request;
    b->own.options.limit = pm_request_depth(b->request);
    b->own.options.offset = 0;
    b->own.options.facet_limit = PM_ALL_HITS;
    b->slots = calloc(size, sizeof *b->slots);
    b->readers = calloc(size * b->cluster->size, sizeof *b->readers);
    b->wanted = calloc(size * b->cluster->size, sizeof *b->wanted);
    return b->slots && b->readers && b->wanted ? 0 : pm_fail_memory(err);
}

static void close_block(block *b, size_t size)
{
    empty_block(b);
    for (size_t i = 0; b->slots && i < size; i++)
        PM_FREE_BUFFERS(&b->slots[i].letter, &b->slots[i].sources);
    pm_letters_free(&b->letters);
    free(b->slots);
    free(b->readers);
    free(b->wanted);
}

int pm_answer_jointly(pm_hits **out, const pm_request *request, const char *text, pm_crew *crew,
                      pm_error *err)
{
    block b = {request, .crew = crew, .queries = &text};
    int rc = open_block(&b, 1, err);
    if (rc == 0) {
        b.count = 1;
        rc = answer_block(&b, err);
    }
    if ((rc = pm_cluster_conclude(b.cluster, rc, err)) == 0 && b.slots &&
        (rc = pm_error_forward(err, &b.slots->refusal)) == 0) {
        pm_plan_free(&b.slots->plan);
        *out = b.slots->hits;
        b.slots->hits = NULL;
    }
    close_block(&b, 1);
    return rc;
}

int pm_answer_batch_jointly(const pm_request *request, const char *const *queries, size_t count,
                            pm_crew *crew, pm_answer_fn take, void *context, pm_error *err)
{
    /* Suggesting takes steps, which threads must not; and long lists take room. */
    size_t size = request->options.flags & PM_SEARCH_SUGGEST
                      ? 1
                      : PM_CLAMP(HITS_IN_BLOCK / pm_request_depth(request), 4, BLOCK_SIZE);
    block b = {request, .crew = crew, .queries = queries, .take = take, .context = context};
    int rc = open_block(&b, size, err);
    for (; rc == 0 && b.first < count; b.first += size) {
        b.count = PM_MIN(count - b.first, size);
        rc = answer_block(&b, err);
        empty_block(&b);
    }
    close_block(&b, size);
    return rc;
}

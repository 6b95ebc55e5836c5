#include "load/moves.h"

#include "input/readers.h"
#include "load/whereabouts.h"

#include <stdlib.h>

enum { TAIL_SIZE = 40, HASH_DIGITS = 16, NEIGHBOURS = 64 };

/* With neither, the record has been deleted. */
typedef struct {
    pm_address address;
    const uint8_t *described; /* in a cluster, in place of that: see describe() */
} whereabouts;

/* A record of the library, or a deleted one, whose id was made from its path. */
typedef struct {
    uint64_t key;            /* the hash of its content, without what comes from the path */
    uint8_t tail[TAIL_SIZE]; /* the end of the path, backwards */
    uint64_t source, content_hash;
    whereabouts where;
} candidate;

/* Should a file that is gone come back unchanged, it has to be read again. */
static int look_for_source(pm_moves *moves, uint64_t source, pm_error *err)
{
    pm_transaction *transaction = moves->transaction;
    pm_buffer name = {0};
    pm_source_state state = {0};
    int rc = pm_catalog_source_name(&name, transaction->base->store, source, err);
    if (rc > 0)
        rc = pm_catalog_find_source(&state, transaction->base->store, pm_buffer_slice(&name), err);
    if (rc > 0 && (rc = pm_source_is_gone(moves->gone, source, pm_buffer_slice(&name)))) {
        state.settled = false;
        pthread_mutex_lock(&transaction->mutex);
        pm_catalog_put_source(&transaction->changes, pm_buffer_slice(&name), &state);
        pthread_mutex_unlock(&transaction->mutex);
    }
    pm_buffer_free(&name);
    return rc;
}

int pm_moves_source_is_gone(pm_moves *moves, uint64_t source, pm_error *err)
{
    pthread_mutex_lock(&moves->mutex);
    uint32_t number = pm_intern(&moves->sources, pm_slice_at(&source, sizeof source));
    int rc = 0;
    if (number == moves->are_gone.size) {
        rc = look_for_source(moves, source, err);
        PM_PUSH(bool, &moves->are_gone, rc > 0);
    }
    if (rc >= 0)
        rc = number < moves->are_gone.size ? moves->are_gone.data[number] : pm_fail_memory(err);
    pthread_mutex_unlock(&moves->mutex);
    return rc;
}

/* Returns how many ways there are to know it: a whole file's title may be its own, or its name. */
static size_t candidates_of(candidate ways[2], pm_slice id, uint64_t source, uint64_t content_hash,
                            whereabouts where)
{
    bool is_row = id.size > HASH_DIGITS && id.data[id.size - HASH_DIGITS - 1] == '#';
    id.size -= is_row ? HASH_DIGITS + 1 : 0;
    ways[0] = (candidate){content_hash, {0}, source, content_hash, where};
    for (size_t i = 0; i < PM_MIN(id.size, TAIL_SIZE); i++)
        ways[0].tail[i] = id.data[id.size - 1 - i];
    if (is_row)
        return 1;
    ways[1] = ways[0];
    ways[1].key -= pm_first_value_hash(pm_slice_of("title"), pm_title_of_file(id)).low;
    return 2;
}

static void add_candidates(pm_moves *moves, pm_slice id, uint64_t source, uint64_t content_hash,
                           whereabouts where)
{
    candidate ways[2];
    size_t count = candidates_of(ways, id, source, content_hash, where);
    pm_buffer_append(&moves->candidates, ways, count * sizeof *ways);
}

static int by_key_and_tail(const void *a, const void *b)
{
    const candidate *left = a;
    const candidate *right = b;
    int order = left->key != right->key ? PM_COMPARE(left->key, right->key)
                                        : memcmp(left->tail, right->tail, TAIL_SIZE);
    return order ? order : PM_COMPARE(left->source, right->source);
}

/* A record whose file is gone may turn up on any rank, so all are told what it would inherit. */
static void describe(pm_moves *moves, pm_segment *segment, const pm_row *row)
{
    pm_buffer body = {0};
    if (row->head.flags & PM_RECORD_EDITED)
        pm_snapshot_read_body(&body, moves->transaction->base, segment, row->body);
    pm_write_head(&moves->described, &row->head);
    pm_write_sized(&moves->described, pm_buffer_slice(&body));
    moves->described.failed |= body.failed;
    pm_buffer_free(&body);
}

/* Whether it is a live record whose id was made from its path. Then `rows` stands on that id. */
static bool seek_named_after_path(pm_row_reader *rows, const pm_segment *segment, uint32_t doc)
{
    return (pm_numbers_at(&rows->numbers[PM_ROW_FLAGS], doc) &
            (PM_RECORD_DERIVED_ID | PM_RECORD_PATH_ID)) &&
           pm_segment_is_live(segment, doc) && pm_strings_seek(&rows->ids, doc);
}

static void list_segment(pm_moves *moves, pm_segment *segment)
{
    pm_row_reader rows;
    pm_row_reader_open(&rows, &segment->rows);
    for (uint32_t doc = 0; doc < segment->doc_count; doc++) {
        uint64_t source = pm_numbers_at(&rows.numbers[PM_ROW_SOURCE], doc);
        if (source >= moves->first_new_source || !seek_named_after_path(&rows, segment, doc))
            continue;
        if (!moves->gone) {
            add_candidates(moves, rows.ids.text, source,
                           pm_numbers_at(&rows.numbers[PM_ROW_CONTENT_HASH], doc),
                           (whereabouts){.address = {segment, doc}});
        } else if (pm_source_is_gone(moves->gone, source, pm_slice_of(NULL))) {
            pm_row row = pm_row_read(&rows, doc);
            describe(moves, segment, &row);
        }
    }
}

static void list_tombstone(void *context, pm_slice id, pm_tombstone tombstone)
{
    add_candidates(context, id, tombstone.source, tombstone.content_hash, (whereabouts){0});
}

static int list_described(pm_moves *moves, pm_error *err)
{
    int rc = pm_cluster_share(&moves->described, moves->transaction->base->cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&moves->described));
         rc == 0 && pm_reader_more(&in);) {
        whereabouts where = {.described = in.at};
        pm_record_head head = pm_read_head(&in);
        pm_read_sized(&in);
        add_candidates(moves, head.id, head.source, head.content_hash, where);
    }
    return rc;
}

static int by_hash(const void *a, const void *b)
{
    return PM_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A record whose id the library has is not new, and so has not moved. Unless records are placed by
 * id, that id may be on another rank than the record comes to. */
static int share_stored_ids(pm_moves *moves, pm_error *err)
{
    const pm_snapshot *library = moves->transaction->base;
    if (!library->cluster || library->placement.is_by_id || moves->candidates.size == 0)
        return 0;
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        const pm_segment *segment = pm_snapshot_segment(library, i);
        pm_row_reader rows;
        pm_row_reader_open(&rows, &segment->rows);
        for (uint32_t doc = 0; doc < segment->doc_count; doc++) {
            if (seek_named_after_path(&rows, segment, doc))
                PM_PUSH(uint64_t, &moves->stored_ids, pm_hash(rows.ids.text));
        }
    }
    int rc = pm_cluster_share(&moves->stored_ids, library->cluster, err);
    pm_buffer_sort(&moves->stored_ids, sizeof(uint64_t), by_hash);
    return rc;
}

static bool is_stored(const pm_moves *moves, pm_slice id)
{
    return moves->stored_ids.size > 0 &&
           bsearch(&(uint64_t){pm_hash(id)}, moves->stored_ids.data,
                   PM_COUNT(uint64_t, &moves->stored_ids), sizeof(uint64_t), by_hash);
}

int pm_moves_list(pm_moves *moves, pm_error *err)
{
    const pm_snapshot *library = moves->transaction->base;
    int rc = 0;
    pthread_mutex_lock(&moves->mutex);
    if (!moves->is_listed) {
        bool may_have_any = !moves->gone || pm_interner_count(moves->gone) > 0;
        for (size_t i = 0; may_have_any && i < pm_snapshot_size(library); i++)
            list_segment(moves, pm_snapshot_segment(library, i));
        rc = list_described(moves, err);
        if (rc == 0 && may_have_any)
            rc = pm_catalog_scan_tombstones(library->store, list_tombstone, moves, err);
        pm_buffer_sort(&moves->candidates, sizeof(candidate), by_key_and_tail);
        if (rc == 0)
            rc = moves->candidates.failed ? pm_fail_memory(err) : share_stored_ids(moves, err);
        moves->is_listed = true;
    }
    pthread_mutex_unlock(&moves->mutex);
    return rc;
}

static size_t likeness(const candidate *a, const candidate *b)
{
    size_t same = 0;
    while (same < TAIL_SIZE && a->tail[same] == b->tail[same])
        same++;
    return same;
}

pm_former pm_former_at(pm_address record)
{
    const pm_rows *rows = &record.segment->rows;
    return (pm_former){record, true,
                       pm_rows_number(rows, PM_ROW_FLAGS, record.doc) & PM_RECORD_EDITED,
                       .filed_under = pm_rows_number(rows, PM_ROW_FILED_UNDER, record.doc)};
}

static pm_former former_of(const pm_moves *moves, whereabouts where)
{
    if (!where.described)
        return where.address.segment ? pm_former_at(where.address) : (pm_former){0};
    pm_slice all = pm_buffer_slice(&moves->described);
    pm_reader in = pm_reader_of(pm_slice_from(all, (size_t)(where.described - all.data)));
    pm_record_head head = pm_read_head(&in);
    return (pm_former){
        {0}, true, head.flags & PM_RECORD_EDITED, head.filed_under, head.id, pm_read_sized(&in)};
}

static int find_likest(pm_former *out, pm_moves *moves, candidate sought, pm_error *err)
{
    const candidate *all = PM_ITEMS(candidate, &moves->candidates);
    size_t count = PM_COUNT(candidate, &moves->candidates);
    int rc = 0;
    size_t at = 0;
    for (size_t end = count; at < end;) {
        size_t middle = (at + end) / 2;
        if (by_key_and_tail(&all[middle], &sought) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    const candidate *best = NULL;
    for (size_t step = 0; rc >= 0 && step < (size_t)2 * NEIGHBOURS; step++) {
        size_t index = step % 2 ? at - 1 - step / 2 : at + step / 2;
        if (index < count && all[index].key == sought.key &&
            (!best || likeness(&all[index], &sought) > likeness(best, &sought)) &&
            (rc = pm_moves_source_is_gone(moves, all[index].source, err)) > 0)
            best = &all[index];
    }
    *out = former_of(moves, best ? best->where : (whereabouts){0});
    return rc < 0 ? rc : best != NULL;
}

int pm_moves_find_former(pm_former *out, pm_moves *moves, const pm_record_head *head, pm_error *err)
{
    int rc = moves->is_listed ? 0 : pm_moves_list(moves, err);
    if (rc < 0 || moves->candidates.failed)
        return rc < 0 ? rc : pm_fail_memory(err);
    if (moves->candidates.size == 0 || is_stored(moves, head->id))
        return 0;
    candidate ways[2];
    size_t count = candidates_of(ways, head->id, 0, head->content_hash, (whereabouts){0});
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = find_likest(out, moves, ways[i], err);
    return rc;
}

void pm_moves_note(pm_moves *moves, const pm_record_head *head, const pm_former *former)
{
    pm_strings ids;
    if (former->address.segment) {
        pm_strings_open(&ids, &former->address.segment->rows.ids);
        pm_strings_seek(&ids, former->address.doc);
    }
    pthread_mutex_lock(&moves->mutex);
    pm_write_head(&moves->made, head);
    pm_write_sized(&moves->made, former->address.segment ? ids.text : former->id);
    pthread_mutex_unlock(&moves->mutex);
}

static bool has_won(const pm_transaction *transaction, const pm_record_head *head)
{
    uint32_t hash = pm_id_hash(head->id);
    for (size_t partition = 0; partition < transaction->base->manifest.partitions; partition++) {
        const pm_buffer *added = &transaction->added[partition];
        for (size_t i = 0; i < PM_COUNT(pm_segment *, added); i++) {
            const pm_segment *segment = PM_ITEMS(pm_segment *, added)[i];
            uint32_t doc = pm_segment_find_id(segment, head->id, hash);
            if (doc != PM_NO_DOC)
                return pm_rows_number(&segment->rows, PM_ROW_CONTENT_HASH, doc) ==
                       head->content_hash;
        }
    }
    return false;
}

int pm_moves_settle(uint64_t *count, pm_moves *moves, pm_error *err)
{
    const pm_snapshot *library = moves->transaction->base;
    pm_buffer ids = {.failed = moves->made.failed};
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&moves->made));
         !ids.failed && pm_reader_more(&in);) {
        pm_record_head head = pm_read_head(&in);
        pm_slice former = pm_read_sized(&in);
        if (has_won(moves->transaction, &head))
            pm_write_sized(&ids, former);
    }
    int rc = pm_cluster_share(&ids, library->cluster, err);
    *count = 0;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&ids)); rc == 0 && pm_reader_more(&in);) {
        pm_address former = pm_snapshot_find_id(library, pm_read_sized(&in));
        if (former.segment) {
            pm_segment_delete(former.segment, former.doc);
            ++*count;
        }
    }
    pm_buffer_free(&ids);
    return rc;
}

void pm_moves_free(pm_moves *moves)
{
    pm_interner_free(&moves->sources);
    PM_FREE_BUFFERS(&moves->are_gone, &moves->candidates, &moves->described, &moves->stored_ids,
                    &moves->made);
    pthread_mutex_destroy(&moves->mutex);
}

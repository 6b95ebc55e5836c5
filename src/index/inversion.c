#include "index/inversion.h"

#include "base/sort.h"
#include "index/stem_groups.h"

enum { LOOK_AHEAD = 16, BATCH = 8 * PM_BLOCK };

/* Sorts terms that agree in their first `depth` bytes. */
static void sort_terms(const pm_term_table *table, pm_sort_item *items, pm_sort_item *scratch,
                       size_t count, size_t depth)
{
    for (size_t i = 0; i < count; i++) {
        pm_slice text = pm_term_text(table, items[i].value);
        items[i].key = pm_sort_prefix(pm_slice_from(text, PM_MIN(depth, text.size)));
    }
    pm_radix_sort(items, scratch, count);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && items[end].key == items[start].key)
            end++;
        if (end - start > 1 && depth < PM_TERM_LIMIT)
            sort_terms(table, items + start, scratch, end - start, depth + sizeof items->key);
    }
}

/* Gives each term its stretch of the occurrences, in sorted order. Afterwards an item's key is its
 * count, and the table's count is where its stretch starts. */
static void allot_stretches(pm_term_table *table, pm_sort_item *sorted, size_t count)
{
    uint32_t *counts = PM_ITEMS(uint32_t, &table->counts);
    uint32_t start = 0;
    for (size_t i = 0; i < count; i++) {
        sorted[i].key = counts[sorted[i].value];
        counts[sorted[i].value] = start;
        start += (uint32_t)sorted[i].key;
    }
}

/* The stream ends with 2 * LOOK_AHEAD zeros. */
PM_KERNEL static void scatter(const pm_term_stream *stream, uint32_t *restrict occurrences)
{
    uint32_t *restrict next = PM_ITEMS(uint32_t, &stream->table.counts);
    const uint32_t *term = PM_ITEMS(uint32_t, &stream->terms);
    const pm_span *spans = PM_ITEMS(pm_span, &stream->spans);
    for (size_t span = 0; span < PM_COUNT(pm_span, &stream->spans); span++) {
        uint32_t occurrence = spans[span].first_occurrence - 2;
        for (const uint32_t *end = term + spans[span].token_count; term < end; term++) {
            __builtin_prefetch(&next[term[(size_t)2 * LOOK_AHEAD] & ~PM_TERM_ALTERNATE]);
            __builtin_prefetch(&occurrences[next[term[LOOK_AHEAD] & ~PM_TERM_ALTERNATE]], 1);
            occurrence += *term & PM_TERM_ALTERNATE ? 0 : 2;
            occurrences[next[*term & ~PM_TERM_ALTERNATE]++] = occurrence;
        }
    }
}

/* A batch of one word's occurrences, taken apart. */
typedef struct {
    uint32_t docs[1 + BATCH], gaps[BATCH]; /* docs[0] is of the occurrence before the batch */
    uint32_t last_place;
} occurrence_batch;

PM_INLINE void locate(occurrence_batch *restrict batch, const pm_page *pages,
                      const uint32_t *occurrences, size_t count)
{
    uint32_t doc = batch->docs[0];
    uint32_t place = batch->last_place;
    for (size_t i = 0; i < count; i++) {
        pm_page page = pages[occurrences[i] >> (PM_PAGE_BITS + 1)];
        uint32_t same = 0U - (page.doc == doc);
        batch->gaps[i] = (occurrences[i] >> 1) - ((place & same) | (page.origin & ~same));
        batch->docs[i + 1] = doc = page.doc;
        place = occurrences[i] >> 1;
    }
    batch->last_place = place;
}

/* Adds located occurrences to the block, from `at` until it is full, and returns where it stopped.
 * Whether an occurrence starts a record is anyone's guess, so nothing branches on it. */
PM_INLINE size_t fill_block(pm_block *restrict block, const occurrence_batch *batch,
                            const uint32_t *occurrences, size_t at, size_t count)
{
    size_t docs = block->count;
    uint32_t freq = docs ? block->freqs[docs - 1] : 0;
    uint32_t in_title = docs ? block->in_title[docs - 1] : 0;
    for (; at < count; at++) {
        uint32_t fresh = batch->docs[at + 1] != batch->docs[at];
        docs += fresh;
        if (PM_UNLIKELY(docs > PM_BLOCK))
            break;
        block->docs[docs - 1] = batch->docs[at + 1];
        block->freqs[docs - 1] = freq = (freq & (fresh - 1)) + 1;
        block->in_title[docs - 1] = in_title = (in_title & (fresh - 1)) | (occurrences[at] & 1);
    }
    block->count = (uint32_t)PM_MIN(docs, PM_BLOCK);
    return at;
}

typedef struct {
    pm_postings_writer *postings;
    const pm_page *pages;
    uint32_t *occurrences;
    pm_stem_member *member; /* of the word in hand, or NULL */
    pm_block block;
} word_writer;

static void put_block(word_writer *w)
{
    if (w->member)
        pm_stem_member_keep(w->member, w->occurrences, &w->block);
    pm_postings_put_block(w->postings, &w->block);
}

PM_KERNEL static void write_list(word_writer *w, size_t start, size_t end)
{
    occurrence_batch batch;
    batch.docs[0] = PM_NO_DOC;
    batch.last_place = 0;
    for (size_t count; start < end; start += count) {
        const uint32_t *occurrences = w->occurrences + start;
        count = PM_MIN(end - start, BATCH);
        locate(&batch, w->pages, occurrences, count);
        for (size_t at = 0;; put_block(w)) {
            size_t stop = fill_block(&w->block, &batch, occurrences, at, count);
            pm_postings_put_gaps(w->postings, batch.gaps + at, stop - at);
            if ((at = stop) == count)
                break;
        }
        batch.docs[0] = batch.docs[count];
    }
    put_block(w);
}

static void write_words(pm_segment_writer *writer, const pm_term_stream *stream,
                        const pm_sort_item *sorted, uint32_t *occurrences, pm_stem_groups *groups)
{
    const pm_term_table *table = &stream->table;
    word_writer w = {.postings = &writer->postings, .pages = PM_ITEMS(pm_page, &stream->pages)};
    w.occurrences = occurrences;
    uint32_t start = 0;
    for (size_t i = 0, terms = pm_term_table_size(table); i < terms; i++) {
        if (i + LOOK_AHEAD < terms) {
            __builtin_prefetch(PM_ITEMS(uint32_t, &table->starts) + sorted[i + LOOK_AHEAD].value);
            __builtin_prefetch(
                table->text.data +
                PM_ITEMS(uint32_t, &table->starts)[sorted[i + LOOK_AHEAD / 2].value]);
            pm_stem_groups_prefetch(groups, sorted[i + LOOK_AHEAD].value);
        }
        uint32_t term = sorted[i].value;
        uint32_t end = start + (uint32_t)sorted[i].key;
        w.member = pm_stem_groups_member(groups, term, start);
        if (start < end) {
            write_list(&w, start, end);
            pm_segment_add_word(writer, pm_term_text(table, term), w.member && w.member->inflected);
        }
        start = end;
    }
}

static int invert(pm_segment_writer *writer, pm_term_stream *stream, pm_stem_groups *groups,
                  pm_buffer *sorted, pm_buffer *occurrences, pm_error *err)
{
    static const uint32_t zeros[2 * LOOK_AHEAD];
    pm_term_table *table = &stream->table;
    size_t terms = pm_term_table_size(table);
    pm_buffer_free(&table->slots);
    pm_buffer_append(&stream->terms, zeros, sizeof zeros);
    pm_sort_item *items = pm_buffer_extend(sorted, terms * sizeof *items);
    /* The memory of the occurrences serves the sort first. */
    void *room = pm_buffer_extend(occurrences, PM_MAX(stream->terms.size, sorted->size));
    if (!items || !room || stream->terms.failed)
        return pm_fail_memory(err);

    for (size_t term = 0; term < terms; term++)
        items[term].value = (uint32_t)term;
    sort_terms(table, items, room, terms, 0);
    allot_stretches(table, items, terms);
    scatter(stream, room);
    pm_buffer_free(&stream->terms);
    write_words(writer, stream, items, room, groups);
    pm_stem_groups_write(groups, writer, table, items, room);
    return 0;
}

int pm_invert(pm_segment_writer *writer, pm_term_stream *stream, const char *language,
              pm_error *err)
{
    pm_stem_groups groups = {0};
    pm_buffer sorted = {0};
    pm_buffer occurrences = {0};
    int rc =
        pm_term_stream_failed(stream) ? pm_fail_memory(err) : pm_segment_begin_terms(writer, err);
    if (rc == 0)
        rc = pm_stem_groups_find(&groups, &stream->table, language, err);
    if (rc == 0)
        rc = invert(writer, stream, &groups, &sorted, &occurrences, err);
    pm_stem_groups_free(&groups);
    pm_buffer_free(&sorted);
    pm_buffer_free(&occurrences);
    return rc;
}

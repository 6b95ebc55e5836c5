#include "index/merge_terms.h"

#include "index/positions.h"

#include <stdlib.h>

enum { GAP_BATCH = 8 * PM_BLOCK };

typedef struct {
    pm_strings terms;
    uint64_t prefix;
    bool has_term;
} term_walk;

typedef struct {
    pm_segment_writer *writer;
    const pm_merge_source *sources;
    term_walk *walks;
    size_t count;
    pm_buffer text; /* of the term in hand */
    pm_interner forms_seen;
    pm_buffer forms;

    pm_cursor cursor;
    uint32_t freqs[PM_BLOCK], in_title[PM_BLOCK]; /* of the cursor's block */
    pm_positions positions;
    pm_block block;
    uint32_t last_position; /* in the last record, if that is a stand-in */
    uint32_t gap_count, gaps[GAP_BATCH];
} term_merger;

static void put_gaps(term_merger *merger)
{
    pm_postings_put_gaps(&merger->writer->postings, merger->gaps, merger->gap_count);
    merger->gap_count = 0;
}

static void put_block(term_merger *merger)
{
    put_gaps(merger);
    pm_postings_put_block(&merger->writer->postings, &merger->block);
}

/* `continues`: the record has earlier positions, from the segment before. */
static void copy_positions(term_merger *merger, uint32_t count, bool continues, bool is_stand_in)
{
    if (!continues)
        merger->last_position = 0;
    for (uint32_t done = 0, taken; done < count; done += taken) {
        if (merger->gap_count == GAP_BATCH)
            put_gaps(merger);
        uint32_t *gaps = merger->gaps + merger->gap_count;
        taken = PM_MIN(count - done, GAP_BATCH - merger->gap_count);
        pm_positions_gaps(&merger->positions, &merger->cursor, merger->cursor.at, done, taken,
                          gaps);
        merger->gap_count += taken;
        if (done == 0)
            gaps[0] -= merger->last_position;
        for (uint32_t i = 0; is_stand_in && i < taken; i++)
            merger->last_position += gaps[i];
    }
}

/* Copies records from the cursor's on, for as long as their positions can be copied as one run.
 * Returns the index after the last. */
static uint32_t copy_run(term_merger *merger, const pm_merge_source *source, bool with_positions)
{
    pm_cursor *cursor = &merger->cursor;
    pm_block *block = &merger->block;
    uint32_t first = cursor->at;
    uint32_t doc = source->new_docs[cursor->docs[first]];
    if (doc == PM_NO_DOC)
        return first + 1;
    bool is_stand_in = cursor->docs[first] == source->stand_in;
    bool continues = block->count > 0 && block->docs[block->count - 1] == doc;
    if (!continues && block->count == PM_BLOCK)
        put_block(merger);
    uint32_t to = block->count - continues;
    uint32_t earlier_freq = continues ? block->freqs[to] : 0;
    uint32_t earlier_title = continues && block->in_title[to];

    uint32_t end = PM_MIN(cursor->size, first + PM_BLOCK - to);
    uint32_t count = 0;
    do {
        block->docs[to + count] = doc;
    } while (first + ++count < end && cursor->docs[first + count] != source->stand_in &&
             (doc = source->new_docs[cursor->docs[first + count]]) != PM_NO_DOC);
    uint32_t positions = 0;
    for (size_t i = 0, base = cursor->layout.freq_base; i < count; i++) {
        positions += block->freqs[to + i] = merger->freqs[first + i] + (uint32_t)base;
        block->in_title[to + i] = merger->in_title[first + i];
    }
    block->freqs[to] += earlier_freq;
    block->in_title[to] |= earlier_title;
    block->count = to + count;

    if (with_positions)
        copy_positions(merger, positions, continues, is_stand_in);
    return first + count;
}

static void copy_list(term_merger *merger, const pm_merge_source *source, const pm_term *term,
                      bool with_positions)
{
    pm_cursor *cursor = &merger->cursor;
    pm_segment_cursor(cursor, source->segment, term);
    pm_positions_reset(&merger->positions);
    for (uint32_t block = 0; pm_cursor_enter(cursor, block); block++) {
        const pm_block_layout *layout = &cursor->layout;
        pm_unpack(merger->freqs, layout->freqs, cursor->size, layout->freq_width);
        if (layout->title_bits)
            pm_unpack(merger->in_title, layout->title_bits, cursor->size, 1);
        else
            memset(merger->in_title, 0, cursor->size * sizeof *merger->in_title);
        while (cursor->at < cursor->size)
            cursor->at = copy_run(merger, source, with_positions);
    }
}

static void step(term_walk *walk)
{
    walk->has_term = pm_strings_next(&walk->terms);
    walk->prefix = walk->has_term ? pm_sort_prefix(walk->terms.text) : 0;
}

/* Puts the least term that any walk stands on in `text`. Returns false at the end. */
static bool find_least(term_merger *merger)
{
    const term_walk *least = NULL;
    for (const term_walk *walk = merger->walks; walk < merger->walks + merger->count; walk++) {
        if (walk->has_term && (!least || walk->prefix < least->prefix ||
                               (walk->prefix == least->prefix &&
                                pm_slice_compare(walk->terms.text, least->terms.text) < 0)))
            least = walk;
    }
    if (least)
        pm_buffer_assign(&merger->text, least->terms.text);
    return least && !merger->text.failed;
}

/* The source's entry for the term in hand, if it has one; its walk then moves on. */
static pm_term take_term(term_merger *merger, size_t source)
{
    term_walk *walk = &merger->walks[source];
    pm_slice text = pm_buffer_slice(&merger->text);
    if (!walk->has_term || walk->prefix != pm_sort_prefix(text) ||
        !pm_slice_equal(walk->terms.text, text))
        return (pm_term){0};
    pm_term term = pm_dictionary_term(&walk->terms);
    step(walk);
    return term;
}

static void merge_word(term_merger *merger)
{
    bool inflected = false;
    for (size_t i = 0; i < merger->count; i++) {
        pm_term term = take_term(merger, i);
        inflected |= term.inflected;
        if (term.doc_count > 0)
            copy_list(merger, &merger->sources[i], &term, true);
    }
    put_block(merger);
    pm_segment_add_word(merger->writer, pm_buffer_slice(&merger->text), inflected);
}

static void add_forms(term_merger *merger, pm_slice stem, const pm_term *term)
{
    pm_forms forms;
    for (pm_forms_open(&forms, stem, term); pm_forms_next(&forms);) {
        uint32_t known = pm_interner_count(&merger->forms_seen);
        uint32_t number = pm_intern(&merger->forms_seen, forms.text);
        merger->forms.failed |= number == PM_NOT_INTERNED;
        if (number == known)
            pm_write_front_coded(&merger->forms, stem, forms.text);
    }
}

static void merge_stem(term_merger *merger)
{
    pm_slice stem = pm_buffer_slice(&merger->text);
    pm_interner_clear(&merger->forms_seen);
    merger->forms.size = 0;
    for (size_t i = 0; i < merger->count; i++) {
        pm_term term = take_term(merger, i);
        if (term.doc_count == 0)
            term = pm_dictionary_find(&merger->sources[i].segment->words, stem);
        if (term.doc_count == 0 || term.inflected)
            continue;
        add_forms(merger, stem, &term);
        copy_list(merger, &merger->sources[i], &term, false);
    }
    put_block(merger);
    pm_segment_add_stem(merger->writer, stem, &merger->forms);
}

static void merge_dictionary(term_merger *merger, bool of_stems)
{
    for (size_t i = 0; i < merger->count; i++) {
        const pm_segment *segment = merger->sources[i].segment;
        pm_strings_open(&merger->walks[i].terms,
                        of_stems ? &segment->stems.terms : &segment->words.terms);
        step(&merger->walks[i]);
    }
    while (find_least(merger))
        (of_stems ? merge_stem : merge_word)(merger);
}

int pm_merge_terms(pm_segment_writer *writer, const pm_merge_source *sources, size_t count,
                   pm_error *err)
{
    term_merger merger = {.writer = writer, .sources = sources, .count = count};
    merger.walks = malloc(count * sizeof *merger.walks);
    int rc = merger.walks ? pm_segment_begin_terms(writer, err) : pm_fail_memory(err);
    if (rc == 0) {
        merge_dictionary(&merger, false);
        merge_dictionary(&merger, true);
        pm_part_note_memory(writer->part, merger.text.failed);
    }
    free(merger.walks);
    pm_buffer_free(&merger.text);
    pm_buffer_free(&merger.forms);
    pm_interner_free(&merger.forms_seen);
    return rc;
}

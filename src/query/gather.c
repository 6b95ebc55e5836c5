/* Leaves that are the union of several words, or a word within one field, or an id. */
#include "placement/placement.h"
#include "query/plan.h"

#include <stdlib.h>

typedef struct {
    pm_segment *segment;
    uint32_t field;
    bool field_is_title;
    uint64_t *found;
    uint32_t *freqs; /* by record; only those that are found mean anything */
    pm_cursor cursor;
    pm_strings ids;
    pm_buffer positions;
} gathering;

static uint32_t freq_in_field(gathering *g)
{
    if (g->field_is_title && !pm_cursor_in_title(&g->cursor))
        return 0;
    pm_layout values = pm_rows_layout(&g->ids, g->cursor.doc);
    pm_cursor_positions(&g->cursor, &g->positions);
    uint32_t freq = 0;
    for (size_t i = 0; i < PM_COUNT(uint32_t, &g->positions); i++)
        freq += pm_layout_seek(&values, PM_ITEMS(uint32_t, &g->positions)[i]) &&
                values.field == g->field;
    return freq;
}

static void add_word(gathering *g, pm_term word)
{
    pm_segment_cursor(&g->cursor, g->segment, &word);
    for (uint32_t doc; (doc = pm_cursor_next(&g->cursor)) != PM_NO_DOC;) {
        if (!pm_segment_is_live(g->segment, doc))
            continue;
        uint32_t freq = g->field == PM_NONE ? pm_cursor_freq(&g->cursor) : freq_in_field(g);
        if (freq == 0)
            continue;
        g->freqs[doc] = freq + (pm_bit_test(g->found, doc) ? g->freqs[doc] : 0);
        pm_bit_set(g->found, doc);
    }
}

static void add_words_of_stem(gathering *g, pm_slice stem)
{
    pm_term term = pm_segment_find_stem(g->segment, stem);
    pm_forms forms;
    for (pm_forms_open(&forms, stem, &term); pm_forms_next(&forms);)
        add_word(g, pm_dictionary_find(&g->segment->words, forms.text));
}

static void add_words_with_prefix(gathering *g, pm_slice prefix)
{
    pm_strings terms;
    for (bool more = pm_dictionary_seek(&terms, &g->segment->words, prefix);
         more && pm_slice_starts(terms.text, prefix); more = pm_strings_next(&terms))
        add_word(g, pm_dictionary_term(&terms));
}

void pm_gather(pm_buffer *postings, const pm_query *query, const pm_leaf *leaf, pm_segment *segment)
{
    pm_slice term = pm_query_term(query, leaf->first_term);
    if (leaf->kind == PM_LEAF_ID) {
        uint32_t doc = pm_segment_find_id(segment, term, pm_id_hash(term));
        if (doc != PM_NO_DOC)
            PM_PUSH(pm_posting, postings, {doc, 1});
        return;
    }
    gathering g = {.segment = segment, .field = pm_leaf_field(query, leaf, segment)};
    if (leaf->field != PM_NONE && g.field == PM_NONE)
        return;
    g.field_is_title = g.field == pm_interner_find(&segment->fields, pm_slice_of("title"));
    pm_strings_open(&g.ids, &segment->rows.ids);
    size_t count = segment->doc_count;
    g.found = calloc(1, pm_bitmap_bytes(count));
    g.freqs = malloc(count * sizeof *g.freqs);
    if (g.found && g.freqs) {
        (leaf->kind == PM_LEAF_PREFIX ? add_words_with_prefix : add_words_of_stem)(&g, term);
        for (size_t doc = 0; (doc = pm_bit_next(g.found, doc, count)) < count; doc++)
            PM_PUSH(pm_posting, postings, {(uint32_t)doc, g.freqs[doc]});
    }
    postings->failed |= !g.found || !g.freqs || g.positions.failed;
    free(g.found);
    free(g.freqs);
    pm_buffer_free(&g.positions);
}

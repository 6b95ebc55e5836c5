/* Leaves that are the union of several words, or a word within one field, or an id. */
#include "placement/placement.h"
#include "query/phrase.h"
#include "query/plan.h"

#include <stdlib.h>

typedef struct {
    pm_segment *segment;
    pm_term *words; /* of the leaf; the last is each of its forms in turn */
    pm_phrase phrase;
    pm_phrase_scratch scratch;
    bool field_is_title;
    uint64_t *found;
    uint32_t *freqs; /* by record; only those that are found mean anything */
} gathering;

static uint32_t freq_here(gathering *g)
{
    const pm_cursor *first = g->phrase.cursors;
    if (g->phrase.field == PM_NONE && g->phrase.count == 1)
        return pm_cursor_freq(first);
    bool possible = !g->field_is_title || pm_cursor_in_title(first);
    return possible ? pm_phrase_freq(&g->phrase, &g->scratch) : 0;
}

static void add_word(gathering *g, pm_term word)
{
    g->words[g->phrase.count - 1] = word;
    for (uint32_t i = 0; i < g->phrase.count; i++)
        pm_segment_cursor(&g->phrase.cursors[i], g->segment, &g->words[i]);
    pm_phrase_choose_lead(&g->phrase);
    for (uint32_t doc = 0, next; (next = pm_phrase_align(&g->phrase, doc)) != PM_NO_DOC;
         doc = PM_MAX(next, doc + 1)) {
        uint32_t freq = next == doc && pm_segment_is_live(g->segment, doc) ? freq_here(g) : 0;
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
    pm_slice term = pm_query_term(query, leaf->first_term + leaf->term_count - 1);
    if (leaf->kind == PM_LEAF_ID) {
        uint32_t doc = pm_segment_find_id(segment, term, pm_id_hash(term));
        if (doc != PM_NO_DOC)
            PM_PUSH(pm_posting, postings, {doc, 1});
        return;
    }
    uint32_t field = pm_leaf_field(query, leaf, segment);
    if (leaf->field != PM_NONE && field == PM_NONE)
        return;
    size_t count = segment->doc_count;
    gathering g = {
        .segment = segment,
        .words = malloc(leaf->term_count * sizeof *g.words),
        .phrase = {malloc(leaf->term_count * sizeof(pm_cursor)), leaf->term_count, .field = field},
        .field_is_title =
            field != PM_NONE && field == pm_interner_find(&segment->fields, pm_slice_of("title")),
        .found = calloc(1, pm_bitmap_bytes(count)),
        .freqs = malloc(count * sizeof *g.freqs),
    };
    pm_strings_open(&g.scratch.ids, &segment->rows.ids);
    bool ready = g.words && g.phrase.cursors && g.found && g.freqs;
    if (ready) {
        for (uint32_t i = 0; i + 1 < leaf->term_count; i++)
            g.words[i] =
                pm_dictionary_find(&segment->words, pm_query_term(query, leaf->first_term + i));
        (leaf->kind == PM_LEAF_PREFIX ? add_words_with_prefix : add_words_of_stem)(&g, term);
        for (size_t doc = 0; (doc = pm_bit_next(g.found, doc, count)) < count; doc++)
            PM_PUSH(pm_posting, postings, {(uint32_t)doc, g.freqs[doc]});
    }
    postings->failed |= !pm_phrase_scratch_free(&g.scratch) || !ready;
    free(g.words);
    free(g.phrase.cursors);
    free(g.found);
    free(g.freqs);
}

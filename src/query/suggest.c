#include "query/suggest.h"

#include "query/similar.h"
#include "text/characters.h"
#include "text/spelling.h"
#include "text/tokenizer.h"

/* With more unknown words than this, the query is not a slip of the fingers. */
enum { MOST_CORRECTIONS = 8 };

typedef struct {
    pm_segment *segment;
    pm_interner words;
    pm_buffer records; /* uint64_t, by word */
} candidates;

static void count_word(candidates *c, pm_slice word, uint64_t records)
{
    uint32_t number = pm_intern(&c->words, word);
    if (number == PM_COUNT(uint64_t, &c->records))
        PM_PUSH(uint64_t, &c->records, 0);
    c->records.failed |= number == PM_NOT_INTERNED;
    if (!c->records.failed)
        PM_ITEMS(uint64_t, &c->records)[number] += records;
}

static void add_candidate(void *context, const pm_strings *word, unsigned edits)
{
    (void)edits;
    candidates *c = context;
    pm_term term = pm_dictionary_term(word);
    count_word(c, word->text, pm_segment_live_count(c->segment, &term));
}

static void sum_over_ranks(candidates *c, pm_cluster *cluster)
{
    pm_buffer all = {.failed = c->records.failed};
    for (uint32_t i = 0; i < PM_COUNT(uint64_t, &c->records); i++) {
        pm_write_sized(&all, pm_interner_string(&c->words, i));
        pm_write_varint(&all, PM_ITEMS(uint64_t, &c->records)[i]);
        PM_ITEMS(uint64_t, &c->records)[i] = 0;
    }
    c->records.failed |= pm_cluster_share(&all, cluster, NULL) < 0;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&all));
         !c->records.failed && pm_reader_more(&in);) {
        pm_slice word = pm_read_sized(&in);
        count_word(c, word, pm_read_varint(&in));
    }
    pm_buffer_free(&all);
}

/* The word in the most records; empty if none is in any. */
static pm_slice most_common(const candidates *c)
{
    pm_slice best = pm_slice_of(NULL);
    uint64_t most = 0;
    for (uint32_t i = 0; i < PM_COUNT(uint64_t, &c->records); i++) {
        uint64_t records = PM_ITEMS(uint64_t, &c->records)[i];
        pm_slice word = pm_interner_string(&c->words, i);
        if (records > most || (records == most && pm_slice_compare(word, best) < 0)) {
            most = records;
            best = word;
        }
    }
    return best;
}

/* The commonest of the nearest words. */
static pm_slice correction_of(candidates *c, const pm_plan *plan, pm_slice form)
{
    size_t length = pm_count_characters(form);
    bool is_word = length <= PM_SPELLING_LIMIT;
    for (size_t i = 0; i < form.size; i++)
        is_word &= !pm_is_digit(form.data[i]);
    pm_slice best = pm_slice_of(NULL);
    for (unsigned edits = 1; is_word && best.size == 0 && edits <= pm_usual_edits(length);
         edits++) {
        pm_interner_clear(&c->words);
        c->records.size = 0;
        for (size_t i = 0; i < plan->segment_count; i++) {
            c->segment = pm_plan_segment(plan, i);
            pm_find_similar(&c->segment->words, form, edits, add_candidate, c);
        }
        if (plan->searcher->snapshot->cluster)
            sum_over_ranks(c, plan->searcher->snapshot->cluster);
        best = most_common(c);
    }
    return best;
}

void pm_suggest(pm_buffer *text, const pm_plan *plan)
{
    const pm_query *query = plan->query;
    candidates c = {0};
    pm_folder folder = {0};
    size_t copied = 0;
    unsigned unknown = 0;
    for (uint32_t i = 0; i < pm_query_leaf_count(query); i++) {
        const pm_leaf *leaf = pm_query_leaf(query, i);
        if ((leaf->kind != PM_LEAF_WORD && leaf->kind != PM_LEAF_PHRASE) || !leaf->scores ||
            leaf->is_feedback || (pm_query_field_traits(query, leaf->field) & PM_FIELD_HIDDEN))
            continue;
        for (uint32_t term = leaf->first_term; term < leaf->first_term + leaf->term_count; term++) {
            pm_query_word word = PM_ITEMS(pm_query_word, &query->terms)[term];
            bool names_field =
                query->text.data[word.end] == ':' && query->text.data[word.end + 1] > ' ';
            if (word.start < copied || names_field || pm_plan_all_records(plan, term) > 0 ||
                ++unknown > MOST_CORRECTIONS)
                continue;
            pm_slice typed = pm_slice_at(query->text.data + word.start, word.end - word.start);
            pm_slice correction = correction_of(&c, plan, pm_fold(&folder, typed, 0));
            if (correction.size == 0)
                continue;
            pm_write_bytes(text, pm_slice_at(query->text.data + copied, word.start - copied));
            pm_write_bytes(text, correction);
            copied = word.end;
        }
    }
    if (copied > 0)
        pm_write_bytes(text, pm_slice_from(pm_buffer_slice(&query->text), copied));
    text->size = unknown > MOST_CORRECTIONS ? 0 : text->size;
    text->failed |= c.records.failed || folder.term.failed;
    pm_interner_free(&c.words);
    pm_buffer_free(&c.records);
    pm_folder_free(&folder);
}

#include "query/snippet.h"

#include "text/characters.h"
#include "text/fields.h"
#include "text/stemmer.h"
#include "text/tokenizer.h"

/* Terms and leaves are bits of one word; those of a longer query go unmarked. */
enum { MARKED_LIMIT = 64, PASSAGE_WORDS = 30, WORDS_BEFORE = 8, WORD_BYTES = 80, GAP_BYTES = 12 };
#define PIECE_SIZE (16 * PM_KIB)
#define ELLIPSIS pm_slice_of("\u2026")

typedef struct {
    uint32_t start, end;
    uint64_t terms;  /* of the query, that this word is */
    uint64_t leaves; /* that match here */
} word;

typedef struct {
    const pm_query *query;
    pm_stemmer *stemmer;
    pm_folder folder;
    pm_buffer piece, tokens, words;
    pm_buffer *text, *matches;
    int best, perfect; /* ratings */
} snipper;

/* Visits the leaves that are marked. */
static const pm_leaf *next_leaf(const pm_query *query, const pm_leaf *leaf)
{
    const pm_leaf *end = PM_ITEMS(pm_leaf, &query->leaves) + pm_query_leaf_count(query);
    for (leaf = leaf ? leaf + 1 : pm_query_leaf(query, 0); leaf < end; leaf++) {
        if (leaf->scores && leaf->kind != PM_LEAF_ID &&
            leaf->first_term + leaf->term_count <= MARKED_LIMIT)
            return leaf;
    }
    return NULL;
}

static bool is_term(snipper *s, pm_slice form, const pm_leaf *leaf, pm_slice term)
{
    if (leaf->kind == PM_LEAF_PREFIX)
        return pm_slice_starts(form, term);
    /* Stemming is slow, and seldom changes the beginning of a word. */
    if (leaf->kind == PM_LEAF_WORD &&
        pm_slice_starts(form, pm_slice_at(term.data, (term.size + 1) / 3)))
        form = pm_stem(s->stemmer, form);
    return pm_slice_equal(form, term);
}

static uint64_t terms_of(snipper *s, pm_token token)
{
    pm_slice form = pm_fold(&s->folder, pm_token_text(s->piece.data, token), pm_token_flags(token));
    uint64_t terms = 0;
    for (const pm_leaf *leaf = NULL; (leaf = next_leaf(s->query, leaf));) {
        for (uint32_t i = leaf->first_term; i < leaf->first_term + leaf->term_count; i++)
            terms |= (uint64_t)is_term(s, form, leaf, pm_query_term(s->query, i)) << i;
    }
    return terms;
}

static void find_words(snipper *s, pm_slice piece)
{
    pm_buffer_assign(&s->piece, piece);
    s->tokens.size = s->words.size = 0;
    pm_tokenize(&s->tokens, pm_buffer_slice(&s->piece).data, pm_buffer_slice(&s->piece));
    for (size_t i = 0; i < PM_COUNT(pm_token, &s->tokens) && !s->words.failed; i++) {
        pm_token token = PM_ITEMS(pm_token, &s->tokens)[i];
        if (token.end & PM_TOKEN_ALTERNATE)
            PM_ITEMS(word, &s->words)[PM_COUNT(word, &s->words) - 1].terms |= terms_of(s, token);
        else
            PM_PUSH(word, &s->words, {token.start, token.end, terms_of(s, token), 0});
    }
}

/* The words of an exact phrase are marked only where they stand together. */
static void mark_leaf(word *words, size_t count, const pm_leaf *leaf)
{
    uint64_t first = (uint64_t)1 << leaf->first_term;
    uint64_t all = (first << (leaf->term_count - 1) << 1) - first;
    size_t length = leaf->slop ? 1 : leaf->term_count;
    for (size_t at = 0; at + length <= count; at++) {
        size_t matched = 0;
        while (matched < length &&
               words[at + matched].terms & (leaf->slop ? all : first << matched))
            matched++;
        for (size_t i = 0; matched == length && i < length; i++)
            words[at + i].leaves |= first;
    }
}

/* Runs of spaces and control characters become one space. */
static void append_on_one_line(pm_buffer *out, pm_slice text, size_t limit)
{
    size_t full = out->size + limit;
    for (size_t at = 0; at < text.size && !out->failed;) {
        pm_slice c = pm_slice_at(text.data + at, pm_char_at(text, at).size);
        at += c.size;
        if (pm_is_control(c) || *c.data == ' ')
            c = pm_slice_of(out->size > 0 && out->data[out->size - 1] != ' ' ? " " : "");
        pm_write_bytes(out, out->size < full ? c : at == text.size ? ELLIPSIS : pm_slice_of(NULL));
    }
}

static void write_passage(snipper *s, size_t first, bool text_before, bool text_after)
{
    const word *words = PM_ITEMS(word, &s->words);
    size_t count = PM_COUNT(word, &s->words);
    size_t end = PM_MIN(first + PASSAGE_WORDS, count);
    s->text->size = s->matches->size = 0;
    text_before |= first > 0;
    if (text_before)
        pm_write_bytes(s->text, ELLIPSIS);
    size_t at = text_before ? words[first].start : 0;
    for (const word *w = words + first; w < words + end; at = w++->end) {
        append_on_one_line(s->text, pm_slice_at(s->piece.data + at, w->start - at), GAP_BYTES);
        size_t start = s->text->size;
        append_on_one_line(s->text, pm_slice_at(s->piece.data + w->start, w->end - w->start),
                           WORD_BYTES);
        if (w->leaves)
            PM_PUSH(pm_range, s->matches, {start, s->text->size});
    }
    if (text_after || end < count)
        pm_write_bytes(s->text, ELLIPSIS);
    else
        append_on_one_line(s->text, pm_slice_from(pm_buffer_slice(&s->piece), at), GAP_BYTES);
    if (s->text->size > 0 && s->text->data[s->text->size - 1] == ' ')
        s->text->size--;
}

/* A passage is rated by the leaves that match in it, and then by `preference`. */
static void consider_piece(snipper *s, int preference, bool text_before, bool text_after)
{
    word *words = PM_ITEMS(word, &s->words);
    size_t count = PM_COUNT(word, &s->words);
    for (const pm_leaf *leaf = NULL; (leaf = next_leaf(s->query, leaf));)
        mark_leaf(words, count, leaf);
    for (size_t at = 0; at < count && s->best < s->perfect; at++) {
        if (at > 0 && !words[at].leaves)
            continue;
        size_t first = at - PM_MIN(at, WORDS_BEFORE);
        uint64_t leaves = 0;
        for (size_t i = at; i < PM_MIN(first + PASSAGE_WORDS, count) && words[at].leaves; i++)
            leaves |= words[i].leaves;
        int rating = 2 * __builtin_popcountll(leaves) + preference;
        if (rating > s->best) {
            s->best = rating;
            write_passage(s, first, text_before, text_after);
        }
    }
}

static void consider_values(snipper *s, const pm_record *record, unsigned wanted_traits)
{
    pm_buffer key = {0};
    for (const pm_value *value = record->values; value < record->values + record->count; value++) {
        unsigned traits = pm_field_traits(pm_field_key(&key, pm_slice_of(value->name)));
        if ((traits & PM_FIELD_HIDDEN) || (traits & PM_FIELD_TITLE) != wanted_traits)
            continue;
        pm_slice rest = pm_slice_at(value->text, value->size);
        while (rest.size > 0 && s->best < s->perfect) {
            size_t size = pm_tokenize_cut(rest, PIECE_SIZE);
            find_words(s, pm_slice_at(rest.data, size));
            consider_piece(s, (traits & PM_FIELD_PROSE) != 0, rest.size < value->size,
                           size < rest.size);
            rest = pm_slice_from(rest, size);
        }
    }
    pm_buffer_free(&key);
}

int pm_make_snippet(pm_buffer *text, pm_buffer *matches, const pm_query *query,
                    const char *language, const pm_record *record, pm_error *err)
{
    snipper s = {.query = query, .text = text, .matches = matches, .best = -1, .perfect = 1};
    for (const pm_leaf *leaf = NULL; (leaf = next_leaf(query, leaf));)
        s.perfect += 2;
    int rc = pm_stemmer_open(&s.stemmer, language, err);
    /* The title is shown beside the snippet, so it serves only when there is nothing else. */
    consider_values(&s, record, 0);
    if (s.best < 0)
        consider_values(&s, record, PM_FIELD_TITLE);
    if (rc == 0 && (s.piece.failed || s.tokens.failed || s.words.failed || s.folder.term.failed ||
                    text->failed || matches->failed))
        rc = pm_fail_memory(err);
    pm_stemmer_close(s.stemmer);
    pm_folder_free(&s.folder);
    pm_buffer_free(&s.piece);
    pm_buffer_free(&s.tokens);
    pm_buffer_free(&s.words);
    return rc;
}

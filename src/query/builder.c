#include "query/builder.h"

#include "text/characters.h"
#include "text/fields.h"
#include "text/sentence.h"
#include "text/tokenizer.h"

/* More characters than this, in a script without spaces, may be more than one word. */
enum { SHORT_RUN = 4 };

static bool has_failed(pm_builder *builder)
{
    const pm_query *query = builder->query;
    if (!builder->error.code &&
        (query->nodes.failed || query->leaves.failed || query->terms.failed ||
         builder->pending.failed || builder->tokens.failed || builder->breaks.failed))
        pm_fail_memory(&builder->error);
    return builder->error.code != 0;
}

uint32_t pm_build_string(pm_builder *builder, pm_slice string)
{
    uint32_t number = pm_intern(&builder->query->strings, string);
    builder->query->terms.failed |= number == PM_NOT_INTERNED;
    return number;
}

static uint32_t add_node(pm_builder *builder, pm_node node)
{
    pm_buffer_append(&builder->query->nodes, &node, sizeof node);
    return has_failed(builder) ? PM_NONE : pm_query_node_count(builder->query) - 1;
}

size_t pm_begin_group(const pm_builder *builder)
{
    return PM_COUNT(uint32_t, &builder->pending);
}

void pm_add_child(pm_builder *builder, uint32_t node, pm_role role)
{
    if (node == PM_NONE)
        return;
    pm_query_node(builder->query, node)->role = role;
    PM_PUSH(uint32_t, &builder->pending, node);
}

uint32_t pm_end_group(pm_builder *builder, size_t begun, bool options_only_rank)
{
    size_t count = PM_COUNT(uint32_t, &builder->pending) - begun;
    builder->pending.size = begun * sizeof(uint32_t);
    if (count == 0 || has_failed(builder))
        return PM_NONE;
    const uint32_t *children = PM_ITEMS(uint32_t, &builder->pending) + begun;
    if (count == 1 && pm_query_node(builder->query, children[0])->role != PM_EXCLUDED)
        return children[0];
    pm_node group = {.leaf = PM_NONE, .parent = PM_NONE};
    for (size_t i = 0; i < count; i++) {
        pm_node *child = pm_query_node(builder->query, children[i]);
        child->parent = pm_query_node_count(builder->query);
        group.needs_option |= child->role == PM_OPTIONAL && !options_only_rank;
    }
    return add_node(builder, group);
}

static void add_term(pm_builder *builder, pm_slice term)
{
    if (pm_query_term_count(builder->query) == PM_QUERY_TERM_LIMIT && !builder->error.code)
        pm_error_set(&builder->error, PM_ELIMIT, "the query has more than the limit of %d words",
                     PM_QUERY_TERM_LIMIT);
    builder->query->terms.failed |= term.size == 0;
    PM_PUSH(uint32_t, &builder->query->terms, pm_build_string(builder, term));
}

/* The leaf takes the terms that were added last. */
static uint32_t add_leaf(pm_builder *builder, pm_leaf leaf)
{
    pm_query *query = builder->query;
    leaf.first_term = pm_query_term_count(query) - leaf.term_count;
    leaf.node = pm_query_node_count(query);
    pm_buffer_append(&query->leaves, &leaf, sizeof leaf);
    return add_node(builder, (pm_node){.leaf = pm_query_leaf_count(query) - 1, .parent = PM_NONE});
}

/* Fills `tokens` with the words of the text, without their other spellings. */
static size_t find_words(pm_builder *builder, pm_slice text)
{
    builder->tokens.size = 0;
    pm_tokenize(&builder->tokens, text.data, text);
    pm_token *tokens = PM_ITEMS(pm_token, &builder->tokens);
    size_t count = 0;
    for (size_t i = 0; i < PM_COUNT(pm_token, &builder->tokens); i++) {
        if (!(tokens[i].end & PM_TOKEN_ALTERNATE))
            tokens[count++] = tokens[i];
    }
    return has_failed(builder) ? 0 : count;
}

/* Some adjacent words of a text. */
typedef struct {
    pm_slice text;
    const pm_token *tokens;
    size_t count;
    uint32_t field;
} run;

static run part_of(run whole, size_t first, size_t end)
{
    return (run){whole.text, whole.tokens + first, end - first, whole.field};
}

static pm_slice fold_word(pm_builder *builder, run words, size_t index)
{
    bool hidden = words.field != PM_NONE &&
                  (pm_field_traits(pm_interner_string(&builder->query->strings, words.field)) &
                   PM_FIELD_HIDDEN);
    return pm_fold(&builder->folder, pm_token_text(words.text.data, words.tokens[index]),
                   hidden ? PM_TOKEN_HIDDEN : 0);
}

static uint32_t build_phrase(pm_builder *builder, run words, uint32_t slop)
{
    for (size_t i = 0; i < words.count; i++)
        add_term(builder, fold_word(builder, words, i));
    return words.count == 0 ? PM_NONE
                            : add_leaf(builder, (pm_leaf){.kind = PM_LEAF_PHRASE,
                                                          .term_count = (uint32_t)words.count,
                                                          .field = words.field,
                                                          .slop = slop});
}

uint32_t pm_build_phrase(pm_builder *builder, pm_slice text, uint32_t field, uint32_t slop)
{
    size_t count = find_words(builder, text);
    return build_phrase(builder, (run){text, PM_ITEMS(pm_token, &builder->tokens), count, field},
                        slop);
}

uint32_t pm_build_id(pm_builder *builder, pm_slice id)
{
    if (id.size == 0)
        return PM_NONE;
    add_term(builder, id);
    return add_leaf(builder, (pm_leaf){.kind = PM_LEAF_ID, .term_count = 1, .field = PM_NONE});
}

/* One word is stemmed; several must be adjacent. */
static uint32_t build_word(pm_builder *builder, run words)
{
    if (words.count != 1)
        return build_phrase(builder, words, 0);
    pm_slice term = fold_word(builder, words, 0);
    if (builder->stemmer && pm_slice_ends(term, pm_slice_of("'s")) && term.size > 2)
        term.size -= 2;
    add_term(builder, pm_stem(builder->stemmer, term));
    return add_leaf(builder,
                    (pm_leaf){.kind = PM_LEAF_WORD, .term_count = 1, .field = words.field});
}

static uint32_t build_prefix(pm_builder *builder, run words)
{
    for (size_t i = 0; i + 1 < words.count; i++)
        add_term(builder, fold_word(builder, words, i));
    pm_slice term = fold_word(builder, words, words.count - 1);
    if (term.size > PM_TERM_KEPT - 4 && !builder->error.code)
        pm_error_set(&builder->error, PM_ELIMIT, "a prefix is longer than the limit of %d bytes",
                     PM_TERM_KEPT - 4);
    add_term(builder, term);
    return add_leaf(builder, (pm_leaf){.kind = PM_LEAF_PREFIX,
                                       .term_count = (uint32_t)words.count,
                                       .field = words.field});
}

static bool is_solo(run words, size_t index)
{
    return pm_char_at(words.text, words.tokens[index].start).class == PM_CHAR_SOLO;
}

static void add_sentence(pm_builder *builder, run words)
{
    uint32_t start = words.tokens[0].start;
    builder->breaks.size = 0;
    pm_sentence_breaks(&builder->breaks, pm_slice_at(words.text.data + start,
                                                     words.tokens[words.count - 1].end - start));
    size_t first = 0;
    for (size_t i = 0; i < PM_COUNT(size_t, &builder->breaks); i++) {
        size_t end = first;
        while (end < words.count &&
               words.tokens[end].start < start + PM_ITEMS(size_t, &builder->breaks)[i])
            end++;
        if (end > first)
            pm_add_child(builder, build_word(builder, part_of(words, first, end)), PM_OPTIONAL);
        first = end;
    }
}

static void add_run(pm_builder *builder, run words, bool is_prefix)
{
    size_t solos = 0;
    for (size_t i = 0; i < words.count; i++)
        solos += is_solo(words, i);
    if (solos > SHORT_RUN)
        add_sentence(builder, words);
    else if (is_prefix && !is_solo(words, words.count - 1))
        pm_add_child(builder, build_prefix(builder, words), PM_OPTIONAL);
    else
        pm_add_child(builder, build_word(builder, words), PM_OPTIONAL);
}

/* Whether a token and the next are parts of one word, as in e-mail, 3.14 and 1,000. */
static bool are_joined(run words, size_t index)
{
    const uint8_t *gap = words.text.data + words.tokens[index].end;
    size_t size = words.tokens[index + 1].start - words.tokens[index].end;
    if (size == 1 && (*gap == ',' || *gap == ':'))
        return gap[-1] >= '0' && gap[-1] <= '9' && gap[1] >= '0' && gap[1] <= '9';
    static const char *const joiners[] = {"",       "-",      ".",      "/",     "_",      "@",
                                          "&",      "__",     "::",     "://",   "\u2010", "\u2011",
                                          "\u2013", "\u00b7", "\u30fb", "\u0f0b"};
    for (size_t i = 0; i < PM_LENGTH(joiners); i++) {
        if (pm_slice_equal(pm_slice_at(gap, size), pm_slice_of(joiners[i])))
            return true;
    }
    return false;
}

uint32_t pm_build_words(pm_builder *builder, pm_slice text, uint32_t field, bool is_prefix)
{
    size_t count = find_words(builder, text);
    run all = {text, PM_ITEMS(pm_token, &builder->tokens), count, field};
    size_t begun = pm_begin_group(builder);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && are_joined(all, end - 1))
            end++;
        add_run(builder, part_of(all, first, end), is_prefix && end == count);
    }
    return pm_end_group(builder, begun, false);
}

void pm_builder_free(pm_builder *builder)
{
    pm_stemmer_close(builder->stemmer);
    pm_folder_free(&builder->folder);
    pm_buffer_free(&builder->tokens);
    pm_buffer_free(&builder->breaks);
    pm_buffer_free(&builder->pending);
}

#include "elements/clauses.h"

#include "query/builder.h"
#include "query/lexing.h"
#include "text/tokenizer.h"
#include "xml/names.h"

/* Every leaf from `first` on becomes a clause, but for the other spelling of an ISBN. */
static void add_clauses(pm_clauses *out, pm_builder *builder, uint32_t first, pm_clause clause)
{
    for (uint32_t i = first;
         !pm_builder_has_failed(builder) && i < pm_query_leaf_count(&out->words); i++) {
        pm_leaf *leaf = pm_query_leaf(&out->words, i);
        leaf->is_function_word = false;
        leaf->scores = !clause.is_any;
        if (leaf->field != PM_NONE)
            continue;
        if (out->count == PM_CLAUSE_LIMIT) {
            PM_REFUSE(builder, "the query has more than the limit of %d words and phrases",
                      PM_CLAUSE_LIMIT);
            return;
        }
        clause.leaf = i;
        out->clauses[out->count++] = clause;
    }
}

/* Whether some document has a name with these words. */
static bool is_known(pm_builder *builder, pm_slice name)
{
    name = pm_xml_local_name(name);
    size_t count = pm_find_words(&builder->tokens, name);
    bool known = count > 0;
    for (size_t i = 0; known && i < count; i++) {
        pm_slice term = pm_fold(&builder->folder,
                                pm_token_text(name.data, PM_ITEMS(pm_token, &builder->tokens)[i]),
                                PM_TOKEN_HIDDEN);
        uint64_t records = 0;
        for (size_t s = 0; records == 0 && s < pm_snapshot_size(builder->library); s++)
            records = pm_dictionary_find(&pm_snapshot_segment(builder->library, s)->words, term)
                          .doc_count;
        known = pm_cluster_sum(&records, 1, builder->library->cluster, NULL) == 0 && records > 0;
    }
    return known;
}

/* Takes NAME: or @NAME: off the chunk. A name may have a prefix of its own. */
static pm_slice take_scope(pm_builder *builder, pm_slice *chunk, bool before_phrase)
{
    for (size_t end = chunk->size - !before_phrase; end-- > 1;) {
        if (chunk->data[end] != ':' || (end + 1 < chunk->size && chunk->data[end + 1] == '/'))
            continue;
        pm_slice name = pm_slice_from(pm_slice_at(chunk->data, end), *chunk->data == '@');
        if (is_known(builder, name)) {
            *chunk = pm_slice_from(*chunk, end + 1);
            return name;
        }
        if (*name.data > '9' && !memchr(name.data, ':', name.size))
            PM_HINT(builder, "no element or attribute is named '%.*s', so '%.*s' was read as words",
                    PM_SLICE_ARGS(name), PM_SLICE_ARGS(*chunk));
    }
    return pm_slice_of(NULL);
}

static void add_any(pm_clauses *out, pm_builder *builder, pm_slice name)
{
    uint32_t first = pm_query_leaf_count(&out->words);
    pm_build_phrase(builder, pm_xml_local_name(name), PM_NONE, 0);
    add_clauses(out, builder, first,
                (pm_clause){.scope = pm_build_string(builder, name), .is_any = true});
}

/* Returns what follows the next clause. */
static pm_slice parse_clause(pm_clauses *out, pm_builder *builder, pm_slice rest)
{
    pm_slice chunk = {rest.data, 0};
    for (; rest.size > 0 && !pm_space_size(rest) && !pm_quote_size(rest);
         rest = pm_slice_from(rest, 1))
        chunk.size++;
    pm_slice phrase = pm_quote_size(rest) ? pm_quoted_text(rest) : (pm_slice){0};
    pm_slice scope = chunk.size ? take_scope(builder, &chunk, phrase.data) : chunk;
    if (scope.size && pm_slice_equal(chunk, pm_slice_of("*"))) {
        add_any(out, builder, scope);
        return rest;
    }
    if (pm_slice_equal(chunk, pm_slice_of("OR")) || pm_slice_equal(chunk, pm_slice_of("NOT")) ||
        (chunk.size > 1 && (*chunk.data == '-' || strchr("*~", chunk.data[chunk.size - 1]))))
        PM_HINT(builder,
                "an element must hold every word, and there are no operators, so '%.*s' was read "
                "as a word",
                PM_SLICE_ARGS(chunk));

    if (scope.size && chunk.size &&
        (strchr("<>", *chunk.data) || memmem(chunk.data, chunk.size, "..", 2)))
        PM_HINT(builder,
                "there are no ranges here, so '%.*s' was read as words; search has them, after a "
                "load with --record-element",
                PM_SLICE_ARGS(chunk));

    uint32_t first = pm_query_leaf_count(&out->words);
    if (!pm_slice_equal(chunk, pm_slice_of("AND")))
        pm_build_words(builder, chunk, PM_NONE, PM_WHOLE_WORD);
    if (phrase.data) {
        pm_build_phrase(builder, phrase, PM_NONE, 0);
        rest = pm_slice_from(rest, (size_t)(phrase.data + phrase.size - rest.data));
    }
    add_clauses(out, builder, first,
                (pm_clause){.scope = scope.size ? pm_build_string(builder, scope) : PM_NONE});
    return pm_slice_from(rest, pm_quote_size(rest) + pm_space_size(rest));
}

int pm_clauses_parse(pm_clauses *out, const char *text, bool is_name, const pm_snapshot *library,
                     pm_error *err)
{
    pm_builder builder;
    int rc = pm_builder_begin(&builder, &out->words, text, library, err);
    pm_slice rest = pm_buffer_slice(&out->words.text);
    if (rc == 0 && is_name)
        add_any(out, &builder, pm_slice_trim(rest));
    while (rc == 0 && !is_name && rest.size > 0 && !pm_builder_has_failed(&builder))
        rest = parse_clause(out, &builder, rest);
    if (rc == 0 && pm_builder_has_failed(&builder))
        rc = pm_error_forward(err, &builder.error);
    pm_builder_free(&builder);
    return rc;
}

/* Words, numbers, dates and sort keys. An input is a byte of options, and a text. */
#include "fuzz.h"

#include "text/charset.h"
#include "text/collation.h"
#include "text/fields.h"
#include "text/quantity.h"
#include "text/sentence.h"
#include "text/stemmer.h"
#include "text/tokenizer.h"

#include <math.h>

static void check_tokens(const pm_buffer *tokens, pm_slice text)
{
    static pm_stemmer *stemmer;
    REQUIRE(stemmer || pm_stemmer_open(&stemmer, "english", NULL) == 0);
    pm_folder folder = {0};
    for (size_t i = 0; i < PM_COUNT(pm_token, tokens); i++) {
        pm_token token = PM_ITEMS(pm_token, tokens)[i];
        REQUIRE(token.start < pm_token_end(token) && pm_token_end(token) <= text.size);
        pm_slice term = pm_fold(&folder, pm_token_text(text.data, token), pm_token_flags(token));
        REQUIRE(term.size > 0 && term.size <= PM_TERM_LIMIT);
        REQUIRE(pm_stem(stemmer, term).size > 0);
    }
    pm_folder_free(&folder);
}

static void check_words(pm_slice text)
{
    pm_buffer whole = {0}, pieces = {0};
    pm_tokenize(&whole, text.data, text);
    size_t cut = pm_tokenize_cut(text, text.size - text.size / 4);
    REQUIRE(cut <= text.size && is_utf8(pm_slice_at(text.data, cut)));
    pm_tokenize(&pieces, text.data, pm_slice_at(text.data, cut));
    pm_tokenize(&pieces, text.data, pm_slice_from(text, cut));
    check_tokens(&pieces, text);
    pm_tokenize_isbns(&whole, text.data, text);
    check_tokens(&whole, text);
    pieces.size = 0;
    pm_sentence_breaks(&pieces, text);
    PM_FREE_BUFFERS(&whole, &pieces);
}

static void check_values(pm_slice text, bool is_dated)
{
    pm_quantity found = pm_quantity_in(text, is_dated);
    pm_quantity exact = pm_quantity_of(text, is_dated);
    REQUIRE(!isnan(found.value) && !isnan(exact.value));
    REQUIRE(exact.kind == PM_NO_QUANTITY || exact.value <= exact.end);
    REQUIRE(pm_year_in(text).size == 0 || pm_year_in(text).size == 4);
    pm_folder folder = {0};
    pm_buffer key = {0};
    pm_write_sort_key(&key, &folder, pm_slice_of(is_dated ? "class" : "title"), text);
    pm_field_traits(pm_field_key(&key, text));
    pm_folder_free(&folder);
    pm_buffer_free(&key);
}

void fuzz_text(pm_slice input, const char *const *kinds)
{
    (void)kinds;
    uint8_t choice = take_choice(&input);
    pm_buffer repaired = {0};
    bool was_sound = pm_charset_repair(&repaired, input);
    REQUIRE(was_sound == is_utf8(input));
    pm_slice text = was_sound ? input : pm_buffer_slice(&repaired);
    check_words(text);
    check_values(text, choice & 1);
    pm_charset_compose(&repaired, 0);
    REQUIRE(is_utf8(pm_buffer_slice(&repaired)));
    pm_buffer_free(&repaired);
}

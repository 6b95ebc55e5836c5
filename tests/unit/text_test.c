#include "harness.h"

#include "index/term_table.h"
#include "text/characters.h"
#include "text/stemmer.h"
#include "text/words.h"

#include <libstemmer.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

/* Appends the terms of padded text: a space before each word, and a slash before each alternate. */
static void append_terms(pm_buffer *out, pm_slice text)
{
    pm_buffer tokens = {0};
    pm_folder folder = {0};
    pm_tokenize(&tokens, text.data, text);
    for (size_t i = 0; i < PM_COUNT(pm_token, &tokens); i++) {
        pm_token token = PM_ITEMS(pm_token, &tokens)[i];
        PM_PUSH(char, out, token.end &PM_TOKEN_ALTERNATE ? '/' : ' ');
        pm_write_bytes(out,
                       pm_fold(&folder, pm_token_text(text.data, token), pm_token_flags(token)));
    }
    pm_folder_free(&folder);
    pm_buffer_free(&tokens);
}

static void texts_give_their_terms(void)
{
    static const char *const examples[][2] = {
        {"The cat's 2nd_life, (again)", " the cat's/cat 2nd life again"},
        {"北京大学支持XML检索", " 北 京 大 学 支 持 xml 检 索"},
        {"Gödel Go\u0308del GÖDEL", " godel godel godel"},
        {"Łódź Straße Ørsted cœur ﬂute İstanbul", " lodz strasse orsted coeur flute istanbul"},
        {"O’Brien lit l’astronomie",
         " o'brien/obrien/brien lit l'astronomie/lastronomie/astronomie"},
        {"he'll don't O'Brien's 'quoted' dogs'",
         " he'll/he don't/dont o'brien's/o'brien/obrien/brien quoted dogs"},
        {"Stoke-on-Trent", " stoke on trent"},
        {"paleo-\nbotany paleo- \r\n  botany",
         " paleo/paleobotany botany paleo/paleobotany botany"},
        {"end-\n\nStart pre- and post", " end start pre and post"},
        {"quo\u00adkka quo\u00ad\nkka", " quokka quo/quokka kka"},
        {"C, C++ and C#; C++11 a+b page#top notepad++",
         " c c++ and c# c++ 11 a b page top notepad"},
        {"कि की किताब", " कि की किताब"},
        {"กินข้าว", " กิ น ข้ า ว"},
        {"がか ｶﾞ か\u3099", " が か ガ が"},
        {"한국 \u1112\u1161\u11ab", " 한 국 한"},
        {"Ёлка мой мои за\u0301мок", " елка мой мои замок"},
        {"ΟΔΟΣ οδός", " οδοσ οδοσ"},
        {"كَتَبَ كتـــب ٢٠٢٤ שָׁלוֹם", " كتب كتب 2024 שלום"},
        {"ＡＢＣ１ H₂O note² a\u200bb", " abc1 h2o note 2 a b"},
        {"bad\xff"
         "byte",
         " bad byte"},
    };
    pm_buffer text = {0};
    pm_buffer terms = {0};
    for (size_t i = 0; i < PM_LENGTH(examples); i++) {
        pm_buffer_assign(&text, pm_slice_of(examples[i][0]));
        terms.size = 0;
        append_terms(&terms, pm_buffer_slice(&text));
        EXPECT_TEXT(pm_buffer_string(&terms), examples[i][1]);
    }
    pm_buffer_free(&text);
    pm_buffer_free(&terms);
}

static void make_awkward_text(pm_buffer *text, size_t size)
{
    static const char *const atoms[] = {"a",      "C",   "word", "Longerthanakey",
                                        "7",      "s",   "t",    " ",
                                        " ",      " ",   "\n",   "\r\n",
                                        "-",      "-\n", "'",    "’",
                                        "+",      "++",  "#",    ".",
                                        "_",      "é",   "書",   "\u0301",
                                        "\u00ad", "—",   "ก",    "\u2010"};
    text->size = 0;
    size_t kinds = random_below(2) ? PM_LENGTH(atoms) : 11; /* long plain stretches, too */
    while (text->size < size)
        pm_write_bytes(
            text, pm_slice_of(atoms[random_below(random_below(20) ? kinds : PM_LENGTH(atoms))]));
}

static void the_fast_path_agrees_with_the_rules(void)
{
    pm_buffer text = {0};
    pm_buffer fast = {0};
    for (unsigned round = 0; round < 5000; round++) {
        make_awkward_text(&text, 1 + random_below(300));
        pm_token slow[400];
        pm_word_scan scan = {.text = pm_buffer_slice(&text), .next = slow};
        while (scan.at < text.size)
            pm_scan_words(&scan);
        fast.size = 0;
        uint32_t words = pm_tokenize(&fast, text.data, scan.text);
        size_t count = (size_t)(scan.next - slow);
        REQUIRE(count <= text.size && words == count - scan.alternates);
        REQUIRE(pm_slice_equal(pm_buffer_slice(&fast), pm_slice_at(slow, count * sizeof *slow)));
    }
    pm_buffer_free(&text);
    pm_buffer_free(&fast);
}

static void pieces_have_the_terms_of_the_whole(void)
{
    pm_buffer text = {0};
    pm_buffer whole = {0};
    pm_buffer pieces = {0};
    for (unsigned round = 0; round < 300; round++) {
        make_awkward_text(&text, 5000);
        whole.size = pieces.size = 0;
        append_terms(&whole, pm_buffer_slice(&text));
        for (pm_slice rest = pm_buffer_slice(&text); rest.size > 0;) {
            size_t size = pm_tokenize_cut(rest, 500);
            REQUIRE(size > 0 && size <= 500);
            append_terms(&pieces, pm_slice_at(rest.data, size));
            rest = pm_slice_from(rest, size);
        }
        REQUIRE(pm_slice_equal(pm_buffer_slice(&whole), pm_buffer_slice(&pieces)));
    }
    pm_buffer_free(&text);
    pm_buffer_free(&whole);
    pm_buffer_free(&pieces);
}

static void the_term_table_agrees_with_folding(void)
{
    pm_buffer text = {0};
    pm_buffer tokens = {0};
    pm_folder folder = {0};
    pm_term_table table = {0};
    for (unsigned round = 0; round < 200; round++) {
        make_awkward_text(&text, 2000);
        tokens.size = 0;
        pm_tokenize(&tokens, text.data, pm_buffer_slice(&text));
        pm_token *token = PM_ITEMS(pm_token, &tokens);
        size_t count = PM_COUNT(pm_token, &tokens);
        for (size_t i = 0; i < count; i++)
            token[i].end |= round % 3 ? 0 : PM_TOKEN_HIDDEN;
        uint32_t numbers[2100];
        pm_term_table_count(&table, text.data, token, count, numbers);
        for (size_t i = 0; i < count; i++) {
            pm_slice term =
                pm_fold(&folder, pm_token_text(text.data, token[i]), pm_token_flags(token[i]));
            uint32_t alternate = token[i].end & PM_TOKEN_ALTERNATE ? PM_TERM_ALTERNATE : 0;
            REQUIRE(numbers[i] == (pm_term_table_intern(&table, term) | alternate));
            REQUIRE(pm_slice_equal(pm_term_text(&table, numbers[i] & ~PM_TERM_ALTERNATE), term));
        }
    }
    pm_term_table_free(&table);
    pm_folder_free(&folder);
    pm_buffer_free(&text);
    pm_buffer_free(&tokens);
}

static void terms_of_utf16(pm_buffer *terms, const UChar *wide, int32_t length)
{
    char text[64 + PM_PADDING] = "";
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8(text, 64, NULL, wide, length, &status);
    terms->size = 0;
    append_terms(terms, pm_slice_of(text));
}

static void every_letter_matches_its_decomposition(void)
{
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *nfd = unorm2_getNFDInstance(&status);
    pm_buffer composed = {0};
    pm_buffer decomposed = {0};
    for (UChar32 c = 0x80; c < 0x30000; c++) {
        UChar whole[2];
        UChar parts[16];
        int32_t length = 0;
        int32_t part_count = unorm2_getDecomposition(nfd, c, parts, 16, &status);
        pm_char_class class = pm_char_class_of(c);
        if (part_count < 0 || (class != PM_CHAR_LETTER && class != PM_CHAR_SOLO))
            continue;
        U16_APPEND_UNSAFE(whole, length, c);
        terms_of_utf16(&composed, whole, length);
        terms_of_utf16(&decomposed, parts, part_count);
        EXPECT_TEXT(pm_buffer_string(&composed), pm_buffer_string(&decomposed));
    }
    pm_buffer_free(&composed);
    pm_buffer_free(&decomposed);
}

static void long_words_stay_distinct(void)
{
    uint8_t word[300];
    pm_folder first = {0};
    pm_folder second = {0};
    memset(word, 'a', sizeof word);
    pm_slice term = pm_fold(&first, pm_slice_at(word, sizeof word), 0);
    CU_ASSERT(term.size <= PM_TERM_LIMIT);
    word[299] = 'A';
    CU_ASSERT(pm_slice_equal(term, pm_fold(&second, pm_slice_at(word, sizeof word), 0)));
    word[299] = 'b';
    CU_ASSERT(!pm_slice_equal(term, pm_fold(&second, pm_slice_at(word, sizeof word), 0)));
    pm_folder_free(&first);
    pm_folder_free(&second);
}

/* Every ending of three letters, after stems long enough for every step of the algorithm. */
static void the_english_shortcut_changes_no_stem(void)
{
    static const char *const beginnings[] = {"",        "geolog",   "rationalizat",
                                             "abandon", "abandonm", "hopeful"};
    struct sb_stemmer *snowball = sb_stemmer_new("english", "UTF_8");
    pm_stemmer *stemmer;
    REQUIRE(pm_stemmer_open(&stemmer, "english", NULL) == 0);
    for (size_t i = 0; i < PM_LENGTH(beginnings) * 26 * 26 * 26; i++) {
        char word[32];
        int size =
            snprintf(word, sizeof word, "%s%c%c%c", beginnings[i / 26 / 26 / 26],
                     (int)('a' + i / 26 / 26 % 26), (int)('a' + i / 26 % 26), (int)('a' + i % 26));
        const sb_symbol *stem = sb_stemmer_stem(snowball, (const sb_symbol *)word, size);
        REQUIRE(pm_slice_equal(pm_stem(stemmer, pm_slice_of(word)),
                               pm_slice_at(stem, (size_t)sb_stemmer_length(snowball))));
    }
    pm_stemmer_close(stemmer);
    sb_stemmer_delete(snowball);
}

CU_TestInfo text_tests[] = {
    TEST(texts_give_their_terms),
    TEST(the_fast_path_agrees_with_the_rules),
    TEST(pieces_have_the_terms_of_the_whole),
    TEST(the_term_table_agrees_with_folding),
    TEST(every_letter_matches_its_decomposition),
    TEST(long_words_stay_distinct),
    TEST(the_english_shortcut_changes_no_stem),
    CU_TEST_INFO_NULL,
};

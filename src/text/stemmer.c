#include "text/stemmer.h"

#include "base/hash.h"
#include "text/fold.h"

#include <libstemmer.h>
#include <stdlib.h>

struct pm_stemmer {
    struct sb_stemmer *snowball;
    bool is_english;
    uint8_t stem[PM_TERM_LIMIT + PM_PADDING];
};

static int fail_language(const char *language, pm_error *err)
{
    pm_buffer known = {0};
    for (const char **name = sb_stemmer_list(); *name; name++)
        pm_buffer_printf(&known, ", %s", *name);
    int rc = pm_fail(err, PM_EINVAL, "unknown language '%s'; choose from none%s", language,
                     pm_buffer_string(&known));
    pm_buffer_free(&known);
    return rc;
}

int pm_stemmer_open(pm_stemmer **out, const char *language, pm_error *err)
{
    *out = NULL;
    if (strcmp(language, "none") == 0)
        return 0;
    const char **name = sb_stemmer_list();
    while (*name && strcmp(*name, language) != 0)
        name++;
    if (!*name)
        return fail_language(language, err);

    pm_stemmer *stemmer = calloc(1, sizeof *stemmer);
    if (stemmer)
        stemmer->snowball = sb_stemmer_new(language, "UTF_8");
    if (!stemmer || !stemmer->snowball) {
        free(stemmer);
        return pm_fail_memory(err);
    }
    stemmer->is_english = strcmp(language, "english") == 0;
    *out = stemmer;
    return 0;
}

void pm_stemmer_close(pm_stemmer *stemmer)
{
    if (stemmer)
        sb_stemmer_delete(stemmer->snowball);
    free(stemmer);
}

/* Whether the word ends as some suffix of the English algorithm does. Half the words of a large
 * vocabulary do not, and this test costs far less than the algorithm. */
static bool has_english_ending(pm_slice word)
{
    if (word.size < 3)
        return false;
    uint8_t before = word.data[word.size - 2];
    switch (word.data[word.size - 1]) {
    case 's':
    case 'e':
    case 'y':
    case 'i':
        return true;
    case 'c':
        return before == 'i';
    case 'd':
        return before == 'e';
    case 'g':
        return before == 'n';
    case 'l':
        return before == 'a' || before == 'l' || before == 'u';
    case 'm':
        return before == 's';
    case 'n':
        return before == 'o';
    case 'r':
        return before == 'e' || before == 'o';
    case 't':
        return before == 'n' || before == 's';
    default:
        return false;
    }
}

pm_slice pm_stem(pm_stemmer *stemmer, pm_slice term)
{
    if (!stemmer || term.size == 0)
        return term;
    size_t mark = term.data[0] == PM_HIDDEN_MARK;
    pm_slice word = pm_slice_from(term, mark);
    /* A word with an apostrophe reaches its stem through its other spellings. */
    if ((stemmer->is_english && !has_english_ending(word)) || memchr(word.data, '\'', word.size))
        return term;
    const sb_symbol *stem = sb_stemmer_stem(stemmer->snowball, word.data, (int)word.size);
    if (!stem)
        return pm_slice_of(NULL);
    size_t size = (size_t)sb_stemmer_length(stemmer->snowball);
    if (size == 0 || mark + size > PM_TERM_LIMIT)
        return term;
    stemmer->stem[0] = PM_HIDDEN_MARK;
    memcpy(stemmer->stem + mark, stem, size);
    return pm_slice_at(stemmer->stem, mark + size);
}

int pm_stemmer_fingerprint(uint64_t *out, const char *language, pm_error *err)
{
    static const char *const sample[] = {
        "generously", "universities", "organization", "emergency", "pasted",     "added",
        "evening",    "geologist",    "bibliotheken", "haeuser",   "ergebnisse", "heureusement",
        "canciones",  "nazionali",    "bibliotecas",  "kirjastot", "книгами",    "βιβλιοθηκεσ"};
    pm_stemmer *stemmer;
    int rc = pm_stemmer_open(&stemmer, language, err);
    *out = 0;
    for (size_t i = 0; stemmer && i < PM_LENGTH(sample); i++)
        *out = pm_hash_wide(pm_stem(stemmer, pm_slice_of(sample[i])), *out).low;
    pm_stemmer_close(stemmer);
    return rc;
}

#include "text/fold.h"

#include "base/hash.h"
#include "text/characters.h"
#include "text/isbn.h"
#include "text/normal_form.h"
#include "text/tokenizer.h"

#include <inttypes.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

bool pm_is_ascii(pm_slice text)
{
    uint8_t all = 0;
    for (size_t i = 0; i < text.size; i++)
        all |= text.data[i];
    return all < 0x80;
}

static bool is_dropped(UChar32 c, unsigned flags)
{
    if (c <= ' ')
        return true;
    if (!(flags & PM_TOKEN_JOINED))
        return false;
    pm_char_class class = pm_char_class_of(c);
    return class == PM_CHAR_APOSTROPHE || class == PM_CHAR_HYPHEN;
}

static void fold_ascii(pm_buffer *term, pm_slice token, unsigned flags)
{
    uint8_t *out = pm_buffer_reserve(term, token.size);
    if (!out)
        return;
    /* Every byte that a token keeps, but for a capital, has bit 5 set already. */
    for (size_t i = 0; i < token.size; i++) {
        *out = token.data[i] | 0x20;
        out += !(flags & PM_TOKEN_JOINED) || !is_dropped(token.data[i], flags);
    }
    term->size = (size_t)(out - term->data);
}

/* Whether readers leave this mark out when they type. Others, such as the vowels of Devanagari and
 * Thai and the voicing of kana, tell words apart. */
static bool is_optional_mark(UChar32 mark, UChar32 base)
{
    UErrorCode status = U_ZERO_ERROR;
    switch (uscript_getScript(base, &status)) {
    case USCRIPT_LATIN:
    case USCRIPT_GREEK:
    case USCRIPT_HEBREW:
    case USCRIPT_ARABIC:
    case USCRIPT_SYRIAC:
        return true;
    case USCRIPT_CYRILLIC: /* stress, and the dots of yo; short i and yi are letters */
        return mark == 0x0300 || mark == 0x0301 || (mark == 0x0308 && base == 0x0435);
    default:
        return mark == 0x0640 || base < 0x80;
    }
}

/* The usual keyboard spelling of letters that Unicode does not decompose, or NULL. */
static const UChar *respelling(UChar32 c)
{
    static const struct {
        UChar letter, plain[3];
    } letters[] = {{u'æ', u"ae"},       {u'œ', u"oe"}, {u'þ', u"th"}, {u'ø', u"o"}, {u'ł', u"l"},
                   {u'đ', u"d"},        {u'ð', u"d"},  {u'ħ', u"h"},  {u'ı', u"i"}, {u'ŧ', u"t"},
                   {u'ŋ', u"n"},        {u'ƒ', u"f"},  {u'ɓ', u"b"},  {u'ɗ', u"d"}, {u'ƙ', u"k"},
                   {0x0671, u"\u0627"}, /* alef wasla */
                   {0x06a9, u"\u0643"}, /* the Persian kaf and yeh, as the Arabic */
                   {0x06cc, u"\u064a"}};
    for (size_t i = 0; i < PM_LENGTH(letters); i++) {
        if (letters[i].letter == c)
            return letters[i].plain;
    }
    return NULL;
}

static int32_t units(const pm_buffer *wide)
{
    return (int32_t)PM_COUNT(UChar, wide);
}

/* Each step below turns `wide` into `other`, and then swaps the two. */
static void finish_step(pm_folder *folder, int32_t length)
{
    pm_buffer result = folder->other;
    result.size = (size_t)length * sizeof(UChar);
    folder->other = folder->wide;
    folder->other.size = 0;
    folder->wide = result;
}

static void normalize(pm_folder *folder, const UNormalizer2 *(*form)(UErrorCode *))
{
    pm_normalize(&folder->other, form, &folder->wide);
    folder->term.failed |= folder->other.failed;
    finish_step(folder, folder->term.failed ? 0 : units(&folder->other));
}

static void simplify(pm_folder *folder, unsigned flags)
{
    const UChar *in = PM_ITEMS(UChar, &folder->wide);
    int32_t length = units(&folder->wide);
    UChar *out = pm_buffer_reserve(&folder->other, 2 * folder->wide.size);
    int32_t written = 0;
    UChar32 base = 0;
    for (int32_t at = 0; out && at < length;) {
        UChar32 c;
        U16_NEXT(in, at, length, c);
        pm_char_class class = pm_char_class_of(c);
        if (class != PM_CHAR_MARK)
            base = c;
        if (is_dropped(c, flags) || (class == PM_CHAR_MARK && is_optional_mark(c, base)))
            continue;
        if (class == PM_CHAR_APOSTROPHE)
            c = '\'';
        else if (u_isdigit(c))
            c = '0' + u_charDigitValue(c);
        const UChar *plain = respelling(c);
        if (!plain)
            U16_APPEND_UNSAFE(out, written, c);
        while (plain && *plain)
            out[written++] = *plain++;
    }
    folder->term.failed |= !out;
    finish_step(folder, written);
}

static void fold_unicode(pm_folder *folder, pm_slice token, unsigned flags)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = 0;
    UChar *wide = pm_buffer_reserve(&folder->other, token.size * sizeof *wide);
    if (wide) {
        u_strFromUTF8WithSub(wide, (int32_t)token.size, &length, (const char *)token.data,
                             (int32_t)token.size, ' ', NULL, &status);
    }
    folder->term.failed |= !wide;
    finish_step(folder, length);
    /* Compatibility mapping would turn an acute accent into a space and a mark. */
    for (int32_t i = 0; i < length; i++) {
        if (wide[i] == 0x00b4)
            wide[i] = '\'';
    }
    normalize(folder, unorm2_getNFKCCasefoldInstance);
    normalize(folder, unorm2_getNFDInstance);
    simplify(folder, flags);
    normalize(folder, unorm2_getNFCInstance);

    int32_t room = 3 * units(&folder->wide);
    char *out = pm_buffer_reserve(&folder->term, (size_t)room);
    if (out && room > 0) {
        u_strToUTF8(out, room, &length, PM_ITEMS(UChar, &folder->wide), room / 3, &status);
        folder->term.size += (size_t)length;
    }
}

pm_slice pm_fold(pm_folder *folder, pm_slice token, unsigned flags)
{
    pm_buffer *term = &folder->term;
    term->size = 0;
    if (flags & PM_TOKEN_HIDDEN)
        PM_PUSH(uint8_t, term, PM_HIDDEN_MARK);
    if (flags & PM_TOKEN_ISBN)
        pm_buffer_append(term, pm_isbn_find(token, 0).digits, PM_ISBN_DIGITS);
    else if (pm_is_ascii(token))
        fold_ascii(term, token, flags);
    else
        fold_unicode(folder, token, flags);
    if (term->size == 0)
        PM_PUSH(uint8_t, term, '_'); /* a few letters are nothing but a mark */
    if (term->size > PM_TERM_LIMIT) {
        pm_hash128 hash = pm_hash_wide(pm_buffer_slice(term), 0);
        term->size = pm_char_boundary(pm_buffer_slice(term), PM_TERM_KEPT);
        pm_buffer_printf(term, "~%016" PRIx64 "%016" PRIx64 "~", hash.high, hash.low);
    }
    return term->failed ? pm_slice_of(NULL) : pm_buffer_slice(term);
}

void pm_folder_free(pm_folder *folder)
{
    pm_buffer_free(&folder->term);
    pm_buffer_free(&folder->wide);
    pm_buffer_free(&folder->other);
}

unsigned pm_unicode_version(void)
{
    UVersionInfo version;
    u_getUnicodeVersion(version);
    return version[0] * 100U + version[1];
}

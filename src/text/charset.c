#include "text/charset.h"

#include "text/fold.h"
#include "text/normal_form.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <strings.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

static bool open_converter(iconv_t *converter, const char *name)
{
    *converter = iconv_open("UTF-8", strcasecmp(name, "windows-949") == 0 ? "CP949" : name);
    return (intptr_t)*converter != -1;
}

bool pm_charset_exists(const char *name)
{
    iconv_t converter;
    /* Any other failure says nothing of the name, and is for the conversion to report. */
    return *name &&
           (open_converter(&converter, name) ? iconv_close(converter) == 0 : errno != EINVAL);
}

const char *pm_charset_of_mark(pm_slice bytes)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *name = ucnv_detectUnicodeSignature((const char *)bytes.data,
                                                   (int32_t)PM_MIN(bytes.size, 4), NULL, &status);
    /* The signatures of the rarer encodings are too easily something else. */
    return name && strncmp(name, "UTF-", 4) == 0 && strchr("813", name[4]) ? name : NULL;
}

/* Markup starts with ASCII, which in UTF-16 has a zero in every other byte. */
const char *pm_charset_of_markup(pm_slice bytes)
{
    if (bytes.size < 4 || !bytes.data[0] == !bytes.data[1] || !bytes.data[0] != !bytes.data[2] ||
        !bytes.data[1] != !bytes.data[3] || !memchr(bytes.data, '<', PM_MIN(bytes.size, 64)))
        return NULL;
    return bytes.data[0] ? "UTF-16LE" : "UTF-16BE";
}

/* The bytes that are not ASCII, with what is near them on their lines. The rest is the same in
 * every encoding, and would drown them. */
static size_t gather_evidence(char *sample, size_t room, pm_slice bytes)
{
    enum { CONTEXT = 60, ESCAPE = 0x1b };
    size_t size = 0;
    for (size_t at = 0, start = 0, end = 0; at < bytes.size && size < room; at++) {
        if (bytes.data[at] >= 0x80 || bytes.data[at] == ESCAPE) {
            start = PM_MAX(start, at - PM_MIN(at, CONTEXT));
            end = at + CONTEXT;
        }
        for (; at < end && start <= at && size < room; start++)
            sample[size++] = (char)bytes.data[start];
        if (bytes.data[at] == '\n')
            start = end = at + 1;
    }
    return size;
}

const char *pm_charset_superset(const char *name)
{
    static const char *const supersets[][2] = {
        {"US-ASCII", "windows-1252"},     {"ISO-8859-1", "windows-1252"},
        {"ISO-8859-9", "windows-1254"},   {"ISO-8859-8-I", "windows-1255"},
        {"TIS-620", "windows-874"},       {"GB2312", "GB18030"},
        {"GB_2312-80", "GB18030"},        {"GBK", "GB18030"},
        {"Shift_JIS", "windows-31j"},     {"EUC-KR", "windows-949"},
        {"KS_C_5601-1987", "windows-949"}};
    for (size_t i = 0; name && i < PM_LENGTH(supersets); i++) {
        if (strcasecmp(name, supersets[i][0]) == 0)
            return supersets[i][1];
    }
    return name;
}

void pm_charset_guess(char name[PM_CHARSET_NAME_SIZE], pm_slice bytes)
{
    enum { NO_EVIDENCE = 10 }; /* ICU's confidence in an encoding that merely fits */
    char sample[8 * PM_KIB];   /* all that ICU reads */
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, sample, (int32_t)gather_evidence(sample, sizeof sample, bytes),
                   &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    *name = '\0';
    for (int32_t i = 0;
         !*name && i < count && ucsdet_getConfidence(matches[i], &status) > NO_EVIDENCE; i++) {
        const char *found = ucsdet_getName(matches[i], &status);
        if (strncmp(found, "UTF", 3) != 0)
            snprintf(name, PM_CHARSET_NAME_SIZE, "%s", pm_charset_superset(found));
    }
    ucsdet_close(detector);
}

int pm_append_text(void *buffer, pm_slice text, pm_error *err)
{
    pm_write_bytes(buffer, text);
    return ((pm_buffer *)buffer)->failed ? pm_fail_memory(err) : 0;
}

int pm_charset_convert(pm_slice bytes, const char *name, pm_text_sink sink, void *context,
                       pm_error *err)
{
    iconv_t converter;
    if (!open_converter(&converter, name))
        return errno == EINVAL ? pm_fail(err, PM_EINVAL, "this system cannot convert from %s", name)
                               : pm_fail_system(err, name, "convert");
    char *in = (char *)bytes.data;
    size_t in_left = bytes.size;
    size_t line = 1;
    int rc = 0;
    for (bool flushed = false; rc == 0 && !flushed;) {
        char piece[32 * PM_KIB];
        char *out = piece;
        size_t out_left = sizeof piece;
        flushed = in_left == 0; /* some converters hold a letter back, in case a mark follows */
        bool failed =
            iconv(converter, flushed ? NULL : &in, &in_left, &out, &out_left) == (size_t)-1 &&
            errno != E2BIG;
        for (const char *at = piece; at < out; at++)
            line += *at == '\n';
        rc = failed ? pm_fail(err, PM_EINVAL, "line %zu (byte %zu) is not %s text", line,
                              bytes.size - in_left + 1, name)
                    : sink(context, pm_slice_at(piece, (size_t)(out - piece)), err);
    }
    iconv_close(converter);
    return rc;
}

static bool append_checked(pm_buffer *out, pm_slice bytes, bool escapes)
{
    bool is_sound = true;
    for (size_t at = 0; at < bytes.size;) {
        size_t start = at;
        UChar32 c;
        U8_NEXT(bytes.data, at, bytes.size, c);
        is_sound &= c >= 0;
        if (c >= 0 || !escapes)
            pm_write_bytes(out, c >= 0 ? pm_slice_at(bytes.data + start, at - start)
                                       : PM_REPLACEMENT_CHARACTER);
        for (; c < 0 && escapes && start < at; start++)
            pm_buffer_printf(out, "%%%02X", bytes.data[start]);
    }
    return is_sound;
}

bool pm_charset_repair(pm_buffer *out, pm_slice bytes)
{
    return append_checked(out, bytes, false);
}

void pm_charset_escape(pm_buffer *out, pm_slice bytes)
{
    append_checked(out, bytes, true);
}

void pm_charset_compose(pm_buffer *text, size_t from)
{
    enum { MOST_GROWTH = 3 }; /* of NFC, and again of UTF-8 against UTF-16 */
    pm_slice given = pm_slice_from(pm_buffer_slice(text), from);
    /* The combining accents start with these bytes. */
    if (given.size > INT32_MAX / (MOST_GROWTH * MOST_GROWTH) ||
        !(memchr(given.data, 0xcc, given.size) || memchr(given.data, 0xcd, given.size)))
        return;
    int32_t size = (int32_t)given.size;
    pm_buffer wide = {0}, composed = {0};
    UErrorCode status = U_ZERO_ERROR;
    int32_t units = 0;
    if (pm_buffer_reserve(&wide, given.size * sizeof(UChar)))
        u_strFromUTF8(PM_ITEMS(UChar, &wide), size, &units, (const char *)given.data, size,
                      &status);
    wide.size = U_SUCCESS(status) ? (size_t)units * sizeof(UChar) : 0;
    pm_normalize(&composed, unorm2_getNFCInstance, &wide);
    text->failed |= wide.failed || composed.failed;
    units = (int32_t)PM_COUNT(UChar, &composed);
    if (units > 0 && pm_buffer_reserve(text, (size_t)units * MOST_GROWTH)) {
        u_strToUTF8((char *)text->data + from, units * MOST_GROWTH, &size,
                    PM_ITEMS(UChar, &composed), units, &status);
        text->size = from + (size_t)size;
    }
    PM_FREE_BUFFERS(&wide, &composed);
}

#include "html/decoding.h"

#include "html/lexer.h"
#include "html/scan.h"

#include <stdio.h>
#include <strings.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

enum { ESCAPE = 0x1b };

/* Characters outside ASCII, when the bytes are read as UTF-8. */
typedef struct {
    size_t sound, malformed;
} utf8_tally;

static utf8_tally tally_utf8(pm_slice bytes)
{
    utf8_tally tally = {0};
    for (size_t at = 0; at < bytes.size;) {
        uint64_t foreign = 0;
#pragma GCC unroll 4
        for (unsigned i = 0; i < 64; i += PM_CHUNK)
            foreign |= (uint64_t)pm_chunk_bits(pm_chunk_at(bytes.data + at + i)) << i;
        if (!foreign) {
            at += 64;
            continue;
        }
        for (at += (size_t)__builtin_ctzll(foreign); at < bytes.size && bytes.data[at] >= 0x80;) {
            UChar32 c;
            U8_NEXT(bytes.data, at, bytes.size, c);
            tally.sound += c >= 0;
            tally.malformed += c < 0;
        }
    }
    return tally;
}

/* The encoding that a label stands for on the web, where several mean a larger one; or NULL. */
static const char *encoding_of_label(pm_slice label)
{
    char spelt[PM_CHARSET_NAME_SIZE];
    label = pm_slice_from(label, pm_slice_skip(label, 0, " \t\r\n=\"'"));
    snprintf(spelt, sizeof spelt, "%.*s", PM_SLICE_ARGS(label));
    spelt[strcspn(spelt, " \t\r\n;,/?>\"'")] = '\0';
    UErrorCode status = U_ZERO_ERROR;
    const char *name = ucnv_getStandardName(spelt, "MIME", &status);
    name = name ? name : ucnv_getStandardName(spelt, "IANA", &status);
    name = name ? name : ucnv_getAlias(spelt, 0, &status);
    return pm_charset_superset(name);
}

static const char *encoding_after(pm_slice text, const char *word)
{
    pm_slice label = pm_html_after(text, word);
    return label.data ? encoding_of_label(label) : NULL;
}

/* A declaration that could be read as ASCII is false if it names any other kind of encoding. */
static const char *if_it_keeps_ascii(const char *name)
{
    static const char sample[] = "<meta a+b>";
    char converted[4 * sizeof sample] = "";
    UErrorCode status = U_ZERO_ERROR;
    if (name)
        ucnv_convert("UTF-8", name, converted, sizeof converted, sample, -1, &status);
    return U_SUCCESS(status) && strcmp(converted, sample) == 0 ? name : NULL;
}

static const char *declared_in_page(pm_slice bytes)
{
    const char *name = NULL;
    pm_html_lexer lexer = pm_html_lexer_of(bytes, false);
    if (lexer.is_xml) {
        const uint8_t *close = pm_scan_for(lexer.at, lexer.end, '>');
        pm_slice declaration = pm_slice_at(bytes.data, (size_t)(close - bytes.data));
        name = if_it_keeps_ascii(encoding_after(declaration, "encoding"));
    }
    for (pm_html_token token; !name && pm_html_next(&lexer, &token);) {
        if (token.kind != PM_HTML_START_TAG || token.tag != PM_TAG_META)
            continue;
        if (pm_html_has(&token, PM_ATTRIBUTE_CHARSET))
            name = encoding_of_label(pm_html_value(&token, PM_ATTRIBUTE_CHARSET));
        else if (pm_html_equals(pm_html_value(&token, PM_ATTRIBUTE_HTTP_EQUIV), "content-type"))
            name = encoding_after(pm_html_value(&token, PM_ATTRIBUTE_CONTENT), "charset");
        name = if_it_keeps_ascii(name);
    }
    return name;
}

static const char *declared_in_header(pm_slice content_type)
{
    if (content_type.size == 0)
        return NULL;
    bool is_bare = !memchr(content_type.data, '/', content_type.size);
    return if_it_keeps_ascii(is_bare ? encoding_of_label(content_type)
                                     : encoding_after(content_type, "charset"));
}

static bool is_binary(pm_slice bytes)
{
    size_t sample = PM_MIN(bytes.size, PM_KIB);
    size_t controls = 0;
    for (size_t at = 0; at < sample; at++)
        controls += bytes.data[at] < '\t' || (bytes.data[at] > '\r' && bytes.data[at] < ESCAPE);
    return controls > 2 + sample / 32;
}

/* Returns NULL if the bytes will do as they are. */
static const char *choose_encoding(pm_html_decoded *out, pm_slice bytes, pm_slice content_type)
{
    utf8_tally tally = tally_utf8(bytes);
    bool may_shift = tally.sound == 0 && memchr(bytes.data, ESCAPE, bytes.size); /* ISO 2022 */
    if (tally.malformed == 0 && !may_shift)
        return NULL;
    if (tally.sound > 8 * tally.malformed)
        return "UTF-8";
    const char *name = declared_in_header(content_type);
    if (!name || strcmp(name, "UTF-8") == 0) {
        const char *own = declared_in_page(bytes);
        name = own ? own : name;
    }
    if (name && (strcmp(name, "UTF-8") != 0 || tally.sound >= tally.malformed))
        return name;
    out->is_guessed = true;
    pm_charset_guess(out->encoding, bytes);
    name = encoding_of_label(pm_slice_of(out->encoding));
    return name ? name : "windows-1252";
}

/* ICU, since iconv stops at a stray byte, and a page is not to be lost to one. */
static int convert_leniently(pm_buffer *out, pm_slice bytes, const char *name, pm_error *err)
{
    size_t most = U8_MAX_LENGTH * bytes.size + 1;
    char *room = pm_buffer_reserve(out, most);
    if (!room)
        return pm_fail_memory(err);
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = ucnv_convert("UTF-8", name, room, (int32_t)most, (const char *)bytes.data,
                                (int32_t)bytes.size, &status);
    if (U_FAILURE(status))
        return pm_fail(err, PM_EINVAL, "cannot convert from %s: %s", name, u_errorName(status));
    out->size = (size_t)size;
    return 0;
}

int pm_html_decode(pm_html_decoded *out, pm_slice bytes, const char *encoding,
                   pm_slice content_type, pm_error *err)
{
    const char *name = pm_charset_of_mark(bytes);
    bool is_users = !name && encoding;
    out->is_guessed = !name && !encoding && pm_charset_of_markup(bytes);
    if (!name)
        name = encoding ? encoding : pm_charset_of_markup(bytes);
    if (!name && is_binary(bytes))
        return pm_fail(err, PM_EINVAL, "not a web page: it holds binary data");
    if (!name)
        name = choose_encoding(out, bytes, content_type);
    snprintf(out->encoding, sizeof out->encoding, "%s", name ? name : "UTF-8");

    int rc = 0;
    out->converted.size = 0;
    if (is_users)
        rc = pm_charset_convert(bytes, name, pm_append_text, &out->converted, err);
    else if (name)
        rc = convert_leniently(&out->converted, bytes, name, err);
    out->text = name ? pm_buffer_slice(&out->converted) : bytes;
    if (pm_slice_starts(out->text, PM_BYTE_ORDER_MARK))
        out->text = pm_slice_from(out->text, PM_BYTE_ORDER_MARK.size);
    return rc;
}

#include "text/charset.h"

#include "text/fold.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <uchardet.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

static bool open_converter(iconv_t *converter, const char *name)
{
    *converter = iconv_open("UTF-8", name);
    return (intptr_t)*converter != -1;
}

bool pm_charset_exists(const char *name)
{
    iconv_t converter;
    return *name && open_converter(&converter, name) && iconv_close(converter) == 0;
}

const char *pm_charset_of_mark(pm_slice bytes)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *name = ucnv_detectUnicodeSignature((const char *)bytes.data,
                                                   (int32_t)PM_MIN(bytes.size, 4), NULL, &status);
    /* The signatures of the rarer encodings are too easily something else. */
    return name && strncmp(name, "UTF-", 4) == 0 && strchr("813", name[4]) ? name : NULL;
}

void pm_charset_guess(char name[PM_CHARSET_NAME_SIZE], pm_slice bytes)
{
    /* uchardet is slow, so it sees at most this much, from shortly before the first evidence. */
    const size_t sample = 256 * PM_KIB;
    while (bytes.size > sample && pm_is_ascii(pm_slice_at(bytes.data, sample / 8)))
        bytes = pm_slice_from(bytes, sample / 8);
    bytes.size = PM_MIN(bytes.size, sample);
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, (const char *)bytes.data, bytes.size);
    uchardet_data_end(detector);
    snprintf(name, PM_CHARSET_NAME_SIZE, "%s", uchardet_get_charset(detector));
    uchardet_delete(detector);
}

int pm_charset_convert(pm_slice bytes, const char *name, pm_text_sink sink, void *context,
                       pm_error *err)
{
    iconv_t converter;
    if (!open_converter(&converter, name))
        return pm_fail(err, PM_EINVAL, "this system cannot convert from %s", name);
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

void pm_charset_escape(pm_buffer *out, pm_slice bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        size_t start = at;
        UChar32 c;
        U8_NEXT(bytes.data, at, bytes.size, c);
        if (c >= 0)
            pm_buffer_append(out, bytes.data + start, at - start);
        for (; c < 0 && start < at; start++)
            pm_buffer_printf(out, "%%%02X", bytes.data[start]);
    }
}

/* Turning bytes into UTF-8: iconv converts, and ICU names what is undeclared. */
#ifndef PM_TEXT_CHARSET_H
#define PM_TEXT_CHARSET_H

#include "base/buffer.h"
#include "base/error.h"

enum { PM_CHARSET_NAME_SIZE = 48 };

#define PM_BYTE_ORDER_MARK pm_slice_of("\xef\xbb\xbf")
#define PM_REPLACEMENT_CHARACTER pm_slice_of("\xef\xbf\xbd")

bool pm_charset_exists(const char *name);

/* The encoding that a leading byte-order mark declares, or NULL. */
const char *pm_charset_of_mark(pm_slice bytes);

/* The UTF-16 that HTML or XML without such a mark shows itself to be in, or NULL. */
const char *pm_charset_of_markup(pm_slice bytes);

/* The larger encoding that files which go by this name are really in; or the name. */
const char *pm_charset_superset(const char *name);

/* Writes ICU's guess among the encodings that are not Unicode, which is empty if it has none. */
void pm_charset_guess(char name[PM_CHARSET_NAME_SIZE], pm_slice bytes);

typedef int (*pm_text_sink)(void *context, pm_slice text, pm_error *err);

/* One for a pm_buffer. */
int pm_append_text(void *buffer, pm_slice text, pm_error *err);

/* Hands the UTF-8 to `sink` piece by piece. PM_EINVAL names the first byte that is not text. */
int pm_charset_convert(pm_slice bytes, const char *name, pm_text_sink sink, void *context,
                       pm_error *err);

/* Appends any bytes as UTF-8, writing U+FFFD for each that is not. Returns false if it had to. */
bool pm_charset_repair(pm_buffer *out, pm_slice bytes);

/* Joins accents to their letters (NFC) in the UTF-8 from `from` on. */
void pm_charset_compose(pm_buffer *text, size_t from);

/* Appends any bytes as UTF-8, writing %XX for each that is not. */
void pm_charset_escape(pm_buffer *out, pm_slice bytes);

#endif

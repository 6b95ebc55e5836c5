/* What each Unicode character does in a word. */
#ifndef PM_TEXT_CHARACTERS_H
#define PM_TEXT_CHARACTERS_H

#include "base/bytes.h"

typedef enum {
    PM_CHAR_SEPARATOR = 1,
    PM_CHAR_LETTER, /* or digit */
    PM_CHAR_SOLO,   /* a token by itself: the letters of scripts without spaces */
    PM_CHAR_MARK,   /* belongs to the character before it, as do invisible ones */
    PM_CHAR_APOSTROPHE,
    PM_CHAR_HYPHEN
} pm_char_class;

typedef struct {
    pm_char_class class;
    uint32_t size; /* bytes */
} pm_char;

pm_char_class pm_char_class_of(int32_t code_point);

/* The character at `offset`. A malformed byte is a separator, and so, of size 0, is the end. */
pm_char pm_char_at(pm_slice text, size_t offset);

/* Whether one UTF-8 character is a C0 or C1 control, or DEL. */
static inline bool pm_is_control(pm_slice c)
{
    return c.data[0] < ' ' || c.data[0] == 0x7f ||
           (c.size == 2 && c.data[0] == 0xc2 && c.data[1] < 0xa0);
}

/* The largest offset up to `offset` that is not inside a UTF-8 sequence. */
size_t pm_char_boundary(pm_slice text, size_t offset);

#endif

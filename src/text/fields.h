/* Field names, which ignore case, and what the well-known ones mean. */
#ifndef PM_TEXT_FIELDS_H
#define PM_TEXT_FIELDS_H

#include "base/buffer.h"

enum {
    PM_FIELD_KNOWN = 1 << 0, /* always spelt in lower case */
    PM_FIELD_TITLE = 1 << 1,
    PM_FIELD_PROSE = 1 << 2,      /* too long to sort or count by, so it has no column */
    PM_FIELD_HIDDEN = 1 << 3,     /* bare words do not search it */
    PM_FIELD_PROVENANCE = 1 << 4, /* says where a record came from, and is not its content */
    PM_FIELD_ISBN = 1 << 5
};

/* The key by which a UTF-8 name is compared: the name itself, or else a copy in `scratch`. */
pm_slice pm_field_key(pm_buffer *scratch, pm_slice name);

/* A key is at most so many times as long as its name. */
enum { PM_KEY_GROWTH = 3 };

/* Writes the key into `room`, which holds the most that it can need. */
pm_slice pm_field_key_in(uint8_t *room, pm_slice name);

/* The PM_FIELD_* flags of a key. */
unsigned pm_field_traits(pm_slice key);

/* Whether the key says that the field holds dates or years, as `date_issued` does. */
bool pm_field_is_dated(pm_slice key);

#endif

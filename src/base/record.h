/* A record as bytes: the same on its way to a query processor and in storage.
 *
 * A head says which record it is. Its body is a run of fragments, each a value or, when a value is
 * too long for one piece, a part of it:
 *
 *     varint (name size << 3 | is note << 2 | continues << 1 | kind), name, varint size, text
 */
#ifndef PM_BASE_RECORD_H
#define PM_BASE_RECORD_H

#include "base/buffer.h"
#include "pressmark/types.h"

enum { PM_ID_LIMIT = 8192, PM_FIELD_NAME_LIMIT = 4096 };

/* Load order. Every reading of a source takes the next number; `place` rises within it. */
typedef struct {
    uint64_t reading, place;
} pm_order;

static inline int pm_order_compare(pm_order a, pm_order b)
{
    return a.reading != b.reading ? PM_COMPARE(a.reading, b.reading) : PM_COMPARE(a.place, b.place);
}

enum {
    PM_RECORD_DERIVED_ID = 1 << 0, /* the id was made from the content */
    PM_RECORD_SIGHTING = 1 << 1,   /* the library has this very record, so the body is left out */
    PM_RECORD_EDITED = 1 << 2,     /* its content hash is still that of what was loaded */
    PM_RECORD_MOVED = 1 << 3,      /* the library had it from a file that is gone */
    PM_RECORD_PATH_ID = 1 << 4,    /* it is a whole file, whose path is its id */
    PM_RECORD_DELETION = 1 << 5,   /* it says that its id has no record; it is never committed */
    PM_RECORD_FIRST_PART = 1 << 6, /* of a document that is too large for one record */
    PM_RECORD_LATER_PART = 1 << 7, /* its id is that of the first, a # and its number from 2 */
    PM_RECORD_TIME_SHIFT = 8       /* above the flags: its time, where the newest of an id wins */
};

typedef struct {
    pm_slice id;
    pm_order order;
    uint64_t source; /* the number of the first reading of its source */
    uint64_t loaded_at;
    uint64_t content_hash;
    uint64_t flags;       /* PM_RECORD_* */
    uint64_t filed_under; /* 1 + the class that a load gave it, which the hash leaves out; or 0 */
} pm_record_head;

typedef struct {
    pm_slice name, text;
    pm_value_kind kind;
    bool continues; /* the value of the fragment before it */
    bool is_note;   /* no value, but says that the field has been edited */
} pm_fragment;

/* The most text in a fragment. Only a word longer than this is cut in two. */
#define PM_PIECE_SIZE (64 * PM_KIB)

/* A note of this name, which no field can have, carries an XML record's outline to its processor.
 * The outline is then kept beside the row, and not in the body. */
#define PM_OUTLINE_NAME pm_slice_of("\xff")

static inline bool pm_is_outline(bool is_note, pm_slice text)
{
    return is_note && text.size > 0;
}

/* The id of the first part, from that of a later one. */
static inline pm_slice pm_first_part_id(pm_slice id)
{
    const uint8_t *mark = memrchr(id.data, '#', id.size);
    return mark ? pm_slice_at(id.data, (size_t)(mark - id.data)) : id;
}

/* The bytes of a fragment before its text. */
size_t pm_fragment_head_size(size_t name_size, size_t text_size);

void pm_write_head(pm_buffer *out, const pm_record_head *head);
pm_record_head pm_read_head(pm_reader *in);

void pm_write_fragment(pm_buffer *out, const pm_fragment *fragment);
pm_fragment pm_read_fragment(pm_reader *in);

/* Appends the values of a record as a body. */
void pm_record_encode(pm_buffer *body, const pm_record *record);

/* Decodes a whole body into one allocation, for free(). Returns 0, PM_ECORRUPT or PM_ENOMEM. */
int pm_record_decode(pm_record **out, pm_slice id, pm_slice body);

#endif

/* Archives and compressed files, through libarchive, a member at a time. Messages are as a
 * reader's. */
#ifndef PM_INPUT_UNPACKER_H
#define PM_INPUT_UNPACKER_H

#include "input/reader.h"

typedef enum {
    PM_PACKED_ZIP, /* its content is all there, for its directory is at its end */
    PM_PACKED_TAR,
    PM_PACKED_STREAM /* bzip2, xz or zstd */
} pm_packing;

/* It starts as {content, packing}, and must not move. */
typedef struct {
    pm_content *content;
    pm_packing packing;
    struct archive *archive;
    unsigned damaged;              /* members */
    uint64_t members;              /* that have been entered */
    bool is_encrypted, has_failed; /* of the member in hand */
    pm_error failure;              /* of the content */
} pm_unpacking;

/* Moves to the next member that is no folder. Returns 1, 0 at the end, or an error. The name lasts
 * until the next call. */
int pm_unpack_next(pm_entry *entry, pm_unpacking *unpacker, pm_error *err);

/* A pm_pull_fn for that member, whose context is the unpacker. */
int pm_unpack_bytes(pm_buffer *into, void *context, size_t size, pm_error *err);

void pm_unpack_close(pm_unpacking *unpacker);

static inline bool pm_is_zip(pm_slice start)
{
    return pm_slice_starts(start, pm_slice_of("PK\3\4")) ||
           pm_slice_starts(start, pm_slice_of("PK\5\6"));
}

#endif

/* Reads a posting list. A cursor only moves forward; past the end, and after damage, `doc` is
 * PM_NO_DOC. It is opened before its first record, and decodes a block only on entering it. */
#ifndef PM_INDEX_CURSOR_H
#define PM_INDEX_CURSOR_H

#include "index/postings.h"
#include "store/part.h"

typedef struct {
    pm_part *part;
    pm_term term;
    uint32_t doc_limit;
    uint32_t block_count;
    const uint8_t *last_docs, *skips;
    pm_slice blocks, positions;

    /* The block that has been entered; none while `size` is 0. */
    uint32_t block, size, at;
    uint32_t doc; /* docs[at] */
    uint32_t docs[PM_BLOCK + 8];
    const uint8_t *packed_freqs, *title_bits;
    unsigned freq_width;
    uint32_t freq_base; /* what is added to a packed frequency */

    /* Its positions, made ready when they are first asked for. */
    bool positions_ready;
    uint32_t position_starts[PM_BLOCK + 9];
    pm_reader groups;
    uint32_t group_end; /* the index after the last position of the group in hand */
    const uint8_t *group;
    unsigned group_width;
} pm_cursor;

/* `doc_limit` is the number of records in the segment. */
void pm_cursor_open(pm_cursor *cursor, pm_part *part, const pm_term *term, uint32_t doc_limit);

/* Stands on the first record of a block. Returns false at the end. */
bool pm_cursor_enter(pm_cursor *cursor, uint32_t block);

/* No record of the block is above this; the skip table makes it exact. */
PM_INLINE uint32_t pm_cursor_block_last(const pm_cursor *cursor, uint32_t block)
{
    return cursor->last_docs ? pm_load_u32(cursor->last_docs + block * sizeof(uint32_t))
                             : cursor->doc_limit - 1;
}

/* The first block from `block` on that may hold `doc` or a later record, or `block_count`. */
uint32_t pm_cursor_find_block(const pm_cursor *cursor, uint32_t block, uint32_t doc);

/* All zeros for a list without a skip table. */
PM_INLINE pm_skip pm_cursor_skip(const pm_cursor *cursor, uint32_t block)
{
    pm_skip skip = {0};
    if (cursor->skips)
        memcpy(&skip, cursor->skips + block * sizeof skip, sizeof skip);
    return skip;
}

/* Moves to the next record, and returns it. */
PM_INLINE uint32_t pm_cursor_next(pm_cursor *cursor)
{
    if (++cursor->at < cursor->size)
        return cursor->doc = cursor->docs[cursor->at];
    pm_cursor_enter(cursor, cursor->block + (cursor->size > 0));
    return cursor->doc;
}

/* Moves to the first record at or after `doc`, unless it is there already, and returns it. */
PM_INLINE uint32_t pm_cursor_seek(pm_cursor *cursor, uint32_t doc)
{
    while (cursor->size == 0 || cursor->docs[cursor->size - 1] < doc) {
        uint32_t from = cursor->block + (cursor->size > 0);
        if (!pm_cursor_enter(cursor, pm_cursor_find_block(cursor, from, doc)))
            return PM_NO_DOC;
    }
    uint32_t at = cursor->at;
    while (at + 8 < cursor->size && cursor->docs[at + 8] < doc)
        at += 8;
    while (cursor->docs[at] < doc)
        at++;
    cursor->at = at;
    return cursor->doc = cursor->docs[at];
}

PM_INLINE uint32_t pm_cursor_freq(const pm_cursor *cursor)
{
    return cursor->freq_base +
           (uint32_t)pm_packed_get(cursor->packed_freqs, cursor->at, cursor->freq_width);
}

PM_INLINE bool pm_cursor_in_title(const pm_cursor *cursor)
{
    return cursor->title_bits && cursor->title_bits[cursor->at / 8] >> (cursor->at % 8) & 1;
}

/* Reads `count` position gaps, from the record's `first` on and into later records of its block.
 * Gaps too are read only forward, so the caller keeps what it needs twice. */
void pm_cursor_gaps(pm_cursor *cursor, uint32_t first, uint32_t count, uint32_t *gaps);

/* Replaces `positions` with the record's, as uint32_t. Once for each record. */
void pm_cursor_positions(pm_cursor *cursor, pm_buffer *positions);

#endif

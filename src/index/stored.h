/* Stored text: the bodies of records, end to end, compressed in blocks of one size. It has parts of
 * its own, so that merging postings need not rewrite it. */
#ifndef PM_INDEX_STORED_H
#define PM_INDEX_STORED_H

#include "index/table.h"

/* A part of stored text, as the manifest lists it. */
typedef struct {
    uint64_t part, bytes;
    uint64_t text_size; /* before compression */
} pm_stored_entry;

/* Where a record's body is. */
typedef struct {
    uint64_t part, offset, size;
} pm_stored_place;

/* Starts as {.target = ...}; its part is made when the first body comes. */
typedef struct {
    pm_part_target target;
    pm_part_writer *part;
    void *compressor;
    uint64_t text_size;
    pm_buffer block, compressed;
    pm_table_writer blocks;
} pm_stored_writer;

/* Adds to the body at `place`, which starts as {0}. */
int pm_stored_append(pm_stored_writer *writer, pm_stored_place *place, pm_slice bytes,
                     pm_error *err);

/* Appends a pm_stored_entry to `entries` if anything was written, and starts afresh. */
int pm_stored_finish(pm_stored_writer *writer, pm_buffer *entries, pm_error *err);
void pm_stored_writer_free(pm_stored_writer *writer);

typedef struct {
    pm_stored_entry entry;
    pm_part *part;
    pm_table blocks;
} pm_stored;

/* Returns false if memory runs out. Close its part when done. */
bool pm_stored_open(pm_stored *stored, pm_store *store, unsigned partition, pm_stored_entry entry,
                    pm_damage *damage);

/* Keeps the last block that it decompressed. For one thread; it starts as {0}. */
typedef struct {
    void *decompressor;
    uint64_t part, block_number;
    pm_buffer block; /* has failed if memory ran out */
} pm_stored_reader;

/* Takes the next bytes of the body at `place`, and moves `place` past them. They are valid until
 * the next call. Nothing comes at the end, after damage, or when memory has run out. */
pm_slice pm_stored_next(pm_stored_reader *reader, const pm_stored *stored, pm_stored_place *place);
void pm_stored_reader_free(pm_stored_reader *reader);

#endif

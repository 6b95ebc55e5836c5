#include "index/stored.h"

#include <zstd.h>

/* The table of blocks holds each one's address, with its compressed size in the low bits. */
enum { BLOCK_SIZE = 64 << 10, SIZE_BITS = 17 };

/* Level 1, looking only for long, recent matches: nearly as fast as LZ4, and a sixth smaller. */
enum { COMPRESSION_LEVEL = 1, SHORTEST_MATCH = 7, HASH_TABLE_BITS = 9 };

static void put_block(pm_stored_writer *writer, pm_slice block)
{
    size_t room = ZSTD_compressBound(BLOCK_SIZE);
    uint8_t *out = pm_buffer_reserve(&writer->compressed, room);
    size_t size = out ? ZSTD_compress2(writer->compressor, out, room, block.data, block.size) : 0;
    if (!out || ZSTD_isError(size)) {
        pm_part_note_memory(writer->part, true);
        return;
    }
    uint64_t address = pm_part_append(writer->part, &(pm_slice){out, size}, 1);
    pm_numbers_add(&writer->blocks, writer->part, address << SIZE_BITS | size);
}

static int start_part(pm_stored_writer *writer, pm_error *err)
{
    if (!writer->compressor)
        writer->compressor = ZSTD_createCCtx();
    if (!writer->compressor)
        return pm_fail_memory(err);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_minMatch, SHORTEST_MATCH);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_hashLog, HASH_TABLE_BITS);
    return pm_part_writer_open(&writer->part, &writer->target, err);
}

int pm_stored_append(pm_stored_writer *writer, pm_stored_place *place, pm_slice bytes,
                     pm_error *err)
{
    if (bytes.size == 0)
        return 0;
    int rc = writer->part ? 0 : start_part(writer, err);
    if (rc < 0)
        return rc;
    if (place->size == 0)
        *place = (pm_stored_place){pm_part_writer_number(writer->part), writer->text_size, 0};
    place->size += bytes.size;
    writer->text_size += bytes.size;

    while (bytes.size > 0) {
        size_t taken = PM_MIN(bytes.size, BLOCK_SIZE - writer->block.size);
        pm_buffer_append(&writer->block, bytes.data, taken);
        bytes = pm_slice_from(bytes, taken);
        if (writer->block.size == BLOCK_SIZE) {
            put_block(writer, pm_buffer_slice(&writer->block));
            writer->block.size = 0;
        }
    }
    return writer->block.failed ? pm_fail_memory(err) : pm_part_writer_status(writer->part, err);
}

int pm_stored_finish(pm_stored_writer *writer, pm_buffer *entries, pm_error *err)
{
    if (!writer->part)
        return 0;
    if (writer->block.size > 0)
        put_block(writer, pm_buffer_slice(&writer->block));
    pm_numbers_finish(&writer->blocks, writer->part, "blocks");
    pm_stored_entry entry = {pm_part_writer_number(writer->part), 0, writer->text_size};
    int rc = pm_part_finish(&entry.bytes, writer->part, err);
    pm_buffer_append(entries, &entry, sizeof entry);
    pm_stored_writer_free(writer);
    return rc == 0 && entries->failed ? pm_fail_memory(err) : rc;
}

void pm_stored_writer_free(pm_stored_writer *writer)
{
    pm_part_writer_close(writer->part);
    ZSTD_freeCCtx(writer->compressor);
    pm_buffer_free(&writer->block);
    pm_buffer_free(&writer->compressed);
    pm_table_writer_free(&writer->blocks);
    *writer = (pm_stored_writer){.target = writer->target};
}

bool pm_stored_open(pm_stored *stored, pm_store *store, unsigned partition, pm_stored_entry entry,
                    pm_damage *damage)
{
    stored->entry = entry;
    stored->part = pm_part_open(store, partition, entry.part, damage);
    if (stored->part)
        pm_table_open(&stored->blocks, stored->part, "blocks");
    return stored->part != NULL;
}

static void read_block(pm_stored_reader *reader, const pm_stored *stored, uint64_t number)
{
    reader->part = stored->entry.part;
    reader->block_number = number;
    reader->block.size = 0;
    if (!reader->decompressor)
        reader->decompressor = ZSTD_createDCtx();
    uint8_t *out = pm_buffer_reserve(&reader->block, BLOCK_SIZE);
    reader->block.failed |= !reader->decompressor;
    if (reader->block.failed)
        return;
    uint64_t entry = pm_table_number(&stored->blocks, number);
    pm_slice in = pm_part_read(stored->part, entry >> SIZE_BITS, entry % (1U << SIZE_BITS));
    size_t size = ZSTD_decompressDCtx(reader->decompressor, out, BLOCK_SIZE, in.data, in.size);
    reader->block.size = ZSTD_isError(size) ? 0 : size;
}

pm_slice pm_stored_next(pm_stored_reader *reader, const pm_stored *stored, pm_stored_place *place)
{
    if (place->size == 0)
        return pm_slice_of(NULL);
    uint64_t number = place->offset / BLOCK_SIZE;
    size_t within = place->offset % BLOCK_SIZE;
    if (reader->part != stored->entry.part || reader->block_number != number)
        read_block(reader, stored, number);
    if (within >= reader->block.size) {
        if (!reader->block.failed)
            pm_part_damaged(stored->part);
        return pm_slice_of(NULL);
    }
    size_t taken = PM_MIN(place->size, reader->block.size - within);
    place->offset += taken;
    place->size -= taken;
    return pm_slice_at(reader->block.data + within, taken);
}

void pm_stored_reader_free(pm_stored_reader *reader)
{
    ZSTD_freeDCtx(reader->decompressor);
    pm_buffer_free(&reader->block);
}

#include "store/part_writer.h"

#include "store/rocks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct pm_part_writer {
    pm_part_target target;
    uint64_t number;
    pm_buffer path;
    rocksdb_sstfilewriter_t *file;
    pm_buffer extent;
    uint64_t extent_address;
    uint32_t extent_count;
    pm_buffer extent_sizes, sections; /* the two halves of the directory */
    pm_error error;
};

int pm_part_writer_open(pm_part_writer **out, const pm_part_target *target, pm_error *err)
{
    *out = NULL;
    pm_part_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return pm_fail_memory(err);
    pm_store *store = target->store;
    writer->target = *target;
    writer->number = atomic_fetch_add(&store->next_part, 1);
    pm_buffer_printf(&writer->path, "%s/%" PRIu64 ".part", store->home.scratch, writer->number);

    rocksdb_envoptions_t *defaults = rocksdb_envoptions_create();
    writer->file = rocksdb_sstfilewriter_create(defaults, store->options);
    rocksdb_envoptions_destroy(defaults);
    char *message = NULL;
    const char *path = pm_buffer_string(&writer->path);
    if (*path)
        rocksdb_sstfilewriter_open(writer->file, path, &message);
    int rc = *path ? pm_rocks_result(store, message, err) : pm_fail_memory(err);
    if (rc < 0) {
        pm_part_writer_close(writer);
        return rc;
    }
    *out = writer;
    return 0;
}

void pm_part_writer_close(pm_part_writer *writer)
{
    if (!writer)
        return;
    rocksdb_sstfilewriter_destroy(writer->file);
    unlink(pm_buffer_string(&writer->path));
    pm_buffer_free(&writer->path);
    pm_buffer_free(&writer->extent);
    pm_buffer_free(&writer->extent_sizes);
    pm_buffer_free(&writer->sections);
    free(writer);
}

uint64_t pm_part_writer_number(const pm_part_writer *writer)
{
    return writer->number;
}

void pm_part_note_memory(pm_part_writer *writer, bool failed)
{
    if (failed && !writer->error.code)
        pm_fail_memory(&writer->error);
}

int pm_part_writer_status(const pm_part_writer *writer, pm_error *err)
{
    return pm_error_forward(err, &writer->error);
}

/* Writes the contents of `extent` as a value, and empties it. */
static void put_value(pm_part_writer *writer, uint32_t extent_number)
{
    pm_buffer *value = &writer->extent;
    pm_part_note_memory(writer, value->failed);
    if (!writer->error.code) {
        char *message = NULL;
        pm_part_key key = pm_part_key_of(writer->number, extent_number);
        rocksdb_sstfilewriter_put(writer->file, key.bytes, sizeof key, (const char *)value->data,
                                  value->size, &message);
        pm_rocks_result(writer->target.store, message, &writer->error);
    }
    value->size = 0;
}

static void put_extent(pm_part_writer *writer)
{
    static const uint8_t padding[PM_PADDING];
    pm_buffer *extent = &writer->extent;
    size_t size = extent->size;
    pm_buffer_append(extent, padding, sizeof padding);
    put_value(writer, writer->extent_count++);
    pm_write_varint(&writer->extent_sizes, size);
    writer->extent_address += size;
}

uint64_t pm_part_append(pm_part_writer *writer, const pm_slice *slices, size_t count)
{
    if (writer->extent.size >= writer->target.extent_size)
        put_extent(writer);
    uint64_t address = writer->extent_address + writer->extent.size;
    for (size_t i = 0; i < count; i++)
        pm_write_bytes(&writer->extent, slices[i]);
    return address;
}

void pm_part_add_section(pm_part_writer *writer, const char *name, const pm_buffer *bytes)
{
    pm_slice contents = pm_buffer_slice(bytes);
    pm_part_note_memory(writer, bytes->failed);
    pm_write_sized(&writer->sections, pm_slice_of(name));
    pm_write_varint(&writer->sections, pm_part_append(writer, &contents, 1));
    pm_write_varint(&writer->sections, contents.size);
}

int pm_part_finish(uint64_t *bytes, pm_part_writer *writer, pm_error *err)
{
    put_extent(writer);
    pm_part_note_memory(writer, writer->extent_sizes.failed || writer->sections.failed);
    pm_buffer *directory = &writer->extent;
    pm_write_varint(directory, writer->number);
    pm_write_varint(directory, writer->extent_count);
    pm_write_bytes(directory, pm_buffer_slice(&writer->extent_sizes));
    pm_write_bytes(directory, pm_buffer_slice(&writer->sections));
    put_value(writer, PM_DIRECTORY_EXTENT);
    if (writer->error.code)
        return pm_part_writer_status(writer, err);

    char *message = NULL;
    rocksdb_sstfilewriter_finish(writer->file, &message);
    if (message)
        return pm_rocks_result(writer->target.store, message, err);
    rocksdb_sstfilewriter_file_size(writer->file, bytes);
    return pm_rocks_ingest(writer->target.store, writer->target.partition,
                           pm_buffer_string(&writer->path), err);
}

/* A growing array of bytes, or of any type through the PM_ITEMS macros. It starts as {0}.
 *
 * Its memory is padded. A failed allocation sticks: writes are dropped, and the owner tests
 * `failed` once, before it uses the contents. Large buffers lie in huge pages, grow without
 * copying, and go back to the system when freed.
 */
#ifndef PM_BASE_BUFFER_H
#define PM_BASE_BUFFER_H

#include "base/bytes.h"

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} pm_buffer;

#define PM_ITEMS(type, buffer) ((type *)(void *)(buffer)->data)
#define PM_COUNT(type, buffer) ((buffer)->size / sizeof(type))
#define PM_PUSH(type, buffer, ...) pm_buffer_append(buffer, (type[1]){__VA_ARGS__}, sizeof(type))

bool pm_buffer_grow(pm_buffer *buffer, size_t extra);
void pm_buffer_free(pm_buffer *buffer);

#define PM_FREE_BUFFERS(...) pm_buffers_free((pm_buffer *const[]){__VA_ARGS__, NULL})

PM_INLINE void pm_buffers_free(pm_buffer *const *buffers)
{
    for (; *buffers; buffers++) {
        if ((*buffers)->data || (*buffers)->failed)
            pm_buffer_free(*buffers);
    }
}

/* The memory that it occupies. */
size_t pm_buffer_footprint(const pm_buffer *buffer);

/* How often any buffer of the process has run out of memory. Work that passes through many scratch
 * buffers compares this before and after, and so need not trust each owner to have looked. */
uint64_t pm_buffer_shortages(void);

/* Replaces the contents with `size` zero bytes. Returns them, or NULL after any failure. */
void *pm_buffer_zeroed(pm_buffer *buffer, size_t size);

/* Ends the contents with a NUL that `size` does not count. Returns "" after a failure. */
const char *pm_buffer_string(pm_buffer *buffer);

__attribute__((format(printf, 2, 3))) void pm_buffer_printf(pm_buffer *buffer, const char *format,
                                                            ...);

/* Sorts the contents as items of one size. */
void pm_buffer_sort(pm_buffer *buffer, size_t item_size,
                    int (*compare)(const void *, const void *));

/* Returns room for `extra` bytes after the contents, or NULL. The caller adds to `size`. */
PM_INLINE void *pm_buffer_reserve(pm_buffer *buffer, size_t extra)
{
    if (PM_UNLIKELY(extra >= buffer->capacity - buffer->size) && !pm_buffer_grow(buffer, extra))
        return NULL;
    return buffer->data + buffer->size;
}

/* Adds `extra` unwritten bytes and returns them, or NULL. */
PM_INLINE void *pm_buffer_extend(pm_buffer *buffer, size_t extra)
{
    void *room = pm_buffer_reserve(buffer, extra);
    if (room)
        buffer->size += extra;
    return room;
}

PM_INLINE void pm_buffer_append(pm_buffer *buffer, const void *data, size_t size)
{
    void *room = pm_buffer_extend(buffer, size);
    if (room && size)
        memcpy(room, data, size);
}

PM_INLINE pm_slice pm_buffer_slice(const pm_buffer *buffer)
{
    return buffer->data ? (pm_slice){buffer->data, buffer->size} : pm_slice_of(NULL);
}

PM_INLINE void pm_write_bytes(pm_buffer *buffer, pm_slice bytes)
{
    pm_buffer_append(buffer, bytes.data, bytes.size);
}

PM_INLINE void pm_buffer_assign(pm_buffer *buffer, pm_slice bytes)
{
    buffer->size = 0;
    pm_write_bytes(buffer, bytes);
}

PM_INLINE void pm_write_varint(pm_buffer *buffer, uint64_t value)
{
    uint8_t *room = pm_buffer_reserve(buffer, PM_VARINT_MAX);
    if (room)
        buffer->size += (size_t)(pm_store_varint(room, value) - room);
}

/* The counterpart of PM_READ_VARINTS, so that one list of pointers can serve both. */
#define PM_WRITE_VARINTS(buffer, ...)                                                              \
    pm_write_varints(buffer, (const uint64_t *const[]){__VA_ARGS__, NULL})

PM_INLINE void pm_write_varints(pm_buffer *buffer, const uint64_t *const *numbers)
{
    for (; *numbers; numbers++)
        pm_write_varint(buffer, **numbers);
}

PM_INLINE void pm_write_sized(pm_buffer *buffer, pm_slice bytes)
{
    pm_write_varint(buffer, bytes.size);
    pm_write_bytes(buffer, bytes);
}

#endif

#include "base/buffer.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * PM_MIB)

static _Atomic uint64_t shortages;

uint64_t pm_buffer_shortages(void)
{
    return shortages;
}

static bool run_short(pm_buffer *buffer)
{
    shortages++;
    buffer->failed = true;
    return false;
}

static bool is_mapped(size_t capacity)
{
#ifdef __SANITIZE_ADDRESS__
    (void)capacity;
    return false; /* the sanitizer watches only the heap */
#else
    return capacity >= HUGE_PAGE / 2;
#endif
}

static void *map_pages(pm_buffer *buffer, size_t bytes)
{
    void *pages;
    if (is_mapped(buffer->capacity)) {
        pages = mremap(buffer->data, buffer->capacity + PM_PADDING, bytes, MREMAP_MAYMOVE);
    } else {
        pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE);
    if (!is_mapped(buffer->capacity) && buffer->data) {
        memcpy(pages, buffer->data, buffer->size);
        free(buffer->data);
    }
    return pages;
}

bool pm_buffer_grow(pm_buffer *buffer, size_t extra)
{
    if (buffer->failed || extra > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = PM_MAX(buffer->size + extra + 1, 2 * buffer->capacity);
    void *data;
    if (is_mapped(capacity)) {
        capacity = pm_divide_up(capacity + PM_PADDING, HUGE_PAGE) * HUGE_PAGE - PM_PADDING;
        data = map_pages(buffer, capacity + PM_PADDING);
    } else {
        capacity = PM_MAX(capacity, 64);
        data = realloc(buffer->data, capacity + PM_PADDING);
    }
    if (!data)
        return run_short(buffer);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void pm_buffer_free(pm_buffer *buffer)
{
    if (is_mapped(buffer->capacity))
        munmap(buffer->data, buffer->capacity + PM_PADDING);
    else
        free(buffer->data);
    *buffer = (pm_buffer){0};
}

size_t pm_buffer_footprint(const pm_buffer *buffer)
{
    return is_mapped(buffer->capacity) ? pm_divide_up(buffer->size, HUGE_PAGE) * HUGE_PAGE
                                       : buffer->capacity;
}

void *pm_buffer_zeroed(pm_buffer *buffer, size_t size)
{
    bool failed = buffer->failed;
    pm_buffer_free(buffer);
    buffer->failed = failed;
    void *bytes = pm_buffer_extend(buffer, size);
    if (bytes && !is_mapped(buffer->capacity))
        memset(bytes, 0, size);
    return bytes;
}

const char *pm_buffer_string(pm_buffer *buffer)
{
    char *end = pm_buffer_reserve(buffer, 1);
    if (!end || buffer->failed)
        return "";
    *end = '\0';
    return (const char *)buffer->data;
}

void pm_buffer_printf(pm_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        run_short(buffer);
        return;
    }
    pm_buffer_append(buffer, text, (size_t)size);
    free(text);
}

void pm_buffer_sort(pm_buffer *buffer, size_t item_size, int (*compare)(const void *, const void *))
{
    if (buffer->size > item_size)
        qsort(buffer->data, buffer->size / item_size, item_size, compare);
}

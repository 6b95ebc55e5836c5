/* The engine's calls that allocate, which the linker's --wrap sends here; files.am has the same
 * list. What other libraries allocate within themselves is theirs, and does not fail. */
#include "trigger.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <zlib.h>

#define DECLARE(type, name, parameters)                                                            \
    type real_##name parameters __asm__("__real_" #name);                                          \
    __attribute__((visibility("default"))) type wrapped_##name parameters __asm__("__wrap_" #name)

#define MAY_FAIL(type, name, failure, parameters, arguments)                                       \
    DECLARE(type, name, parameters);                                                               \
    type wrapped_##name parameters                                                                 \
    {                                                                                              \
        return is_refused() ? (failure) : real_##name arguments;                                   \
    }

static _Atomic int64_t mapped;

static bool is_refused(void)
{
    if (!trigger_strikes(FAULT_MEMORY))
        return false;
    errno = ENOMEM;
    return true;
}

MAY_FAIL(void *, malloc, NULL, (size_t size), (size))
MAY_FAIL(void *, calloc, NULL, (size_t count, size_t size), (count, size))
MAY_FAIL(void *, realloc, NULL, (void *old, size_t size), (old, size))
MAY_FAIL(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
MAY_FAIL(char *, strdup, NULL, (const char *text), (text))
MAY_FAIL(char *, strndup, NULL, (const char *text, size_t size), (text, size))
MAY_FAIL(int, vasprintf, -1, (char **out, const char *format, va_list values),
         (out, format, values))
MAY_FAIL(char *, realpath, NULL, (const char *path, char *room), (path, room))
MAY_FAIL(void *, iconv_open, MAP_FAILED, (const char *to, const char *from), (to, from))
MAY_FAIL(void *, hwloc_bitmap_alloc, NULL, (void), ())
MAY_FAIL(void *, ZSTD_createCCtx, NULL, (void), ())
MAY_FAIL(void *, ZSTD_createDCtx, NULL, (void), ())
MAY_FAIL(void *, XML_ParserCreate, NULL, (const char *encoding), (encoding))
MAY_FAIL(void *, sb_stemmer_new, NULL, (const char *name, const char *encoding), (name, encoding))
MAY_FAIL(void *, libdeflate_alloc_compressor, NULL, (int level), (level))
MAY_FAIL(void *, libdeflate_alloc_decompressor, NULL, (void), ())
MAY_FAIL(int, inflateInit2_, Z_MEM_ERROR, (void *stream, int bits, const char *version, int size),
         (stream, bits, version, size))

DECLARE(int, asprintf, (char **out, const char *format, ...));
DECLARE(void *, mmap, (void *at, size_t size, int protection, int flags, int fd, off_t offset));
DECLARE(void *, mremap, (void *at, size_t old_size, size_t size, int flags));
DECLARE(int, munmap, (void *at, size_t size));

int wrapped_asprintf(char **out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int size = wrapped_vasprintf(out, format, values);
    va_end(values);
    return size;
}

void *wrapped_mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *pages = is_refused() ? MAP_FAILED : real_mmap(at, size, protection, flags, fd, offset);
    if (pages != MAP_FAILED && !(flags & MAP_FIXED))
        mapped += (int64_t)size;
    return pages;
}

void *wrapped_mremap(void *at, size_t old_size, size_t size, int flags)
{
    void *pages = is_refused() ? MAP_FAILED : real_mremap(at, old_size, size, flags);
    if (pages != MAP_FAILED)
        mapped += (int64_t)size - (int64_t)old_size;
    return pages;
}

int wrapped_munmap(void *at, size_t size)
{
    mapped -= (int64_t)size;
    return real_munmap(at, size);
}

int64_t mapped_bytes(void)
{
    return mapped;
}

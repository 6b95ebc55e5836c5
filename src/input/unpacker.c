#include "input/unpacker.h"

#include "base/binding.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>

/* Each damaged member costs a new pass over those before it. */
enum { DAMAGED_LIMIT = 100 };

// clang-format off
#define ARCHIVE_FUNCTIONS(X)                                                                       \
    X(archive_read_new) X(archive_read_free) X(archive_read_open) X(archive_read_open_memory)      \
    X(archive_read_support_format_zip_seekable) X(archive_read_support_format_tar)                 \
    X(archive_read_support_format_raw) X(archive_read_support_format_empty)                        \
    X(archive_read_support_filter_bzip2) X(archive_read_support_filter_xz)                         \
    X(archive_read_support_filter_zstd) X(archive_read_next_header) X(archive_read_data)           \
    X(archive_errno) X(archive_error_string) X(archive_filter_bytes) X(archive_filter_count)       \
    X(archive_entry_pathname) X(archive_entry_filetype) X(archive_entry_hardlink)                  \
    X(archive_entry_size) X(archive_entry_is_encrypted)
// clang-format on
PM_DEFINE_BINDING(lib, ARCHIVE_FUNCTIONS, "libarchive.so.13", "libarchive13");

static int fail(pm_unpacking *unpacker, pm_error *err)
{
    if (unpacker->failure.code < 0)
        return pm_error_forward(err, &unpacker->failure);
    if (lib.archive_errno(unpacker->archive) == ENOMEM)
        return pm_fail_memory(err);
    const char *cause = lib.archive_error_string(unpacker->archive);
    cause = cause ? cause : "its end is missing";
    return pm_fail(err, PM_EINVAL, "it is damaged or cut short: %.*s", (int)strcspn(cause, "\n"),
                   cause);
}

static la_ssize_t supply(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    pm_unpacking *unpacker = context;
    pm_slice bytes;
    if (pm_content_next(&bytes, unpacker->content, &unpacker->failure) < 0)
        return ARCHIVE_FATAL;
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static int open_archive(pm_unpacking *unpacker, pm_error *err)
{
    int rc = pm_bind(&lib_binding, err);
    if (rc < 0)
        return rc;
    struct archive *archive = unpacker->archive = lib.archive_read_new();
    if (!archive)
        return pm_fail_memory(err);
    if (unpacker->packing == PM_PACKED_ZIP) {
        pm_slice bytes = unpacker->content->bytes;
        lib.archive_read_support_format_zip_seekable(archive);
        rc = lib.archive_read_open_memory(archive, bytes.data, bytes.size);
        return rc == ARCHIVE_OK || lib.archive_errno(archive) == ENOMEM
                   ? (rc == ARCHIVE_OK ? 0 : pm_fail_memory(err))
                   : pm_fail(err, PM_EINVAL, "it is cut short, or is no zip file");
    }
    if (unpacker->packing == PM_PACKED_TAR) {
        lib.archive_read_support_format_tar(archive);
    } else {
        lib.archive_read_support_filter_bzip2(archive);
        lib.archive_read_support_filter_xz(archive);
        lib.archive_read_support_filter_zstd(archive);
        lib.archive_read_support_format_raw(archive);
        lib.archive_read_support_format_empty(archive);
    }
    if (lib.archive_read_open(archive, unpacker, NULL, supply, NULL) != ARCHIVE_OK)
        return fail(unpacker, err);
    return unpacker->packing == PM_PACKED_STREAM && lib.archive_filter_count(archive) < 2
               ? pm_fail(err, PM_EINVAL, "it is not compressed as its name says")
               : 0;
}

static locale_t utf8_locale;

static void make_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* libarchive spells names for the thread's locale, and ids must not depend on the user's. */
static int read_header(struct archive_entry **header, const char **name, struct archive *archive)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    locale_t former = uselocale(utf8_locale);
    int status = lib.archive_read_next_header(archive, header);
    bool is_read = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    *name = is_read ? lib.archive_entry_pathname(*header) : NULL;
    uselocale(former);
    return is_read ? ARCHIVE_OK : status;
}

/* After a damaged member libarchive reads no more, though the others of a zip file are sound. */
static int begin_again(pm_unpacking *unpacker, pm_error *err)
{
    pm_unpack_close(unpacker);
    int rc = open_archive(unpacker, err);
    struct archive_entry *header;
    for (uint64_t i = 0; rc == 0 && i < unpacker->members; i++) {
        if (read_header(&header, &(const char *){0}, unpacker->archive) != ARCHIVE_OK)
            rc = fail(unpacker, err);
    }
    return rc;
}

/* A checksum of what holds the archive comes after its end. */
static int read_to_end(pm_unpacking *unpacker, pm_error *err)
{
    pm_slice bytes = {.size = unpacker->packing != PM_PACKED_ZIP};
    int rc = 0;
    while (rc == 0 && bytes.size > 0)
        rc = pm_content_next(&bytes, unpacker->content, err);
    return rc;
}

static pm_entry entry_of(struct archive_entry *header, const char *name)
{
    pm_slice path = pm_slice_of(name && *name ? name : "unnamed");
    while (pm_slice_starts(path, pm_slice_of("./")) && path.size > 2)
        path = pm_slice_from(path, 2);
    bool is_hidden = *path.data == '.' || memmem(path.data, path.size, "/.", 2);
    bool is_file =
        lib.archive_entry_filetype(header) == AE_IFREG && !lib.archive_entry_hardlink(header);
    return (pm_entry){path, (size_t)PM_MAX(lib.archive_entry_size(header), 0),
                      !is_file ? "not a regular file"
                      : is_hidden && !pm_slice_starts(path, pm_slice_of("../")) ? "hidden"
                                                                                : NULL};
}

int pm_unpack_next(pm_entry *entry, pm_unpacking *unpacker, pm_error *err)
{
    if (unpacker->has_failed && unpacker->packing != PM_PACKED_ZIP)
        return fail(unpacker, err);
    if (unpacker->has_failed && ++unpacker->damaged > DAMAGED_LIMIT)
        return pm_fail(err, PM_ELIMIT, "it has more damaged members than the limit of %d",
                       DAMAGED_LIMIT);
    int rc = !unpacker->archive || unpacker->has_failed ? begin_again(unpacker, err) : 0;
    unpacker->has_failed = false;
    if (rc < 0 || (unpacker->packing == PM_PACKED_STREAM && unpacker->members > 0))
        return rc;
    struct archive_entry *header;
    const char *name;
    do {
        int status = read_header(&header, &name, unpacker->archive);
        if (status != ARCHIVE_OK)
            return status == ARCHIVE_EOF ? read_to_end(unpacker, err) : fail(unpacker, err);
        unpacker->members++;
    } while (lib.archive_entry_filetype(header) == AE_IFDIR);
    *entry = unpacker->packing == PM_PACKED_STREAM ? (pm_entry){0} : entry_of(header, name);
    unpacker->is_encrypted = lib.archive_entry_is_encrypted(header);
    return 1;
}

int pm_unpack_bytes(pm_buffer *into, void *context, size_t size, pm_error *err)
{
    pm_unpacking *unpacker = context;
    if (unpacker->is_encrypted)
        return pm_fail(err, PM_EINVAL, "it is encrypted");
    la_ssize_t got = 1;
    for (; size > 0 && got > 0; size -= (size_t)got) {
        got = lib.archive_read_data(unpacker->archive, into->data + into->size, size);
        if ((unpacker->has_failed = got < 0))
            return fail(unpacker, err);
        into->size += (size_t)got;
    }
    if (unpacker->packing == PM_PACKED_ZIP)
        unpacker->content->passed = (uint64_t)lib.archive_filter_bytes(unpacker->archive, -1);
    return 0;
}

void pm_unpack_close(pm_unpacking *unpacker)
{
    if (unpacker->archive)
        lib.archive_read_free(unpacker->archive);
    unpacker->archive = NULL;
}

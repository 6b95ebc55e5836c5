#include "input/content.h"

#include "input/draft.h"
#include "input/json.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

/* A failure to read a source costs only that source. */
static int blame_source(int rc, pm_error *err)
{
    if (rc == 0 || rc == PM_ENOMEM)
        return rc;
    if (err)
        err->code = PM_EINVAL;
    return PM_EINVAL;
}

static int read_more(pm_content *content, pm_spool *into, size_t size, pm_error *err)
{
    int rc = pm_spool_reserve(into, size, err);
    size_t before = into->bytes.size;
    if (rc == 0)
        rc = content->pull
                 ? content->pull(&into->bytes, content->pull_context, size, err)
                 : blame_source(pm_file_read(&into->bytes, content->fd, size, NULL, err), err);
    content->has_more = rc == 0 && into->bytes.size - before == size;
    if (!content->has_more)
        pm_file_close(&content->fd);
    return rc;
}

int pm_content_read_all(pm_content *content, size_t limit, pm_error *err)
{
    pm_buffer *read = &content->spool.bytes;
    int rc = 0;
    while (rc == 0 && content->has_more && read->size <= limit) {
        size_t passed = read->size - content->bytes.size;
        rc = read_more(content, &content->spool, PM_SHARD_SIZE, err);
        content->bytes = pm_slice_from(pm_buffer_slice(read), passed);
    }
    return rc;
}

int pm_content_next(pm_slice *bytes, pm_content *content, pm_error *err)
{
    enum { STEP = 128 << 10 };
    int rc = 0;
    if (content->bytes.size == 0 && content->has_more) {
        pm_spool_clear(&content->spool);
        rc = read_more(content, &content->spool, STEP, err);
        content->bytes = pm_buffer_slice(&content->spool.bytes);
    }
    *bytes = pm_content_take(content, PM_MIN(content->bytes.size, STEP));
    content->passed += bytes->size;
    return rc;
}

pm_content pm_content_lent(pm_slice bytes, const char *scratch)
{
    return (pm_content){bytes, .fd = -1, .spool.folder = scratch};
}

/* Asking for one byte too many finds the end of a small file with a small buffer. */
static int read_head(pm_content *content, size_t size, pm_error *err)
{
    const pm_buffer *read = &content->spool.bytes;
    int rc = read_more(content, &content->spool, PM_MIN(size, PM_SHARD_SIZE) + 1, err);
    if (rc == 0 && content->has_more && read->size < PM_SHARD_SIZE)
        rc = read_more(content, &content->spool, PM_SHARD_SIZE - read->size, err);
    content->bytes = pm_buffer_slice(read);
    return rc;
}

int pm_content_open(pm_content *content, const pm_source *source, bool may_map, pm_error *err)
{
    bool is_standard_input = strcmp(source->path, PM_STANDARD_INPUT) == 0;
    content->fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(source->path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (content->fd < 0 || fstat(content->fd, &status) < 0)
        return blame_source(pm_fail_system(err, NULL, "open"), err);
    size_t size = source->kind == PM_SOURCE_FILE ? (size_t)status.st_size : 0;
    if (size > PM_SHARD_SIZE && may_map &&
        pm_map_open(&content->map, content->fd, size, NULL, NULL) == 0)
        content->watch = pm_watch_begin(content->map);
    if (!content->watch) {
        pm_map_close(&content->map);
        return read_head(content, size, err);
    }
    content->bytes = content->map;
    pm_file_close(&content->fd);
    return 0;
}

int pm_content_open_stream(pm_content *content, pm_pull_fn pull, void *context, size_t size,
                           pm_error *err)
{
    content->pull = pull;
    content->pull_context = context;
    return read_head(content, size, err);
}

void pm_content_close(pm_content *content)
{
    pm_file_close(&content->fd);
    pm_spool_free(&content->spool);
    content->has_shrunk |= pm_watch_has_shrunk(content->watch);
    pm_watch_end(content->watch);
    content->watch = NULL;
    pm_map_close(&content->map);
}

int pm_content_check(const pm_content *content, pm_error *err)
{
    return content->has_shrunk || pm_watch_has_shrunk(content->watch)
               ? pm_fail(err, PM_EINVAL, "it shrank, or its disk failed, while it was being read")
               : 0;
}

void pm_content_replace(pm_content *content, pm_spool bytes)
{
    pm_content_close(content);
    content->spool = bytes;
    content->bytes = pm_buffer_slice(&bytes.bytes);
}

static int add_converted(void *spool, pm_slice text, pm_error *err)
{
    return pm_spool_append(spool, text, err);
}

static int convert(pm_content *content, const char *encoding, pm_error *err)
{
    int rc = pm_content_read_all(content, SIZE_MAX, err);
    if (rc < 0)
        return rc;
    pm_spool converted = {.folder = content->spool.folder};
    rc = pm_charset_convert(content->bytes, encoding, add_converted, &converted, err);
    pm_content_replace(content, converted);
    return rc;
}

/* Numbers of 16 bits look like UTF-16 too, but seldom start with a tag and have no zero. */
static const char *encoding_of_xml(pm_slice bytes)
{
    enum { SAMPLE = 256 };
    const char *name = pm_charset_of_markup(bytes);
    uint8_t start[SAMPLE];
    size_t size = 0;
    for (; name && size < PM_MIN(bytes.size / 2, SAMPLE); size++)
        start[size] = bytes.data[2 * size] | bytes.data[2 * size + 1];
    return size > 0 && !memchr(start, '\0', size) &&
                   pm_slice_starts(pm_slice_trim(pm_slice_at(start, size)), pm_slice_of("<"))
               ? name
               : NULL;
}

void pm_content_declare(pm_content *content, const char *encoding)
{
    const char *marked = pm_charset_of_mark(content->bytes);
    content->encoding = marked ? marked : encoding ? encoding : encoding_of_xml(content->bytes);
}

int pm_content_decode(pm_content *content, pm_error *err)
{
    bool is_other = content->encoding && strcasecmp(content->encoding, "UTF-8") != 0;
    int rc = is_other ? convert(content, content->encoding, err) : 0;
    if (pm_slice_starts(content->bytes, PM_BYTE_ORDER_MARK))
        pm_content_take(content, PM_BYTE_ORDER_MARK.size);
    return rc;
}

int pm_content_whole_text(pm_content *content, pm_error *err)
{
    int rc = pm_content_read_all(content, SIZE_MAX, err);
    if (rc < 0 || pm_is_utf8((const char *)content->bytes.data, content->bytes.size))
        return rc;
    if (content->encoding)
        return convert(content, "UTF-8", err); /* which names the byte that is wrong */
    pm_charset_guess(content->guessed_encoding, content->bytes);
    if (!*content->guessed_encoding)
        return pm_fail(err, PM_EINVAL, "not UTF-8; name its encoding with --encoding");
    return convert(content, content->guessed_encoding, err);
}

/* The offset after the first line end from `from` on; 0 if there is none. */
static size_t line_end_from(pm_slice text, size_t from)
{
    const uint8_t *end = from < text.size ? memchr(text.data + from, '\n', text.size - from) : NULL;
    return end ? (size_t)(end + 1 - text.data) : 0;
}

int pm_content_take_lines(pm_slice *lines, pm_content *content, size_t size, pm_spool *own,
                          pm_error *err)
{
    enum { OVERRUN = 16 << 10 };
    size_t end = line_end_from(content->bytes, size);
    if (!content->has_more) {
        *lines = pm_content_take(content, end ? end : content->bytes.size);
        return 0;
    }
    const pm_buffer *read = &own->bytes;
    int rc = pm_spool_append(own, content->bytes, err);
    while (rc == 0 && end == 0 && content->has_more) {
        size_t searched = PM_MAX(size, read->size);
        rc = searched > size + PM_RECORD_LIMIT
                 ? pm_fail(err, PM_ELIMIT, "a line is longer than the limit of 1 GiB")
                 : read_more(content, own, searched - read->size + OVERRUN, err);
        end = line_end_from(pm_buffer_slice(read), searched);
    }
    if (rc < 0)
        return rc;
    *lines = pm_slice_at(read->data, end ? end : read->size);
    pm_spool_clear(&content->spool);
    rc = pm_spool_append(&content->spool, pm_slice_from(pm_buffer_slice(read), lines->size), err);
    content->bytes = pm_buffer_slice(&content->spool.bytes);
    return rc;
}

#include "input/content.h"

#include "input/draft.h"
#include "input/json.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

/* Collects bytes in memory while they are few, and in a temporary file after that. */
typedef struct {
    pm_content *content;
    pm_buffer buffer;
    int fd;
    size_t size;
} spool;

static int spool_add(void *context, pm_slice bytes, pm_error *err)
{
    spool *s = context;
    const char *scratch = s->content->options->scratch;
    s->size += bytes.size;
    if (s->size <= PM_SHARD_SIZE) {
        pm_write_bytes(&s->buffer, bytes);
        return s->buffer.failed ? pm_fail_memory(err) : 0;
    }
    int rc = 0;
    if (s->fd < 0 && (rc = pm_file_temporary(&s->fd, scratch, err)) == 0)
        rc = pm_file_write(s->fd, pm_buffer_slice(&s->buffer), scratch, err);
    if (rc == 0)
        rc = pm_file_write(s->fd, bytes, scratch, err);
    s->content->scratch_failed = rc < 0;
    return rc;
}

/* Puts what has been collected in place of the content's bytes, unless `rc` is a failure. */
static int spool_end(spool *s, int rc, pm_error *err)
{
    pm_content *content = s->content;
    pm_map_close(&content->map);
    pm_buffer_free(&content->buffer);
    pm_file_close(&content->fd);
    content->buffer = s->buffer;
    if (rc == 0 && s->fd >= 0)
        rc = pm_map_open(&content->map, s->fd, s->size, NULL, err);
    content->bytes = content->map.data ? content->map : pm_buffer_slice(&content->buffer);
    pm_file_close(&s->fd);
    return rc;
}

static int read_more(pm_content *content, pm_buffer *into, size_t size, pm_error *err)
{
    size_t before = into->size;
    int rc = pm_file_read(into, content->fd, size, NULL, err);
    if (into->size - before < size)
        pm_file_close(&content->fd);
    return rc;
}

int pm_content_read_all(pm_content *content, size_t limit, pm_error *err)
{
    if (content->fd < 0)
        return 0;
    spool s = {.content = content, .fd = -1};
    int rc = spool_add(&s, content->bytes, err);
    while (rc == 0 && content->fd >= 0 && s.size <= limit) {
        content->buffer.size = 0;
        rc = read_more(content, &content->buffer, PM_SHARD_SIZE, err);
        if (rc == 0)
            rc = spool_add(&s, pm_buffer_slice(&content->buffer), err);
    }
    return spool_end(&s, rc, err);
}

static int convert(pm_content *content, const char *encoding, pm_error *err)
{
    int rc = pm_content_read_all(content, SIZE_MAX, err);
    if (rc < 0)
        return rc;
    spool s = {.content = content, .fd = -1};
    return spool_end(&s, pm_charset_convert(content->bytes, encoding, spool_add, &s, err), err);
}

static int read_head(pm_content *content, const pm_source *source, pm_error *err)
{
    bool is_standard_input = strcmp(source->path, PM_STANDARD_INPUT) == 0;
    content->fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(source->path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (content->fd < 0 || fstat(content->fd, &status) < 0)
        return pm_fail_system(err, NULL, "open");
    size_t size = source->kind == PM_SOURCE_FILE ? (size_t)status.st_size : 0;
    if (size > PM_SHARD_SIZE && content->options->may_map &&
        pm_map_open(&content->map, content->fd, size, NULL, NULL) == 0) {
        content->bytes = content->map;
        pm_file_close(&content->fd);
        return 0;
    }
    /* Asking for one byte too many finds the end of a small file with a small buffer. */
    int rc = read_more(content, &content->buffer, PM_MIN(size, PM_SHARD_SIZE) + 1, err);
    if (rc == 0 && content->fd >= 0 && content->buffer.size < PM_SHARD_SIZE)
        rc = read_more(content, &content->buffer, PM_SHARD_SIZE - content->buffer.size, err);
    content->bytes = pm_buffer_slice(&content->buffer);
    return rc;
}

pm_format pm_format_named(const char *name)
{
    static const struct {
        const char *name;
        pm_format format;
    } names[] = {{"jsonl", PM_FORMAT_JSONL},
                 {"ndjson", PM_FORMAT_JSONL},
                 {"jsonlines", PM_FORMAT_JSONL},
                 {"text", PM_FORMAT_TEXT},
                 {"txt", PM_FORMAT_TEXT}};
    for (size_t i = 0; i < PM_LENGTH(names); i++) {
        if (strcasecmp(name, names[i].name) == 0)
            return names[i].format;
    }
    return PM_FORMAT_UNKNOWN;
}

static size_t skip_any(pm_slice text, size_t at, const char *skipped)
{
    while (at < text.size && text.data[at] && strchr(skipped, text.data[at]))
        at++;
    return at;
}

static bool has_at(pm_slice text, size_t at, char wanted)
{
    return at < text.size && text.data[at] == (uint8_t)wanted;
}

static int choose_format(pm_content *content, const char *name, pm_error *err)
{
    pm_slice head = {content->bytes.data, PM_MIN(content->bytes.size, PM_SHARD_SIZE)};
    const char *dot = strrchr(name, '.');
    content->format = content->options->format;
    if (content->format != PM_FORMAT_UNKNOWN)
        return 0;
    content->format = pm_format_named(dot ? dot + 1 : "");
    if (content->format == PM_FORMAT_JSONL)
        return 0;
    if (memchr(head.data, '\0', head.size)) {
        if (content->format == PM_FORMAT_TEXT)
            return pm_fail(err, PM_EINVAL,
                           "it holds NUL bytes; if it is UTF-16, name that with --encoding, and "
                           "if it is text all the same, say so with --format text");
        content->format = PM_FORMAT_BINARY;
    }
    if (content->format != PM_FORMAT_UNKNOWN)
        return 0;

    size_t first = skip_any(head, 0, " \t\r\n");
    bool is_object = has_at(head, first, '{');
    if (is_object && has_at(head, skip_any(head, first + 1, " \t"), '"')) {
        content->format = PM_FORMAT_JSONL;
        return 0;
    }
    content->format = PM_FORMAT_TEXT;
    size_t second = skip_any(head, first + 1, " \t\r\n");
    if (is_object ? has_at(head, second, '"')
                  : has_at(head, first, '[') && has_at(head, second, '{'))
        return pm_fail(err, PM_EINVAL,
                       "JSON, but not JSON Lines, which has one object on each line; convert it "
                       "with jq -c, or load it as text with --format text");
    return 0;
}

int pm_content_open(pm_content *content, const pm_source *source, const pm_content_options *options,
                    pm_error *err)
{
    *content = (pm_content){.fd = -1, .options = options};
    int rc = read_head(content, source, err);
    if (rc < 0)
        return rc;
    const char *encoding = pm_charset_of_mark(content->bytes);
    if (!encoding)
        encoding = options->encoding;
    if (encoding && strcasecmp(encoding, "UTF-8") != 0 &&
        (rc = convert(content, encoding, err)) < 0)
        return rc;
    if (pm_slice_starts(content->bytes, PM_BYTE_ORDER_MARK))
        content->bytes = pm_slice_from(content->bytes, PM_BYTE_ORDER_MARK.size);
    content->encoding = encoding;
    return choose_format(content, source->name, err);
}

void pm_content_close(pm_content *content)
{
    pm_file_close(&content->fd);
    pm_buffer_free(&content->buffer);
    pm_map_close(&content->map);
}

int pm_content_whole_text(pm_content *content, pm_error *err)
{
    int rc = pm_content_read_all(content, PM_RECORD_LIMIT, err);
    pm_slice text = content->bytes;
    if (rc == 0 && text.size > PM_RECORD_LIMIT)
        rc = pm_fail(err, PM_ELIMIT, "the text is larger than the limit of 1 GiB for one record");
    if (rc < 0 || pm_is_utf8((const char *)text.data, text.size))
        return rc;
    if (content->encoding)
        return convert(content, "UTF-8", err); /* which names the byte that is wrong */
    pm_charset_guess(content->guessed_encoding, text);
    if (!*content->guessed_encoding)
        return pm_fail(err, PM_EINVAL, "not UTF-8; name its encoding with --encoding");
    return convert(content, content->guessed_encoding, err);
}

static int take_streamed_lines(pm_slice *lines, pm_content *content, pm_buffer *own, pm_error *err)
{
    pm_buffer_assign(own, content->bytes);
    const uint8_t *last_break = memrchr(pm_buffer_slice(own).data, '\n', own->size);
    while (!last_break && content->fd >= 0) {
        if (own->size > PM_RECORD_LIMIT)
            return pm_fail(err, PM_ELIMIT,
                           "a line is longer than the limit of 1 GiB; the rest "
                           "was not read");
        size_t searched = own->size;
        int rc = read_more(content, own, PM_SHARD_SIZE, err);
        if (rc < 0)
            return rc;
        last_break = memrchr(own->data + searched, '\n', own->size - searched);
    }
    *lines = pm_buffer_slice(own);
    if (last_break)
        lines->size = (size_t)(last_break + 1 - own->data);
    pm_buffer_assign(&content->buffer, pm_slice_from(pm_buffer_slice(own), lines->size));
    content->bytes = pm_buffer_slice(&content->buffer);
    return own->failed || content->buffer.failed ? pm_fail_memory(err) : 0;
}

int pm_content_take_lines(pm_slice *lines, pm_content *content, pm_buffer *own, pm_error *err)
{
    if (content->fd >= 0)
        return take_streamed_lines(lines, content, own, err);
    *lines = content->bytes;
    if (lines->size > PM_SHARD_SIZE) {
        const uint8_t *end = memchr(lines->data + PM_SHARD_SIZE, '\n', lines->size - PM_SHARD_SIZE);
        if (end)
            lines->size = (size_t)(end + 1 - lines->data);
    }
    content->bytes = pm_slice_from(content->bytes, lines->size);
    return 0;
}

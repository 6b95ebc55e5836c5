#include "input/lines.h"

#include "input/formats.h"

pm_slice pm_tidy_line(pm_slice line)
{
    if (pm_slice_starts(line, PM_BYTE_ORDER_MARK))
        line = pm_slice_from(line, PM_BYTE_ORDER_MARK.size);
    return pm_slice_trim(pm_slice_from(line, pm_skip_space(line, pm_slice_skip(line, 0, "\x1a"))));
}

int pm_expect_text(const pm_document *document, pm_error *err)
{
    pm_slice bytes = document->content.bytes;
    if (document->options->format || !memchr(bytes.data, '\0', PM_MIN(bytes.size, PM_HEAD_SIZE)))
        return 0;
    return pm_fail(err, PM_EINVAL,
                   "it holds NUL bytes; if it is UTF-16, name that with --encoding, and if it is "
                   "text all the same, say so with --format %s",
                   document->format->name);
}

int pm_open_lines(pm_document *document, pm_error *err)
{
    pm_content *content = &document->content;
    int rc = pm_expect_text(document, err);
    if (rc == 0)
        rc = pm_content_whole_text(content, err);
    pm_slice text = content->bytes;
    if (rc < 0 || memchr(text.data, '\n', text.size) || !memchr(text.data, '\r', text.size))
        return rc;
    pm_spool copy = {.folder = content->spool.folder};
    rc = pm_spool_append(&copy, text, err);
    for (size_t at = 0; at < copy.bytes.size; at++)
        copy.bytes.data[at] = text.data[at] == '\r' ? '\n' : text.data[at];
    pm_content_replace(content, copy);
    return rc;
}

int pm_open_records(pm_document *document, bool (*starts_record)(pm_slice rest), const char *start,
                    pm_error *err)
{
    int rc = pm_open_lines(document, err);
    pm_slice text = document->content.bytes;
    if (rc == 0 && pm_tidy_line(text).size > 0 && !starts_record(text) &&
        pm_next_record(text, 0, starts_record) == text.size)
        return pm_fail(err, PM_EINVAL, "no line starts a record with '%s'", start);
    return rc;
}

size_t pm_next_record(pm_slice text, size_t from, bool (*starts_record)(pm_slice rest))
{
    pm_slice rest = pm_slice_from(text, PM_MIN(from, text.size));
    do
        pm_take_line(&rest);
    while (rest.size > 0 && !starts_record(rest));
    return text.size - rest.size;
}

int pm_cut_at_record(pm_portion *portion, bool (*starts_record)(pm_slice rest))
{
    pm_content *content = &portion->document->content;
    size_t size = portion->document->options->portion_size;
    portion->bytes = pm_content_take(content, pm_next_record(content->bytes, size, starts_record));
    return portion->bytes.size > 0;
}

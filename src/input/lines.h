/* For formats that are lines of text. */
#ifndef PM_INPUT_LINES_H
#define PM_INPUT_LINES_H

#include "archive/scan.h"
#include "input/reader.h"

/* Takes the first line off `rest`, and returns it without its LF. */
static inline pm_slice pm_take_line(pm_slice *rest)
{
    return pm_take_until(rest, '\n');
}

/* Whether the text starts with this ASCII, in any case. */
static inline bool pm_starts_with_word(pm_slice text, const char *word)
{
    return pm_is_word(pm_slice_at(text.data, PM_MIN(text.size, strlen(word))), word);
}

static inline pm_slice pm_slice_between(pm_slice text, size_t start, size_t end)
{
    return pm_slice_at(text.data + start, end - start);
}

/* Text that has been copied from a web page has no-break spaces for some of its spaces. Returns
 * the size of the white space at an offset: 0 if there is none. */
static inline size_t pm_space_at(pm_slice text, size_t at)
{
    uint8_t byte = at < text.size ? text.data[at] : 0;
    if (byte == 0xc2)
        return at + 1 < text.size && text.data[at + 1] == 0xa0 ? 2 : 0;
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline size_t pm_skip_space(pm_slice text, size_t at)
{
    for (size_t size; (size = pm_space_at(text, at));)
        at += size;
    return at;
}

/* The byte at an offset; NUL past the end. */
static inline uint8_t pm_byte_at(pm_slice text, size_t at)
{
    return at < text.size ? text.data[at] : 0;
}

/* Trims a line. Files that were joined end to end have a byte-order mark wherever one of them
 * began, and a DOS program ends its files with Ctrl-Z. */
pm_slice pm_tidy_line(pm_slice line);

/* A reader's open(): makes the content valid UTF-8, whose lines do not end with CR alone. */
int pm_open_lines(pm_document *document, pm_error *err);

/* The offset of the first line after `from` that `starts_record` accepts, given the text from there
 * on; or the size of the text. */
size_t pm_next_record(pm_slice text, size_t from, bool (*starts_record)(pm_slice rest));

/* pm_open_lines(), which also fails unless the file is blank or has such a line. `start` is how one
 * starts, for the message. */
int pm_open_records(pm_document *document, bool (*starts_record)(pm_slice rest), const char *start,
                    pm_error *err);

/* A reader's cut(), before such a line. */
int pm_cut_at_record(pm_portion *portion, bool (*starts_record)(pm_slice rest));

/* Fails, with advice, if the start of a document that should be text holds NUL bytes. */
int pm_expect_text(const pm_document *document, pm_error *err);

#endif

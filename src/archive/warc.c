#include "archive/warc.h"

#include <inttypes.h>
#include <time.h>

#define MAGIC pm_slice_of("WARC/")
#define RECORD_END pm_slice_of("\r\n\r\n")

/* A deflate stream holds at most this many bytes in a row just as they were given to it. */
enum { STORED_BLOCK_LIMIT = 65535 };

#define LENGTH_SLACK ((size_t)16)

/* Enough of a gzip member to give its first line. */
#define MEMBER_START (2 * PM_KIB)

/* Records */

static bool is_version_line(pm_slice line)
{
    if (!pm_slice_starts(line, MAGIC))
        return false;
    uint64_t number;
    line = pm_slice_from(line, MAGIC.size);
    return pm_parse_decimal(&number, pm_take_until(&line, '.')) && pm_parse_decimal(&number, line);
}

static bool starts_record(pm_slice bytes)
{
    bytes.size = PM_MIN(bytes.size, 16);
    return is_version_line(pm_slice_trim(pm_take_until(&bytes, '\n')));
}

/* Such as 2024-05-18T01:58:10.25Z. WARC 1.1 lets a date stop after any of its parts. */
static uint64_t time_of(pm_slice date)
{
    static const char separators[] = "--T::.";
    uint64_t parts[] = {0, 1, 1, 0, 0, 0};
    date = pm_take_until(&date, 'Z');
    for (size_t i = 0; i < PM_LENGTH(parts) && date.size > 0; i++) {
        if (!pm_parse_decimal(&parts[i], pm_take_until(&date, separators[i])) || parts[i] > 9999)
            return 0;
    }
    uint64_t microseconds = 0;
    for (size_t at = 0; at < 6; at++) {
        uint64_t digit = 0;
        if (at < date.size && !pm_parse_decimal(&digit, pm_slice_at(date.data + at, 1)))
            return 0;
        microseconds = microseconds * 10 + digit;
    }
    time_t seconds = timegm(&(struct tm){.tm_year = (int)parts[0] - 1900,
                                         .tm_mon = (int)parts[1] - 1,
                                         .tm_mday = (int)parts[2],
                                         .tm_hour = (int)parts[3],
                                         .tm_min = (int)parts[4],
                                         .tm_sec = (int)parts[5]});
    return seconds < 0 ? 0 : (uint64_t)seconds * 1000000 + microseconds;
}

static pm_warc_type type_of(pm_slice name)
{
    static const char *const names[] = {
        [PM_WARC_RESPONSE] = "response",         [PM_WARC_RESOURCE] = "resource",
        [PM_WARC_CONVERSION] = "conversion",     [PM_WARC_REVISIT] = "revisit",
        [PM_WARC_CONTINUATION] = "continuation",
    };
    for (size_t type = PM_WARC_RESPONSE; type < PM_LENGTH(names); type++) {
        if (pm_is_word(name, names[type]))
            return (pm_warc_type)type;
    }
    return PM_WARC_OTHER;
}

static int describe(pm_warc_record *record, pm_error *err)
{
    pm_slice type = pm_slice_of(NULL);
    record->target = record->date = record->content_type = type;
    for (pm_slice name, value, fields = record->fields; pm_header_next(&name, &value, &fields);) {
        if (pm_is_word(name, "WARC-Type"))
            type = value;
        else if (pm_is_word(name, "WARC-Target-URI"))
            record->target = value;
        else if (pm_is_word(name, "WARC-Date"))
            record->date = value;
        else if (pm_is_word(name, "Content-Type"))
            record->content_type = value;
        else if (pm_is_word(name, "WARC-Truncated") || pm_is_word(name, "WARC-Segment-Number"))
            record->is_truncated = true;
    }
    if (type.size == 0)
        return pm_fail(err, PM_EINVAL, "the record has no WARC-Type");
    pm_slice target = record->target;
    if (pm_slice_starts(target, pm_slice_of("<")) && pm_slice_ends(target, pm_slice_of(">")))
        record->target = pm_slice_at(target.data + 1, target.size - 2);
    record->type = type_of(type);
    record->time = time_of(record->date);
    record->holds_http = record->type == PM_WARC_RESPONSE &&
                         (pm_is_word(pm_media_type(record->content_type), "application/http") ||
                          pm_slice_starts(record->block, pm_slice_of("HTTP/")));
    return 1;
}

/* How far a block runs on into `rest`, which should follow it. Only that can show whether its
 * length is right. Some writers count a few bytes too few, and the next record then shows the true
 * end. */
static size_t length_error(pm_slice rest)
{
    pm_slice next = pm_slice_from(rest, pm_slice_skip(rest, 0, "\r\n"));
    if (next.size == 0 || starts_record(next))
        return 0;
    rest.size = PM_MIN(rest.size, 2 * LENGTH_SLACK);
    size_t end = pm_find_bytes(rest, 0, pm_slice_of("\r\n\r\nWARC/1."));
    if (end < rest.size)
        return end;
    return pm_slice_starts(rest, RECORD_END) ? 0 : LENGTH_SLACK + 1;
}

/* The offset of the first thing after `at` that looks like a record, or the size of the bytes. */
static size_t next_likely_record(pm_slice bytes, size_t at)
{
    do {
        at = pm_find_bytes(bytes, at + 1, MAGIC);
    } while (at < bytes.size && !starts_record(pm_slice_from(bytes, at)));
    return at;
}

/* A header that has lost its end is not sought on through the records after it. Most are short, so
 * only the others pay for finding the next record. */
static bool read_head(pm_head *head, pm_slice bytes)
{
    enum { USUAL_SIZE = 1024 };
    if (pm_head_read(head, pm_slice_at(bytes.data, PM_MIN(bytes.size, USUAL_SIZE))))
        return true;
    bytes.size = PM_MIN(bytes.size, PM_HEAD_LIMIT);
    return pm_head_read(head, pm_slice_at(bytes.data, next_likely_record(bytes, USUAL_SIZE)));
}

/* Finds the fields and the block. */
static int frame(pm_warc_record *record, pm_slice bytes, pm_error *err)
{
    pm_head head;
    if (!starts_record(bytes))
        return pm_fail(err, PM_EINVAL, "no WARC record starts here");
    if (!read_head(&head, bytes))
        return pm_fail(err, PM_EINVAL, "the record's header is cut short, or longer than %zu bytes",
                       PM_HEAD_LIMIT);
    uint64_t length;
    if (!pm_parse_decimal(&length, pm_header_value(head.fields, "Content-Length")))
        return pm_fail(err, PM_EINVAL, "the record has no Content-Length that is a number");
    pm_slice rest = pm_slice_from(bytes, head.size);
    if (length > rest.size)
        return pm_fail(err, PM_EINVAL,
                       "the record is cut short: its Content-Length is %" PRIu64
                       ", and %zu bytes are left",
                       length, rest.size);
    record->fields = head.fields;
    size_t missed = length_error(pm_slice_from(rest, length));
    record->block = pm_slice_at(rest.data, length + missed);
    if (missed > LENGTH_SLACK)
        return pm_fail(err, PM_EINVAL,
                       "the record does not end where its Content-Length of %" PRIu64 " says",
                       length);
    return 0;
}

/* Frames the record at *at, and moves *at to the next, or after damage to the next likely one. */
static int take_record(pm_warc_record *record, pm_slice bytes, size_t *at, pm_error *err)
{
    int rc = frame(record, pm_slice_from(bytes, *at), err);
    if (rc == 0) {
        size_t end = (size_t)(record->block.data - bytes.data) + record->block.size;
        *at = pm_slice_skip(bytes, end, "\r\n");
        return 0;
    }
    *at = next_likely_record(bytes, *at);
    return rc;
}

/* Gzip members */

/* Expands the member at *at in place of the last, and moves *at past it. */
static int expand_member(pm_warc_reader *reader, size_t *at, size_t limit, pm_error *err)
{
    pm_slice rest = pm_slice_from(reader->file, *at);
    reader->member.size = reader->member_at = 0;
    int rc =
        pm_decompress(&reader->member, &reader->decompressor, PM_CODEC_GZIP, &rest, limit, err);
    if (rc == PM_STREAM_CUT_SHORT)
        return pm_fail(err, PM_EINVAL, "the gzip data is cut short");
    if (rc < 0)
        return rc;
    *at = reader->file.size - rest.size;
    return 0;
}

/* The first offset from `from` on where gzip data starts with a record, or the file's size. */
static size_t find_member(pm_warc_reader *reader, size_t from)
{
    size_t at = pm_find_bytes(reader->file, from, PM_GZIP_MAGIC);
    for (; at < reader->file.size; at = pm_find_bytes(reader->file, at + 1, PM_GZIP_MAGIC)) {
        pm_slice start = {reader->file.data + at, PM_MIN(reader->file.size - at, MEMBER_START)};
        reader->member.size = 0;
        pm_decompress(&reader->member, &reader->decompressor, PM_CODEC_GZIP, &start, 16, NULL);
        if (starts_record(pm_buffer_slice(&reader->member)))
            break;
    }
    reader->member.size = 0;
    return at;
}

/* An archive inside a record does not compress, so its members can show through those of the file.
 * They cannot run on for more than a stored block, though, and real ones do. */
static size_t gzip_boundary(pm_warc_reader *reader, size_t wanted)
{
    size_t size = reader->file.size;
    size_t start = find_member(reader, wanted);
    for (size_t at = start; at < size && at - start <= STORED_BLOCK_LIMIT;) {
        if (expand_member(reader, &at, PM_WARC_MEMBER_LIMIT, NULL) < 0)
            at = start = find_member(reader, at + 1);
    }
    return start;
}

static int open_member(pm_warc_reader *reader, pm_error *err)
{
    reader->member_offset = reader->at;
    int rc = expand_member(reader, &reader->at, PM_WARC_MEMBER_LIMIT, err);
    if (rc < 0)
        reader->at = find_member(reader, reader->at + 1);
    return rc;
}

/* Files */

pm_warc_layout pm_warc_layout_of(pm_slice start)
{
    if (!pm_slice_starts(start, PM_GZIP_MAGIC))
        return starts_record(start) ? PM_WARC_PLAIN : PM_WARC_NONE;
    pm_warc_reader reader = {.file = start};
    bool is_whole = expand_member(&reader, &reader.at, 256 * PM_KIB, NULL) == 0;
    pm_slice member = pm_buffer_slice(&reader.member);
    pm_warc_layout layout = starts_record(member) ? PM_WARC_MEMBERS : PM_WARC_NONE;
    pm_warc_record first;
    size_t next = 0;
    if (take_record(&first, member, &next, NULL) == 0 && next < member.size &&
        (!is_whole || reader.at == start.size))
        layout = PM_WARC_ONE_STREAM;
    pm_warc_reader_free(&reader);
    return layout;
}

/* A file whose first bytes are damaged is known by whichever kind of start comes first in it. */
static bool is_gzipped(pm_slice file)
{
    if (starts_record(file))
        return false;
    file.size = PM_MIN(file.size, PM_MIB);
    file.size = PM_MIN(file.size, pm_find_bytes(file, 0, PM_GZIP_MAGIC) + PM_GZIP_MAGIC.size);
    return pm_slice_ends(file, PM_GZIP_MAGIC) &&
           pm_find_bytes(file, 0, pm_slice_of("\nWARC-Type:")) == file.size;
}

void pm_warc_start(pm_warc_reader *reader, pm_slice file, size_t start, size_t end)
{
    reader->file = file;
    reader->is_gzipped = is_gzipped(file);
    reader->at = start;
    reader->end = end;
    reader->member.size = reader->member_at = 0;
}

int pm_warc_next(pm_warc_record *record, pm_warc_reader *reader, pm_error *err)
{
    int rc = 0;
    while (rc == 0 && reader->member_at >= reader->member.size) {
        if (reader->at >= reader->end)
            return 0;
        if (!reader->is_gzipped)
            break;
        rc = open_member(reader, err);
    }
    *record = (pm_warc_record){.offset = reader->is_gzipped ? reader->member_offset : reader->at};
    if (rc == 0 && reader->is_gzipped)
        rc = take_record(record, pm_buffer_slice(&reader->member), &reader->member_at, err);
    else if (rc == 0)
        rc = take_record(record, reader->file, &reader->at, err);
    return rc < 0 ? rc : describe(record, err);
}

void pm_warc_reader_free(pm_warc_reader *reader)
{
    pm_buffer_free(&reader->member);
    pm_decompressor_free(&reader->decompressor);
}

size_t pm_warc_boundary(pm_slice file, size_t known, size_t wanted)
{
    if (wanted <= known || wanted >= file.size)
        return PM_CLAMP(wanted, known, file.size);
    if (is_gzipped(file)) {
        pm_expansion account = {.size = file.size};
        pm_warc_reader reader = {.file = file, .decompressor.account = &account};
        size_t boundary = gzip_boundary(&reader, wanted);
        pm_warc_reader_free(&reader);
        return boundary;
    }
    for (pm_warc_record passed; known < wanted;)
        take_record(&passed, file, &known, NULL);
    return known;
}

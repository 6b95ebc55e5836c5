/* MARC 21 in ISO 2709: a leader of 24 bytes, a directory with 12 for each field (tag, size,
 * offset), and the fields. Programs miscount the numbers far more often than they lose a
 * terminator, so terminators are trusted first. */
#include "input/formats.h"
#include "input/json.h"
#include "input/lines.h"
#include "input/marc.h"
#include "input/marc8.h"
#include "text/fold.h"

#include <stdio.h>

enum { LEADER_SIZE = 24, ENTRY_SIZE = 12, ENCODING_AT = 9, ESCAPE = 0x1b };

typedef struct {
    pm_description description;
    pm_buffer fields;  /* pm_marc_field */
    pm_buffer decoded; /* their contents, one after another, unless the record is all ASCII */
    pm_marc8 marc8;
    const char *encoding;      /* the user's */
    const uint8_t *terminator; /* the next of a record, or the portion's end; or NULL */
    const char *doubt;         /* about the record in hand; or NULL */
} marc_reader;

static size_t number_at(const uint8_t *digits, size_t size)
{
    uint64_t number = 0;
    pm_parse_decimal(&number, pm_slice_at(digits, size));
    return number;
}

/* Lists the fields by the directory. Returns where the last ends; 0 if one is not where it says. */
static size_t follow_directory(pm_buffer *fields, pm_slice directory, pm_slice data)
{
    size_t last_end = 0, total = 0;
    fields->size = 0;
    for (size_t at = 0; at < directory.size; at += ENTRY_SIZE) {
        size_t start = number_at(directory.data + at + 7, 5);
        size_t end = start + number_at(directory.data + at + 3, 4);
        total += end - start;
        if (end == start || total > data.size || pm_byte_at(data, end - 1) != PM_MARC_FIELD_END ||
            (start > 0 && data.data[start - 1] != PM_MARC_FIELD_END))
            return 0;
        PM_PUSH(pm_marc_field, fields,
                {directory.data + at, pm_slice_between(data, start, end - 1)});
        last_end = PM_MAX(last_end, end);
    }
    return last_end;
}

/* A record past the format's limit has offsets of more than five digits. */
static size_t entry_size_at(size_t offset)
{
    size_t size = ENTRY_SIZE;
    for (offset /= 100000; offset > 0; offset /= 10)
        size++;
    return size;
}

/* Gives the fields their tags in turn. If the leader is not of its size, the directory is found
 * from its end, and has to prove that by the sizes of the fields. */
static bool follow_terminators(pm_buffer *fields, pm_slice head, pm_slice data)
{
    enum { LEADER_SLACK = 4 };
    size_t directory_size = 0;
    fields->size = 0;
    for (pm_slice rest = data; rest.size > 0;) {
        directory_size += entry_size_at(data.size - rest.size);
        PM_PUSH(pm_marc_field, fields, {NULL, pm_take_until(&rest, PM_MARC_FIELD_END)});
    }
    if (directory_size == 0 || directory_size + LEADER_SIZE - LEADER_SLACK > head.size ||
        directory_size + LEADER_SIZE + LEADER_SLACK < head.size)
        return false;
    const uint8_t *entry = head.data + head.size - directory_size;
    bool is_proved = true;
    for (size_t i = 0; i < PM_COUNT(pm_marc_field, fields); i++) {
        pm_marc_field *field = PM_ITEMS(pm_marc_field, fields) + i;
        field->tag = entry;
        is_proved &= number_at(entry + 3, 4) == field->content.size + 1;
        entry += entry_size_at((size_t)(field->content.data - data.data));
    }
    return is_proved || directory_size + LEADER_SIZE == head.size;
}

/* A record that has lost its end runs into the next, whose leader gives its own size. */
static size_t next_leader_in(pm_slice span)
{
    for (size_t at = 1; at + LEADER_SIZE + ENTRY_SIZE < span.size; at++) {
        if (number_at(span.data + at, 5) == span.size - at + 1 &&
            pm_byte_at(span, at + number_at(span.data + at + 12, 5) - 1) == PM_MARC_FIELD_END)
            return at;
    }
    return 0;
}

/* Takes a record off `rest`, and lists its fields. */
static int take_record(pm_slice *record, marc_reader *r, pm_slice *rest, pm_error *err)
{
    const pm_slice all = *rest;
    if (!r->terminator || r->terminator < all.data)
        r->terminator = all.data + pm_take_until(rest, PM_MARC_RECORD_END).size;
    *record = pm_slice_at(all.data, (size_t)(r->terminator - all.data));
    bool is_ended = record->size < all.size;
    *rest = pm_slice_from(all, record->size + is_ended);
    pm_slice data = *record;
    pm_slice head = pm_take_until(&data, PM_MARC_FIELD_END);
    pm_slice directory = pm_slice_from(head, PM_MIN(LEADER_SIZE, head.size));
    size_t end = directory.size % ENTRY_SIZE ? 0 : follow_directory(&r->fields, directory, data);
    if (end > 0 && pm_skip_space(data, end) < data.size) {
        /* The next record follows without a terminator between. */
        record->size -= data.size - end;
        *rest = pm_slice_from(all, record->size);
    } else if (end == 0 && !(is_ended && follow_terminators(&r->fields, head, data))) {
        size_t next = is_ended ? next_leader_in(*record) : 0;
        *rest = next ? pm_slice_from(all, next) : *rest;
        return pm_fail(err, PM_EINVAL, "%s",
                       !is_ended || next ? "it is cut short, or is not MARC"
                                         : "its directory does not match its fields");
    }
    if (end == 0 || end < data.size || number_at(record->data, 5) != record->size + 1)
        r->doubt = "the sizes that it gives are wrong, so it was read by its terminators";
    return r->fields.failed ? pm_fail_memory(err) : 0;
}

/* MARC-8 puts an accent before its letter, where Latin-1 has its accented letters. */
static bool has_accent_on_nothing(pm_slice field)
{
    enum { FIRST_ACCENT = 0xe0 };
    for (size_t at = 0; at < field.size && field.data[at] != ESCAPE; at++) {
        if (field.data[at] >= FIRST_ACCENT && pm_byte_at(field, at + 1) <= '/' &&
            pm_byte_at(field, at + 1) != ESCAPE)
            return true;
    }
    return false;
}

/* Leaders are often wrong about the encoding, and MARC-8 is next to never valid UTF-8 by chance. */
static int decode_field(marc_reader *r, pm_slice field, bool claims_utf8, pm_error *err)
{
    size_t start = r->decoded.size;
    bool is_ascii = pm_is_ascii(field);
    int rc = 0;
    if (is_ascii ? !memchr(field.data, ESCAPE, field.size)
                 : pm_is_utf8((const char *)field.data, field.size)) {
        pm_write_bytes(&r->decoded, field);
    } else if (r->encoding && !is_ascii) {
        rc = pm_charset_convert(field, r->encoding, pm_append_text, &r->decoded, err);
    } else if ((rc = pm_marc8_decode(&r->decoded, &r->marc8, field, err)) == 0) {
        r->doubt = "some of its bytes are neither UTF-8 nor MARC-8, and were replaced; --encoding "
                   "names another encoding";
    } else if (!claims_utf8 && has_accent_on_nothing(field)) {
        r->doubt = "read as MARC-8, it has an accent on no letter; if it is Latin-1, say so with "
                   "--encoding";
    } else if (claims_utf8) {
        r->doubt = "it claims to be UTF-8 and is not, so it was read as MARC-8; --encoding names "
                   "another encoding";
    }
    if (!is_ascii)
        pm_charset_compose(&r->decoded, start);
    return rc < 0 ? rc : r->decoded.failed ? pm_fail_memory(err) : 0;
}

static int decode_fields(marc_reader *r, bool claims_utf8, pm_error *err)
{
    pm_marc_field *fields = PM_ITEMS(pm_marc_field, &r->fields);
    size_t count = PM_COUNT(pm_marc_field, &r->fields);
    int rc = 0;
    r->decoded.size = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        size_t start = r->decoded.size;
        rc = decode_field(r, fields[i].content, claims_utf8, err);
        fields[i].content.size = r->decoded.size - start;
    }
    if (rc == 0)
        pm_marc_place_fields(&r->fields, &r->decoded);
    return rc;
}

static int read_record(pm_draft *draft, marc_reader *r, pm_slice *rest, pm_error *err)
{
    pm_slice record;
    r->doubt = NULL;
    int rc = take_record(&record, r, rest, err);
    if (rc == 0 && (!pm_is_ascii(record) || memchr(record.data, ESCAPE, record.size)))
        rc = decode_fields(r, record.data[ENCODING_AT] == 'a', err);
    if (rc < 0)
        return rc;
    pm_describe_marc(&r->description, record, PM_ITEMS(pm_marc_field, &r->fields),
                     PM_COUNT(pm_marc_field, &r->fields));
    return pm_description_give(&r->description, draft, err);
}

/* Some programs put a line end or padding after each record. */
static pm_slice skip_filler(pm_slice rest)
{
    while (rest.size > 0 && *rest.data <= ' ')
        rest = pm_slice_from(rest, 1);
    return pm_slice_from(rest,
                         pm_slice_starts(rest, PM_BYTE_ORDER_MARK) ? PM_BYTE_ORDER_MARK.size : 0);
}

static int read_records(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    const pm_slice *file = portion->document->state;
    marc_reader *r = reading->worker;
    r->terminator = NULL;
    r->encoding = portion->document->options->encoding;
    int rc = 0;
    for (pm_slice rest = portion->bytes; rc == 0 && (rest = skip_filler(rest)).size > 0;
         reading->units++) {
        size_t offset = (size_t)(rest.data - file->data);
        pm_error why;
        int outcome = read_record(&reading->draft, r, &rest, &why);
        if (outcome < 0 || r->doubt)
            pm_error_set(err, PM_MIN(outcome, 0), "the record at byte offset %zu: %.900s", offset,
                         outcome < 0 ? why.message : r->doubt);
        if (outcome > 0 && r->doubt)
            pm_note(reading, err->message);
        rc = pm_conclude(reading, (pm_origin){.place = reading->units}, outcome, err);
    }
    return rc;
}

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)head;
    pm_slice start = document->content.bytes;
    start = skip_filler(pm_slice_at(start.data, PM_MIN(start.size, PM_HEAD_SIZE)));
    bool has_leader = start.size > LEADER_SIZE + ENTRY_SIZE && number_at(start.data, 5) > 0 &&
                      number_at(start.data + 12, 5) > 0 &&
                      number_at(start.data + LEADER_SIZE + 3, ENTRY_SIZE - 3) > 0;
    return has_leader && memchr(start.data, PM_MARC_FIELD_END, start.size) ? PM_CERTAIN : PM_UNLIKE;
}

static int open_file(pm_document *document, pm_error *err)
{
    (void)err;
    *(pm_slice *)document->state = document->content.bytes;
    return 0;
}

static int cut_records(pm_portion *portion, pm_error *err)
{
    (void)err;
    pm_content *content = &portion->document->content;
    size_t end = pm_find_bytes(content->bytes, portion->document->options->portion_size,
                               pm_slice_at(&(uint8_t){PM_MARC_RECORD_END}, 1));
    portion->bytes = pm_content_take(content, PM_MIN(end + 1, content->bytes.size));
    return portion->bytes.size > 0;
}

static void free_marc_reader(void *worker)
{
    marc_reader *r = worker;
    pm_description_free(&r->description);
    PM_FREE_BUFFERS(&r->fields, &r->decoded);
    pm_marc8_free(r->marc8);
}

const pm_format pm_marc_format = {.name = "marc",
                                  .extensions = "mrc marc marc21",
                                  .unit = "record",
                                  .traits = PM_FORMAT_RAW,
                                  .recognise = recognise,
                                  .state_size = sizeof(pm_slice),
                                  .open = open_file,
                                  .cut = cut_records,
                                  .worker_size = sizeof(marc_reader),
                                  .read = read_records,
                                  .free_worker = free_marc_reader};

/* CSV and TSV: a record a row. */
#include "input/csv.h"
#include "input/description.h"
#include "input/formats.h"
#include "input/lines.h"
#include "text/characters.h"
#include "text/quantity.h"

#include <inttypes.h>

#define WEB_OF_SCIENCE pm_slice_of("PT\tAU\t")

typedef struct {
    pm_spool room;
    pm_interner scratch;
} row_reader;

static bool is_number(pm_slice text, size_t digits)
{
    return text.size == digits && pm_slice_skip(text, 0, "0123456789") == digits;
}

/* Spreadsheets hold more than records. Nothing tells for sure, so these rows load, with a word. */
static int note_doubts(pm_document *document, const pm_csv *csv, pm_error *err)
{
    enum { SERIAL_DIGITS = 5 };
    pm_slice rows = pm_slice_trim(document->content.bytes);
    if (csv->header_has_gaps)
        pm_document_note(document,
                         "line %" PRIu64 " was taken for the header, though it has gaps; "
                         "if the next is the header, remove it",
                         csv->header_lines);
    if (csv->header_has_numbers)
        pm_document_note(document,
                         "line %" PRIu64 " was taken for the header, though it has a number; "
                         "if it is a record, put a header above it",
                         csv->header_lines);
    const uint8_t *last_break = memrchr(rows.data, csv->line_end, rows.size);
    pm_slice last = pm_slice_from(rows, last_break ? (size_t)(last_break + 1 - rows.data) : 0);
    if (pm_translate_name("total,totals,sum=total", pm_take_until(&last, (char)csv->delimiter))
            .size)
        pm_document_note(document, "its last row looks like a total, and was loaded as a record");
    pm_draft first = {0};
    rows = document->content.bytes;
    rows.size = pm_csv_row_size(csv, rows);
    bool has_units = pm_read_csv_row(&first, csv, rows, NULL, NULL, NULL) > 0;
    for (size_t i = 0; i < PM_COUNT(pm_draft_value, &first.values); i++)
        has_units &=
            strchr("-([", pm_byte_at(PM_ITEMS(pm_draft_value, &first.values)[i].text, 0)) != NULL;
    if (has_units)
        pm_document_note(document, "its first row looks like units, and was loaded as a record");
    const pm_draft_value *date = pm_draft_find(&first, pm_slice_of("date"), NULL);
    if (date && is_number(date->text, SERIAL_DIGITS))
        pm_document_note(document,
                         "a date such as %.*s looks like a spreadsheet's count of days; "
                         "format the column as dates, and save it again",
                         PM_SLICE_ARGS(date->text));
    else if (date && pm_is_digit(date->text.data[date->text.size - 1]) &&
             date->text.size > SERIAL_DIGITS && !pm_year_in(date->text).size &&
             !pm_draft_find(&first, pm_slice_of("year"), NULL))
        pm_document_note(document,
                         "a date such as %.*s has no century, and so gives no year; "
                         "format the column with years of four digits",
                         (int)PM_MIN(date->text.size, 40), (const char *)date->text.data);
    int rc = pm_draft_failed(&first) ? pm_fail_memory(err) : 0;
    pm_draft_free(&first);
    return rc;
}

/* Spreadsheets give the extension of plain text to what they save with tabs. */
static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    return pm_has_extension(document, "txt tab") && (pm_csv_starts_with_headings(head, '\t') ||
                                                     pm_slice_starts(head, WEB_OF_SCIENCE))
               ? PM_CERTAIN
               : PM_UNLIKE;
}

static int open_table(pm_document *document, pm_error *err)
{
    pm_csv *csv = document->state;
    int rc = pm_content_whole_text(&document->content, err);
    if (rc == 0)
        rc = pm_csv_open(csv, &document->content.bytes,
                         pm_has_extension(document, "tsv tab txt") ? '\t' : ',', err);
    if (rc == 0 && csv->title_lines > 0)
        pm_document_note(
            document, "line %" PRIu64 " was taken for the header, and what is above it for a title",
            csv->header_lines);
    pm_column *columns = PM_ITEMS(pm_column, &csv->columns);
    size_t count = PM_COUNT(pm_column, &csv->columns);
    csv->is_exact = pm_columns_are_own(columns, count);
    if (rc < 0 || csv->is_exact || document->options->is_verbatim)
        return rc;
    pm_columns_map(columns, count);
    return note_doubts(document, csv, err);
}

static void close_table(void *csv)
{
    pm_csv_free(csv);
}

static int cut_rows(pm_portion *portion, pm_error *err)
{
    (void)err;
    pm_document *document = portion->document;
    pm_slice rest = document->content.bytes;
    size_t size = 0;
    while (size <= document->options->portion_size && size < rest.size)
        size += pm_csv_row_size(document->state, pm_slice_from(rest, size));
    portion->bytes = pm_content_take(&document->content, size);
    return size > 0;
}

static int read_rows(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    const pm_csv *csv = portion->document->state;
    row_reader *r = reading->worker;
    pm_spool *room = &r->room;
    room->folder = portion->document->options->scratch;
    reading->units = portion->index == 0 ? csv->header_lines : 0;
    int rc = 0;
    for (pm_slice rest = portion->bytes; rc == 0 && rest.size > 0;) {
        pm_slice row = pm_slice_at(rest.data, pm_csv_row_size(csv, rest));
        rest = pm_slice_from(rest, row.size);
        pm_spool_clear(room);
        rc = row.size > PM_RECORD_LIMIT
                 ? pm_fail(err, PM_ELIMIT, "the row is longer than the limit of 1 GiB")
                 : pm_spool_reserve(room, row.size, err);
        if (rc == 0)
            rc = pm_read_csv_row(&reading->draft, csv, row, room->bytes.data, &r->scratch, err);
        rc = pm_conclude(reading, (pm_origin){.place = reading->units}, rc, err);
        reading->units += pm_count_byte(row, csv->line_end);
    }
    return rc;
}

static void free_row_reader(void *worker)
{
    row_reader *r = worker;
    pm_spool_free(&r->room);
    pm_interner_free(&r->scratch);
}

const pm_format pm_csv_format = {"csv",
                                 "csv tsv",
                                 "line",
                                 PM_FORMAT_TABLE,
                                 .recognise = recognise,
                                 .state_size = sizeof(pm_csv),
                                 .open = open_table,
                                 .close = close_table,
                                 .cut = cut_rows,
                                 .worker_size = sizeof(row_reader),
                                 .read = read_rows,
                                 .free_worker = free_row_reader};

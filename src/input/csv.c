/* A library would not do here: shards are cut by the same rules that rows are read by, and a row
 * with a stray quote must not swallow those after it. */
#include "input/csv.h"

#include "archive/scan.h"
#include "base/quoting.h"
#include "input/json.h"

#include <stdio.h>
#include <strings.h>

enum { SAMPLE_ROWS = 50 };

static const uint8_t *find(pm_slice text, size_t from, uint8_t byte)
{
    return memchr(text.data + from, byte, text.size - from);
}

/* Where a quoted cell that opens at `at` ends, after its closing quote; 0 if it is malformed. */
static size_t end_of_quoted(const pm_csv *csv, pm_slice text, size_t at)
{
    const size_t start = at;
    for (const uint8_t *quote; (quote = find(text, at + 1, '"'));) {
        at = (size_t)(quote - text.data) + 1;
        if (at < text.size && text.data[at] == '"')
            continue;
        size_t next = pm_slice_skip(text, at, " ");
        bool ends = next == text.size || text.data[next] == csv->delimiter ||
                    text.data[next] == '\r' || text.data[next] == '\n';
        /* Most TSV has no quoting, so two stray quotes must not join the rows between them. */
        pm_slice cell = pm_slice_at(text.data + start, at - start);
        bool spans_rows =
            csv->delimiter == '\t' && find(cell, 0, '\t') && find(cell, 0, csv->line_end);
        return ends && !spans_rows ? at : 0;
    }
    return 0;
}

/* People type a space between a comma and the quote after it. */
static bool opens_cell(const pm_csv *csv, pm_slice text, size_t at)
{
    while (at > 0 && text.data[at - 1] == ' ')
        at--;
    return at == 0 || text.data[at - 1] == csv->delimiter;
}

size_t pm_csv_row_size(const pm_csv *csv, pm_slice text)
{
    for (size_t at = 0;;) {
        const uint8_t *line_end = find(text, at, csv->line_end);
        size_t end = line_end ? (size_t)(line_end - text.data) + 1 : text.size;
        while (at < end) {
            const uint8_t *quote = memchr(text.data + at, '"', end - at);
            if (!quote)
                return end;
            at = (size_t)(quote - text.data);
            at = opens_cell(csv, text, at) ? end_of_quoted(csv, text, at) : at + 1;
            if (at == 0)
                return end;
        }
        if (at == end && (end == text.size || text.data[end - 1] == csv->line_end))
            return end;
    }
}

/* Walks the cells of a row. It starts as {csv, row without its line end, room}. */
typedef struct {
    const pm_csv *csv;
    pm_slice row;
    uint8_t *room; /* for cells with doubled quotes; NULL leaves those as they are */
    size_t at;
    bool is_malformed;
    pm_slice cell;
} cell_reader;

static cell_reader cells_of(const pm_csv *csv, pm_slice row, uint8_t *room)
{
    while (row.size > 0 && (row.data[row.size - 1] == '\n' || row.data[row.size - 1] == '\r' ||
                            row.data[row.size - 1] == 0x1a))
        row.size--;
    return (cell_reader){csv, row, .room = room};
}

static pm_slice undouble_quotes(cell_reader *r, pm_slice cell)
{
    if (!r->room || !find(cell, 0, '"'))
        return cell;
    uint8_t *start = r->room;
    for (size_t at = 0; at < cell.size; at += 1 + (cell.data[at] == '"'))
        *r->room++ = cell.data[at];
    return pm_slice_at(start, (size_t)(r->room - start));
}

static bool next_cell(cell_reader *r)
{
    if (r->at > r->row.size)
        return false;
    size_t start = pm_slice_skip(r->row, r->at, " ");
    bool is_quoted = start < r->row.size && r->row.data[start] == '"';
    size_t closed = is_quoted ? end_of_quoted(r->csv, r->row, start) : r->at;
    if (is_quoted && closed == 0 && r->csv->delimiter == '\t') {
        is_quoted = false;
        closed = r->at;
    } else if (is_quoted && closed == 0) {
        r->is_malformed = true;
        return false;
    }
    const uint8_t *delimiter = find(r->row, closed, r->csv->delimiter);
    size_t end = delimiter ? (size_t)(delimiter - r->row.data) : r->row.size;
    r->cell = is_quoted
                  ? undouble_quotes(r, pm_slice_at(r->row.data + start + 1, closed - start - 2))
                  : pm_slice_at(r->row.data + r->at, end - r->at);
    r->cell = is_quoted || r->csv->is_exact ? r->cell : pm_slice_trim(r->cell);
    r->at = end + 1;
    return true;
}

static bool is_blank(pm_slice cell)
{
    return pm_slice_trim(cell).size == 0;
}

/* Takes off the apostrophe that an export puts before some cells. */
static pm_slice unshielded(pm_slice cell)
{
    return pm_slice_from(cell,
                         cell.size > 0 && *cell.data == '\'' &&
                             pm_cell_needs_shield((const char *)cell.data + 1, cell.size - 1));
}

typedef struct {
    size_t cells, filled, headings, numbers;
    bool starts_blank;
} row_shape;

static row_shape take_shape(const pm_csv *csv, pm_slice *text)
{
    size_t size = pm_csv_row_size(csv, *text);
    row_shape shape = {0};
    for (cell_reader r = cells_of(csv, pm_slice_at(text->data, size), NULL); next_cell(&r);) {
        shape.cells++;
        shape.filled += !is_blank(r.cell);
        shape.headings += pm_is_common_heading(r.cell);
        shape.numbers += r.cell.size > 0 && pm_slice_skip(r.cell, 0, "0123456789") == r.cell.size;
        shape.starts_blank |= shape.cells == 1 && is_blank(r.cell);
    }
    *text = pm_slice_from(*text, size);
    return shape;
}

/* The number of cells that most of the first rows have, and how many have it. */
static size_t usual_width(size_t *rows, const pm_csv *csv, pm_slice text)
{
    size_t widths[SAMPLE_ROWS];
    size_t best = 1;
    *rows = 0;
    for (size_t count = 0; count < SAMPLE_ROWS && text.size > 0;) {
        row_shape shape = take_shape(csv, &text);
        if (shape.filled == 0)
            continue;
        size_t alike = 1;
        for (size_t i = 0; i < count; i++)
            alike += widths[i] == shape.cells;
        widths[count++] = shape.cells;
        if (alike > *rows || (alike == *rows && shape.cells > best)) {
            *rows = alike;
            best = shape.cells;
        }
    }
    return best;
}

/* The delimiter that gives the most rows one width. Returns that width. */
static size_t choose_delimiter(pm_csv *csv, pm_slice text, uint8_t usual)
{
    const uint8_t delimiters[] = {usual, ';', '\t', ',', '|'};
    size_t most_rows = 0;
    size_t width = 1;
    uint8_t best = usual;
    for (size_t i = 0; i < PM_LENGTH(delimiters); i++) {
        size_t rows;
        csv->delimiter = delimiters[i];
        size_t cells = usual_width(&rows, csv, text);
        if (cells > 1 && (rows > most_rows || (rows == most_rows && cells > width))) {
            most_rows = rows;
            width = cells;
            best = delimiters[i];
        }
    }
    csv->delimiter = best;
    return width;
}

static int read_names(pm_csv *csv, pm_slice header, pm_error *err)
{
    pm_buffer room = {0};
    cell_reader r = cells_of(csv, header, pm_buffer_reserve(&room, header.size));
    size_t longest = 0;
    for (size_t count = 0; count <= PM_VALUE_LIMIT && next_cell(&r); count++) {
        pm_slice name = unshielded(pm_slice_trim(r.cell));
        longest = PM_MAX(longest, name.size);
        char unnamed[32];
        snprintf(unnamed, sizeof unnamed, "column %zu", count + 1);
        pm_write_sized(&csv->names, name.size ? name : pm_slice_of(unnamed));
        if (pm_slice_equal(name, pm_slice_of(PM_CSV_LITERALS)))
            csv->literals_column = count;
    }
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&csv->names)); pm_reader_more(&in);)
        PM_PUSH(pm_column, &csv->columns, {.name = pm_read_sized(&in)});
    bool failed = room.failed || csv->header.failed || csv->names.failed || csv->columns.failed;
    pm_buffer_free(&room);
    if (failed)
        return pm_fail_memory(err);
    if (longest > PM_FIELD_NAME_LIMIT || PM_COUNT(pm_column, &csv->columns) > PM_VALUE_LIMIT)
        return pm_fail(err, PM_ELIMIT,
                       "the header is past a limit: %d bytes for a name, or a million columns",
                       PM_FIELD_NAME_LIMIT);
    return r.is_malformed ? pm_fail(err, PM_EINVAL, "the header has a quote that is not closed")
                          : 0;
}

/* How many rows come before the one that common headings show to be the header; or SIZE_MAX. One
 * heading is enough only in the first row, and if it stands alone there, only with none below. */
static size_t rows_before_headings(const pm_csv *csv, pm_slice text)
{
    for (size_t rows = 0; rows < SAMPLE_ROWS / 2 && text.size > 0;) {
        row_shape shape = take_shape(csv, &text);
        pm_slice below = text;
        if (shape.headings > 1 || (shape.headings == 1 && rows == 0 &&
                                   (shape.filled > 1 || take_shape(csv, &below).headings == 0)))
            return rows;
        rows += shape.filled > 0;
    }
    return SIZE_MAX;
}

/* Without common headings to go by, a title is a row with less in it than a header would have. */
static bool is_title(const pm_csv *csv, row_shape shape, size_t width, pm_slice below)
{
    bool numbers_its_rows = shape.starts_blank && shape.cells == 2 && width == 2;
    bool stands_apart = shape.cells < width && take_shape(csv, &below).filled == 0;
    return width > 1 && csv->title_lines < SAMPLE_ROWS / 2 && !numbers_its_rows &&
           (shape.filled == 1 || 2 * shape.cells <= width || stands_apart);
}

int pm_csv_open(pm_csv *csv, pm_slice *text, uint8_t usual, pm_error *err)
{
    const pm_slice whole = *text;
    csv->literals_column = SIZE_MAX;
    pm_slice first_line = {whole.data, 0};
    while (first_line.size < whole.size && !strchr("\r\n", whole.data[first_line.size]))
        first_line.size++;
    bool has_lone_return = first_line.size + 1 < whole.size &&
                           whole.data[first_line.size] == '\r' &&
                           whole.data[first_line.size + 1] != '\n';
    csv->line_end = has_lone_return ? '\r' : '\n';
    if (first_line.size < whole.size && whole.data[first_line.size] == '\0')
        return pm_fail(err, PM_EINVAL,
                       "it holds NUL bytes; if it is UTF-16, name that with --encoding");
    /* Excel's way of naming the delimiter. */
    if (first_line.size == 5 && strncasecmp((const char *)whole.data, "sep=", 4) == 0) {
        csv->delimiter = usual = whole.data[4];
        take_shape(csv, text);
    }
    size_t width = choose_delimiter(csv, *text, usual);

    size_t titles = rows_before_headings(csv, *text);
    pm_slice header;
    row_shape shape;
    do {
        header = *text;
        shape = take_shape(csv, text);
        header.size -= text->size;
        csv->title_lines += shape.filled > 0;
    } while (text->size > 0 &&
             (shape.filled == 0 || (titles == SIZE_MAX ? is_title(csv, shape, width, *text)
                                                       : csv->title_lines <= titles)));
    csv->title_lines -= shape.filled > 0;
    csv->header_lines =
        pm_count_byte(pm_slice_at(whole.data, whole.size - text->size), csv->line_end);
    csv->header_has_numbers = shape.numbers > 0 && shape.headings == 0;
    if (shape.filled > 1)
        pm_write_bytes(&csv->header, cells_of(csv, header, NULL).row);
    /* A column of row numbers often has no name. */
    csv->header_has_gaps =
        take_shape(csv, &(pm_slice){text->data, text->size}).filled > shape.filled + 1;
    if (csv->title_lines > 0 && text->size == 0)
        return pm_fail(err, PM_EINVAL,
                       "no row could be the header; the first should name every column");
    return read_names(csv, header, err);
}

bool pm_csv_starts_with_headings(pm_slice text, uint8_t delimiter)
{
    return take_shape(&(pm_csv){delimiter, .line_end = '\n'}, &text).headings > 1;
}

/* The values of the named fields that are spelt as literals become literals. */
static void mark_literals(pm_draft *draft, pm_slice list, pm_interner *names)
{
    pm_interner_clear(names);
    while (list.size > 0)
        draft->names.failed |= pm_intern(names, pm_take_until(&list, '|')) == PM_NOT_INTERNED;
    for (size_t i = 0; i < PM_COUNT(pm_draft_value, &draft->values); i++) {
        pm_draft_value *value = PM_ITEMS(pm_draft_value, &draft->values) + i;
        if (pm_interner_find(names, pm_draft_name(draft, value)) != PM_NOT_INTERNED &&
            pm_is_json_literal((const char *)value->text.data, value->text.size))
            value->kind = PM_VALUE_LITERAL;
    }
}

int pm_read_csv_row(pm_draft *draft, const pm_csv *csv, pm_slice row, uint8_t *room,
                    pm_interner *scratch, pm_error *err)
{
    size_t count = PM_COUNT(pm_column, &csv->columns);
    pm_slice literals = {0};
    cell_reader r = cells_of(csv, row, room);
    /* A table may have been pasted from Markdown, or joined to another of its kind. */
    if (!csv->is_exact && (pm_slice_equal(r.row, pm_slice_of("```")) ||
                           pm_slice_equal(r.row, pm_buffer_slice(&csv->header))))
        return 0;
    for (size_t column = 0; next_cell(&r); column++) {
        pm_slice cell = r.cell;
        if (is_blank(cell))
            continue;
        if (column >= count)
            return pm_fail(err, PM_EINVAL,
                           "it has more cells than the %zu of the header; a cell with a '%s' in it "
                           "needs quotes",
                           count,
                           csv->delimiter == '\t' ? "\\t" : (char[]){(char)csv->delimiter, 0});
        cell = unshielded(cell);
        if (column == csv->literals_column)
            literals = cell;
        else
            pm_column_add(draft, PM_ITEMS(pm_column, &csv->columns) + column, cell);
    }
    if (r.is_malformed)
        return pm_fail(err, PM_EINVAL,
                       "a quoted cell is not closed, or holds a quote that is not doubled");
    if (scratch && literals.size > 0 && !pm_draft_failed(draft))
        mark_literals(draft, literals, scratch);
    return draft->values.size > 0 || pm_draft_failed(draft);
}

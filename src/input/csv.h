/* CSV and TSV as spreadsheets write them: a header of field names, and a record a row. */
#ifndef PM_INPUT_CSV_H
#define PM_INPUT_CSV_H

#include "base/interner.h"
#include "input/columns.h"

/* In an export, this column names the fields of the row that are numbers, true or false. */
#define PM_CSV_LITERALS "number_fields"

/* It starts as {0}. */
typedef struct {
    uint8_t delimiter, line_end;
    pm_buffer columns;       /* pm_column */
    pm_buffer names;         /* that those lend from */
    bool is_exact;           /* spaces around a cell without quotes belong to it */
    size_t literals_column;  /* or SIZE_MAX */
    uint64_t header_lines;   /* up to the first row of data */
    uint64_t title_lines;    /* that stood above the header, and were not empty */
    pm_buffer header;        /* as it was written, if it has several cells */
    bool header_has_numbers; /* and no common heading */
    bool header_has_gaps;    /* which the row below it fills */
} pm_csv;

/* Takes the header off the start of a whole file of valid UTF-8. `usual` is the delimiter that its
 * name suggests. Fails, with the cause, if there is none. */
int pm_csv_open(pm_csv *csv, pm_slice *text, uint8_t usual, pm_error *err);

bool pm_csv_starts_with_headings(pm_slice text, uint8_t delimiter);

static inline void pm_csv_free(pm_csv *csv)
{
    PM_FREE_BUFFERS(&csv->columns, &csv->names, &csv->header);
}

/* The size of the first row, with its line end. A row whose quotes are wrong ends with its line, so
 * that it costs only itself. */
size_t pm_csv_row_size(const pm_csv *csv, pm_slice text);

/* `room` has as many bytes as the row; without it and `scratch`, cells stay as they are written.
 * Returns 1, 0 for an empty row, or PM_EINVAL with the reason. */
int pm_read_csv_row(pm_draft *draft, const pm_csv *csv, pm_slice row, uint8_t *room,
                    pm_interner *scratch, pm_error *err);

#endif

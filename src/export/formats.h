/* The formats of an export. Each writes one record at a time, on any thread. */
#ifndef PM_EXPORT_FORMATS_H
#define PM_EXPORT_FORMATS_H

#include "base/error.h"
#include "base/interner.h"
#include "base/quoting.h"

/* Counts of what could not be carried, by field and kind of loss. It starts as {0}. */
typedef struct {
    pm_interner kinds; /* the field, a NUL, and what became of it */
    pm_buffer counts;  /* uint64_t */
    pm_buffer key;
} pm_losses;

void pm_losses_add(pm_losses *losses, const char *field, const char *what, uint64_t records);
void pm_losses_free(pm_losses *losses);

/* The columns of a table: for each spelling of a name, as many as any record has values. It starts
 * as {0}. */
typedef struct {
    pm_interner names;
    pm_buffer firsts, widths; /* size_t, by name */
    size_t count;
    bool has_literals;
    pm_buffer last_shape;
} pm_table_columns;

/* For one thread. */
typedef struct {
    pm_buffer *out;
    pm_losses losses;
    const pm_table_columns *columns;
    pm_buffer scratch;
} pm_exporter;

typedef void (*pm_record_writer)(pm_exporter *exporter, const pm_record *record);

typedef struct {
    const char *name;
    const char *opening, *closing;
    bool is_table; /* its columns must be found first */
    pm_record_writer write;
} pm_export_format;

int pm_export_format_named(const pm_export_format **out, const char *name, pm_error *err);

static inline void pm_put_in_buffer(void *buffer, const char *bytes, size_t size)
{
    pm_buffer_append(buffer, bytes, size);
}

static inline pm_sink pm_buffer_sink(pm_buffer *buffer)
{
    return (pm_sink){pm_put_in_buffer, buffer};
}

/* CSV takes two passes. The first writes each record's shape, and adds the shapes to the columns.
 */
void pm_write_shape(pm_exporter *exporter, const pm_record *record);
void pm_write_table_shape(pm_buffer *out, const pm_table_columns *columns); /* of them all */
void pm_table_add_shapes(pm_table_columns *columns, pm_slice shapes);
int pm_write_table_header(pm_buffer *out, pm_table_columns *columns, pm_error *err);
void pm_write_table_row(pm_exporter *exporter, const pm_record *record);
void pm_table_columns_free(pm_table_columns *columns);

void pm_write_dublin_core(pm_exporter *exporter, const pm_record *record);
void pm_write_bibtex(pm_exporter *exporter, const pm_record *record);
void pm_write_ris(pm_exporter *exporter, const pm_record *record);

#endif

/* CSV that loads back as it was: several values take several columns of one name, and a last column
 * names the fields that are numbers. */
#include "export/formats.h"
#include "input/csv.h"
#include "input/json.h"

enum { COLUMN_LIMIT = 16384 }; /* as in spreadsheets */

void pm_write_shape(pm_exporter *exporter, const pm_record *record)
{
    pm_buffer *shape = &exporter->scratch;
    shape->size = 0;
    for (size_t first = 0, end; first < record->count; first = end) {
        end = pm_field_end(record, first);
        bool has_literal = false;
        for (size_t i = first; i < end; i++)
            has_literal |= record->values[i].kind == PM_VALUE_LITERAL;
        pm_write_sized(shape, pm_slice_of(record->values[first].name));
        pm_write_varint(shape, (end - first) << 1 | has_literal);
    }
    pm_write_sized(exporter->out, pm_buffer_slice(shape));
}

void pm_write_table_shape(pm_buffer *out, const pm_table_columns *columns)
{
    pm_buffer shape = {0};
    for (uint32_t i = 0; i < PM_COUNT(size_t, &columns->widths); i++) {
        pm_write_sized(&shape, pm_interner_string(&columns->names, i));
        pm_write_varint(&shape, PM_ITEMS(size_t, &columns->widths)[i] << 1 | columns->has_literals);
    }
    pm_write_sized(out, pm_buffer_slice(&shape));
    out->failed |= shape.failed || columns->widths.failed;
    pm_buffer_free(&shape);
}

void pm_table_add_shapes(pm_table_columns *columns, pm_slice shapes)
{
    for (pm_reader all = pm_reader_of(shapes); pm_reader_more(&all) && !columns->widths.failed;) {
        pm_slice shape = pm_read_sized(&all);
        if (pm_slice_equal(shape, pm_buffer_slice(&columns->last_shape)))
            continue;
        pm_buffer_assign(&columns->last_shape, shape);
        for (pm_reader in = pm_reader_of(shape); pm_reader_more(&in);) {
            uint32_t name = pm_intern(&columns->names, pm_read_sized(&in));
            uint64_t values = pm_read_varint(&in);
            columns->has_literals |= values & 1;
            if (name == PM_COUNT(size_t, &columns->widths))
                PM_PUSH(size_t, &columns->widths, 0);
            if ((columns->widths.failed |= name >= PM_COUNT(size_t, &columns->widths)))
                return;
            size_t *width = PM_ITEMS(size_t, &columns->widths) + name;
            *width = PM_MAX(*width, values >> 1);
        }
    }
}

int pm_write_table_header(pm_buffer *out, pm_table_columns *columns, pm_error *err)
{
    pm_sink sink = pm_buffer_sink(out);
    pm_put(sink, "id");
    for (uint32_t i = 0; i < PM_COUNT(size_t, &columns->widths); i++) {
        pm_slice name = pm_interner_string(&columns->names, i);
        size_t width = PM_ITEMS(size_t, &columns->widths)[i];
        PM_PUSH(size_t, &columns->firsts, columns->count);
        if ((columns->count += width) + 2 > COLUMN_LIMIT)
            return pm_fail(err, PM_ELIMIT,
                           "the table would have more than the limit of %d columns, as of the "
                           "field '%.*s'; export JSON Lines",
                           COLUMN_LIMIT, PM_SLICE_ARGS(name));
        /* Names ignore case, but the reader knows its own column only as it spells it. */
        if (pm_slice_equal(name, pm_slice_of(PM_CSV_LITERALS)))
            name = pm_slice_of("Number_fields");
        while (width-- > 0) {
            pm_put(sink, ",");
            pm_put_csv_cell(sink, (const char *)name.data, name.size);
        }
    }
    pm_put(sink, columns->has_literals ? "," PM_CSV_LITERALS "\n" : "\n");
    return out->failed || columns->widths.failed || columns->firsts.failed ? pm_fail_memory(err)
                                                                           : 0;
}

static void write_literal_names(pm_exporter *exporter, const pm_record *record)
{
    pm_buffer *names = &exporter->scratch;
    names->size = 0;
    for (size_t first = 0, end; first < record->count; first = end) {
        end = pm_field_end(record, first);
        const char *name = record->values[first].name;
        size_t literals = 0;
        size_t spelt_so = 0;
        for (const pm_value *value = record->values + first; value < record->values + end;
             value++) {
            literals += value->kind == PM_VALUE_LITERAL;
            spelt_so += end - first == 1 ? literals : pm_is_json_literal(value->text, value->size);
        }
        if (literals > 0 && (spelt_so > literals || strchr(name, '|')))
            pm_losses_add(&exporter->losses, name, "no longer tells numbers from text", 1);
        if (literals > 0)
            pm_buffer_printf(names, "%s%s", names->size ? "|" : "", name);
    }
    PM_PUSH(char, exporter->out, ',');
    if (names->size > 0)
        pm_put_csv_cell(pm_buffer_sink(exporter->out), (const char *)names->data, names->size);
}

void pm_write_table_row(pm_exporter *exporter, const pm_record *record)
{
    const pm_table_columns *columns = exporter->columns;
    const pm_value **cells =
        pm_buffer_zeroed(&exporter->scratch, columns->count * sizeof(pm_value *));
    for (size_t first = 0, end; cells && first < record->count; first = end) {
        end = pm_field_end(record, first);
        pm_slice name = pm_slice_of(record->values[first].name);
        size_t column = PM_ITEMS(size_t, &columns->firsts)[pm_interner_find(&columns->names, name)];
        for (size_t i = first; i < end; i++)
            cells[column++] = &record->values[i];
        if (name.size == 0 || pm_slice_trim(name).size < name.size)
            pm_losses_add(&exporter->losses, record->values[first].name,
                          "loads back under another name", 1);
    }
    pm_sink out = pm_buffer_sink(exporter->out);
    pm_put_csv_cell(out, record->id, strlen(record->id));
    for (size_t i = 0; cells && i < columns->count; i++) {
        pm_put(out, ",");
        if (cells[i] && cells[i]->kind == PM_VALUE_LITERAL)
            pm_put(out, cells[i]->text);
        else if (cells[i])
            pm_put_csv_cell(out, cells[i]->text, cells[i]->size);
    }
    if (columns->has_literals)
        write_literal_names(exporter, record);
    pm_put(out, "\n");
}

void pm_table_columns_free(pm_table_columns *columns)
{
    pm_interner_free(&columns->names);
    PM_FREE_BUFFERS(&columns->firsts, &columns->widths, &columns->last_shape);
}

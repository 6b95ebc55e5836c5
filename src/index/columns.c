#include "index/columns.h"

enum { RECENT_LIMIT = 1 << 14 };

void pm_columns_add(pm_columns_writer *writer, pm_part_writer *part, uint32_t doc, pm_slice value)
{
    uint32_t known = pm_interner_count(&writer->recent);
    if (known == RECENT_LIMIT) {
        pm_interner_clear(&writer->recent);
        known = 0;
    }
    uint64_t first_recent = writer->values.rows - known;
    uint32_t number = pm_intern(&writer->recent, value);
    pm_part_note_memory(part, number == PM_NOT_INTERNED);
    if (number == known)
        pm_strings_add(&writer->values, part, value, pm_slice_of(NULL));
    pm_numbers_add(&writer->docs, part, doc);
    pm_numbers_add(&writer->value_numbers, part, first_recent + number);
}

void pm_columns_end_field(pm_columns_writer *writer)
{
    PM_PUSH(uint64_t, &writer->field_ends, writer->docs.rows);
    pm_interner_free(&writer->recent);
}

void pm_columns_finish(pm_columns_writer *writer, pm_part_writer *part)
{
    pm_strings_finish(&writer->values, part, "cells.values");
    pm_numbers_finish(&writer->docs, part, "cells.docs");
    pm_numbers_finish(&writer->value_numbers, part, "cells.value_numbers");
    pm_part_add_section(part, "cells.field_ends", &writer->field_ends);
}

void pm_columns_writer_free(pm_columns_writer *writer)
{
    pm_table_writer_free(&writer->values);
    pm_table_writer_free(&writer->docs);
    pm_table_writer_free(&writer->value_numbers);
    pm_interner_free(&writer->recent);
    pm_buffer_free(&writer->field_ends);
}

void pm_columns_open(pm_columns *columns, pm_part *part)
{
    pm_table_open(&columns->values, part, "cells.values");
    pm_table_open(&columns->docs, part, "cells.docs");
    pm_table_open(&columns->value_numbers, part, "cells.value_numbers");
    columns->field_ends = pm_part_section(part, "cells.field_ends");
}

void pm_cells_open(pm_cells *cells, const pm_columns *columns, uint32_t field)
{
    cells->next = cells->end = 0;
    if (field < columns->field_ends.size / sizeof(uint64_t)) {
        const uint8_t *end = columns->field_ends.data + field * sizeof(uint64_t);
        cells->next = field ? pm_load_u64(end - sizeof(uint64_t)) : 0;
        cells->end = pm_load_u64(end);
    }
    if (cells->end > columns->docs.rows) {
        pm_part_damaged(columns->docs.part);
        cells->end = 0;
    }
    cells->docs = (pm_numbers){.table = &columns->docs};
    cells->value_numbers = (pm_numbers){.table = &columns->value_numbers};
    pm_strings_open(&cells->values, &columns->values);
}

bool pm_cells_next(pm_cells *cells)
{
    if (cells->next >= cells->end)
        return false;
    cells->doc = (uint32_t)pm_numbers_at(&cells->docs, cells->next);
    cells->value_number = pm_numbers_at(&cells->value_numbers, cells->next++);
    return true;
}

pm_slice pm_cells_value(pm_cells *cells)
{
    if (!pm_strings_seek(&cells->values, cells->value_number))
        pm_part_damaged(cells->values.table->part);
    return cells->values.text;
}

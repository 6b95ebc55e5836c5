/* A group of strings: a 32-bit offset for each run, then for each row its front-coded text and its
 * sized payload. */
#include "index/table.h"

enum { RUN_BYTES = 5 * PM_CACHE_LINE }; /* as a rule */

void pm_write_front_coded(pm_buffer *out, pm_slice previous, pm_slice text)
{
    size_t kept = pm_common_prefix(previous, text);
    pm_write_varint(out, kept);
    pm_write_sized(out, pm_slice_from(text, kept));
}

void pm_strings_add(pm_table_writer *writer, pm_part_writer *part, pm_slice text, pm_slice payload)
{
    if (writer->rows % PM_RUN_ROWS == 0) {
        PM_PUSH(uint32_t, &writer->head, (uint32_t)writer->body.size);
        writer->previous.size = 0;
    }
    pm_write_front_coded(&writer->body, pm_buffer_slice(&writer->previous), text);
    pm_write_sized(&writer->body, payload);
    pm_buffer_assign(&writer->previous, text);
    if (++writer->rows % PM_GROUP_ROWS == 0)
        pm_table_put_group(writer, part);
}

void pm_strings_finish(pm_table_writer *writer, pm_part_writer *part, const char *name)
{
    if (writer->rows % PM_GROUP_ROWS)
        pm_table_put_group(writer, part);
    pm_table_put_section(writer, part, name);
}

void pm_strings_open(pm_strings *strings, const pm_table *table)
{
    strings->table = table;
    strings->next_row = 0;
    strings->in = (pm_reader){0};
    strings->text = strings->payload = pm_slice_at(strings->spelling, 0);
}

/* Where the group says that the run starts, within it. */
static size_t offset_entry(uint64_t row)
{
    return row % PM_GROUP_ROWS / PM_RUN_ROWS * sizeof(uint32_t);
}

PM_INLINE pm_reader run_in_group(pm_slice group, const pm_table *table, uint64_t row)
{
    uint64_t rows = PM_MIN(table->rows - (row - row % PM_GROUP_ROWS), PM_GROUP_ROWS);
    pm_reader in = pm_reader_of(group);
    pm_slice offsets = pm_read_bytes(&in, pm_divide_up(rows, PM_RUN_ROWS) * sizeof(uint32_t));
    if (!in.failed)
        pm_read_bytes(&in, pm_load_u32(offsets.data + offset_entry(row)));
    return in;
}

pm_reader pm_strings_run(const pm_table *table, uint64_t row)
{
    return run_in_group(pm_table_group(table, row), table, row);
}

void pm_strings_find_runs(pm_run_request *requests, size_t count)
{
    for (pm_run_request *r = requests; r < requests + count; r++) {
        pm_slice group = r->table->rows ? pm_table_group(r->table, r->row) : (pm_slice){0};
        r->run = pm_reader_of(group);
        if (group.data)
            __builtin_prefetch(group.data + offset_entry(r->row));
    }
    for (pm_run_request *r = requests; r < requests + count; r++) {
        if (!r->run.at)
            continue;
        r->run = run_in_group(pm_reader_rest(&r->run), r->table, r->row);
        for (size_t ahead = 0; ahead < RUN_BYTES; ahead += PM_CACHE_LINE)
            __builtin_prefetch(r->run.at + ahead);
    }
}

void pm_strings_open_run(pm_strings *strings, const pm_run_request *request)
{
    pm_strings_open(strings, request->table);
    strings->in = request->run;
    strings->next_row = request->row - request->row % PM_RUN_ROWS;
}

/* Stands before the first row of the run that holds `row`. */
static void enter_run(pm_strings *strings, uint64_t row)
{
    strings->in = pm_strings_run(strings->table, row);
    strings->next_row = row - row % PM_RUN_ROWS;
}

/* Reads up to and including a row, which is not past the group in hand. */
PM_INLINE bool read_through(pm_strings *strings, uint64_t row)
{
    pm_reader in = strings->in;
    size_t size = strings->text.size;
    pm_slice payload = strings->payload;
    for (uint64_t next = strings->next_row; next <= row; next++) {
        size = pm_read_front_coded(&in, strings->spelling, size, PM_STRING_LIMIT);
        payload = pm_read_sized(&in);
    }
    strings->in = in;
    strings->text.size = size;
    strings->payload = payload;
    strings->next_row = in.failed ? UINT64_MAX : row + 1;
    return !in.failed || pm_part_damaged(strings->table->part);
}

bool pm_strings_next(pm_strings *strings)
{
    uint64_t row = strings->next_row;
    if (row >= strings->table->rows)
        return false;
    if (!pm_reader_more(&strings->in))
        enter_run(strings, row);
    return read_through(strings, row);
}

bool pm_strings_seek(pm_strings *strings, uint64_t row)
{
    if (row >= strings->table->rows)
        return false;
    if (row + 1 == strings->next_row)
        return true;
    if (row < strings->next_row || row / PM_RUN_ROWS > strings->next_row / PM_RUN_ROWS ||
        !pm_reader_more(&strings->in))
        enter_run(strings, row);
    return read_through(strings, row);
}

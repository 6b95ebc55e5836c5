/* The groups of rows that both kinds of table are made of. */
#include "index/table.h"

/* The section has an address and a size for each group, and then the number of rows. */
enum { GROUP_ENTRY = 2 * sizeof(uint64_t) };

void pm_table_put_group(pm_table_writer *writer, pm_part_writer *part)
{
    const pm_slice group[] = {pm_buffer_slice(&writer->head), pm_buffer_slice(&writer->body)};
    pm_part_note_memory(part,
                        writer->head.failed || writer->body.failed || writer->previous.failed);
    PM_PUSH(uint64_t, &writer->groups, pm_part_append(part, group, PM_LENGTH(group)));
    PM_PUSH(uint64_t, &writer->groups, group[0].size + group[1].size);
    writer->head.size = writer->body.size = 0;
}

void pm_table_put_section(pm_table_writer *writer, pm_part_writer *part, const char *name)
{
    PM_PUSH(uint64_t, &writer->groups, writer->rows);
    pm_part_add_section(part, name, &writer->groups);
}

void pm_table_writer_free(pm_table_writer *writer)
{
    pm_buffer_free(&writer->groups);
    pm_buffer_free(&writer->head);
    pm_buffer_free(&writer->body);
    pm_buffer_free(&writer->previous);
}

void pm_table_open(pm_table *table, pm_part *part, const char *name)
{
    pm_reader in = pm_reader_of(pm_part_section(part, name));
    size_t groups = pm_reader_rest(&in).size / GROUP_ENTRY;
    *table = (pm_table){.part = part, .groups = pm_read_bytes(&in, groups * GROUP_ENTRY).data};
    uint64_t rows = pm_read_u64(&in);
    if (in.failed || rows > groups * PM_GROUP_ROWS)
        pm_part_damaged(part);
    else
        table->rows = rows;
}

pm_slice pm_table_group(const pm_table *table, uint64_t row)
{
    if (row >= table->rows) {
        pm_part_damaged(table->part);
        return (pm_slice){0};
    }
    const uint8_t *entry = table->groups + row / PM_GROUP_ROWS * GROUP_ENTRY;
    return pm_part_read(table->part, pm_load_u64(entry), pm_load_u64(entry + sizeof(uint64_t)));
}

#include "base/record.h"

#include <stdlib.h>

#define HEAD_NUMBERS(head)                                                                         \
    &(head)->order.reading, &(head)->order.place, &(head)->source, &(head)->loaded_at,             \
        &(head)->flags, &(head)->filed_under

void pm_write_head(pm_buffer *out, const pm_record_head *head)
{
    pm_write_sized(out, head->id);
    PM_WRITE_VARINTS(out, HEAD_NUMBERS(head));
    PM_PUSH(uint64_t, out, head->content_hash);
}

pm_record_head pm_read_head(pm_reader *in)
{
    pm_record_head head = {.id = pm_read_sized(in)};
    PM_READ_VARINTS(in, HEAD_NUMBERS(&head));
    head.content_hash = pm_read_u64(in);
    return head;
}

void pm_write_fragment(pm_buffer *out, const pm_fragment *fragment)
{
    pm_write_varint(out, fragment->name.size << 3 | (size_t)fragment->is_note << 2 |
                             (size_t)fragment->continues << 1 | fragment->kind);
    pm_write_bytes(out, fragment->name);
    pm_write_sized(out, fragment->text);
}

size_t pm_fragment_head_size(size_t name_size, size_t text_size)
{
    uint8_t varints[2 * PM_VARINT_MAX];
    return (size_t)(pm_store_varint(pm_store_varint(varints, name_size << 3), text_size) -
                    varints) +
           name_size;
}

pm_fragment pm_read_fragment(pm_reader *in)
{
    uint64_t tag = pm_read_varint(in);
    pm_fragment fragment = {
        .kind = (pm_value_kind)(tag & 1), .continues = tag >> 1 & 1, .is_note = tag >> 2 & 1};
    fragment.name = pm_read_bytes(in, tag >> 3);
    fragment.text = pm_read_sized(in);
    return fragment;
}

int pm_record_decode(pm_record **out, pm_slice id, pm_slice body)
{
    *out = NULL;
    size_t count = 0;
    pm_reader in = pm_reader_of(body);
    while (pm_reader_more(&in)) {
        count += !pm_read_fragment(&in).continues;
        if (in.failed || count == 0)
            return PM_ECORRUPT;
    }

    /* A fragment's two varints leave room for its two NULs. */
    pm_record *record = malloc(sizeof *record + count * sizeof(pm_value) + id.size + 1 + body.size);
    if (!record)
        return PM_ENOMEM;
    pm_value *values = (pm_value *)(record + 1);
    char *end = (char *)(values + count);
    *record = (pm_record){pm_copy_string(&end, id), values, 0};
    for (in = pm_reader_of(body); pm_reader_more(&in);) {
        pm_fragment fragment = pm_read_fragment(&in);
        if (fragment.continues && record->count > 0) {
            end--;
            pm_copy_string(&end, fragment.text);
            values[record->count - 1].size += fragment.text.size;
        } else if (!fragment.is_note) {
            const char *name = pm_copy_string(&end, fragment.name);
            values[record->count++] = (pm_value){name, pm_copy_string(&end, fragment.text),
                                                 fragment.text.size, fragment.kind};
        }
    }
    *out = record;
    return 0;
}

void pm_record_encode(pm_buffer *body, const pm_record *record)
{
    for (const pm_value *value = record->values; value < record->values + record->count; value++)
        pm_write_fragment(body, &(pm_fragment){pm_slice_of(value->name),
                                               pm_slice_at(value->text, value->size),
                                               .kind = value->kind});
}

#include "input/readers.h"

int pm_read_memory(pm_draft *draft, const pm_record *record, pm_error *err)
{
    if (record->id && !pm_is_utf8(record->id, strlen(record->id)))
        return pm_fail(err, PM_EINVAL, "the id is not UTF-8");
    for (size_t i = 0; i < record->count; i++) {
        const pm_value *value = &record->values[i];
        if (!value->name || !value->text)
            return pm_fail(err, PM_EINVAL, "value %zu has no name or no text", i + 1);
        pm_slice name = pm_slice_of(value->name);
        size_t size = value->size ? value->size : strlen(value->text);
        if (!pm_is_utf8(value->name, name.size) || !pm_is_utf8(value->text, size))
            return pm_fail(err, PM_EINVAL, "value %zu is not UTF-8", i + 1);
        bool is_literal = value->kind == PM_VALUE_LITERAL;
        if (is_literal ? !pm_is_json_literal(value->text, size) : value->kind != PM_VALUE_TEXT)
            return pm_fail(err, PM_EINVAL, "value %zu is not of the kind that it claims", i + 1);
        pm_draft_add(draft, name, pm_slice_at(value->text, size), value->kind);
    }
    return 0;
}

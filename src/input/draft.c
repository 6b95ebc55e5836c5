#include "input/draft.h"

#include "text/fields.h"
#include "text/quantity.h"

#include <inttypes.h>

/* The record's id is not a field. Another value under that name is kept under this one. */
#define DISPLACED_ID "original_id"

void pm_draft_clear(pm_draft *draft)
{
    draft->values.size = draft->names.size = draft->size = draft->field_count = 0;
}

void pm_draft_free(pm_draft *draft)
{
    pm_buffer_free(&draft->values);
    pm_buffer_free(&draft->names);
    pm_buffer_free(&draft->key);
    pm_buffer_free(&draft->groups);
    pm_buffer_free(&draft->sorted);
    pm_buffer_free(&draft->id);
}

static void set_name(pm_draft *draft, pm_draft_value *value, pm_slice name)
{
    pm_slice key = pm_field_key(&draft->key, name);
    value->key_hash = pm_hash(key);
    value->traits = pm_field_traits(key);
    value->name_at = draft->names.size;
    pm_write_bytes(&draft->names, value->traits & PM_FIELD_KNOWN ? key : name);
    value->name_size = draft->names.size - value->name_at;
}

void pm_draft_add(pm_draft *draft, pm_slice name, pm_slice text, pm_value_kind kind)
{
    pm_draft_value *value =
        pm_draft_is_too_large(draft) ? NULL : pm_buffer_extend(&draft->values, sizeof *value);
    if (!value)
        return;
    *value = (pm_draft_value){.text = text, .kind = kind};
    set_name(draft, value, name);
    draft->size += name.size + text.size + 1;
}

static pm_draft_value *values_end(const pm_draft *draft)
{
    return PM_ITEMS(pm_draft_value, &draft->values) + PM_COUNT(pm_draft_value, &draft->values);
}

void pm_draft_add_fields(pm_draft *draft, pm_slice fields)
{
    for (pm_reader in = pm_reader_of(fields); pm_reader_more(&in);) {
        pm_slice name = pm_read_sized(&in);
        pm_draft_add(draft, name, pm_read_sized(&in), PM_VALUE_TEXT);
    }
}

void pm_draft_add_outline(pm_draft *draft, pm_slice outline)
{
    size_t before = draft->values.size;
    if (outline.size > 0)
        pm_draft_add(draft, PM_OUTLINE_NAME, outline, PM_VALUE_TEXT);
    if (draft->values.size > before)
        values_end(draft)[-1].is_note = true;
}

pm_draft_value *pm_draft_find(const pm_draft *draft, pm_slice key, pm_draft_value *after)
{
    uint64_t hash = pm_hash(key);
    pm_draft_value *value = after ? after + 1 : PM_ITEMS(pm_draft_value, &draft->values);
    for (; value < values_end(draft); value++) {
        if (value->key_hash == hash)
            return value;
    }
    return NULL;
}

pm_draft_value *pm_draft_first(const pm_draft *draft, pm_slice key)
{
    pm_draft_value *value = pm_draft_find(draft, key, NULL);
    return value && value->is_note ? pm_draft_find(draft, key, value) : value;
}

void pm_draft_remove(pm_draft *draft, pm_slice key, const pm_draft_value *after)
{
    uint64_t hash = pm_hash(key);
    pm_draft_value *values = PM_ITEMS(pm_draft_value, &draft->values);
    size_t kept = after ? (size_t)(after - values) + 1 : 0;
    for (size_t i = kept; i < PM_COUNT(pm_draft_value, &draft->values); i++) {
        if (values[i].key_hash == hash)
            draft->size -= values[i].text.size;
        else
            values[kept++] = values[i];
    }
    draft->values.size = kept * sizeof *values;
}

int pm_draft_take_id(pm_slice *id, pm_draft *draft, const pm_id_rules *rules, pm_error *err)
{
    const pm_slice id_key = pm_slice_of("id");
    pm_slice key = rules->field.size ? rules->field : id_key;
    pm_draft_value *value = pm_draft_find(draft, key, NULL);
    if (!value && !rules->field.size)
        value = pm_draft_find(draft, key = pm_slice_of("_id"), NULL);
    *id = rules->given;
    if (value && !id->size) {
        if (pm_draft_find(draft, key, value))
            return pm_fail(err, PM_EINVAL, "'%.*s' has several values, and so cannot be the id",
                           PM_SLICE_ARGS(key));
        *id = value->text;
    }
    bool stays_a_field = rules->field.size && !pm_slice_equal(key, id_key);
    if (value && !stays_a_field && pm_slice_equal(value->text, *id)) {
        memmove(value, value + 1, (size_t)(values_end(draft) - value - 1) * sizeof *value);
        draft->values.size -= sizeof *value;
    }
    for (value = NULL; (value = pm_draft_find(draft, id_key, value));)
        set_name(draft, value, pm_slice_of(DISPLACED_ID));
    return 0;
}

void pm_draft_derive_year(pm_draft *draft)
{
    const pm_draft_value *date = pm_draft_first(draft, pm_slice_of("date"));
    if (!date || pm_draft_find(draft, pm_slice_of("year"), NULL))
        return;
    pm_slice year = pm_year_in(date->text);
    if (year.size)
        pm_draft_add(draft, pm_slice_of("year"), year, PM_VALUE_TEXT);
}

/* The values of one field, in a table that is open-addressed by the hash of its key. */
typedef struct {
    uint32_t first, count;
    uint32_t start; /* of its place, once the values have been brought together */
} group;

static group *group_of(group *groups, size_t mask, const pm_draft_value *values, size_t index)
{
    size_t slot = values[index].key_hash & mask;
    while (groups[slot].count && values[groups[slot].first].key_hash != values[index].key_hash)
        slot = (slot + 1) & mask;
    return &groups[slot];
}

static void bring_together(pm_draft *draft, group *groups, size_t mask)
{
    pm_draft_value *values = PM_ITEMS(pm_draft_value, &draft->values);
    draft->sorted.size = 0;
    pm_draft_value *sorted = pm_buffer_extend(&draft->sorted, draft->values.size);
    if (!sorted)
        return;
    for (uint32_t i = 0, next = 0; i < PM_COUNT(pm_draft_value, &draft->values); i++) {
        group *field = group_of(groups, mask, values, i);
        if (field->first == i) {
            field->start = next;
            next += field->count;
        }
        sorted[field->start++] = values[i];
    }
    memcpy(values, sorted, draft->values.size);
}

pm_hash128 pm_first_value_hash(pm_slice key, pm_slice text)
{
    return pm_hash_wide(text, pm_hash(key));
}

pm_hash128 pm_draft_hash(pm_draft *draft)
{
    pm_draft_value *values = PM_ITEMS(pm_draft_value, &draft->values);
    size_t count = PM_COUNT(pm_draft_value, &draft->values);
    size_t mask = SIZE_MAX >> __builtin_clzll(2 * count + 1);
    group *groups = pm_buffer_zeroed(&draft->groups, (mask + 1) * sizeof *groups);
    pm_hash128 sum = {0};
    bool scattered = false;
    size_t fields = 0;
    for (uint32_t i = 0; groups && i < count; i++) {
        pm_draft_value *value = &values[i];
        group *field = group_of(groups, mask, values, i);
        field->first = field->count ? field->first : i;
        uint64_t before = field->count++;
        fields += before == 0;
        scattered |= i != field->first + before;
        value->name_at = values[field->first].name_at;
        value->name_size = values[field->first].name_size;
        if (value->traits & PM_FIELD_PROVENANCE)
            continue;
        pm_hash128 hash = pm_hash_wide(value->text, value->key_hash + 2 * before + value->kind);
        sum = (pm_hash128){sum.low + hash.low, sum.high + hash.high};
    }
    draft->field_count = fields;
    if (scattered)
        bring_together(draft, groups, mask);
    return sum;
}

int pm_draft_check(const pm_draft *draft, pm_error *err)
{
    if (pm_draft_failed(draft))
        return pm_fail_memory(err);
    if (pm_draft_is_too_large(draft))
        return pm_fail(
            err, PM_ELIMIT,
            "the record is past a limit: 1 GiB, a million values, or 32 MiB of field names");
    if (draft->field_count > PM_FIELD_LIMIT)
        return pm_fail(err, PM_ELIMIT, "the record has more fields than the limit of %d",
                       PM_FIELD_LIMIT);
    if (draft->id.size > PM_ID_LIMIT)
        return pm_fail(err, PM_ELIMIT, "the id is longer than the limit of %d bytes", PM_ID_LIMIT);
    if (memchr(pm_buffer_slice(&draft->id).data, '\0', draft->id.size))
        return pm_fail(err, PM_EINVAL, "the id holds a NUL character");
    for (const pm_draft_value *value = PM_ITEMS(pm_draft_value, &draft->values);
         value < values_end(draft); value++) {
        if (value->name_size > PM_FIELD_NAME_LIMIT)
            return pm_fail(err, PM_ELIMIT, "a field's name is longer than the limit of %d bytes",
                           PM_FIELD_NAME_LIMIT);
        if (memchr(pm_draft_name(draft, value).data, '\0', value->name_size))
            return pm_fail(err, PM_EINVAL, "a field's name holds a NUL character");
    }
    return 0;
}

int pm_draft_finish(pm_draft *draft, const pm_id_rules *rules, pm_error *err)
{
    if (pm_draft_is_too_large(draft))
        return pm_draft_check(draft, err);
    if (!pm_buffer_reserve(&draft->values, sizeof(pm_draft_value)))
        return pm_fail_memory(err);
    pm_slice id;
    int rc = pm_draft_take_id(&id, draft, rules, err);
    if (rc < 0)
        return rc;
    pm_draft_derive_year(draft);
    pm_hash128 hash = pm_draft_hash(draft);
    draft->content_hash = hash.low;

    /* An id made from the other half of the hash cannot collide unnoticed. */
    draft->id_is_derived = id.size == 0;
    pm_buffer_assign(&draft->id, rules->prefix);
    pm_write_bytes(&draft->id, draft->id_is_derived ? rules->source : id);
    if (draft->id_is_derived)
        pm_buffer_printf(&draft->id, "#%016" PRIx64, hash.high);
    return pm_draft_check(draft, err);
}

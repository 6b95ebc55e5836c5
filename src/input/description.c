#include "input/description.h"

#include "html/scan.h"
#include "input/lines.h"
#include "text/isbn.h"

typedef struct {
    size_t name_at, name_size, text_at, text_size;
} value;

void pm_close_prose(pm_description *description, pm_slice name)
{
    pm_slice whole = pm_value_in_hand(description);
    pm_slice text = pm_slice_trim(whole);
    size_t at = description->start + (size_t)(text.data - whole.data);
    /* One value past a limit is enough to have the record rejected. */
    if (text.size > 0 && PM_COUNT(value, &description->values) <= PM_VALUE_LIMIT &&
        description->start <= PM_RECORD_LIMIT && description->names.size <= PM_NAMES_LIMIT) {
        PM_PUSH(value, &description->values, {description->names.size, name.size, at, text.size});
        pm_write_bytes(&description->names, name);
        description->start = at + text.size;
    }
    description->text.size = description->start;
}

/* How many bytes come before the next that may have to change: a control, the start of a no-break
 * space, or a space before white space. */
static size_t count_plain(pm_slice text, size_t from)
{
    for (size_t at = from; at < text.size; at += PM_CHUNK) {
        pm_chunk bytes = pm_chunk_at(text.data + at);
        pm_chunk next = pm_chunk_at(text.data + at + 1);
        pm_chunk next_is_odd = ((next >= 0) & (next <= ' ')) | (next == (int8_t)0xc2);
        uint32_t bits = pm_chunk_bits(((bytes >= 0) & (bytes < ' ')) | (bytes == (int8_t)0xc2) |
                                      ((bytes == ' ') & next_is_odd));
        if (bits)
            return PM_MIN(at + (size_t)__builtin_ctz(bits), text.size) - from;
    }
    return text.size - from;
}

void pm_close_value(pm_description *description, pm_slice name)
{
    pm_slice text = pm_buffer_slice(&description->text);
    uint8_t *out = description->text.data;
    size_t kept = description->start;
    for (size_t at = kept; at < text.size;) {
        size_t start = at;
        at += count_plain(text, at);
        if (kept != start)
            memmove(out + kept, out + start, at - start);
        kept += at - start;
        start = at;
        while (at < text.size && (out[at] < ' ' || pm_space_at(text, at)))
            at += PM_MAX(pm_space_at(text, at), 1);
        if (start < text.size)
            out[kept++] = at > start ? ' ' : out[at++];
    }
    description->text.size = kept;
    pm_close_prose(description, name);
}

void pm_describe(pm_description *description, const char *name, pm_slice text)
{
    pm_write_bytes(&description->text, text);
    pm_close_value(description, pm_slice_of(name));
}

void pm_describe_list(pm_description *description, const char *name, pm_slice list, char separator)
{
    while (list.size > 0)
        pm_describe(description, name, pm_take_until(&list, separator));
}

void pm_describe_keywords(pm_description *description, pm_slice list)
{
    pm_describe_list(description, "subject", list, memchr(list.data, ';', list.size) ? ';' : ',');
}

void pm_describe_identifier(pm_description *description, const char *name, pm_slice text)
{
    static const struct {
        const char *start, *field;
        bool stays;
    } schemes[] = {{"urn:isbn:", "isbn", false},
                   {"isbn:", "isbn", false},
                   {"isbn ", "isbn", false},
                   {"urn:issn:", "issn", false},
                   {"issn:", "issn", false},
                   {"doi:", "doi", false},
                   {"info:doi/", "doi", false},
                   {"https://doi.org/", "doi", false},
                   {"http://dx.doi.org/", "doi", false},
                   {"http://", "url", true},
                   {"https://", "url", true}};
    text = pm_slice_trim(text);
    size_t i = 0;
    while (i < PM_LENGTH(schemes) && !pm_starts_with_word(text, schemes[i].start))
        i++;
    bool is_known = i < PM_LENGTH(schemes);
    pm_isbn isbn = pm_isbn_find(text, 0);
    if (strcmp(name, "identifier") == 0 && isbn.is_valid && isbn.end - isbn.start == text.size)
        name = "isbn";
    pm_describe(description, is_known ? schemes[i].field : name,
                pm_slice_from(text, is_known && !schemes[i].stays ? strlen(schemes[i].start) : 0));
}

static pm_slice name_of(const pm_description *description, const value *each)
{
    return pm_slice_at(pm_buffer_slice(&description->names).data + each->name_at, each->name_size);
}

static pm_slice text_of(const pm_description *description, const value *each)
{
    return pm_slice_at(description->text.data + each->text_at, each->text_size);
}

static size_t count_of(const pm_description *description)
{
    return description->names.failed ? 0 : PM_COUNT(value, &description->values);
}

bool pm_has_recent_value(const pm_description *description, const char *name, pm_slice text)
{
    enum { RECENT = 100 };
    const value *all = PM_ITEMS(value, &description->values);
    size_t count = count_of(description);
    for (size_t i = count - PM_MIN(count, RECENT); i < count; i++) {
        if (pm_slice_equal(name_of(description, &all[i]), pm_slice_of(name)) &&
            pm_slice_equal(text_of(description, &all[i]), text))
            return true;
    }
    return false;
}

pm_slice pm_described(pm_description *description, const char *name)
{
    const value *all = PM_ITEMS(value, &description->values);
    size_t *at = &description->sought_from;
    *at = name == description->sought ? *at : 0;
    description->sought = name;
    for (; *at < count_of(description); ++*at) {
        if (pm_slice_equal(name_of(description, &all[*at]), pm_slice_of(name)))
            return text_of(description, &all[*at]);
    }
    return pm_slice_of(NULL);
}

int pm_description_give(pm_description *description, pm_draft *draft, pm_error *err)
{
    if (description->text.failed || description->values.failed || description->names.failed)
        return pm_fail_memory(err);
    const value *all = PM_ITEMS(value, &description->values);
    for (size_t i = 0; i < PM_COUNT(value, &description->values); i++)
        pm_draft_add(draft, name_of(description, &all[i]), text_of(description, &all[i]),
                     PM_VALUE_TEXT);
    pm_description_clear(description);
    return 1;
}

void pm_description_clear(pm_description *description)
{
    description->text.size = description->start = description->sought_from = 0;
    description->values.size = description->names.size = 0;
}

void pm_description_free(pm_description *description)
{
    PM_FREE_BUFFERS(&description->text, &description->values, &description->names);
}

pm_slice pm_translate_name(const char *list, pm_slice name)
{
    for (const char *at = list; name.size > 0 && *at;) {
        const char *end = at;
        while (*end != ',' && *end != '=')
            end++;
        if ((size_t)(end - at) == name.size &&
            strncasecmp(at, (const char *)name.data, name.size) == 0) {
            const char *field = strchr(end, '=') + 1;
            return pm_slice_at(field, strcspn(field, " "));
        }
        while (*end && *end != ',' && *end != ' ')
            end++;
        at = end + (*end != '\0');
    }
    return pm_slice_of(NULL);
}

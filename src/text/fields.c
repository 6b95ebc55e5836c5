#include "text/fields.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

pm_slice pm_field_key_in(uint8_t *room, pm_slice name)
{
    size_t size = 0;
    for (size_t at = 0; at < name.size;) {
        UChar32 c;
        U8_NEXT_OR_FFFD(name.data, at, name.size, c);
        if (c >= 0x80)
            c = u_foldCase(c, U_FOLD_CASE_DEFAULT);
        else if (c >= 'A' && c <= 'Z')
            c |= 0x20;
        U8_APPEND_UNSAFE(room, size, c);
    }
    return pm_slice_at(room, size);
}

pm_slice pm_field_key(pm_buffer *scratch, pm_slice name)
{
    size_t plain = 0;
    while (plain < name.size && name.data[plain] < 0x80 &&
           (name.data[plain] < 'A' || name.data[plain] > 'Z'))
        plain++;
    if (plain == name.size)
        return name;
    uint8_t *room = pm_buffer_reserve(scratch, PM_KEY_GROWTH * name.size);
    return room ? pm_field_key_in(room, name) : pm_slice_of(NULL);
}

unsigned pm_field_traits(pm_slice key)
{
#define FIELD(name, traits)                                                                        \
    {                                                                                              \
        {(const uint8_t *)(name), sizeof(name) - 1}, traits                                        \
    }
    static const struct {
        pm_slice key;
        unsigned traits;
    } known[] = {
        FIELD("id", PM_FIELD_HIDDEN),
        FIELD("title", PM_FIELD_TITLE),
        FIELD("text", PM_FIELD_PROSE),
        FIELD("abstract", PM_FIELD_PROSE),
        FIELD("author", 0),
        FIELD("author_info", 0),
        FIELD("department", 0),
        FIELD("publisher", 0),
        FIELD("date", 0),
        FIELD("year", 0),
        FIELD("pages", 0),
        FIELD("isbn", PM_FIELD_ISBN),
        FIELD("doi", 0),
        FIELD("subject", 0),
        FIELD("language", 0),
        FIELD("class", PM_FIELD_HIDDEN),
        FIELD("original_id", PM_FIELD_HIDDEN),
        FIELD("url", PM_FIELD_HIDDEN),
        FIELD("page_text", PM_FIELD_HIDDEN | PM_FIELD_PROSE),
        FIELD("xml_attributes", PM_FIELD_PROSE),
        FIELD("xml_names", PM_FIELD_HIDDEN | PM_FIELD_PROSE),
        FIELD("source_file", PM_FIELD_HIDDEN | PM_FIELD_PROVENANCE),
        FIELD("loaded_at", PM_FIELD_HIDDEN | PM_FIELD_PROVENANCE),
    };
    for (size_t i = 0; i < PM_LENGTH(known); i++) {
        if (pm_slice_equal(key, known[i].key))
            return known[i].traits | PM_FIELD_KNOWN;
    }
    return 0;
}

bool pm_field_is_dated(pm_slice key)
{
    static const char *const signs[] = {"date",    "year",     "issued",
                                        "created", "modified", "published"};
    if (memmem(key.data, key.size, "idate", 5) || memmem(key.data, key.size, "mandate", 7))
        return false; /* candidate, validated */
    for (size_t i = 0; i < PM_LENGTH(signs); i++) {
        if (memmem(key.data, key.size, signs[i], strlen(signs[i])))
            return true;
    }
    return pm_slice_ends(key, pm_slice_of("_at"));
}

#include "input/package.h"

#include "input/formats.h"
#include "input/unpacker.h"

bool pm_is_package(const pm_document *document, const char *extension, const char *media_type)
{
    enum { FIRST_PART_END = 200 };
    pm_slice bytes = document->content.bytes;
    return pm_is_zip(bytes) &&
           (pm_has_extension(document, extension) ||
            (media_type && memmem(bytes.data, PM_MIN(bytes.size, FIRST_PART_END), media_type,
                                  strlen(media_type))));
}

static int unpack_part(pm_package *package, pm_unpacking *unpacker, const pm_entry *entry,
                       pm_expansion *account, pm_error *err)
{
    pm_buffer *contents = &package->contents.bytes;
    size_t step = PM_CLAMP(entry->size + 1, 4 * PM_KIB, PM_MIB);
    pm_range place = {contents->size, 0};
    int rc = 0;
    do {
        place.end = contents->size;
        if ((rc = pm_spool_reserve(&package->contents, step, err)) == 0 &&
            (rc = pm_unpack_bytes(contents, unpacker, step, err)) == 0)
            rc = pm_expansion_add(account, contents->size - place.end, err);
    } while (rc == 0 && contents->size - place.end == step);
    place.end = contents->size;
    uint32_t number = pm_intern(&package->names, entry->name);
    if (number == PM_COUNT(pm_range, &package->places))
        PM_PUSH(pm_range, &package->places, place);
    return rc == 0 && number >= PM_COUNT(pm_range, &package->places) ? pm_fail_memory(err) : rc;
}

int pm_package_open(pm_package *package, pm_document *document, bool (*is_wanted)(pm_slice name),
                    pm_error *err)
{
    package->contents.folder = document->options->scratch;
    pm_spool_clear(&package->contents);
    pm_interner_clear(&package->names);
    pm_description_clear(&package->description);
    package->places.size = package->text.size = 0;
    if (pm_slice_starts(document->content.bytes, pm_slice_of("\xd0\xcf\x11\xe0")))
        return pm_fail(err, PM_EINVAL, "it is encrypted, or is an older .doc under a new name");
    pm_content content = pm_content_lent(document->content.bytes, NULL);
    pm_unpacking unpacker = {&content, .packing = PM_PACKED_ZIP};
    pm_entry entry;
    int rc;
    while ((rc = pm_unpack_next(&entry, &unpacker, err)) > 0) {
        if (is_wanted(entry.name) &&
            (rc = unpack_part(package, &unpacker, &entry, document->expansion, err)) < 0)
            break;
    }
    pm_unpack_close(&unpacker);
    return rc;
}

pm_slice pm_package_part(const pm_package *package, pm_slice name)
{
    uint32_t number = pm_interner_find(&package->names, name);
    if (number == PM_NOT_INTERNED)
        return (pm_slice){0};
    pm_range place = PM_ITEMS(pm_range, &package->places)[number];
    return pm_slice_at(package->contents.bytes.data + place.start, place.end - place.start);
}

pm_slice pm_package_take(pm_package *package, pm_slice name)
{
    pm_slice part = pm_package_part(package, name);
    if (part.data)
        PM_ITEMS(pm_range, &package->places)
    [pm_interner_find(&package->names, name)].end -= part.size;
    return part;
}

int pm_package_parse(pm_element **root, pm_package *package, pm_slice name, pm_error *err)
{
    pm_slice part = pm_package_part(package, name);
    if (!part.data)
        return pm_fail(err, PM_EINVAL, "it lacks its part '%.*s'", PM_SLICE_ARGS(name));
    pm_error why;
    int rc = pm_elements_parse(root, &package->tree, part, &why);
    return rc < 0 ? pm_fail(err, rc, "in %.*s, %.800s", PM_SLICE_ARGS(name), why.message) : 0;
}

int pm_package_emit(pm_package *package, pm_reading *reading, pm_error *err)
{
    int rc = package->text.failed
                 ? pm_fail_memory(err)
                 : pm_description_give(&package->description, &reading->draft, err);
    pm_title_after_file(reading);
    pm_draft_add_any(&reading->draft, "text", pm_slice_trim(pm_buffer_slice(&package->text)));
    return pm_conclude(reading, (pm_origin){.is_whole = true}, rc, err);
}

void pm_package_free(void *package)
{
    pm_package *p = package;
    pm_spool_free(&p->contents);
    pm_interner_free(&p->names);
    PM_FREE_BUFFERS(&p->places, &p->text);
    pm_elements_free(&p->tree);
    pm_description_free(&p->description);
}

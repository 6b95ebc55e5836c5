/* The decoders of the stored format, behind the checksums that keep damage from them.
 *
 * An input is a byte that chooses what is asked of the sample library, and then patches of four
 * bytes: which stretch of stored bytes, in the order of their first reading; an offset in it; and
 * the bits to flip there. The linker puts the functions below in front of the real ones. */
#include "fuzz.h"

#include "base/hash.h"
#include "library/library.h"
#include "store/rocks.h"

#include <stdlib.h>

enum { PATCH_SIZE = 4, STRETCH_NUMBERS = 128 };

#define WRAP(name)                                                                                 \
    __typeof__(name) real_##name __asm__("__real_" #name), patched_##name __asm__("__wrap_" #name)
WRAP(rocksdb_get);
WRAP(rocksdb_iter_value);
WRAP(pm_part_read);
WRAP(pm_part_section);
WRAP(pm_section_read);

static pm_slice patches;
static pm_interner stretches; /* pm_slice, as they really lie */
static pm_buffer copies;      /* uint8_t *, by stretch */

static void patch(uint8_t *bytes, size_t size, size_t number)
{
    for (size_t at = 0; size > 0 && at + PATCH_SIZE <= patches.size; at += PATCH_SIZE) {
        const uint8_t *each = patches.data + at;
        if (each[0] % STRETCH_NUMBERS == number % STRETCH_NUMBERS)
            bytes[(each[1] | (size_t)each[2] << 8) % size] ^= each[3];
    }
}

/* Each stretch gets memory of its own, so that reading past it shows. */
static pm_slice patched(pm_slice stored)
{
    if (!patches.data || !stored.data)
        return stored;
    uint32_t number = pm_intern(&stretches, pm_slice_at(&stored, sizeof stored));
    if (number == PM_COUNT(uint8_t *, &copies)) {
        uint8_t *copy = calloc(stored.size + PM_PADDING, 1);
        REQUIRE(copy);
        memcpy(copy, stored.data, stored.size);
        patch(copy, stored.size, number);
        PM_PUSH(uint8_t *, &copies, copy);
    }
    return pm_slice_at(PM_ITEMS(uint8_t *, &copies)[number], stored.size);
}

pm_slice patched_pm_part_read(pm_part *part, uint64_t address, uint64_t size)
{
    return patched(real_pm_part_read(part, address, size));
}

pm_slice patched_pm_part_section(pm_part *part, const char *name)
{
    return patched(real_pm_part_section(part, name));
}

pm_slice patched_pm_section_read(const pm_section *section)
{
    return patched(real_pm_section_read(section));
}

/* For the directory of a part. */
const char *patched_rocksdb_iter_value(const rocksdb_iterator_t *iterator, size_t *size)
{
    const char *value = real_rocksdb_iter_value(iterator, size);
    pm_slice key;
    key.data = (const uint8_t *)rocksdb_iter_key(iterator, &key.size);
    bool is_directory = key.size == PM_PART_KEY_SIZE &&
                        pm_load_u32(key.data + sizeof(uint64_t)) == PM_DIRECTORY_EXTENT;
    return is_directory ? (const char *)patched(pm_slice_at(value, *size)).data : value;
}

char *patched_rocksdb_get(rocksdb_t *db, const rocksdb_readoptions_t *options, const char *key,
                          size_t key_size, size_t *size, char **message)
{
    char *value = real_rocksdb_get(db, options, key, key_size, size, message);
    if (!value || !patches.data)
        return value;
    uint32_t number = pm_intern(&stretches, pm_slice_at(key, key_size));
    if (number == PM_COUNT(uint8_t *, &copies))
        PM_PUSH(uint8_t *, &copies, NULL);
    patch((uint8_t *)value, *size, number);
    if (pm_slice_equal(pm_slice_at(key, key_size), PM_MANIFEST_KEY)) {
        size_t sealed = *size - sizeof(uint64_t);
        pm_store_u64(value + sealed, pm_hash(pm_slice_at(value, sealed)));
    }
    return value;
}

static int take_occurrence(const pm_occurrence *occurrence, void *context)
{
    return discard(occurrence->id, strlen(occurrence->id), context);
}

static int inspect(pm_library *lib)
{
    pm_info *info;
    pm_classes *classes;
    pm_record *record;
    int rc = pm_library_info(&info, lib, NULL);
    rc |= pm_class_list(&classes, lib, NULL);
    rc |= pm_get(&record, lib, "r7", NULL);
    pm_info_free(info);
    pm_classes_free(classes);
    pm_record_free(record);
    return rc;
}

/* Returns 0 if it was answered. */
static int ask(pm_library *lib, uint8_t choice)
{
    static const char *const queries[] = {"bees wax",         "+bees +comb -wax",
                                          "\"honey bees\"",   "title:hive",
                                          "be* hony~",        "year:1990..2000",
                                          "class:QA",         "id:r7 OR subject:=Wax",
                                          "\"bees comb\"~3 ", "bees",
                                          "-isbn:*",          "source_file:rows"};
    static const char *const xml_queries[] = {"bees wax", "l:hive n:2", "\"honey bees\"", "l"};
    static const uint8_t searches[] = {0, PM_SEARCH_EXPAND | PM_SEARCH_SUGGEST | PM_SEARCH_EXPLAIN,
                                       1 << 6, 3 << 6};
    static const uint8_t xml_searches[] = {0, PM_XML_ELCA, PM_XML_BOTTOM_UP, PM_XML_VALUES};
    size_t way = choice % 4;
    size_t what = choice / 4 % (PM_LENGTH(queries) + PM_LENGTH(xml_queries) + 1);
    if (what < PM_LENGTH(queries))
        return try_search(lib, queries[what], searches[way]);
    what -= PM_LENGTH(queries);
    if (what < PM_LENGTH(xml_queries))
        return try_xml_search(lib, xml_searches[way] == PM_XML_VALUES ? "l" : xml_queries[what],
                              xml_searches[way]);
    return way == 0   ? pm_library_check(lib, NULL, NULL, NULL)
           : way == 1 ? pm_export(NULL, lib, NULL, discard, NULL, NULL)
           : way == 2 ? pm_words(lib, take_occurrence, NULL, NULL)
                      : inspect(lib);
}

/* Only the snapshot is opened anew, since opening RocksDB is slow. */
void fuzz_stored(pm_slice input, const char *const *kinds)
{
    (void)kinds;
    pm_library *lib = sample_library();
    pm_searcher *sound = lib->current;
    uint8_t choice = take_choice(&input);
    patches = input;
    int rc = pm_searcher_open(&lib->current, lib->store, NULL);
    if (rc == 0) {
        rc = ask(lib, choice);
        pm_searcher_release(lib->current);
    }
    REQUIRE(rc == 0 || input.size >= PATCH_SIZE);
    lib->current = sound;
    patches = (pm_slice){0};
    for (size_t i = 0; i < PM_COUNT(uint8_t *, &copies); i++)
        free(PM_ITEMS(uint8_t *, &copies)[i]);
    pm_buffer_free(&copies);
    pm_interner_free(&stretches);
}

/* The decoders of the stored format, behind the checksums that keep damage from them.
 *
 * An input is a byte that chooses what is asked of the sample library, and then patches of four
 * bytes: the number of a stored value, an offset in it, and the bits to flip there. The linker puts
 * the two functions below in front of RocksDB's, by --wrap. */
#include "fuzz.h"

#include "base/hash.h"
#include "library/library.h"

#include <rocksdb/c.h>
#include <stdlib.h>

enum { PATCH_SIZE = 4, VALUE_NUMBERS = 32 };

typedef const char *value_fn(const rocksdb_iterator_t *iterator, size_t *size);
typedef char *get_fn(rocksdb_t *db, const rocksdb_readoptions_t *options, const char *key,
                     size_t key_size, size_t *size, char **message);
value_fn real_value __asm__("__real_rocksdb_iter_value");
value_fn patched_value __asm__("__wrap_rocksdb_iter_value");
get_fn real_get __asm__("__real_rocksdb_get");
get_fn patched_get __asm__("__wrap_rocksdb_get");

static pm_slice patches;
static pm_buffer copies; /* char *: the values that have been lent */

static void patch(char *value, size_t size, pm_slice key)
{
    for (size_t at = 0; size > 0 && at + PATCH_SIZE <= patches.size; at += PATCH_SIZE) {
        const uint8_t *each = patches.data + at;
        if (each[0] % VALUE_NUMBERS == pm_hash(key) % VALUE_NUMBERS)
            ((uint8_t *)value)[(each[1] | (size_t)each[2] << 8) % size] ^= each[3];
    }
}

const char *patched_value(const rocksdb_iterator_t *iterator, size_t *size)
{
    const char *value = real_value(iterator, size);
    if (!patches.data)
        return value;
    char *copy = malloc(*size);
    REQUIRE(copy);
    memcpy(copy, value, *size);
    pm_slice key;
    key.data = (const uint8_t *)rocksdb_iter_key(iterator, &key.size);
    patch(copy, *size, key);
    PM_PUSH(char *, &copies, copy);
    return copy;
}

char *patched_get(rocksdb_t *db, const rocksdb_readoptions_t *options, const char *key,
                  size_t key_size, size_t *size, char **message)
{
    char *value = real_get(db, options, key, key_size, size, message);
    if (!value)
        return NULL;
    patch(value, *size, pm_slice_at(key, key_size));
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

static void inspect(pm_library *lib)
{
    pm_info *info;
    pm_classes *classes;
    pm_record *record;
    pm_library_info(&info, lib, NULL);
    pm_class_list(&classes, lib, NULL);
    pm_get(&record, lib, "r7", NULL);
    pm_info_free(info);
    pm_classes_free(classes);
    pm_record_free(record);
}

static void ask(pm_library *lib, uint8_t choice)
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
        try_search(lib, queries[what], searches[way]);
    else if ((what -= PM_LENGTH(queries)) < PM_LENGTH(xml_queries))
        try_xml_search(lib, xml_queries[what], xml_searches[way]);
    else if (way == 0)
        pm_library_check(lib, NULL, NULL, NULL);
    else if (way == 1)
        pm_export(NULL, lib, NULL, discard, NULL, NULL);
    else if (way == 2)
        pm_words(lib, take_occurrence, NULL, NULL);
    else
        inspect(lib);
}

/* Only the snapshot is opened anew, since opening RocksDB is slow. */
void fuzz_stored(pm_slice input, const char *const *kinds)
{
    (void)kinds;
    pm_library *lib = sample_library();
    pm_searcher *sound = lib->current;
    uint8_t choice = take_choice(&input);
    patches = input;
    if (pm_searcher_open(&lib->current, lib->store, NULL) == 0) {
        ask(lib, choice);
        pm_searcher_release(lib->current);
    }
    lib->current = sound;
    patches = (pm_slice){0};
    for (size_t i = 0; i < PM_COUNT(char *, &copies); i++)
        free(PM_ITEMS(char *, &copies)[i]);
    pm_buffer_free(&copies);
}

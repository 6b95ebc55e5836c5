/* The readers, as a load runs them. An input is a byte that chooses the file's extension, one that
 * chooses options, and the file. */
#include "fuzz.h"

#include "export/formats.h"
#include "input/child.h"
#include "input/class_file.h"
#include "input/edits.h"
#include "input/lines.h"
#include "input/reading.h"
#include "input/rows.h"
#include "xml/outline.h"

#include <libdeflate.h>
#include <stdio.h>
#include <sys/mman.h>

enum { SMALL_PORTION = 24 };
enum { AS_LATIN1 = 1 << 0, BY_ELEMENT = 1 << 1, IN_PARTS = 1 << 2, AS_SAMPLE = 1 << 3 };

typedef struct {
    char name[16];
    pm_source source;
    pm_read_options options;
} named_file;

typedef struct {
    uint64_t records, hash;
    bool has_faults;
} outcome;

/* In place of pdftotext, whose output is then the input. The linker calls this by --wrap. */
int echo_child(pm_child *child, pm_error *err) __asm__("__wrap_pm_run_child");
int echo_child(pm_child *child, pm_error *err)
{
    return pm_spool_append(child->output, child->input, err) == 0;
}

static void take_choices(named_file *file, pm_slice *input, const char *const *kinds)
{
    size_t count = 1;
    while (kinds[count])
        count++;
    snprintf(file->name, sizeof file->name, "none/f.%s", kinds[take_choice(input) % count]);
    uint8_t choice = take_choice(input);
    file->source = (pm_source){PM_SOURCE_FILE, file->name, file->name, .stamp.size = input->size};
    file->options = (pm_read_options){.encoding = choice & AS_LATIN1 ? "ISO-8859-1" : NULL,
                                      .record_element = choice & BY_ELEMENT ? "r" : NULL,
                                      .scratch = ".",
                                      .portion_size = PM_SHARD_SIZE,
                                      .xml_part_size = choice & IN_PARTS ? SMALL_PORTION : 0,
                                      .is_sample = choice & AS_SAMPLE};
}

static void export_body(pm_slice id, pm_slice body)
{
    static const char *const names[] = {"jsonl", "dc", "bibtex", "ris"};
    pm_record *record;
    REQUIRE(pm_record_decode(&record, id, body) == 0);
    pm_buffer out = {0};
    pm_exporter exporter = {.out = &out};
    const pm_export_format *format;
    REQUIRE(pm_export_format_named(&format, names[body.size % PM_LENGTH(names)], NULL) == 0);
    format->write(&exporter, record);
    REQUIRE(is_utf8(pm_buffer_slice(&out)));
    pm_losses_free(&exporter.losses);
    PM_FREE_BUFFERS(&out, &exporter.scratch);
    pm_record_free(record);
}

static void check_record(const pm_draft *draft)
{
    pm_buffer body = {0};
    REQUIRE(is_utf8(pm_buffer_slice(&draft->id)));
    for (size_t i = 0; i < PM_COUNT(pm_draft_value, &draft->values); i++) {
        const pm_draft_value *value = PM_ITEMS(pm_draft_value, &draft->values) + i;
        pm_slice name = pm_draft_name(draft, value);
        pm_outline outline;
        if (pm_is_outline(value->is_note, value->text)) {
            REQUIRE(pm_outline_open(&outline, value->text) && pm_outline_is_sound(&outline));
            continue;
        }
        REQUIRE(is_utf8(name) && is_utf8(value->text));
        pm_write_fragment(&body, &(pm_fragment){name, value->text, .kind = value->kind});
    }
    export_body(pm_buffer_slice(&draft->id), pm_buffer_slice(&body));
    pm_buffer_free(&body);
}

static int take_record(pm_reading *reading, const pm_origin *origin, pm_error *err)
{
    outcome *seen = reading->context;
    pm_id_rules rules = {origin->id, pm_slice_of(NULL), pm_slice_of(NULL),
                         pm_slice_of(origin->document)};
    if (pm_draft_finish(&reading->draft, &rules, err) < 0)
        return 0;
    if (reading->portion->document->options->portion_size != SMALL_PORTION)
        check_record(&reading->draft);
    seen->records++;
    seen->hash = seen->hash * 31 + reading->draft.content_hash;
    return 0;
}

static void take_finding(pm_reading *reading, const pm_finding *finding)
{
    outcome *seen = reading->context;
    REQUIRE(is_utf8(pm_slice_of(finding->name)));
    REQUIRE(*finding->text || finding->kind == PM_OPENED);
    seen->has_faults |= finding->kind == PM_REFUSED || finding->kind == PM_REJECTED;
}

static outcome read_file(const named_file *file, pm_slice bytes)
{
    outcome seen = {0};
    pm_reading reading = {take_record, take_finding, .context = &seen};
    pm_feed feed = {&file->source, &file->options, .lent = &bytes};
    pm_error err;
    int rc = pm_read_feed(&reading, &feed, &err);
    if (rc < 0)
        broken(__FILE__, __LINE__, err.message); /* a bad file must not end the load */
    pm_reading_free(&reading);
    return seen;
}

/* Where a file is cut must not change its records. */
void fuzz_file(pm_slice input, const char *const *kinds)
{
    named_file file;
    take_choices(&file, &input, kinds);
    outcome whole = read_file(&file, input);
    if (file.options.is_sample || whole.records < 2)
        return;
    file.options.portion_size = SMALL_PORTION;
    outcome cut = read_file(&file, input);
    REQUIRE(whole.has_faults || (!cut.has_faults && whole.hash == cut.hash));
}

#define PUT_SHORTS(out, ...)                                                                       \
    pm_buffer_append(out, (uint16_t[]){__VA_ARGS__}, sizeof((uint16_t[]){__VA_ARGS__}))
#define LONG(number) (uint16_t)(number), (uint16_t)((number) >> 16)

static void add_to_zip(pm_buffer *zip, pm_buffer *directory, pm_slice name, pm_slice bytes)
{
    uint32_t sum = libdeflate_crc32(0, bytes.data, bytes.size);
    uint16_t name_size = (uint16_t)name.size;
    PUT_SHORTS(directory, LONG(0x02014b50), 20, 20, 0, 0, 0, 0, LONG(sum), LONG(bytes.size),
               LONG(bytes.size), name_size, 0, 0, 0, 0, LONG(0), LONG(zip->size));
    pm_write_bytes(directory, name);
    PUT_SHORTS(zip, LONG(0x04034b50), 20, 0, 0, 0, 0, LONG(sum), LONG(bytes.size), LONG(bytes.size),
               name_size, 0);
    pm_write_bytes(zip, name);
    pm_write_bytes(zip, bytes);
}

/* Checksums would keep a fuzzer out of a zip file, so this makes one. Each member is its name, a
 * line end, its bytes and a form feed. */
void fuzz_package(pm_slice input, const char *const *kinds)
{
    named_file file;
    take_choices(&file, &input, kinds);
    pm_buffer zip = {0}, directory = {0};
    uint16_t count = 0;
    for (; input.size > 0; count++) {
        pm_slice member = pm_take_until(&input, '\f');
        pm_slice name = pm_take_line(&member);
        add_to_zip(&zip, &directory, name, member);
    }
    size_t size = directory.size;
    PUT_SHORTS(&directory, LONG(0x06054b50), 0, 0, count, count, LONG(size), LONG(zip.size), 0);
    pm_write_bytes(&zip, pm_buffer_slice(&directory));
    read_file(&file, pm_buffer_slice(&zip));
    PM_FREE_BUFFERS(&zip, &directory);
}

/* An edit that has been made changes nothing when it is made again. */
static int apply_edit(void *context, pm_draft *row, uint64_t line, const pm_error *rejection,
                      pm_error *err)
{
    (void)context;
    (void)line;
    if (rejection->code < 0 || pm_draft_check(row, err) < 0)
        return 0;
    pm_buffer edit = {0}, earlier = {0};
    pm_write_edit(&edit, row);
    pm_draft record = {0};
    pm_draft_add_any(&record, "title", pm_slice_of("The hive"));
    pm_draft_add_any(&record, "date", pm_slice_of("2001-02-03"));
    pm_draft_add(&record, pm_slice_of("year"), pm_slice_of("2001"), PM_VALUE_LITERAL);
    pm_draft_edit(&record, pm_buffer_slice(&edit), false);
    pm_write_earlier_edits(&earlier, &record);
    REQUIRE(!pm_draft_edit(&record, pm_buffer_slice(&earlier), false));
    pm_draft_free(&record);
    PM_FREE_BUFFERS(&edit, &earlier);
    return 0;
}

void fuzz_edits(pm_slice input, const char *const *kinds)
{
    named_file file;
    take_choices(&file, &input, kinds);
    pm_error err;
    int rc = pm_read_rows(&(pm_feed){&file.source, &file.options, .lent = &input}, apply_edit, NULL,
                          NULL, &err);
    REQUIRE(rc == 0 || pm_is_fault_of_source(rc));
}

/* The input is the file alone. A tree that is accepted can be stored, and read back. */
void fuzz_classes(pm_slice input, const char *const *kinds)
{
    (void)kinds;
    int fd = memfd_create("classes", MFD_CLOEXEC);
    REQUIRE(fd >= 0 && pm_file_write(fd, input, "classes", NULL) == 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    pm_class_tree tree = {0}, restored = {0};
    pm_buffer stored = {0};
    uint64_t count;
    pm_error err;
    if (pm_read_class_file(&count, &tree, &(pm_source){PM_SOURCE_FILE, path, .name = path},
                           &(pm_read_options){.scratch = "."}, &err) == 0) {
        pm_class_tree_write(&stored, &tree);
        REQUIRE(pm_class_tree_read(&restored, pm_buffer_slice(&stored)) == 0);
        REQUIRE(pm_class_count(&restored) >= count);
        for (uint32_t i = 0; i < pm_class_count(&tree); i++)
            REQUIRE(pm_class_of(&restored, pm_class_code(&tree, i)) == i);
    }
    pm_class_tree_free(&tree);
    pm_class_tree_free(&restored);
    pm_buffer_free(&stored);
    pm_file_close(&fd);
}

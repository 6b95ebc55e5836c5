/* EPUB: one record, with the text of its chapters in reading order. */
#include "html/extractor.h"
#include "input/formats.h"
#include "input/lines.h"
#include "input/package.h"
#include "input/schemas.h"

enum { PATH_LIMIT = 4096 };

typedef struct {
    pm_package package;
    pm_html_extractor extractor;
    pm_buffer path; /* of the package file, and then of a chapter */
    pm_buffer folder;
    pm_interner ids;
    pm_buffer items; /* pm_slice: addresses, by id */
} epub_reader;

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)head;
    return pm_is_package(document, "epub", "application/epub+zip") ? PM_CERTAIN : PM_UNLIKE;
}

static bool is_wanted(pm_slice name)
{
    const uint8_t *dot = memrchr(name.data, '.', name.size);
    return !dot ||
           pm_translate_name("jpg,jpeg,png,gif,webp,otf,ttf,woff,woff2,mp3,mp4,css,js=media",
                             pm_slice_from(name, (size_t)(dot + 1 - name.data)))
                   .size == 0;
}

/* Makes `path` the name of the part that a relative address means. */
static void resolve(epub_reader *r, pm_slice address)
{
    address = pm_take_until(&address, '#');
    pm_buffer_assign(&r->path, pm_buffer_slice(&r->folder));
    while (address.size > 0) {
        pm_slice step = pm_take_until(&address, '/');
        if (pm_is_word(step, "..")) {
            r->path.size -= r->path.size > 0;
            while (r->path.size > 0 && r->path.data[r->path.size - 1] != '/')
                r->path.size--;
        }
        if (pm_slice_skip(step, 0, ".") == step.size)
            continue;
        for (size_t at = 0; at < step.size; at++) {
            int high = pm_hex_digit(pm_byte_at(step, at + 1));
            int low = pm_hex_digit(pm_byte_at(step, at + 2));
            bool is_escape = step.data[at] == '%' && high >= 0 && low >= 0;
            PM_PUSH(uint8_t, &r->path, is_escape ? (uint8_t)(16 * high + low) : step.data[at]);
            at += is_escape ? 2 : 0;
        }
        pm_buffer_append(&r->path, "/", address.size > 0);
    }
}

static int add_chapter(pm_reading *reading, epub_reader *r, pm_slice address, pm_error *err)
{
    if (r->folder.size + address.size > PATH_LIMIT)
        return pm_fail(err, PM_ELIMIT, "a chapter's path is longer than the limit of %d bytes",
                       PATH_LIMIT);
    resolve(r, address);
    pm_slice chapter = pm_package_take(&r->package, pm_buffer_slice(&r->path));
    if (!chapter.data) {
        pm_error_set(err, 0, "it lacks its chapter '%.*s'", PM_SLICE_ARGS(address));
        if (is_wanted(address))
            pm_note(reading, err->message);
        return 0;
    }
    if (chapter.size == 0) /* some books list a chapter once for each of its sections */
        return 0;
    int rc = pm_html_extract(&r->extractor, chapter,
                             &(pm_html_options){PM_METHOD_ALL, .is_xhtml = true}, err);
    if (rc == PM_EINVAL &&
        pm_package_part(&r->package, pm_slice_of("META-INF/encryption.xml")).data)
        return pm_fail(err, PM_EINVAL, "the book is encrypted");
    pm_buffer *text = &r->package.text;
    if (rc == 0 && text->size > PM_RECORD_LIMIT)
        return pm_fail(err, PM_ELIMIT, "its text is larger than the limit of 1 GiB for one record");
    pm_write_bytes(text, pm_slice_trim(pm_buffer_slice(&r->extractor.text)));
    PM_PUSH(char, text, '\n');
    return rc;
}

static int read_spine(pm_reading *reading, epub_reader *r, pm_element *root, pm_error *err)
{
    pm_interner_clear(&r->ids);
    r->items.size = 0;
    for (pm_element *item = root; item < root + root->span; item++) {
        if (pm_element_is(item, "item") &&
            pm_intern(&r->ids, pm_element_attribute(item, "id")) == PM_COUNT(pm_slice, &r->items))
            PM_PUSH(pm_slice, &r->items, pm_element_attribute(item, "href"));
    }
    int rc = r->items.failed ? pm_fail_memory(err) : 0;
    for (pm_element *item = root; rc == 0 && item < root + root->span; item++) {
        if (!pm_element_is(item, "itemref"))
            continue;
        pm_slice id = pm_element_attribute(item, "idref");
        uint32_t number = pm_interner_find(&r->ids, id);
        rc = add_chapter(reading, r,
                         number == PM_NOT_INTERNED ? id : PM_ITEMS(pm_slice, &r->items)[number],
                         err);
    }
    return rc == 0 && (r->path.failed || r->folder.failed) ? pm_fail_memory(err) : rc;
}

static int read_epub(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    epub_reader *r = reading->worker;
    pm_package *package = &r->package;
    pm_element *root;
    int rc = pm_package_open(package, portion->document, is_wanted, err);
    if (rc < 0 ||
        (rc = pm_package_parse(&root, package, pm_slice_of("META-INF/container.xml"), err)) < 0)
        return rc;
    r->folder.size = 0;
    resolve(r, pm_element_attribute(pm_element_find(root, "rootfile"), "full-path"));
    pm_slice path = pm_buffer_slice(&r->path);
    const uint8_t *slash = memrchr(path.data, '/', path.size);
    pm_buffer_append(&r->folder, path.data, slash ? (size_t)(slash + 1 - path.data) : 0);
    if ((rc = pm_package_parse(&root, package, path, err)) < 0)
        return rc;
    pm_element *metadata = pm_element_child(root, "metadata");
    for (size_t at = 1; metadata && at < metadata->span; at++) {
        bool is_about_file =
            pm_element_is(&metadata[at], "meta") ||
            pm_is_word(pm_element_attribute(&metadata[at], "event"), "modification");
        if (metadata[at].span == 1 && !is_about_file)
            pm_describe_dublin_core(&package->description, &metadata[at]);
    }
    rc = read_spine(reading, r, root, err);
    return rc < 0 ? rc : pm_package_emit(package, reading, err);
}

static void free_epub_reader(void *worker)
{
    epub_reader *r = worker;
    pm_package_free(&r->package);
    pm_html_extractor_free(&r->extractor);
    pm_interner_free(&r->ids);
    PM_FREE_BUFFERS(&r->path, &r->folder, &r->items);
}

const pm_format pm_epub_format = {.name = "epub",
                                  .extensions = "epub",
                                  .traits = PM_FORMAT_RAW,
                                  .recognise = recognise,
                                  .worker_size = sizeof(epub_reader),
                                  .read = read_epub,
                                  .free_worker = free_epub_reader};

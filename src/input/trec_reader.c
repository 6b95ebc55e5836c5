/* The documents of TREC's collections: SGML that no XML parser accepts, a record a <DOC>. */
#include "html/references.h"
#include "input/description.h"
#include "input/formats.h"
#include "input/lines.h"
#include "input/page.h"
#include "text/characters.h"
#include "text/fields.h"

enum { NAME_LIMIT = 256 }; /* a tag with a longer name is text */

static const char known_elements[] =
    "TEXT,LP,LEADPARA=text DOCNO=id HEADLINE,HL,HEAD,TITLE,TI,DOCTITLE=title BYLINE,AUTHOR=author "
    "DATE,DD,DATE1=date SUMMARY,ABSTRACT=abstract SUBJECT=subject";

typedef struct {
    pm_description description;
    pm_buffer key;
    pm_html_extractor extractor;
} trec_reader;

typedef struct {
    size_t start, end;
    pm_slice name; /* empty for a comment */
    bool closes;
} tag;

/* The first tag or comment from `at` on; past the last, an empty one at the end. */
static tag next_tag(pm_slice text, size_t at)
{
    for (; (at = pm_find_bytes(text, at, pm_slice_of("<"))) < text.size; at++) {
        if (pm_slice_starts(pm_slice_from(text, at), pm_slice_of("<!--")))
            return (tag){at, PM_MIN(pm_find_bytes(text, at, pm_slice_of("-->")) + 3, text.size),
                         .name = pm_slice_of(NULL)};
        bool closes = pm_byte_at(text, at + 1) == '/';
        size_t name = at + 1 + closes;
        size_t end = name;
        while (pm_byte_at(text, end) > ' ' && !strchr("<>/", text.data[end]))
            end++;
        pm_slice word = pm_slice_between(text, name, end);
        while (end < text.size && text.data[end] != '<' && text.data[end] != '>')
            end++;
        if (pm_is_ascii_letter(pm_byte_at(word, 0)) && word.size <= NAME_LIMIT &&
            pm_byte_at(text, end) == '>')
            return (tag){at, end + 1, word, closes};
    }
    return (tag){text.size, text.size, .name = pm_slice_of(NULL)};
}

static tag find_tag(pm_slice text, size_t at, const char *name)
{
    tag found = next_tag(text, at);
    while (found.start < text.size && !pm_is_word(found.name, name))
        found = next_tag(text, found.end);
    return found;
}

static void close_field(trec_reader *r, pm_slice element)
{
    pm_slice name = element.size ? pm_translate_name(known_elements, element) : pm_slice_of("text");
    if (pm_is_word(name, "text"))
        pm_close_prose(&r->description, name);
    else
        pm_close_value(&r->description, name.size ? name : pm_field_key(&r->key, element));
}

/* An element of the document is a field, with all that it holds but for a known element within an
 * unknown one. A web collection has a page after its <DOCHDR>, which is returned. */
static pm_slice describe_document(trec_reader *r, pm_slice body)
{
    pm_slice outer = pm_slice_of(NULL), inner = outer;
    for (size_t at = 0; at < body.size;) {
        tag next = next_tag(body, at);
        pm_html_unescape(&r->description.text, pm_slice_between(body, at, next.start));
        at = next.end;
        pm_slice *open = inner.size ? &inner : &outer;
        bool is_known = pm_translate_name(known_elements, next.name).size > 0;
        if (next.closes && open->size == next.name.size &&
            strncasecmp((const char *)open->data, (const char *)next.name.data, open->size) == 0) {
            close_field(r, *open);
            open->size = 0;
            if (pm_is_word(next.name, "DOCHDR"))
                return pm_slice_from(body, at);
        } else if (!next.closes && next.name.size > 0 &&
                   (outer.size == 0 ||
                    (is_known && !inner.size && !pm_translate_name(known_elements, outer).size))) {
            close_field(r, outer);
            *(outer.size ? &inner : &outer) = next.name;
        } else {
            PM_PUSH(char, &r->description.text, ' ');
        }
    }
    close_field(r, inner.size ? inner : outer);
    return pm_slice_of(NULL);
}

static int read_document(pm_reading *reading, pm_slice body, pm_error *err)
{
    trec_reader *r = reading->worker;
    pm_slice page = describe_document(r, body);
    int rc = pm_description_give(&r->description, &reading->draft, err);
    return rc < 0 || pm_slice_trim(page).size == 0
               ? rc
               : pm_read_page(&reading->draft, &r->extractor, page, &(pm_html_options){0}, err);
}

static int read_stretch(pm_reading *reading, pm_slice text, pm_error *err)
{
    int rc = 0;
    for (tag open = find_tag(text, 0, "DOC"); rc == 0 && open.start < text.size; reading->units++) {
        tag close = open.closes ? open : find_tag(text, open.end, "DOC");
        rc = open.closes ? pm_fail(err, PM_EINVAL, "a </DOC> has no <DOC>")
             : !close.closes
                 ? pm_fail(err, PM_EINVAL, "the <DOC> is not closed")
                 : read_document(reading, pm_slice_between(text, open.end, close.start), err);
        rc = pm_conclude(reading, (pm_origin){.place = reading->units}, rc, err);
        open = close.closes ? find_tag(text, close.end, "DOC") : close;
    }
    return rc;
}

static bool starts_document(pm_slice rest)
{
    return pm_byte_at(rest, 0) == '<' &&
           (pm_starts_with_word(rest, "<DOC>") || pm_starts_with_word(rest, "<DOC "));
}

/* A comment that is not closed ends at the next line that starts a document. */
static int read_documents(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    int rc = 0;
    for (pm_slice rest = portion->bytes; rc == 0 && rest.size > 0;) {
        size_t size = pm_next_record(rest, 0, starts_document);
        rc = read_stretch(reading, pm_slice_at(rest.data, size), err);
        rest = pm_slice_from(rest, size);
    }
    return rc;
}

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)document;
    return starts_document(pm_slice_from(head, pm_skip_space(head, 0))) &&
                   find_tag(head, 0, "DOCNO").start < head.size
               ? PM_CERTAIN
               : PM_UNLIKE;
}

static int open_collection(pm_document *document, pm_error *err)
{
    int rc = pm_open_lines(document, err);
    pm_slice text = pm_slice_trim(document->content.bytes);
    return rc == 0 && text.size > 0 && find_tag(text, 0, "DOC").start == text.size
               ? pm_fail(err, PM_EINVAL, "it has no <DOC>")
               : rc;
}

static int cut_documents(pm_portion *portion, pm_error *err)
{
    (void)err;
    return pm_cut_at_record(portion, starts_document);
}

static void free_trec_reader(void *worker)
{
    trec_reader *r = worker;
    pm_description_free(&r->description);
    pm_buffer_free(&r->key);
    pm_html_extractor_free(&r->extractor);
}

const pm_format pm_trec_format = {.name = "trec",
                                  .extensions = "trec trectext trecweb",
                                  .unit = "record",
                                  .recognise = recognise,
                                  .open = open_collection,
                                  .cut = cut_documents,
                                  .worker_size = sizeof(trec_reader),
                                  .read = read_documents,
                                  .free_worker = free_trec_reader};

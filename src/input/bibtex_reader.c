/* BibTeX and BibLaTeX: a record an entry, with what it inherits through `crossref`. */
#include "input/bibtex.h"
#include "input/description.h"
#include "input/formats.h"
#include "input/lines.h"
#include "input/tex.h"
#include "text/characters.h"
#include "text/fields.h"

typedef struct {
    pm_description description;
    pm_bibtex_parser parser;

    /* For an entry that has a crossref. */
    pm_bibtex_parser ancestor;
    pm_buffer crossref, title; /* of that ancestor */
    pm_interner given;         /* the fields that are settled */
} entry_reader;

/* The size of the separator at an offset: 0 if it is not there. A space in it is any white space.
 */
static size_t separator_at(pm_slice text, size_t start, const char *separator)
{
    size_t at = start;
    for (; *separator; separator++) {
        size_t size = *separator == ' '
                          ? pm_space_at(text, at)
                          : pm_byte_at(text, at) > ' ' && (text.data[at] | 0x20) == *separator;
        if (size == 0)
            return 0;
        at += size;
    }
    return at - start;
}

/* Takes a value up to the first separator outside braces. */
static pm_slice take_part(pm_slice *rest, const char *separator)
{
    size_t at = 0, size = 0;
    for (size_t depth = 0; at < rest->size; at++) {
        depth += (rest->data[at] == '{') - (rest->data[at] == '}' && depth > 0);
        if (depth == 0 && (size = separator_at(*rest, at, separator)))
            break;
    }
    pm_slice part = pm_slice_at(rest->data, at);
    *rest = pm_slice_from(*rest, at + size);
    return part;
}

static pm_slice field_of(pm_bibtex_parser *parser)
{
    pm_slice name = pm_translate_name("address,location=place keywords,keyword=subject "
                                      "journaltitle=journal pagetotal=pages id=original_id",
                                      parser->name);
    return name.size ? name : pm_field_key(&parser->key, parser->name);
}

static void describe_field(pm_description *description, pm_slice name, pm_slice value)
{
    pm_slice kind = pm_translate_name(
        "author,editor,translator=people subject=list class,isbn=codes url,doi,file=address", name);
    if (pm_is_word(kind, "address") || pm_is_word(name, "pages")) {
        for (size_t at = 0; at < value.size; at++) {
            uint8_t next = pm_byte_at(value, at + 1);
            if (!(value.data[at] == '\\' && next && strchr("_%&#~$", next)) &&
                !(value.data[at] == '-' && next == '-' && kind.size == 0) &&
                !strchr("{}", value.data[at]))
                PM_PUSH(uint8_t, &description->text, value.data[at]);
        }
        pm_close_value(description, name);
        return;
    }
    bool has_commas = pm_is_word(kind, "list") && !memchr(value.data, ';', value.size);
    while (value.size > 0) {
        pm_slice part = value;
        if (kind.size > 0)
            part = take_part(&value, pm_is_word(kind, "people") ? " and " : has_commas ? "," : ";");
        else
            value.size = 0;
        if (!pm_is_word(kind, "people") || !pm_is_word(pm_slice_trim(part), "others"))
            pm_append_tex(&description->text, part);
        pm_close_value(description, name);
    }
}

/* Settles a field, and returns whether it was still open before `settled` others were. A date and
 * a year settle each other. */
static bool settle(entry_reader *r, pm_slice name, uint32_t settled)
{
    uint32_t number = pm_intern(&r->given, pm_is_word(name, "date") ? pm_slice_of("year") : name);
    r->description.text.failed |= number == PM_NOT_INTERNED;
    return number >= settled;
}

/* Goes through the fields of the entry itself, or else takes those of an ancestor that are still
 * open. One that is malformed is reported in its own turn. */
static void visit_fields(entry_reader *r, bool inherits)
{
    uint32_t settled = pm_interner_count(&r->given);
    r->crossref.size = r->title.size = 0;
    int rc;
    while ((rc = pm_bibtex_take_field(&r->ancestor, NULL)) > 0) {
        pm_slice name = field_of(&r->ancestor), value = pm_buffer_slice(&r->ancestor.value);
        bool is_open = settle(r, name, settled);
        if (pm_is_word(name, "crossref"))
            pm_buffer_assign(&r->crossref, value);
        else if (pm_is_word(name, "title") && !is_open)
            pm_buffer_assign(&r->title, value);
        else if (inherits && is_open &&
                 !pm_translate_name("doi,url,file,abstract,type,original_id=own", name).size)
            describe_field(&r->description, name, value);
    }
    if (r->title.size > 0 && settle(r, pm_slice_of("booktitle"), pm_interner_count(&r->given)))
        describe_field(&r->description, pm_slice_of("booktitle"), pm_buffer_slice(&r->title));
    r->description.text.failed |= rc == PM_ENOMEM || r->crossref.failed || r->title.failed;
}

/* `fields` is where those of the entry in hand start. BibLaTeX has chains, such as from a chapter
 * to its volume and on to the whole work. */
static int inherit(pm_reading *reading, entry_reader *r, size_t fields, pm_error *err)
{
    enum { GENERATIONS = 3 };
    pm_bibtex_parser *ancestor = &r->ancestor;
    *ancestor = (pm_bibtex_parser){
        r->parser.bibliography,     r->parser.account,        r->parser.text,      fields,
        .closer = r->parser.closer, .value = ancestor->value, .key = ancestor->key};
    pm_interner_clear(&r->given);
    visit_fields(r, false);
    int rc = 0;
    for (int i = 0; rc == 0 && i < GENERATIONS && r->crossref.size > 0; i++) {
        pm_slice key = pm_buffer_slice(&r->crossref);
        if ((rc = pm_bibtex_seek_entry(ancestor, key, err)) < 0)
            break;
        if (rc == 0) {
            pm_error_set(
                err, 0,
                "the crossref '%.*s' names no entry of this file, so nothing was inherited from it",
                (int)pm_char_boundary(key, 200), (const char *)key.data);
            pm_note(reading, err->message);
            break;
        }
        visit_fields(r, true);
        rc = pm_expansion_add(ancestor->account, ancestor->at, err);
    }
    return rc;
}

/* Returns 1 for a record, 0 for another kind of entry, or an error. */
static int read_entry(pm_reading *reading, entry_reader *r, pm_error *err)
{
    pm_bibtex_parser *parser = &r->parser;
    if (!parser->closer)
        return pm_fail(err, PM_EINVAL, "the entry does not start as in '@book{key,'");
    if (pm_is_word(parser->type, "comment") || pm_is_word(parser->type, "preamble")) {
        pm_bibtex_skip_comment(parser);
        return 0;
    }
    bool is_string = pm_is_word(parser->type, "string");
    pm_description_clear(&r->description);
    pm_describe(&r->description, "id", is_string ? pm_slice_of(NULL) : pm_bibtex_take_key(parser));
    size_t fields = parser->at;
    bool has_crossref = false;
    int rc;
    while ((rc = pm_bibtex_take_field(parser, err)) > 0) {
        has_crossref |= pm_is_word(parser->name, "crossref");
        describe_field(&r->description, field_of(parser), pm_buffer_slice(&parser->value));
    }
    if (rc < 0 || is_string || (has_crossref && (rc = inherit(reading, r, fields, err)) < 0))
        return rc;
    if (!pm_is_word(parser->type, "misc") && pm_described(&r->description, "type").size == 0)
        pm_describe(&r->description, "type", pm_field_key(&parser->key, parser->type));
    return pm_description_give(&r->description, &reading->draft, err);
}

static int read_entries(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    entry_reader *r = reading->worker;
    pm_bibtex_parser *parser = &r->parser;
    *parser = (pm_bibtex_parser){portion->document->state, portion->document->expansion,
                                 pm_slice_of(NULL), .value = parser->value, .key = parser->key};
    const uint8_t *counted = portion->bytes.data;
    uint64_t line = 0;
    uint64_t next_place = 0; /* entries may share a line, but not a place */
    int rc = 0;
    for (pm_slice rest = portion->bytes; rc == 0 && pm_bibtex_find_entry(parser, &rest);) {
        line += pm_count_byte(pm_slice_at(counted, (size_t)(parser->type.data - counted)), '\n');
        counted = parser->type.data;
        int outcome = read_entry(reading, r, err);
        if (outcome == PM_ELIMIT && pm_expansion_add(parser->account, 0, err) < 0)
            return outcome;
        if (outcome < 0)
            pm_bibtex_skip_entry(parser);
        next_place = PM_MAX(next_place, line);
        rc = pm_conclude(reading, (pm_origin){.place = outcome > 0 ? next_place++ : line}, outcome,
                         err);
    }
    reading->units = pm_count_byte(portion->bytes, '\n');
    return rc;
}

/* Every thread needs the strings and the entries, so they are gathered first. */
static int open_bibliography(pm_document *document, pm_error *err)
{
    *(pm_bibliography *)document->state = PM_BIBLIOGRAPHY_INIT;
    int rc = pm_open_lines(document, err);
    pm_bibtex_parser parser = {document->state, document->expansion,
                               .text = document->content.bytes};
    if (rc == 0)
        rc = pm_bibliography_gather(document->state, &parser, err);
    pm_bibtex_parser_free(&parser);
    return rc;
}

static void close_bibliography(void *state)
{
    pm_bibliography_free(state);
}

static void free_entry_reader(void *worker)
{
    entry_reader *r = worker;
    pm_description_free(&r->description);
    pm_bibtex_parser_free(&r->parser);
    pm_bibtex_parser_free(&r->ancestor);
    pm_interner_free(&r->given);
    PM_FREE_BUFFERS(&r->crossref, &r->title);
}

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)document;
    pm_bibtex_parser parser = {.text = head};
    if (!pm_bibtex_take_opening(&parser))
        return PM_UNLIKE;
    pm_slice common = pm_translate_name("article,book,inproceedings,incollection,misc,phdthesis,"
                                        "techreport,online,string,comment,preamble=entry",
                                        parser.type);
    return common.size > 0 ? PM_CERTAIN : PM_UNLIKE;
}

static int cut_entries(pm_portion *portion, pm_error *err)
{
    (void)err;
    return pm_cut_at_record(portion, pm_bibtex_starts_entry);
}

const pm_format pm_bibtex_format = {.name = "bibtex",
                                    .extensions = "bib",
                                    .unit = "line",
                                    .recognise = recognise,
                                    .state_size = sizeof(pm_bibliography),
                                    .open = open_bibliography,
                                    .close = close_bibliography,
                                    .cut = cut_entries,
                                    .worker_size = sizeof(entry_reader),
                                    .read = read_entries,
                                    .free_worker = free_entry_reader};

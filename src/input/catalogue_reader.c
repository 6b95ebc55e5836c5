/* Catalogues in XML: MARCXML, MODS and Dublin Core, alone, in collections, or in the responses of
 * OAI-PMH, where the newest version of a record wins. Producers bend namespaces, so elements are
 * known by their local names. */
#include "input/formats.h"
#include "input/lines.h"
#include "input/marc.h"
#include "input/schemas.h"
#include "input/xml_content.h"
#include "text/characters.h"
#include "xml/names.h"

#include <stdio.h>
#include <time.h>

#define RECORD_ELEMENTS "record,mods,dc,Description,qualifieddc,error"

typedef struct {
    pm_reading *reading;
    pm_element_tree tree;
    pm_description description;
    pm_buffer fields, contents; /* of MARC */
} catalogue_reader;

typedef struct {
    pm_xml_source source;
    bool is_one_record;
} catalogue;

static bool is_dublin_core(pm_slice prefix)
{
    return pm_is_word(prefix, "dc") || pm_is_word(prefix, "dcterms");
}

static pm_slice next_start_tag(pm_slice *rest)
{
    pm_slice name;
    do {
        *rest = pm_slice_from(*rest, pm_find_bytes(*rest, 0, pm_slice_of("<")));
        name =
            pm_byte_at(*rest, 1) == '/' ? pm_slice_at(rest->data + 1, 0) : pm_xml_root_name(*rest);
        *rest = pm_slice_from(*rest, (size_t)(name.data - rest->data));
    } while (name.size == 0 && rest->size > 0);
    return name;
}

/* Whether an element that only a catalogue has comes before any that no catalogue has: a document,
 * too, may hold a description of itself. */
static bool is_catalogue(pm_slice head)
{
    static const char wrappers[] =
        "record,records,collection,metadata,Description,responseDate,request,ListRecords,GetRecord,"
        "version,numberOfRecords,recordSchema,recordPacking,recordXMLEscaping,recordData";
    enum { MOST_WRAPPERS = 16 };
    pm_slice before = pm_slice_of(NULL);
    for (int count = 0; count < MOST_WRAPPERS; count++) {
        pm_slice name = next_start_tag(&head);
        pm_slice prefix = pm_take_until(&(pm_slice){name.data, name.size}, ':');
        if (pm_xml_name_is_among(before, "header"))
            return pm_xml_name_is_among(name, "identifier");
        if (pm_xml_name_is_among(name, "mods,modsCollection") ||
            (pm_xml_name_is_among(name, "dc,qualifieddc") &&
             (count > 0 || prefix.size < name.size)) ||
            (pm_xml_name_is_among(before, "record") &&
             pm_xml_name_is_among(name, "leader,controlfield,datafield")) ||
            (pm_xml_name_is_among(before, "request") && pm_xml_name_is_among(name, "error")) ||
            (is_dublin_core(prefix) &&
             (count == 1 || pm_xml_name_is_among(before, RECORD_ELEMENTS))))
            return true;
        if (count > 0 && !pm_xml_name_is_among(name, wrappers) &&
            !(pm_xml_name_is_among(before, "record") && pm_xml_name_is_among(name, "header")))
            break;
        before = name;
    }
    return false;
}

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    return !document->options->record_element && pm_xml_root_name(head).size > 0 &&
                   is_catalogue(head)
               ? PM_CERTAIN
               : PM_UNLIKE;
}

static int open_catalogue(pm_document *document, pm_error *err)
{
    catalogue *c = document->state;
    int rc = pm_xml_source_open(&c->source, document, RECORD_ELEMENTS, err);
    pm_slice head = c->source.text.bytes;
    next_start_tag(&head);
    pm_slice second = next_start_tag(&head);
    c->is_one_record = is_dublin_core(pm_take_until(&second, ':')) && !pm_is_word(second, "dc");
    return rc;
}

static int cut_catalogue(pm_portion *portion, pm_error *err)
{
    const catalogue *c = portion->document->state;
    return pm_xml_source_cut(
        portion, c->is_one_record ? SIZE_MAX : portion->document->options->portion_size, err);
}

static void describe_marcxml(catalogue_reader *r, pm_element *record)
{
    r->fields.size = r->contents.size = 0;
    PM_EACH_CHILD (field, record) {
        pm_slice tag = pm_element_attribute(field, "tag");
        size_t start = r->contents.size;
        if (pm_element_is(field, "leader"))
            continue;
        if (field->span == 1)
            pm_write_bytes(&r->contents, field->text);
        else
            pm_buffer_append(
                &r->contents,
                (uint8_t[]){' ', pm_byte_at(pm_element_attribute(field, "ind2"), 0) & 0x7f}, 2);
        PM_EACH_CHILD (subfield, field) {
            uint8_t code = pm_byte_at(pm_element_attribute(subfield, "code"), 0);
            pm_buffer_append(&r->contents,
                             (uint8_t[]){PM_MARC_SUBFIELD, code > ' ' && code < 0x80 ? code : 'a'},
                             2);
            pm_write_bytes(&r->contents, subfield->text);
        }
        pm_charset_compose(&r->contents, start);
        PM_PUSH(
            pm_marc_field, &r->fields,
            {tag.size == 3 ? tag.data : (const uint8_t *)"___", {NULL, r->contents.size - start}});
    }
    pm_marc_place_fields(&r->fields, &r->contents);
    pm_element *leader = pm_element_child(record, "leader");
    r->description.text.failed |= r->fields.failed || r->contents.failed;
    if (!r->description.text.failed)
        pm_describe_marc(&r->description, leader ? leader->text : pm_slice_of(NULL),
                         PM_ITEMS(pm_marc_field, &r->fields), PM_COUNT(pm_marc_field, &r->fields));
}

/* Pressmark's exports put the id first. DSpace, the commonest repository, calls its authors
 * contributors. */
static void describe_elements(pm_description *description, pm_element *record, bool is_harvested)
{
    bool has_id = !is_harvested && record->span > 1 && pm_element_is(record + 1, "identifier");
    bool lacks_creator = !has_id && !pm_element_child(record, "creator");
    PM_EACH_CHILD (child, record) {
        if (has_id && child == record + 1)
            pm_describe(description, "id", child->text);
        else if (lacks_creator && pm_element_is(child, "contributor"))
            pm_describe(description, "author", child->text);
        else
            pm_describe_dublin_core(description, child);
    }
}

static bool is_marc(pm_element *element)
{
    return pm_element_child(element, "datafield") || pm_element_child(element, "controlfield");
}

/* Goes down through wrappers. A record of some other schema has its elements kept as they are. */
static pm_element *find_payload(pm_element *record)
{
    pm_element *payload = record;
    for (size_t at = 0; at < record->span; at++) {
        if (pm_element_is(&record[at], "mods") || is_marc(&record[at]))
            return &record[at];
        if (at > 0 && is_dublin_core(record[at].prefix) && record[at].span == 1)
            break;
    }
    if (pm_element_child(record, "recordData"))
        payload = pm_element_child(record, "recordData");
    while (payload->span > 2 && payload[1].span == payload->span - 1)
        payload++;
    return payload;
}

static void describe_payload(catalogue_reader *r, pm_element *record, bool is_harvested)
{
    pm_element *payload = find_payload(record);
    if (pm_element_is(payload, "mods"))
        pm_describe_mods(&r->description, payload, !is_harvested);
    else if (is_marc(payload))
        describe_marcxml(r, payload);
    else
        describe_elements(&r->description, payload, is_harvested);
}

/* The digits of a datestamp, however they are parted. One that makes no date is the oldest. */
static uint64_t time_of(pm_slice stamp)
{
    static const unsigned widths[] = {4, 2, 2, 2, 2, 2};
    int parts[PM_LENGTH(widths)] = {0};
    for (size_t at = 0, part = 0, digits = 0; at < stamp.size && part < PM_LENGTH(parts); at++) {
        if (!pm_is_digit(stamp.data[at]))
            continue;
        parts[part] = 10 * parts[part] + stamp.data[at] - '0';
        digits = (digits + 1) % widths[part];
        part += digits == 0;
    }
    time_t seconds = timegm(&(struct tm){parts[5], parts[4], parts[3], parts[2], parts[1] - 1,
                                         .tm_year = PM_MIN(parts[0], 4000) - 1900});
    return seconds > 0 ? (uint64_t)seconds * 1000 * 1000 : 1;
}

/* Returns 1 with a description, 0 if the record is none, or an error. */
static int describe_harvested(pm_origin *origin, catalogue_reader *r, pm_element *record,
                              pm_error *err)
{
    pm_element *header = pm_element_child(record, "header");
    pm_element *metadata = pm_element_child(record, "metadata");
    pm_slice id = pm_element_text(pm_element_child(header, "identifier"));
    pm_slice stamp = pm_element_text(pm_element_child(header, "datestamp"));
    origin->time = time_of(stamp);
    origin->is_deletion = pm_is_word(pm_element_attribute(header, "status"), "deleted");
    if (origin->is_deletion || r->reading->portion->document->options->id_field.size == 0)
        origin->id = id;
    if (origin->is_deletion) {
        pm_error_set(err, 0, "the record '%.*s' is marked as deleted, and was not loaded",
                     (int)pm_char_boundary(id, 200), (const char *)id.data);
        pm_note(r->reading, err->message);
        return id.size > 0;
    }
    if (!metadata || metadata->span == 1)
        return pm_fail(err, PM_EINVAL, "the record has a header, but no metadata");
    describe_payload(r, metadata, true);
    pm_describe(&r->description, "oai_identifier", origin->id.size ? pm_slice_of(NULL) : id);
    pm_describe(&r->description, "datestamp", stamp);
    PM_EACH_CHILD (child, header) {
        if (pm_element_is(child, "setSpec"))
            pm_describe(&r->description, "set", child->text);
    }
    return 1;
}

static int read_record(catalogue_reader *r, pm_element *record, pm_error *err)
{
    pm_origin origin = {.place = r->reading->units++};
    int rc = 1;
    pm_description_clear(&r->description);
    if (pm_element_is(record, "error")) {
        pm_slice code = pm_element_attribute(record, "code");
        rc = pm_is_word(code, "noRecordsMatch")
                 ? 0
                 : pm_fail(err, PM_EINVAL, "the server answered with the error %.*s",
                           (int)pm_char_boundary(code, 200), (const char *)code.data);
    } else if (pm_element_child(pm_element_child(record, "header"), "identifier")) {
        rc = describe_harvested(&origin, r, record, err);
    } else {
        describe_payload(r, record, false);
    }
    if (rc > 0)
        rc = pm_description_give(&r->description, &r->reading->draft, err);
    if (rc > 0 && r->reading->draft.values.size == 0 && !origin.is_deletion)
        rc = pm_fail(err, PM_EINVAL, "the record is empty");
    return pm_conclude(r->reading, origin, rc, err);
}

static void on_start(pm_xml_parser *parser, const char *name, const char *const *attributes,
                     size_t count)
{
    catalogue_reader *r = parser->context;
    const catalogue *c = r->reading->portion->document->state;
    if (r->tree.open || c->is_one_record ||
        pm_xml_name_is_among(pm_slice_of(name), RECORD_ELEMENTS))
        pm_elements_start(&r->tree, name, attributes, count);
}

static void on_text(pm_xml_parser *parser, pm_slice text)
{
    pm_elements_text(&((catalogue_reader *)parser->context)->tree, text);
}

static void on_end(pm_xml_parser *parser, const char *name)
{
    (void)name;
    catalogue_reader *r = parser->context;
    pm_element *record = NULL;
    pm_error failure;
    int rc = pm_elements_end(&record, &r->tree, &failure);
    if (rc < 0 || (rc > 0 && read_record(r, record, &failure) < 0))
        pm_xml_stop(parser, &failure);
}

static int read_catalogue(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    catalogue_reader *r = reading->worker;
    const catalogue *c = portion->document->state;
    r->reading = reading;
    r->tree.open = 0;
    pm_xml_parser parser = {on_start, on_end, on_text, .context = r};
    pm_xml_piece piece = pm_xml_portion_piece(portion);
    int rc = pm_xml_parse(&parser, &c->source.text, &piece, err);
    if (rc == 0 && reading->units + piece.inherited + piece.open == 0)
        pm_note(reading, "it holds no records");
    return pm_xml_blame(reading, &parser, rc, err);
}

static void free_catalogue_reader(void *worker)
{
    catalogue_reader *r = worker;
    pm_elements_free(&r->tree);
    pm_description_free(&r->description);
    PM_FREE_BUFFERS(&r->fields, &r->contents);
}

const pm_format pm_catalogue_format = {.name = "marcxml, mods, dc, oai",
                                       .unit = "record",
                                       .recognise = recognise,
                                       .state_size = sizeof(catalogue),
                                       .open = open_catalogue,
                                       .close = pm_xml_source_close,
                                       .cut = cut_catalogue,
                                       .worker_size = sizeof(catalogue_reader),
                                       .read = read_catalogue,
                                       .free_worker = free_catalogue_reader};

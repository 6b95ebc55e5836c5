#include "xml/parser.h"

#include "xml/entities.h"
#include "xml/names.h"

#include <expat.h>
#include <stdio.h>
#include <unicode/ucnv.h>

/* expat copies what it is given, and reads a token again for every feed that the token spans. */
#define FEED_SIZE PM_MIB
#define TOKEN_LIMIT (128 * PM_MIB)
enum { MODULE_LIMIT = 1024, MODULE_DEPTH_LIMIT = 16 };

typedef struct {
    pm_xml_parser *parser;
    const pm_xml_text *text;
    pm_interner entities;
    pm_buffer subset;   /* the identifier of the external subset */
    size_t fed, parsed; /* bytes */
    size_t fault;       /* its offset */
    unsigned modules, module_depth;
    bool reads_dtd, dtd_is_unusable;
} session;

void pm_xml_stop(pm_xml_parser *parser, const pm_error *failure)
{
    if (parser->failure->code == 0)
        *parser->failure = *failure;
    XML_SetElementHandler(parser->expat, NULL, NULL);
    XML_SetCharacterDataHandler(parser->expat, NULL);
    XML_StopParser(parser->expat, XML_FALSE);
}

static void XMLCALL on_start(void *context, const char *name, const char **attributes)
{
    pm_xml_parser *parser = ((session *)context)->parser;
    if (parser->depth == PM_XML_DEPTH_LIMIT) {
        pm_xml_stop(parser,
                    &(pm_error){PM_ELIMIT,
                                "elements are nested more deeply than the limit of 4096 levels"});
        return;
    }
    /* The defaults of a DTD are left out, since a DTD is read only when it is needed. */
    parser->start(parser, name, attributes,
                  (size_t)XML_GetSpecifiedAttributeCount(parser->expat) / 2);
    parser->depth++;
}

static void XMLCALL on_end(void *context, const char *name)
{
    pm_xml_parser *parser = ((session *)context)->parser;
    parser->depth--;
    parser->end(parser, name);
}

static void XMLCALL on_text(void *context, const char *text, int size)
{
    pm_xml_parser *parser = ((session *)context)->parser;
    parser->text(parser, pm_slice_at(text, (size_t)size));
}

static void XMLCALL on_doctype(void *context, const char *name, const char *system,
                               const char *public, int has_subset)
{
    (void)name, (void)public, (void)has_subset;
    pm_write_bytes(&((session *)context)->subset, pm_slice_of(system));
}

static void fail_entity(session *s, const char *name)
{
    pm_error failure;
    pm_error_set(
        &failure, PM_EINVAL,
        "the entity &%.200s; is not defined; if a DTD defines it, put that beside the file", name);
    pm_xml_stop(s->parser, &failure);
}

/* After a parameter entity that it lacks, expat passes over every declaration. */
static void XMLCALL on_skipped(void *context, const char *name, int is_parameter)
{
    session *s = context;
    s->dtd_is_unusable |= is_parameter;
    if (!is_parameter)
        fail_entity(s, name);
}

static bool parse_module(XML_Parser expat, pm_buffer *dtd)
{
    /* Within an entity's value, expat 2.5 crashes on one too short to tell its encoding from. */
    while (dtd->size < 4 && !dtd->failed)
        PM_PUSH(char, dtd, ' ');
    XML_Parser inner = dtd->failed ? NULL : XML_ExternalEntityParserCreate(expat, NULL, NULL);
    bool is_sound = inner && XML_Parse(inner, (const char *)pm_buffer_slice(dtd).data,
                                       (int)dtd->size, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(inner);
    return is_sound;
}

static int XMLCALL on_external(XML_Parser expat, const char *is_general, const char *base,
                               const char *system, const char *public)
{
    (void)base, (void)public;
    session *s = XML_GetUserData(expat);
    if (is_general && strncmp(system, PM_XML_UNDEFINED, strlen(PM_XML_UNDEFINED)) == 0)
        fail_entity(s, system + strlen(PM_XML_UNDEFINED));
    else if (is_general)
        pm_xml_stop(s->parser, &(pm_error){PM_EINVAL, "an entity stands for another file, which is "
                                                      "never read; put its content in place"});
    if (is_general)
        return XML_STATUS_ERROR;

    pm_buffer dtd = {0};
    if (s->reads_dtd && system && s->modules++ < MODULE_LIMIT &&
        s->module_depth < MODULE_DEPTH_LIMIT)
        pm_xml_read_dtd(&dtd, s->text->path, system);
    s->module_depth++;
    bool is_sound =
        pm_xml_list_entities(&s->entities, pm_buffer_slice(&dtd)) && parse_module(expat, &dtd);
    s->module_depth--;
    if (is_sound && s->module_depth == 0 &&
        pm_slice_equal(pm_slice_of(system), pm_buffer_slice(&s->subset))) {
        dtd.size = 0;
        pm_xml_declare_entities(&dtd, &s->entities);
        is_sound = parse_module(expat, &dtd);
    }
    pm_buffer_free(&dtd);
    s->dtd_is_unusable |= !is_sound;
    return is_sound && !(s->dtd_is_unusable && s->reads_dtd) ? XML_STATUS_OK : XML_STATUS_ERROR;
}

static int XMLCALL map_bytes(void *context, const char *name, XML_Encoding *encoding)
{
    (void)context;
    char bytes[UINT8_MAX + 1];
    UChar characters[UINT8_MAX + 1];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)i;
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(name, &status);
    bool is_single_bytes = U_SUCCESS(status) && ucnv_getMaxCharSize(converter) == 1 &&
                           ucnv_toUChars(converter, characters, sizeof bytes, bytes, sizeof bytes,
                                         &status) == sizeof bytes;
    ucnv_close(converter);
    *encoding = (XML_Encoding){0};
    for (size_t i = 0; is_single_bytes && i < sizeof bytes; i++)
        encoding->map[i] = characters[i];
    return is_single_bytes ? XML_STATUS_OK : XML_STATUS_ERROR;
}

/* This reads all that comes before the fault, which only the first of many pieces is worth. */
static void say_where(pm_xml_parser *parser, const pm_xml_text *text, size_t offset)
{
    *parser->where = '\0';
    if (text->known_fault) {
        size_t known = *text->known_fault;
        if (known > 0 && known < offset)
            return;
        *text->known_fault = offset;
    }
    pm_slice before = pm_slice_at(text->bytes.data, offset);
    uint8_t line_end = memchr(before.data, '\n', before.size) ? '\n' : '\r';
    size_t column = 1;
    for (size_t at = offset; at > 0 && before.data[at - 1] != line_end; at--)
        column += text->is_latin1 || (before.data[at - 1] & 0xc0) != 0x80;
    snprintf(parser->where, sizeof parser->where, "line %zu, column %zu",
             pm_count_byte(before, line_end) + 1, column);
}

static int describe(enum XML_Error error, pm_slice rest, pm_error *err)
{
    switch (error) {
    case XML_ERROR_NO_MEMORY:
        return pm_fail_memory(err);
    case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
        return pm_fail(err, PM_ELIMIT, "entities expand past the limit of 100 times the text");
    case XML_ERROR_NO_ELEMENTS:
    case XML_ERROR_UNCLOSED_TOKEN:
        return pm_fail(err, PM_EINVAL, "malformed XML: it ends before its root element does");
    case XML_ERROR_ATTRIBUTE_EXTERNAL_ENTITY_REF:
        return pm_fail(err, PM_EINVAL,
                       "an attribute has an entity that is not defined; if a DTD defines it, put "
                       "that beside the file");
    case XML_ERROR_ENTITY_DECLARED_IN_PE:
        return pm_fail(
            err, PM_EINVAL,
            "it says standalone=\"yes\", but has an entity that it does not define; take that out");
    case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return pm_fail(
            err, PM_EINVAL,
            "malformed XML: more follows the root element, of which there can be only one");
    case XML_ERROR_INVALID_TOKEN:
        return pm_fail(err, PM_EINVAL,
                       rest.size > 0 && *rest.data >= 0x80
                           ? "not UTF-8; name its encoding with --encoding"
                           : "malformed XML: a character is out of place; in text, & and < are "
                             "written &amp; and &lt;");
    default:
        return pm_fail(err, PM_EINVAL, "malformed XML: %s", XML_ErrorString(error));
    }
}

/* Feeds grow with the token in hand, so that it is read again only a few times. */
static bool feed(session *s, pm_slice bytes)
{
    XML_Parser expat = s->parser->expat;
    for (size_t size; bytes.size > 0; bytes = pm_slice_from(bytes, size)) {
        s->parsed = (size_t)PM_MAX(XML_GetCurrentByteIndex(expat), (XML_Index)s->parsed);
        size_t pending = s->fed - s->parsed;
        if (pending > TOKEN_LIMIT) {
            pm_error_set(s->parser->failure, PM_ELIMIT,
                         "a tag or a comment is longer than the limit of 128 MiB");
            return false;
        }
        size = PM_MIN(bytes.size, PM_MAX(FEED_SIZE, PM_MIN(pending, TOKEN_LIMIT - pending)));
        s->fed += size;
        if (XML_Parse(expat, (const char *)bytes.data, (int)size, XML_FALSE) != XML_STATUS_OK)
            return false;
    }
    return true;
}

/* `runs` are the prolog, the inherited tags, the piece's own bytes, and the closing tags. */
static int parse_runs(session *s, const pm_slice runs[4], pm_error *err)
{
    pm_xml_parser *parser = s->parser;
    XML_Parser expat = parser->expat =
        XML_ParserCreate(s->text->is_latin1 ? "windows-1252" : "UTF-8");
    if (!expat)
        return pm_fail_memory(err);
    parser->depth = s->subset.size = s->fed = s->parsed = err->code = 0;
    XML_SetUserData(expat, s);
    XML_SetUnknownEncodingHandler(expat, map_bytes, NULL);
    XML_SetElementHandler(expat, on_start, on_end);
    XML_SetCharacterDataHandler(expat, on_text);
    XML_SetStartDoctypeDeclHandler(expat, on_doctype);
    XML_SetSkippedEntityHandler(expat, on_skipped);
    XML_SetExternalEntityRefHandler(expat, on_external);
    if (pm_interner_count(&s->entities) > 0) {
        XML_SetParamEntityParsing(expat, XML_PARAM_ENTITY_PARSING_ALWAYS);
        XML_UseForeignDTD(expat, XML_TRUE);
    }
    bool is_sound = feed(s, runs[0]) && feed(s, runs[1]) && feed(s, runs[2]) && feed(s, runs[3]) &&
                    XML_Parse(expat, "", 0, XML_TRUE) == XML_STATUS_OK;
    if (!is_sound) {
        int64_t within = XML_GetCurrentByteIndex(expat) - (int64_t)(runs[0].size + runs[1].size);
        s->fault = (size_t)(runs[2].data - s->text->bytes.data) +
                   (size_t)PM_CLAMP(within, 0, (int64_t)runs[2].size);
        if (err->code == 0)
            describe(XML_GetErrorCode(expat), pm_slice_from(s->text->bytes, s->fault), err);
    }
    XML_ParserFree(expat);
    return err->code;
}

int pm_xml_parse(pm_xml_parser *parser, const pm_xml_text *text, const pm_xml_piece *piece,
                 pm_error *err)
{
    const pm_xml_piece whole = {
        .to = text->bytes.size, .opened = pm_slice_of(NULL), .closers = pm_slice_of(NULL)};
    piece = piece ? piece : &whole;
    /* Blank lines before the declaration are a common slip, and harmless. */
    size_t first = pm_slice_skip(text->bytes, 0, " \t\r\n");
    size_t from = PM_MIN(PM_MAX(piece->from, first), piece->to);
    const pm_slice runs[] = {pm_slice_at(text->bytes.data + first,
                                         piece->prolog_size - PM_MIN(first, piece->prolog_size)),
                             piece->opened, pm_slice_at(text->bytes.data + from, piece->to - from),
                             piece->closers};
    session s = {parser, text, .reads_dtd = text->path != NULL};
    parser->failure = err;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < PM_LENGTH(runs); i++)
        rc = pm_xml_list_entities(&s.entities, runs[i]) ? 0 : pm_fail_memory(err);
    if (rc == 0)
        rc = parse_runs(&s, runs, err);
    /* A DTD that is broken, or lacks its modules, fails before any element, and is as good as none.
     */
    if (rc < 0 && s.reads_dtd && s.dtd_is_unusable) {
        s.reads_dtd = false;
        rc = parse_runs(&s, runs, err);
    }
    if (rc < 0)
        say_where(parser, text, s.fault);
    pm_interner_free(&s.entities);
    pm_buffer_free(&s.subset);
    return rc;
}

pm_slice pm_xml_declared_encoding(pm_slice text)
{
    text = pm_slice_from(text, pm_slice_skip(text, 0, " \t\r\n"));
    const uint8_t *end = pm_slice_starts(text, pm_slice_of("<?xml"))
                             ? memchr(text.data, '>', PM_MIN(text.size, 256))
                             : NULL;
    const uint8_t *key = end ? memmem(text.data, (size_t)(end - text.data), "encoding", 8) : NULL;
    if (!key)
        return pm_slice_of(NULL);
    pm_slice rest = pm_slice_at(key + 8, (size_t)(end - key - 8));
    rest = pm_slice_from(rest, pm_slice_skip(rest, 0, " \t\r\n=\"'"));
    return pm_slice_at(rest.data, strcspn((const char *)rest.data, "\"' ?>"));
}

#include "input/xml_content.h"

#include <stdio.h>
#include <strings.h>

/* A larger text that declares nothing is UTF-8, as the standard has it, and is not first read
 * through by one thread to see. */
#define GUESSING_LIMIT (32 * PM_MIB)

/* Latin-1, in which DBLP comes, is left to expat, so that all threads share the decoding. A text
 * whose declaration can be read as ASCII is not in UTF-16, whatever it says. */
static int decode(pm_xml_source *source, pm_content *content, pm_error *err)
{
    char name[PM_CHARSET_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", PM_SLICE_ARGS(pm_xml_declared_encoding(content->bytes)));
    source->text.is_latin1 = !content->encoding && strcasecmp(name, "ISO-8859-1") == 0;
    if (content->encoding || source->text.is_latin1 || strncasecmp(name, "UTF", 3) == 0)
        return 0;
    if (!*name)
        return content->bytes.size <= GUESSING_LIMIT ? pm_content_whole_text(content, err) : 0;
    if (!pm_charset_exists(name))
        return pm_fail(err, PM_EINVAL,
                       "it declares the unknown encoding '%s'; name its own with --encoding", name);
    content->encoding = name;
    int rc = pm_content_decode(content, err);
    content->encoding = "UTF-8";
    return rc;
}

int pm_xml_source_open(pm_xml_source *source, pm_document *document, const char *whole,
                       pm_error *err)
{
    int rc = decode(source, &document->content, err);
    source->text.bytes = document->content.bytes;
    source->text.path = document->is_piped ? NULL : document->name;
    source->text.known_fault = &source->known_fault;
    source->cutter = (pm_xml_cutter){source->text.bytes, .whole = whole};
    return rc;
}

void pm_xml_source_close(void *source)
{
    pm_xml_cutter_free(&((pm_xml_source *)source)->cutter);
    pm_buffer_free(&((pm_xml_source *)source)->piece);
}

int pm_xml_source_cut(pm_portion *portion, size_t size, pm_error *err)
{
    pm_xml_source *source = portion->document->state;
    size_t from = source->cutter.at;
    if (!pm_xml_cut(&source->piece, &source->cutter, size))
        return 0;
    portion->bytes = pm_content_take(&portion->document->content, source->cutter.at - from);
    int rc = source->piece.failed
                 ? pm_fail_memory(err)
                 : pm_spool_append(portion->carried, pm_buffer_slice(&source->piece), err);
    return rc < 0 ? rc : 1;
}

int pm_xml_blame(pm_reading *reading, const pm_xml_parser *parser, int outcome, const pm_error *err)
{
    if ((outcome != PM_EINVAL && outcome != PM_ELIMIT) || reading->has_failed)
        return outcome;
    pm_refuse(reading, parser->where, err->message);
    return 0;
}

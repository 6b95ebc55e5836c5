/* What the readers of XML formats share. */
#ifndef PM_INPUT_XML_CONTENT_H
#define PM_INPUT_XML_CONTENT_H

#include "input/reader.h"
#include "xml/parser.h"

/* A reader's state starts with this. */
typedef struct {
    pm_xml_text text;
    atomic_size_t known_fault;
    pm_xml_cutter cutter;
    pm_buffer piece;
} pm_xml_source;

/* Decodes the document, whose reader is not raw, as it declares. `whole` is as for the cutter. */
int pm_xml_source_open(pm_xml_source *source, pm_document *document, const char *whole,
                       pm_error *err);
void pm_xml_source_close(void *source);

/* As a reader's cut(), into pieces of about this size. */
int pm_xml_source_cut(pm_portion *portion, size_t size, pm_error *err);

static inline pm_xml_piece pm_xml_portion_piece(const pm_portion *portion)
{
    return pm_xml_piece_of(pm_buffer_slice(&portion->carried->bytes));
}

/* Takes the result of a parse. If the document is at fault, refuses it and returns 0. */
int pm_xml_blame(pm_reading *reading, const pm_xml_parser *parser, int outcome,
                 const pm_error *err);

/* Reads a portion as --record-element asks. `may_lack` is false if it must then have a record. */
int pm_read_xml_records(pm_reading *reading, const pm_portion *portion, bool may_lack,
                        pm_error *err);

#endif

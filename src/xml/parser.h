/* Parses XML with expat, safely: nothing is fetched, no entity brings in another file's content,
 * and nesting and expansion are limited. Names come as they are written, with their prefixes. */
#ifndef PM_XML_PARSER_H
#define PM_XML_PARSER_H

#include "base/error.h"
#include "xml/cutter.h"

#include <stdatomic.h>

typedef struct {
    pm_slice bytes;   /* padded; whatever it declares, it is UTF-8 or else Latin-1 */
    bool is_latin1;   /* read as Windows-1252, which is what such a label mostly means */
    const char *path; /* beside which its DTD may lie; or NULL */
    /* For pieces to share, from 0; or NULL. A fault after another is then given no `where`. */
    atomic_size_t *known_fault;
} pm_xml_text;

typedef struct pm_xml_parser pm_xml_parser;

/* Its owner sets the members down to `context`; the rest start as zero. A piece's inherited
 * elements are started like any other, and its open ones are ended. */
struct pm_xml_parser {
    /* `attributes` has a name and a value for each of `count`. */
    void (*start)(pm_xml_parser *parser, const char *name, const char *const *attributes,
                  size_t count);
    void (*end)(pm_xml_parser *parser, const char *name);
    void (*text)(pm_xml_parser *parser, pm_slice text); /* in any number of runs */
    void *context;

    size_t depth;   /* of the element in hand; 0 for the root, as for its end */
    char where[64]; /* after a failure, such as "line 3, column 7" */

    void *expat;
    pm_error *failure;
};

/* `piece` is NULL for the whole text. Returns 0, PM_ENOMEM, or PM_EINVAL or PM_ELIMIT with the
 * cause and `where`. `err` is not NULL. */
int pm_xml_parse(pm_xml_parser *parser, const pm_xml_text *text, const pm_xml_piece *piece,
                 pm_error *err);

/* For a handler: ends the parse with this failure. No handler is called again. */
void pm_xml_stop(pm_xml_parser *parser, const pm_error *failure);

/* The encoding that a text declares; or an empty slice. */
pm_slice pm_xml_declared_encoding(pm_slice text);

#endif

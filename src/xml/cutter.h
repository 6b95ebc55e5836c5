/* Cuts a large XML text into pieces that parse alone, by a quick scan of its tags.
 *
 * The scan trusts the text. If that is malformed, the parser says so in the earliest piece that is.
 */
#ifndef PM_XML_CUTTER_H
#define PM_XML_CUTTER_H

#include "base/buffer.h"

enum { PM_XML_DEPTH_LIMIT = 4096 };

/* It is parsed as the prolog, `opened`, its own bytes, and `closers`. */
typedef struct {
    uint64_t from, to;
    uint64_t prolog_size;     /* 0 for the first, which has the prolog in it */
    uint64_t inherited, open; /* how many elements are open at its start, and at its end */
    pm_slice opened, closers; /* their start tags, and their end tags */
} pm_xml_piece;

/* It starts as {padded text}, with or without `whole`. */
typedef struct {
    pm_slice text;
    const char *whole; /* names of elements that are never cut, with commas between */
    size_t at, prolog_size;
    size_t whole_depth; /* of the one that it is in; or 0 */
    pm_buffer open;     /* pm_slice: start tags */
    bool has_met_whole, has_ended;
} pm_xml_cutter;

/* Replaces `piece` with the next, of at least `size` bytes unless it is the last. Returns false at
 * the end. If memory runs out, `piece` has failed. */
bool pm_xml_cut(pm_buffer *piece, pm_xml_cutter *cutter, size_t size);
void pm_xml_cutter_free(pm_xml_cutter *cutter);

/* Reads what pm_xml_cut() wrote. */
pm_xml_piece pm_xml_piece_of(pm_slice written);

/* The name of the root element, as far as the padded start of a text shows it; if that is not
 * XML, an empty slice where the search ended. */
pm_slice pm_xml_root_name(pm_slice head);

#endif

/* What a search of XML leaves for its caller. */
#ifndef PM_LIBRARY_XML_HITS_H
#define PM_LIBRARY_XML_HITS_H

#include "elements/element_search.h"
#include "library/library.h"

struct pm_xml_hits {
    pm_searcher *searcher;
    const pm_atlas *atlas;
    pm_clauses query;
    pm_elements found;
    size_t offset;
    bool lists_values;
    bool is_gathered;
    pm_buffer described, starts; /* the hits that have been gathered, in turn; size_t */
};

/* A step: brings the hits of every rank to rank 0, in their order. */
int pm_xml_hits_gather(pm_xml_hits *hits, bool with_markup, pm_error *err);

#endif

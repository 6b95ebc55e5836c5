/* Shares a query of XML out over the records of every partition, and joins what they find. */
#ifndef PM_ELEMENTS_ELEMENT_SEARCH_H
#define PM_ELEMENTS_ELEMENT_SEARCH_H

#include "elements/probe.h"
#include "team/crew.h"

/* `flags` are PM_XML_*. Leaves `found` settled, with the total of every rank. */
int pm_find_elements(pm_elements *found, const pm_clauses *query, unsigned flags,
                     const pm_snapshot *library, const pm_atlas *atlas, pm_crew *crew,
                     pm_error *err);

#endif

/* Whether the files that a library has read are still there. */
#ifndef PM_LOAD_WHEREABOUTS_H
#define PM_LOAD_WHEREABOUTS_H

#include "base/interner.h"
#include "index/catalog.h"

/* Replaces `out` with the name of a rank's file, where another rank has another at its path. */
void pm_qualify_name(pm_buffer *out, pm_slice name, unsigned rank);

/* A step: fills `gone` with the numbers of the sources that no rank has. Those whose names are
 * `present` need no look. One of this rank's `copies` is gone too: it is now read under another
 * name. */
int pm_find_gone_sources(pm_interner *gone, pm_store *store, const pm_interner *present,
                         const pm_interner *copies, pm_error *err);

/* In a cluster the answer is in `gone`. Without one that is NULL, and this looks. */
bool pm_source_is_gone(const pm_interner *gone, uint64_t source, pm_slice name);

#endif

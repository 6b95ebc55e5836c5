/* Decides, before a commit, which record keeps each id that a round has met.
 *
 * Processors index whatever reaches them, in whatever order. Afterwards the directories of the new
 * segments are joined with each other and with the library's, by ranges of hashes, and the losers
 * are marked deleted. The outcome depends on load order alone, and on no placement.
 */
#ifndef PM_LOAD_RESOLVE_H
#define PM_LOAD_RESOLVE_H

#include "load/round.h"

typedef struct {
    pm_round *round;
    unsigned ranges;
    pm_buffer tombstone_filter;
    /* For the sources that have been read before: their jobs by source number, and, by segment of
     * the library, which of their records they still hold. */
    pm_interner reread_sources;
    pm_buffer reread_jobs;
    uint64_t **still_held;
    pm_interner members;       /* of archives, that have rows without ids */
    pm_buffer member_balances; /* int64_t, by those */
    bool lost_count;           /* for want of memory; then no such row is removed */
} pm_resolver;

/* Call pm_resolver_free() whatever the result. */
int pm_resolver_init(pm_resolver *resolver, pm_round *round, pm_error *err);
void pm_resolver_free(pm_resolver *resolver);

/* Tasks for a team, in this order. The first is indexed by range, and the others by segment of the
 * library: they count the records that have left their source, and then deal with them. */
int pm_resolve_range(void *resolver, unsigned range, pm_error *err);
int pm_count_vanished(void *resolver, unsigned segment, pm_error *err);
int pm_settle_vanished(void *resolver, unsigned segment, pm_error *err);

/* A step of the cluster, between the last two. */
int pm_resolver_share_counts(pm_resolver *resolver, pm_error *err);

/* Notes that a record of the library has been met again in its own source. */
void pm_resolver_note_held(pm_resolver *resolver, pm_address record, pm_job *job);

#endif

/* The account of a load, which becomes its report. Threads may share it. */
#ifndef PM_LOAD_LEDGER_H
#define PM_LOAD_LEDGER_H

#include "base/record.h"
#include "team/cluster.h"

#include <pthread.h>

enum { PM_REMARK_LIMIT = 10000 };

/* What a remark is about. */
typedef struct {
    const char *source;
    uint64_t sequence; /* of the source, among all that the load has met */
    const char *unit;  /* such as "line"; NULL if the place is not to be numbered */
    uint64_t place;    /* as in pm_order */
    const char *where; /* the place in words, if it has no unit; or NULL */
} pm_subject;

/* Starts as {PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t mutex;
    pm_load_report counts;
    pm_buffer problems, notes;
} pm_ledger;

/* Adds to one of the counts. */
static inline void pm_ledger_add(uint64_t *count, uint64_t amount)
{
    uint64_t *shared = count;
    __atomic_fetch_add(shared, amount, __ATOMIC_RELAXED);
}

void pm_ledger_reject(pm_ledger *ledger, const pm_subject *subject, const char *reason);
void pm_ledger_note(pm_ledger *ledger, const pm_subject *subject, const char *text);

/* A place says which shard, and which line of it. Only when all shards have been read is the line's
 * number known; this asks for those of the problems that have none yet. */
void pm_ledger_number_places(pm_ledger *ledger,
                             uint64_t (*number)(void *context, const pm_subject *subject),
                             void *context);

/* A step: sums the counts, and moves the remarks to rank 0. */
int pm_ledger_gather(pm_ledger *ledger, pm_cluster *cluster, pm_error *err);

/* One allocation, for free(); NULL if memory has run out. */
pm_load_report *pm_ledger_report(pm_ledger *ledger);
void pm_ledger_free(pm_ledger *ledger);

#endif

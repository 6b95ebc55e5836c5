/* Content that reappears under a new path, while its old path is gone, has moved. Threads may share
 * what is here. */
#ifndef PM_LOAD_MOVES_H
#define PM_LOAD_MOVES_H

#include "index/transaction.h"

/* It starts as {transaction, the number of the load's first source, gone,
 * PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pm_transaction *transaction;
    uint64_t first_new_source;
    const pm_interner *gone; /* as for pm_source_is_gone() */
    pthread_mutex_t mutex;
    pm_interner sources; /* that have been looked for */
    pm_buffer are_gone;  /* bool, by those */
    atomic_bool is_listed;
    pm_buffer candidates, described, made;
    pm_buffer stored_ids; /* in a cluster: the sorted hashes of some on every rank */
} pm_moves;

/* What a record inherits from the one that it replaces. */
typedef struct {
    pm_address address; /* unless a rank has described it */
    bool exists, is_edited;
    uint64_t filed_under;
    pm_slice id, body; /* of one that is described; the body only if it is edited */
} pm_former;

pm_former pm_former_at(pm_address record);

/* Lists the records that may have moved. Alone, that waits until it is needed; in a cluster it is a
 * step, to be taken first. */
int pm_moves_list(pm_moves *moves, pm_error *err);

/* Returns 1 if the source is a file that is gone, 0, or an error. */
int pm_moves_source_is_gone(pm_moves *moves, uint64_t source, pm_error *err);

/* For a new record whose id is made from its path: finds its former self, with the path most like
 * its own. Returns 1, with one that does not exist if it had been deleted; 0; or an error. */
int pm_moves_find_former(pm_former *out, pm_moves *moves, const pm_record_head *head,
                         pm_error *err);

/* The former self is to go, if the new one wins its id. */
void pm_moves_note(pm_moves *moves, const pm_record_head *head, const pm_former *former);

/* A step, once the ids have been resolved. *count is how many records have gone. */
int pm_moves_settle(uint64_t *count, pm_moves *moves, pm_error *err);

void pm_moves_free(pm_moves *moves);

#endif

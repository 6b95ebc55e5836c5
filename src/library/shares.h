/* Opens each rank's share of a library, all at one commit. Rank 0's is the library's folder itself,
 * and another's is rank-N within it, so ranks may share a disk or not. */
#ifndef PM_LIBRARY_SHARES_H
#define PM_LIBRARY_SHARES_H

#include "index/transaction.h"

typedef struct {
    pm_cluster *cluster;
    const char *path;
    pm_access access;
    bool admits_ranks;    /* that the library does not have yet, which get empty shares */
    const char *language; /* these two are for creating it */
    const pm_placement *placement;
} pm_share_request;

/* A step, which fails on every rank or on none. Release the store whatever the result. */
int pm_open_share(pm_store **out, const pm_share_request *request, pm_error *err);

/* For free(); NULL if memory runs out. */
char *pm_path_of_share(const char *library, unsigned rank);

/* Creates the library's folder for a rank above 0, unless it is there. */
int pm_make_room_for_share(const char *library, pm_error *err);

#endif

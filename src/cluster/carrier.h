/* Carries a cluster's messages by MPI. What goes wrong here ends the whole job, as the death of a
 * rank does, and leaves the library at its last commit. */
#ifndef PM_CLUSTER_CARRIER_H
#define PM_CLUSTER_CARRIER_H

#include "team/cluster.h"

/* Starts MPI. Returns the job's ranks, which may be only one. */
pm_cluster *start_carrier(void);

/* The bytes that this rank has posted. */
uint64_t carried_bytes(void);

/* Every rank calls this, when nothing is on its way. */
void stop_carrier(void);

#endif

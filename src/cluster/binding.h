/* The CPUs that the launcher has given the ranks. */
#ifndef PM_CLUSTER_BINDING_H
#define PM_CLUSTER_BINDING_H

#include "team/cluster.h"

/* A step. Ranks that were given the same CPUs divide them, and rank 0 says so if the binding leaves
 * CPUs of a host unused. */
int settle_binding(pm_cluster *cluster, pm_error *err);

#endif

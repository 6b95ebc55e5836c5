/* One commit on every rank of a cluster, or on none.
 *
 * The other ranks first write their changes aside, as a promise. Rank 0's own commit then decides,
 * and the others keep their promises. One that was cut short finds the decision in rank 0's mark.
 */
#ifndef PM_INDEX_JOINT_COMMIT_H
#define PM_INDEX_JOINT_COMMIT_H

#include "index/manifest.h"

/* A step: gives the manifest of the next commit its mark. */
int pm_choose_mark(pm_manifest *manifest, pm_cluster *cluster, pm_error *err);

/* `changes` include that manifest. */
int pm_commit_jointly(pm_store *store, const pm_buffer *changes, const pm_manifest *manifest,
                      pm_error *err);

/* Sets *mark to that of the promise in the store; to 0 if there is none. */
int pm_find_promise(uint64_t *mark, pm_store *store, pm_error *err);

/* Keeps the promise if it is for rank 0's commit, and drops any other. */
int pm_settle_promise(pm_store *store, const pm_manifest *decided, pm_error *err);

#endif

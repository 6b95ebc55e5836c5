/* Runs collectors and query processors on a team's threads, until a round's sources are segments.
 *
 * Both roles are steps that never block, so any number of threads works with any number of
 * partitions. Unless the groups are dedicated, every thread collects, looks after some partitions
 * of its own, and helps with the others when it has nothing else to do.
 */
#ifndef PM_LOAD_PIPELINE_H
#define PM_LOAD_PIPELINE_H

#include "load/collector.h"
#include "load/processor.h"
#include "team/team.h"

typedef struct {
    pm_coordinator coordinator;
    pm_transport *transport;
    pm_post_office office;
    pm_processor *processors; /* by partition; those of other ranks are finished from the start */
    unsigned partitions, own_partitions;
    unsigned threads, collectors; /* as asked for */
    size_t batch_size;
    size_t index_memory; /* what the budget leaves for indexing and merging */
    double share_done;
    atomic_bool has_turn; /* if processors take turns: one of them is at work */
    atomic_uint collectors_done, partitions_done;
} pm_pipeline;

/* These two are steps of the cluster. Call the second whatever the result of the first, with that
 * of the work. */
int pm_pipeline_init(pm_pipeline *pipeline, pm_round *round, pm_error *err);
int pm_pipeline_close(pm_pipeline *pipeline, int rc, pm_error *err);

/* Every member of the team calls this. A failure goes to the team. */
void pm_pipeline_work(pm_pipeline *pipeline, const pm_member *member);

#endif

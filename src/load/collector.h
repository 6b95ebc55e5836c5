/* A collector turns shards into records, and sends each to the partition that owns it. */
#ifndef PM_LOAD_COLLECTOR_H
#define PM_LOAD_COLLECTOR_H

#include "input/readers.h"
#include "load/coordinator.h"
#include "team/transport.h"

/* Its owner sets the members down to `context`; the rest start as zero. */
typedef struct {
    pm_coordinator *coordinator;
    pm_transport *transport;
    unsigned number;
    size_t batch_size;
    /* Called while the lane to a partition is full, and after each batch is sent. */
    int (*make_room)(void *context, unsigned partition, pm_error *err);
    void (*sent)(void *context);
    void *context;

    pm_buffer **batches; /* by partition: the one being filled, or NULL */
    pm_spool streamed, unescaped;
    pm_json *json;
    pm_draft draft;
    uint64_t records; /* of the shard in hand */
} pm_collector;

/* Collects one shard and returns 1; or, when there are none left, sends all that it holds and
 * returns 0. */
int pm_collector_step(pm_collector *collector, pm_error *err);
void pm_collector_free(pm_collector *collector);

#endif

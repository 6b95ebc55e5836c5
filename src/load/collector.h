/* A collector turns shards into records, and sends each to the partition that owns it. */
#ifndef PM_LOAD_COLLECTOR_H
#define PM_LOAD_COLLECTOR_H

#include "input/reading.h"
#include "load/coordinator.h"
#include "load/placer.h"
#include "team/mail.h"
#include "team/transport.h"

/* What the collectors of a rank share, to reach those of other ranks. */
typedef struct {
    pm_mail mail;
    size_t parcel_size;
    atomic_uint collectors_done; /* that have posted all */
} pm_post_office;

/* Its owner sets the members down to `context`; the rest start as zero. */
typedef struct {
    pm_coordinator *coordinator;
    pm_transport *transport;
    pm_post_office *office; /* NULL without a cluster */
    unsigned number, collectors;
    size_t batch_size;
    /* Called while the lane to a partition is full, and after each batch is sent. */
    int (*make_room)(void *context, unsigned partition, pm_error *err);
    void (*sent)(void *context);
    /* Called while it has been waiting for other ranks since then. */
    int (*await_mail)(void *context, double since, pm_error *err);
    void *context;

    pm_buffer **batches; /* by partition: the one being filled, or NULL */
    pm_buffer *parcels;  /* by rank: the one being filled */
    pm_buffer arrival;
    pm_hand hand;
    pm_reading reading; /* its draft is the record in hand */
    pm_placer placer;
    const pm_shard *shard;    /* in hand */
    pm_shard_account account; /* of that */
    bool lacks_memory;

    /* For a record that the library has. */
    pm_stored_reader reader;
    pm_buffer body, edit;
    pm_draft stored;
    uint64_t tested_source;
    bool tested_source_is_gone;
    pm_buffer tested_leavers;
} pm_collector;

/* Collects one shard and returns 1; or, when there are none left, sends all that it holds and
 * returns 0. */
int pm_collector_step(pm_collector *collector, pm_error *err);
void pm_collector_free(pm_collector *collector);

/* The rest is for the files that a collector is made of. */

static inline pm_round *pm_collector_round(const pm_collector *collector)
{
    return collector->coordinator->round;
}

/* Sends the draft to the partition that its placement names. */
int pm_collector_send(pm_collector *collector, pm_record_head *head, uint32_t filed_under,
                      pm_error *err);

/* Sends the draft to a partition of this rank. One that is new is recognised first. */
int pm_collector_deliver(pm_collector *collector, pm_record_head *head, unsigned partition,
                         pm_error *err);

/* Sends it to one of another rank, whose collectors deliver it. The draft is then spent. */
int pm_collector_post(pm_collector *collector, const pm_record_head *head, unsigned partition,
                      pm_error *err);

/* Delivers what other ranks have sent so far. Returns 1 if there was any, 0, or an error. */
int pm_collector_take_mail(pm_collector *collector, pm_error *err);

/* Posts all that it holds, and takes mail until no more can come. */
int pm_collector_finish_mail(pm_collector *collector, pm_error *err);

/* Sets a new record's flags by what the library has, and brings its edits over. Returns 1, 0 if it
 * is to be left out, or an error. */
int pm_collector_recognise(pm_collector *collector, pm_record_head *head, const pm_job *job,
                           pm_error *err);

/* Sends stored records anew, with their edits. */
int pm_collector_rewrite(pm_collector *collector, const pm_shard *shard, pm_error *err);

#endif

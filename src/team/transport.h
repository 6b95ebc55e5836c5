/* How messages travel between roles. A message is plain bytes, with no pointers in it, so that a
 * transport can as well carry it to another host.
 *
 * There is a lane from every sender to every receiver. It keeps its messages in order, and has a
 * fixed number of buffers, which is what holds a fast sender back. One thread at a time may use
 * each end. No call blocks.
 */
#ifndef PM_TEAM_TRANSPORT_H
#define PM_TEAM_TRANSPORT_H

#include "base/buffer.h"

typedef struct pm_transport pm_transport;

typedef struct {
    unsigned sender, receiver;
} pm_lane;

struct pm_transport {
    /* An empty buffer to fill and send, or NULL while the lane is full. */
    pm_buffer *(*begin)(pm_transport *self, pm_lane lane);
    void (*send)(pm_transport *self, pm_lane lane, pm_buffer *message);
    /* The next message, to be given back with release(), or NULL. */
    pm_buffer *(*receive)(pm_transport *self, pm_lane lane);
    void (*release)(pm_transport *self, pm_lane lane, pm_buffer *message);
    void (*close)(pm_transport *self);
};

/* Lock-free rings between threads, with `depth` buffers a lane. NULL if memory runs out. */
pm_transport *pm_rings_open(unsigned senders, unsigned receivers, unsigned depth);

#endif

/* The transport between threads: each lane is two single-producer, single-consumer rings, one for
 * messages and one that takes their buffers back. */
#include "team/transport.h"

#include "base/bits.h"

#include <ck_pr.h>
#include <stdlib.h>

/* A ring moves its ends with fences and assembly, which ThreadSanitizer cannot see. These say the
 * same in a way that it can, so that it tests the rings and all that passes through them. */
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#undef ck_pr_load_uint
#undef ck_pr_store_uint
#define ck_pr_load_uint(end) __atomic_load_n(end, __ATOMIC_ACQUIRE)
#define ck_pr_store_uint(end, value) __atomic_store_n(end, value, __ATOMIC_RELEASE)
#endif
#endif

#include <ck_ring.h>

typedef struct {
    ck_ring_t state;
    ck_ring_buffer_t *slots;
} ring;

typedef struct {
    _Alignas(PM_CACHE_LINE) ring sent;
    _Alignas(PM_CACHE_LINE) ring spare;
} ring_pair;

typedef struct {
    pm_transport transport;
    unsigned receivers;
    size_t buffer_count;
    ring_pair *pairs;
    ck_ring_buffer_t *slots;
    pm_buffer *buffers;
} rings;

static ring_pair *pair_of(pm_transport *self, pm_lane lane)
{
    rings *all = (rings *)self;
    return &all->pairs[(size_t)lane.sender * all->receivers + lane.receiver];
}

/* Cannot fail: a ring has room for all the buffers of its lane. */
static void push(ring *to, pm_buffer *buffer)
{
    ck_ring_enqueue_spsc(&to->state, to->slots, buffer);
}

static pm_buffer *pop(ring *from)
{
    void *buffer;
    return ck_ring_dequeue_spsc(&from->state, from->slots, &buffer) ? buffer : NULL;
}

static pm_buffer *rings_begin(pm_transport *self, pm_lane lane)
{
    return pop(&pair_of(self, lane)->spare);
}

static void rings_send(pm_transport *self, pm_lane lane, pm_buffer *message)
{
    push(&pair_of(self, lane)->sent, message);
}

static pm_buffer *rings_receive(pm_transport *self, pm_lane lane)
{
    return pop(&pair_of(self, lane)->sent);
}

static void rings_release(pm_transport *self, pm_lane lane, pm_buffer *message)
{
    message->size = 0;
    push(&pair_of(self, lane)->spare, message);
}

static void rings_close(pm_transport *self)
{
    rings *all = (rings *)self;
    for (size_t i = 0; all->buffers && i < all->buffer_count; i++)
        pm_buffer_free(&all->buffers[i]);
    free(all->buffers);
    free(all->slots);
    free(all->pairs);
    free(all);
}

pm_transport *pm_rings_open(unsigned senders, unsigned receivers, unsigned depth)
{
    rings *all = calloc(1, sizeof *all);
    if (!all)
        return NULL;
    size_t lanes = (size_t)senders * receivers;
    unsigned capacity = 1U << pm_bit_width(depth); /* a power of two, with one slot unused */
    *all = (rings){
        .transport = {rings_begin, rings_send, rings_receive, rings_release, rings_close},
        .receivers = receivers,
        .buffer_count = lanes * depth,
        .pairs = aligned_alloc(PM_CACHE_LINE, lanes * sizeof(ring_pair)),
        .slots = calloc(2 * lanes * capacity, sizeof(ck_ring_buffer_t)),
        .buffers = calloc(lanes * depth, sizeof(pm_buffer)),
    };
    if (!all->pairs || !all->slots || !all->buffers) {
        rings_close(&all->transport);
        return NULL;
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        ring_pair *pair = &all->pairs[lane];
        ck_ring_init(&pair->sent.state, capacity);
        ck_ring_init(&pair->spare.state, capacity);
        pair->sent.slots = all->slots + 2 * lane * capacity;
        pair->spare.slots = pair->sent.slots + capacity;
        for (unsigned i = 0; i < depth; i++)
            push(&pair->spare, &all->buffers[lane * depth + i]);
    }
    return &all->transport;
}

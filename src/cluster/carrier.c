#include "cluster/carrier.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Messages from one rank that may be arriving at once, so that the wire is busy while one is read.
 */
enum { ARRIVALS_AHEAD = 4 };

typedef struct {
    MPI_Request request;
    pm_buffer bytes;
} parcel;

typedef struct {
    pm_buffer outgoing, incoming[PM_CHANNELS]; /* parcel, the oldest first */
    size_t unsent;
} peer;

static peer peers[PM_RANK_LIMIT];
static uint64_t bytes_posted;

_Noreturn static void end_job(const char *reason)
{
    fprintf(stderr, "pressmark: %s\n", reason);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static parcel *add_parcel(pm_buffer *queue)
{
    parcel *added = pm_buffer_extend(queue, sizeof *added);
    if (!added)
        end_job("out of memory");
    *added = (parcel){MPI_REQUEST_NULL, {0}};
    return added;
}

/* Takes the bytes of the oldest parcel off a queue, if it has made its way. */
static bool take_finished(pm_buffer *bytes, pm_buffer *queue)
{
    int is_finished = false;
    if (queue->size > 0)
        MPI_Test(&PM_ITEMS(parcel, queue)->request, &is_finished, MPI_STATUS_IGNORE);
    if (!is_finished)
        return false;
    *bytes = PM_ITEMS(parcel, queue)->bytes;
    memmove(queue->data, queue->data + sizeof(parcel), queue->size -= sizeof(parcel));
    return true;
}

/* Mail is sent in the mode that finishes only once it is being received: that is the back-pressure.
 */
static void post(pm_cluster *self, unsigned to, pm_channel channel, pm_buffer *message)
{
    (void)self;
    if (message->size > INT_MAX)
        end_job("a message between ranks is larger than the limit of 2 GiB");
    parcel *sent = add_parcel(&peers[to].outgoing);
    sent->bytes = *message;
    *message = (pm_buffer){0};
    peers[to].unsent += sent->bytes.size;
    bytes_posted += sent->bytes.size;
    (channel == PM_CHANNEL_MAIL ? MPI_Issend : MPI_Isend)(sent->bytes.data, (int)sent->bytes.size,
                                                          MPI_BYTE, (int)to, (int)channel,
                                                          MPI_COMM_WORLD, &sent->request);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): take_finished() completes the request */

static size_t unsent(pm_cluster *self, unsigned to)
{
    (void)self;
    for (pm_buffer gone; take_finished(&gone, &peers[to].outgoing); pm_buffer_free(&gone))
        peers[to].unsent -= gone.size;
    return peers[to].unsent;
}

static bool begin_arrival(pm_buffer *queue, unsigned from, pm_channel channel)
{
    int is_offered;
    MPI_Message offer;
    MPI_Status status;
    MPI_Improbe((int)from, (int)channel, MPI_COMM_WORLD, &is_offered, &offer, &status);
    if (!is_offered)
        return false;
    int size;
    MPI_Get_count(&status, MPI_BYTE, &size);
    parcel *coming = add_parcel(queue);
    if (!pm_buffer_extend(&coming->bytes, (size_t)size))
        end_job("out of memory");
    MPI_Imrecv(coming->bytes.data, size, MPI_BYTE, &offer, &coming->request);
    return true;
}

static bool fetch(pm_cluster *self, unsigned from, pm_channel channel, pm_buffer *message)
{
    (void)self;
    pm_buffer *queue = &peers[from].incoming[channel];
    size_t ahead = channel == PM_CHANNEL_MAIL ? ARRIVALS_AHEAD : 1;
    while (PM_COUNT(parcel, queue) < ahead && begin_arrival(queue, from, channel))
        continue;
    pm_buffer arrived;
    if (!take_finished(&arrived, queue))
        return false;
    pm_buffer_free(message);
    *message = arrived;
    return true;
}

pm_cluster *start_carrier(void)
{
    static pm_cluster world = {.post = post, .fetch = fetch, .unsent = unsent};
    int threading;
    int rank;
    int size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (threading < MPI_THREAD_SERIALIZED)
        end_job("this MPI was built without support for threads");
    if (size > PM_RANK_LIMIT)
        end_job("a library can have at most 256 ranks; start one on each host");
    world.rank = (unsigned)rank;
    world.size = (unsigned)size;
    return &world;
}

uint64_t carried_bytes(void)
{
    return bytes_posted;
}

void stop_carrier(void)
{
    MPI_Finalize();
    for (peer *each = peers; each < peers + PM_RANK_LIMIT; each++)
        PM_FREE_BUFFERS(&each->outgoing, &each->incoming[0], &each->incoming[1]);
}

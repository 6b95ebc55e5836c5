/* The processes that hold a library between them, each of which is a rank. They all run the same
 * code, and take the same steps in the same order. A NULL cluster is this process alone, for which
 * every step does nothing.
 *
 * Failures stick. A rank that fails leaves its other steps out and calls pm_cluster_conclude(). The
 * others hear of it in whichever step they have reached, and from then on every step fails at once.
 */
#ifndef PM_TEAM_CLUSTER_H
#define PM_TEAM_CLUSTER_H

#include "base/buffer.h"
#include "base/error.h"

enum { PM_RANK_LIMIT = 256 };

/* Before its number, in the name of a folder or source that is a rank's own. */
#define PM_RANK_FOLDER "rank-"

/* Each keeps the messages between two ranks in order. */
typedef enum { PM_CHANNEL_STEPS, PM_CHANNEL_MAIL, PM_CHANNELS } pm_channel;

typedef struct pm_cluster pm_cluster;

struct pm_cluster {
    unsigned rank, size;

    /* What carries bytes. One thread at a time may call these, and none blocks. post() takes over
     * the message, and fetch() replaces it. unsent() counts the bytes that are on their way. */
    void (*post)(pm_cluster *self, unsigned to, pm_channel channel, pm_buffer *message);
    bool (*fetch)(pm_cluster *self, unsigned from, pm_channel channel, pm_buffer *message);
    size_t (*unsent)(pm_cluster *self, unsigned to);

    pm_error failure; /* which every rank has heard of */
};

static inline unsigned pm_cluster_rank(const pm_cluster *cluster)
{
    return cluster ? cluster->rank : 0;
}

static inline unsigned pm_cluster_size(const pm_cluster *cluster)
{
    return cluster ? cluster->size : 1;
}

/* Rank 0 decides commits, and speaks to the user. */
static inline bool pm_cluster_leads(const pm_cluster *cluster)
{
    return pm_cluster_rank(cluster) == 0;
}

/* Bytes for each rank, or from each. It starts as {0}. */
typedef struct {
    pm_buffer of[PM_RANK_LIMIT];
} pm_letters;

void pm_letters_free(pm_letters *letters);

static inline pm_reader pm_letter(const pm_letters *letters, unsigned rank)
{
    return pm_reader_of(pm_buffer_slice(&letters->of[rank]));
}

/* The steps. In each, a buffer whose memory has run out is a failure. */

/* Replaces the letter to each rank with the one from it. */
int pm_cluster_exchange(pm_letters *letters, pm_cluster *cluster, pm_error *err);

/* Sends `own` to every rank, and leaves what each has sent in `letters`. */
int pm_cluster_circulate(pm_letters *letters, const pm_buffer *own, pm_cluster *cluster,
                         pm_error *err);

/* Replaces the bytes with those of all ranks, one after another. */
int pm_cluster_share(pm_buffer *bytes, pm_cluster *cluster, pm_error *err);

/* The same on rank 0; the others are left with none. */
int pm_cluster_gather(pm_buffer *bytes, pm_cluster *cluster, pm_error *err);

/* Replaces each number with its sum over the ranks. */
int pm_cluster_sum(uint64_t *numbers, size_t count, pm_cluster *cluster, pm_error *err);

/* Waits for the others. Returns 0 if `rc` is no error on any rank, and otherwise the same error on
 * all, which it takes from `err` and leaves there. */
int pm_cluster_conclude(pm_cluster *cluster, int rc, pm_error *err);

/* Lets steps work again, after a failure that every rank is going to pass over. */
static inline void pm_cluster_resume(pm_cluster *cluster)
{
    if (cluster)
        cluster->failure.code = 0;
}

/* Between two looks for a message that has been awaited since then. It sleeps for a small share of
 * that time, so a short wait stays short and a long one costs no CPU. */
void pm_cluster_pause(double since);

#endif

/* A time in which the ranks of a cluster send each other messages at their own pace. Only so many
 * bytes may be on their way to a rank, which is what holds a fast sender back. Threads may share
 * the mail, and take no step of the cluster while it is open. */
#ifndef PM_TEAM_MAIL_H
#define PM_TEAM_MAIL_H

#include "team/cluster.h"

#include <pthread.h>
#include <stdatomic.h>

#define PM_ANY_RANK PM_RANK_LIMIT

typedef struct {
    pm_cluster *cluster;
    size_t window; /* bytes on their way to one rank */
    pthread_mutex_t mutex;
    bool is_open, is_sealed;
    unsigned next_sender;
    atomic_bool has_ended[PM_RANK_LIMIT];
    atomic_uint senders; /* the other ranks that have not ended */
} pm_mail;

/* A step. Call pm_mail_close() whatever the result. */
int pm_mail_open(pm_mail *mail, pm_cluster *cluster, size_t window, pm_error *err);

/* Takes over the message and returns 1; returns 0 while the window is full; or fails. */
int pm_mail_send(pm_mail *mail, unsigned to, pm_buffer *message, pm_error *err);

/* Replaces `message` with the next from a rank, or from PM_ANY_RANK, and returns 1. Returns 0 if
 * none waits, and PM_ECANCELED if a rank has failed. */
int pm_mail_receive(pm_buffer *message, pm_mail *mail, unsigned from, pm_error *err);

/* Tells the others that this rank has sent all. */
void pm_mail_seal(pm_mail *mail);

/* Drops whatever still comes, and concludes as pm_cluster_conclude() does. */
int pm_mail_close(pm_mail *mail, int rc, pm_error *err);

#endif

/* Merges a sorted list of every rank into one on rank 0, as the lists are made. Memory stays the
 * same however long they are. */
#ifndef PM_TEAM_FUNNEL_H
#define PM_TEAM_FUNNEL_H

#include "base/record.h"
#include "team/mail.h"

/* Runs on rank 0, in the byte order of the keys. */
typedef int (*pm_funnel_fn)(void *context, pm_slice key, pm_slice item, pm_error *err);

typedef struct {
    pm_buffer message;
    pm_reader rest;
    bool has_item;
    pm_slice key, item;
} pm_funnel_source;

typedef struct {
    pm_mail mail;
    pm_funnel_fn take;
    void *context;
    pm_funnel_source sources[PM_RANK_LIMIT]; /* elsewhere than on rank 0, the first is to be sent */
} pm_funnel;

/* A step. Call pm_funnel_close() whatever the result. */
int pm_funnel_open(pm_funnel *funnel, pm_cluster *cluster, pm_funnel_fn take, void *context,
                   pm_error *err);
int pm_funnel_put(pm_funnel *funnel, pm_slice key, pm_slice item, pm_error *err);

/* Concludes as pm_cluster_conclude() does. */
int pm_funnel_close(pm_funnel *funnel, int rc, pm_error *err);

/* Appends bytes that sort in load order. */
static inline void pm_write_order_key(pm_buffer *key, pm_order order)
{
    PM_PUSH(uint64_t, key, __builtin_bswap64(order.reading));
    PM_PUSH(uint64_t, key, __builtin_bswap64(order.place));
}

#endif

#include "team/funnel.h"

#include "base/file.h"

#define MESSAGE_SIZE (256 * PM_KIB)
#define WINDOW (4 * PM_MIB)

int pm_funnel_open(pm_funnel *funnel, pm_cluster *cluster, pm_funnel_fn take, void *context,
                   pm_error *err)
{
    *funnel = (pm_funnel){.take = take, .context = context};
    return cluster ? pm_mail_open(&funnel->mail, cluster, WINDOW, err) : 0;
}

static int send_items(pm_funnel *funnel, pm_error *err)
{
    pm_buffer none = {0};
    int rc;
    for (double since = pm_now();
         (rc = pm_mail_send(&funnel->mail, 0, &funnel->sources->message, err)) == 0 &&
         (rc = pm_mail_receive(&none, &funnel->mail, 0, err)) == 0;)
        pm_cluster_pause(since);
    pm_buffer_free(&none);
    return PM_MIN(rc, 0);
}

/* Waits until the rank has an item to offer, or has ended. */
static int await_item(pm_funnel *funnel, unsigned rank, pm_error *err)
{
    pm_funnel_source *source = &funnel->sources[rank];
    double since = 0;
    while (!source->has_item && (pm_reader_more(&source->rest) || !funnel->mail.has_ended[rank])) {
        if ((source->has_item = pm_reader_more(&source->rest))) {
            source->key = pm_read_sized(&source->rest);
            source->item = pm_read_sized(&source->rest);
            break;
        }
        int rc = pm_mail_receive(&source->message, &funnel->mail, rank, err);
        if (rc < 0)
            return rc;
        if (rc > 0)
            source->rest = pm_reader_of(pm_buffer_slice(&source->message));
        else
            pm_cluster_pause(since = since > 0 ? since : pm_now());
    }
    return 0;
}

/* Hands on the other ranks' items that come before a key, or all of them if it is NULL. */
static int take_earlier(pm_funnel *funnel, const pm_slice *key, pm_error *err)
{
    for (;;) {
        pm_funnel_source *first = NULL;
        for (unsigned rank = 1; rank < pm_cluster_size(funnel->mail.cluster); rank++) {
            pm_funnel_source *source = &funnel->sources[rank];
            int rc = await_item(funnel, rank, err);
            if (rc < 0)
                return rc;
            if (source->has_item && (!first || pm_slice_compare(source->key, first->key) < 0))
                first = source;
        }
        if (!first || (key && pm_slice_compare(first->key, *key) >= 0))
            return 0;
        first->has_item = false;
        int rc = funnel->take(funnel->context, first->key, first->item, err);
        if (rc < 0)
            return rc;
    }
}

int pm_funnel_put(pm_funnel *funnel, pm_slice key, pm_slice item, pm_error *err)
{
    if (pm_cluster_leads(funnel->mail.cluster)) {
        int rc = take_earlier(funnel, &key, err);
        return rc < 0 ? rc : funnel->take(funnel->context, key, item, err);
    }
    pm_buffer *message = &funnel->sources->message;
    pm_write_sized(message, key);
    pm_write_sized(message, item);
    return message->size < MESSAGE_SIZE ? 0 : send_items(funnel, err);
}

int pm_funnel_close(pm_funnel *funnel, int rc, pm_error *err)
{
    if (!funnel->mail.cluster)
        return rc;
    if (rc == 0)
        rc = pm_cluster_leads(funnel->mail.cluster) ? take_earlier(funnel, NULL, err)
                                                    : send_items(funnel, err);
    for (unsigned rank = 0; rank < PM_RANK_LIMIT; rank++)
        PM_FREE_BUFFERS(&funnel->sources[rank].message);
    return pm_mail_close(&funnel->mail, rc, err);
}

#include "team/mail.h"

#include "base/file.h"

/* The last byte of a message. */
enum { MORE_FOLLOWS, ALL_SENT, SENDER_FAILED };

int pm_mail_open(pm_mail *mail, pm_cluster *cluster, size_t window, pm_error *err)
{
    *mail = (pm_mail){cluster, window, PTHREAD_MUTEX_INITIALIZER, .senders = cluster->size - 1};
    mail->has_ended[cluster->rank] = true;
    int rc = pm_cluster_conclude(cluster, 0, err);
    mail->is_open = rc == 0;
    return rc;
}

int pm_mail_send(pm_mail *mail, unsigned to, pm_buffer *message, pm_error *err)
{
    if (message->failed || !pm_buffer_reserve(message, 1))
        return pm_fail_memory(err);
    pm_cluster *cluster = mail->cluster;
    pthread_mutex_lock(&mail->mutex);
    bool has_room = cluster->unsent(cluster, to) < mail->window;
    if (has_room) {
        PM_PUSH(uint8_t, message, MORE_FOLLOWS);
        cluster->post(cluster, to, PM_CHANNEL_MAIL, message);
    }
    pthread_mutex_unlock(&mail->mutex);
    return has_room;
}

static int receive_from(pm_buffer *message, pm_mail *mail, unsigned from, pm_error *err)
{
    pm_cluster *cluster = mail->cluster;
    if (mail->has_ended[from] || !cluster->fetch(cluster, from, PM_CHANNEL_MAIL, message))
        return 0;
    uint8_t kind = message->size ? message->data[--message->size] : SENDER_FAILED;
    if (kind == MORE_FOLLOWS)
        return 1;
    mail->has_ended[from] = true;
    mail->senders--;
    return kind == ALL_SENT ? 0 : pm_fail(err, PM_ECANCELED, "another rank has failed");
}

int pm_mail_receive(pm_buffer *message, pm_mail *mail, unsigned from, pm_error *err)
{
    unsigned size = mail->cluster->size;
    pthread_mutex_lock(&mail->mutex);
    int rc = from == PM_ANY_RANK ? 0 : receive_from(message, mail, from, err);
    for (unsigned tried = 0; from == PM_ANY_RANK && rc == 0 && tried < size; tried++)
        rc = receive_from(message, mail, mail->next_sender++ % size, err);
    pthread_mutex_unlock(&mail->mutex);
    return rc;
}

static void seal(pm_mail *mail, uint8_t kind)
{
    pm_cluster *cluster = mail->cluster;
    pthread_mutex_lock(&mail->mutex);
    for (unsigned to = 0; !mail->is_sealed && to < cluster->size; to++) {
        if (to == cluster->rank)
            continue;
        pm_buffer message = {0};
        PM_PUSH(uint8_t, &message, kind);
        cluster->post(cluster, to, PM_CHANNEL_MAIL, &message);
    }
    mail->is_sealed = true;
    pthread_mutex_unlock(&mail->mutex);
}

void pm_mail_seal(pm_mail *mail)
{
    seal(mail, ALL_SENT);
}

int pm_mail_close(pm_mail *mail, int rc, pm_error *err)
{
    if (mail->is_open)
        seal(mail, rc < 0 ? SENDER_FAILED : ALL_SENT);
    pm_buffer dropped = {0};
    for (double since = pm_now(); mail->is_open && mail->senders > 0;) {
        if (pm_mail_receive(&dropped, mail, PM_ANY_RANK, NULL) == 0)
            pm_cluster_pause(since);
        else
            since = pm_now();
    }
    pm_buffer_free(&dropped);
    pthread_mutex_destroy(&mail->mutex);
    return pm_cluster_conclude(mail->cluster, rc, err);
}

#include "team/cluster.h"

#include "base/file.h"

#include <sched.h>
#include <time.h>

/* The last byte of a letter. Before a failure's comes a pm_error. */
enum { LETTER_OF_STEP, LETTER_OF_FAILURE };

#define EAGER_SECONDS 200e-6
#define LONGEST_PAUSE_SECONDS 20e-3
#define PAUSE_SHARE (1.0 / 32)

void pm_cluster_pause(double since)
{
    double waited = pm_now() - since;
    double seconds = PM_MIN(waited * PAUSE_SHARE, LONGEST_PAUSE_SECONDS);
    if (waited < EAGER_SECONDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

void pm_letters_free(pm_letters *letters)
{
    for (unsigned rank = 0; rank < PM_RANK_LIMIT; rank++)
        PM_FREE_BUFFERS(&letters->of[rank]);
}

/* It ends only when its own letters have gone too, since they move only while it looks. */
static void swap_letters(pm_letters *letters, pm_cluster *cluster)
{
    bool has_come[PM_RANK_LIMIT] = {0};
    for (unsigned step = 1; step < cluster->size; step++) {
        unsigned to = (cluster->rank + step) % cluster->size;
        cluster->post(cluster, to, PM_CHANNEL_STEPS, &letters->of[to]);
    }
    for (double since = pm_now();; pm_cluster_pause(since)) {
        bool is_done = true;
        for (unsigned rank = 0; rank < cluster->size; rank++) {
            if (rank == cluster->rank)
                continue;
            has_come[rank] = has_come[rank] ||
                             cluster->fetch(cluster, rank, PM_CHANNEL_STEPS, &letters->of[rank]);
            is_done &= cluster->unsent(cluster, rank) == 0 && has_come[rank];
        }
        if (is_done)
            return;
    }
}

/* Of several failures, the first that is more than an echo of another is kept. */
static void hear_failure(pm_cluster *cluster, unsigned rank, const pm_buffer *letter)
{
    pm_error heard = {PM_ENOMEM, "out of memory"};
    if (letter->size == sizeof heard)
        memcpy(&heard, letter->data, sizeof heard);
    int known = cluster->failure.code;
    if (known && (known != PM_ECANCELED || heard.code == PM_ECANCELED))
        return;
    if (rank == 0)
        cluster->failure = heard;
    else
        pm_error_set(&cluster->failure, heard.code, "rank %u: %.1000s", rank, heard.message);
}

static int exchange(pm_letters *letters, pm_cluster *cluster, const pm_error *failure,
                    pm_error *err)
{
    if (cluster->failure.code)
        return pm_error_forward(err, &cluster->failure);
    bool fails = failure != NULL;
    for (unsigned rank = 0; rank < cluster->size; rank++)
        fails |= letters->of[rank].failed || !pm_buffer_reserve(&letters->of[rank], 1);
    for (pm_buffer *letter = letters->of; letter < letters->of + cluster->size; letter++) {
        if (fails)
            pm_buffer_free(letter);
        if (failure)
            pm_buffer_append(letter, failure, sizeof *failure);
        PM_PUSH(uint8_t, letter, fails ? LETTER_OF_FAILURE : LETTER_OF_STEP);
    }
    swap_letters(letters, cluster);
    for (unsigned rank = 0; rank < cluster->size; rank++) {
        pm_buffer *letter = &letters->of[rank];
        if (letter->size == 0 || letter->data[--letter->size] == LETTER_OF_FAILURE)
            hear_failure(cluster, rank, letter);
    }
    return pm_error_forward(err, &cluster->failure);
}

int pm_cluster_exchange(pm_letters *letters, pm_cluster *cluster, pm_error *err)
{
    if (cluster)
        return exchange(letters, cluster, NULL, err);
    return letters->of->failed ? pm_fail_memory(err) : 0;
}

static int send_to_first(unsigned ranks, pm_letters *letters, const pm_buffer *own,
                         pm_cluster *cluster, pm_error *err)
{
    for (unsigned rank = 0; rank < ranks; rank++)
        pm_buffer_assign(&letters->of[rank], pm_buffer_slice(own));
    letters->of->failed |= own->failed;
    return pm_cluster_exchange(letters, cluster, err);
}

int pm_cluster_circulate(pm_letters *letters, const pm_buffer *own, pm_cluster *cluster,
                         pm_error *err)
{
    return send_to_first(pm_cluster_size(cluster), letters, own, cluster, err);
}

static int join_on_first(unsigned ranks, pm_buffer *bytes, pm_cluster *cluster, pm_error *err)
{
    int rc = 0;
    if (cluster) {
        pm_letters letters = {0};
        rc = send_to_first(ranks, &letters, bytes, cluster, err);
        bytes->size = 0;
        for (unsigned rank = 0; rc == 0 && rank < cluster->size; rank++)
            pm_write_bytes(bytes, pm_buffer_slice(&letters.of[rank]));
        pm_letters_free(&letters);
    }
    return rc == 0 && bytes->failed ? pm_fail_memory(err) : rc;
}

int pm_cluster_share(pm_buffer *bytes, pm_cluster *cluster, pm_error *err)
{
    return join_on_first(pm_cluster_size(cluster), bytes, cluster, err);
}

int pm_cluster_gather(pm_buffer *bytes, pm_cluster *cluster, pm_error *err)
{
    return join_on_first(1, bytes, cluster, err);
}

int pm_cluster_sum(uint64_t *numbers, size_t count, pm_cluster *cluster, pm_error *err)
{
    if (!cluster || count == 0)
        return 0;
    pm_buffer all = {0};
    for (size_t i = 0; i < count; i++) {
        pm_write_varint(&all, numbers[i]);
        numbers[i] = 0;
    }
    int rc = pm_cluster_share(&all, cluster, err);
    pm_reader in = pm_reader_of(pm_buffer_slice(&all));
    for (size_t i = 0; rc == 0 && pm_reader_more(&in); i = i + 1 < count ? i + 1 : 0)
        numbers[i] += pm_read_varint(&in);
    pm_buffer_free(&all);
    return rc;
}

int pm_cluster_conclude(pm_cluster *cluster, int rc, pm_error *err)
{
    if (!cluster)
        return rc;
    pm_error failure = {rc, ""};
    if (rc < 0)
        pm_error_set(&failure, rc, "%s", err ? err->message : "it has failed");
    pm_letters letters = {0};
    rc = exchange(&letters, cluster, rc < 0 ? &failure : NULL, err);
    pm_letters_free(&letters);
    return rc;
}

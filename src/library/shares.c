#include "library/shares.h"

#include "base/file.h"
#include "index/joint_commit.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Readers that open while a writer commits find different commits, and try again for this long. */
#define PATIENCE_SECONDS 3.0

/* What a rank has found. */
typedef struct {
    bool is_there, sees_a_share;
    pm_manifest manifest;
    uint64_t promise;
} standing;

typedef struct {
    const pm_share_request *request;
    const char *path; /* of this rank's share */
    pm_store *store;
    pm_error absence;
    pm_buffer standings; /* by rank */
} opening;

char *pm_path_of_share(const char *library, unsigned rank)
{
    char name[sizeof PM_RANK_FOLDER + 10];
    snprintf(name, sizeof name, PM_RANK_FOLDER "%u", rank);
    return rank ? pm_path_join(library, name) : strdup(library);
}

int pm_make_room_for_share(const char *library, pm_error *err)
{
    return mkdir(library, 0777) < 0 && errno != EEXIST
               ? pm_fail_system(err, library, "create the library")
               : 0;
}

static bool is_finished_share(DIR *within, const char *name)
{
    char marker[NAME_MAX + sizeof "/" PM_MARKER_NAME];
    struct stat status;
    snprintf(marker, sizeof marker, "%s/" PM_MARKER_NAME, name);
    return fstatat(dirfd(within), marker, &status, 0) == 0 && status.st_size > 0;
}

/* Whether this host has the share of any rank. */
static bool sees_a_share(const char *library)
{
    DIR *folder = opendir(library);
    if (!folder)
        return false;
    bool sees = is_finished_share(folder, ".");
    for (const struct dirent *entry; !sees && (entry = readdir(folder));)
        sees = pm_slice_starts(pm_slice_of(entry->d_name), pm_slice_of(PM_RANK_FOLDER)) &&
               is_finished_share(folder, entry->d_name);
    closedir(folder);
    return sees;
}

static const standing *standing_of(const opening *o, unsigned rank)
{
    return PM_ITEMS(standing, &o->standings) + rank;
}

static int reopen(opening *o, pm_access access, pm_error *err)
{
    pm_store_release(o->store);
    int rc = pm_store_open(&o->store, o->path, access, err);
    if (rc == 0)
        pm_store_home(o->store)->cluster = o->request->cluster;
    return rc;
}

/* Opens what is there, and creates nothing. */
static int look(opening *o, pm_error *err)
{
    standing own;
    memset(&own, 0, sizeof own);
    int rc = reopen(o, PM_MIN(o->request->access, PM_ACCESS_WRITE), &o->absence);
    own.is_there = rc == 0;
    own.sees_a_share = own.is_there || sees_a_share(o->request->path);
    rc = rc == 0              ? pm_find_manifest(&own.manifest, o->store, err)
         : rc == PM_ENOTFOUND ? 0
                              : pm_error_forward(err, &o->absence);
    if (rc == 0 && own.is_there)
        rc = pm_find_promise(&own.promise, o->store, err);
    pm_buffer_assign(&o->standings, pm_slice_at(&own, sizeof own));
    return rc < 0 ? rc : pm_cluster_share(&o->standings, o->request->cluster, err);
}

static int judge_first(const opening *o, pm_error *err)
{
    const char *path = o->request->path;
    const pm_manifest *first = &standing_of(o, 0)->manifest;
    unsigned size = pm_cluster_size(o->request->cluster);
    for (unsigned rank = 0; !standing_of(o, 0)->is_there && rank < size; rank++) {
        if (standing_of(o, rank)->sees_a_share)
            return pm_fail(
                err, PM_ENOTFOUND,
                "%s: rank 0's share of the library is not on its host, though the host of rank %u "
                "has a share; list the hosts in their former order, or restore that share",
                path, rank);
    }
    if (!standing_of(o, 0)->is_there)
        return o->request->access == PM_ACCESS_CREATE || !pm_cluster_leads(o->request->cluster)
                   ? 0
                   : pm_error_forward(err, &o->absence);
    if (first->rank > 0)
        return pm_fail(err, PM_ENOTFOUND,
                       "%s: this is only rank %" PRIu64 "'s share of a library; name the folder "
                       "above it, to pressmark-mpi",
                       path, first->rank);
    if (size < first->ranks || (size > first->ranks && !o->request->admits_ranks))
        return pm_fail(err, PM_ENOTFOUND,
                       "%s: the library has %" PRIu64 " rank%s, and not %u; use mpirun -np %" PRIu64
                       " pressmark-mpi, or change that with mpirun -np %" PRIu64
                       " pressmark-mpi rebalance --ranks %u",
                       path, first->ranks, first->ranks == 1 ? "" : "s", size, first->ranks,
                       PM_MAX(first->ranks, size), size);
    return 0;
}

static bool is_of_library(const standing *share, const pm_manifest *first)
{
    return share->is_there &&
           memcmp(share->manifest.library_id, first->library_id, sizeof first->library_id) == 0;
}

/* Whether the library keeps nothing on a rank, whose share a writer then makes anew. */
static bool is_blank(const opening *o, unsigned rank)
{
    const pm_manifest *first = &standing_of(o, 0)->manifest;
    return rank >= first->ranks ||
           (first->commit == 0 && !is_of_library(standing_of(o, rank), first));
}

static bool is_in_step(const standing *share, const pm_manifest *first)
{
    return share->manifest.commit == first->commit && share->manifest.mark == first->mark;
}

static bool is_only_behind(const standing *share, const pm_manifest *first)
{
    return share->promise && share->promise == first->mark;
}

/* PM_EBUSY is for a share that a later look may find in step. */
static int judge_other(const opening *o, unsigned rank, pm_error *err)
{
    const char *path = o->request->path;
    const pm_manifest *first = &standing_of(o, 0)->manifest;
    const standing *share = standing_of(o, rank);
    bool writes = o->request->access != PM_ACCESS_READ;
    bool is_ours = is_of_library(share, first) && share->manifest.rank == rank;
    if (is_blank(o, rank) &&
        (share->manifest.commit == 0 || (is_ours && share->manifest.commit <= first->commit)))
        return writes ? 0 : pm_fail(err, PM_ENOTFOUND, "%s: nothing has been loaded yet", path);
    if (!share->is_there)
        return pm_fail(err, PM_ENOTFOUND,
                       "%s: rank %u's share of the library, " PM_RANK_FOLDER "%u, is not on its "
                       "host; list the hosts in their former order, or restore that share",
                       path, rank, rank);
    if (!is_ours)
        return pm_fail(err, PM_ECORRUPT,
                       "%s: " PM_RANK_FOLDER "%u, on the host of rank %u, is the share of another "
                       "library or rank; move it away, and put this library's there if it has one",
                       path, rank, rank);
    if (!is_blank(o, rank) &&
        (is_in_step(share, first) || (writes && is_only_behind(share, first))))
        return 0;
    return pm_fail(err, writes ? PM_ECORRUPT : PM_EBUSY,
                   "%s: rank %u's share is at commit %" PRIu64 ", which does not go with rank 0's "
                   "commit %" PRIu64 "; restore every share from one backup",
                   path, rank, share->manifest.commit, first->commit);
}

static int judge(const opening *o, pm_error *err)
{
    int rc = judge_first(o, err);
    bool goes_on = standing_of(o, 0)->is_there;
    for (unsigned rank = 1; rc == 0 && goes_on && rank < pm_cluster_size(o->request->cluster);
         rank++)
        rc = judge_other(o, rank, err);
    return rc;
}

/* A reader finishes a commit that was cut short. If its writer is alive, that holds the lock. */
static int catch_up(opening *o, pm_error *err)
{
    const pm_manifest *first = &standing_of(o, 0)->manifest;
    if (!is_only_behind(standing_of(o, pm_cluster_rank(o->request->cluster)), first))
        return 0;
    uint64_t promise = 0;
    int rc = reopen(o, PM_ACCESS_WRITE, err);
    if (rc == 0)
        rc = pm_find_promise(&promise, o->store, err);
    if (rc == 0 && promise == first->mark)
        rc = pm_settle_promise(o->store, first, err);
    pm_store_release(o->store);
    o->store = NULL;
    return rc == PM_EBUSY ? 0 : rc;
}

static int find_one_commit(opening *o, pm_error *err)
{
    pm_cluster *cluster = o->request->cluster;
    for (double since = pm_now();; pm_cluster_pause(since)) {
        int rc = look(o, err);
        if (rc < 0 || (rc = judge(o, err)) != PM_EBUSY)
            return rc;
        uint64_t gives_up = pm_now() - since > PATIENCE_SECONDS;
        if (pm_cluster_sum(&gives_up, 1, cluster, NULL) < 0 || gives_up)
            return rc;
        if ((rc = catch_up(o, err)) < 0)
            return rc;
    }
}

static void copy_entry(void *changes, pm_slice key, pm_slice value)
{
    if (pm_is_catalog_key(key))
        pm_changes_put(changes, key, value);
}

/* `letter` holds rank 0's catalog, and after that its manifest. */
static int make_blank_share(opening *o, pm_buffer *letter, pm_error *err)
{
    pm_manifest manifest;
    memcpy(&manifest, letter->data + (letter->size -= sizeof manifest), sizeof manifest);
    manifest.rank = pm_cluster_rank(o->request->cluster);
    int rc = pm_make_room_for_share(o->request->path, err);
    pm_store_release(o->store);
    o->store = NULL;
    if (rc == 0)
        rc = pm_home_vacate(o->path, err);
    if (rc == 0)
        rc = reopen(o, PM_ACCESS_CREATE, err);
    return rc < 0 ? rc : pm_transaction_found(o->store, &manifest, letter, err);
}

static int enrol(opening *o, pm_error *err)
{
    pm_cluster *cluster = o->request->cluster;
    pm_letters letters = {0};
    int rc = 0;
    for (unsigned rank = 1; rc == 0 && pm_cluster_leads(cluster) && rank < cluster->size; rank++) {
        if (!is_blank(o, rank))
            continue;
        pm_manifest manifest;
        rc = pm_store_scan(o->store, pm_slice_of(NULL), copy_entry, &letters.of[rank], err);
        rc = rc < 0 ? rc : pm_find_manifest(&manifest, o->store, err);
        pm_buffer_append(&letters.of[rank], &manifest, rc == 0 ? sizeof manifest : 0);
    }
    if (rc == 0)
        rc = pm_cluster_exchange(&letters, cluster, err);
    if (rc == 0 && !pm_cluster_leads(cluster))
        rc = letters.of->size > 0 ? make_blank_share(o, letters.of, err)
                                  : pm_settle_promise(o->store, &standing_of(o, 0)->manifest, err);
    pm_letters_free(&letters);
    return rc;
}

static int open_share(opening *o, pm_error *err)
{
    const pm_share_request *request = o->request;
    int rc = pm_cluster_conclude(request->cluster, find_one_commit(o, err), err);
    if (rc < 0 || request->access == PM_ACCESS_READ)
        return rc;
    uint64_t was_overtaken = false;
    if (pm_cluster_leads(request->cluster) && !o->store &&
        (rc = reopen(o, PM_ACCESS_CREATE, err)) == 0) {
        was_overtaken = !pm_store_home(o->store)->unfinished;
        rc = was_overtaken
                 ? 0
                 : pm_transaction_create(o->store, request->language, request->placement, err);
    }
    /* If another writer has created it since the ranks looked, what they saw no longer holds. */
    if (rc == 0 && (rc = pm_cluster_sum(&was_overtaken, 1, request->cluster, err)) == 0 &&
        was_overtaken)
        return open_share(o, err);
    if (rc == 0 && request->cluster)
        rc = enrol(o, err);
    return rc < 0 ? rc : pm_transaction_sweep(o->store, err);
}

int pm_open_share(pm_store **out, const pm_share_request *request, pm_error *err)
{
    char *path = pm_path_of_share(request->path, pm_cluster_rank(request->cluster));
    opening o = {request, .path = path};
    int rc = path ? open_share(&o, err) : pm_fail_memory(err);
    *out = o.store;
    free(path);
    pm_buffer_free(&o.standings);
    return pm_cluster_conclude(request->cluster, rc, err);
}

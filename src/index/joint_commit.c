#include "index/joint_commit.h"

#include "base/hash.h"

#include <sys/random.h>

/* Its value is the mark, the changes, and a seal. */
#define PROMISE_KEY pm_slice_of("manifest.promised")

int pm_choose_mark(pm_manifest *manifest, pm_cluster *cluster, pm_error *err)
{
    manifest->mark = 0;
    if (!cluster)
        return 0;
    if (pm_cluster_leads(cluster) && getentropy(&manifest->mark, sizeof manifest->mark) < 0)
        return pm_fail_system(err, NULL, "make a mark for the commit");
    manifest->mark |= pm_cluster_leads(cluster);
    return pm_cluster_sum(&manifest->mark, 1, cluster, err);
}

static int promise(pm_store *store, const pm_buffer *changes, const pm_manifest *manifest,
                   pm_error *err)
{
    pm_buffer value = {0};
    PM_PUSH(uint64_t, &value, manifest->mark);
    pm_write_bytes(&value, pm_buffer_slice(changes));
    pm_seal(&value);
    pm_buffer aside = {.failed = value.failed || changes->failed};
    pm_changes_put(&aside, PROMISE_KEY, pm_buffer_slice(&value));
    int rc = pm_store_write(store, &aside, manifest->commit - 1, err);
    PM_FREE_BUFFERS(&value, &aside);
    return rc;
}

int pm_commit_jointly(pm_store *store, const pm_buffer *changes, const pm_manifest *manifest,
                      pm_error *err)
{
    pm_cluster *cluster = pm_store_home(store)->cluster;
    bool leads = pm_cluster_leads(cluster);
    int rc = pm_cluster_conclude(cluster, leads ? 0 : promise(store, changes, manifest, err), err);
    if (rc == 0 && leads)
        rc = pm_store_write(store, changes, manifest->commit, err);
    rc = pm_cluster_conclude(cluster, rc, err);
    return rc < 0 || leads ? rc : pm_settle_promise(store, manifest, err);
}

/* Returns 1 and leaves `changes` lending from `value`, 0 if there is no promise, or an error. */
static int read_promise(uint64_t *mark, pm_slice *changes, pm_buffer *value, pm_store *store,
                        pm_error *err)
{
    *mark = 0;
    int found = pm_store_get(value, store, PROMISE_KEY, err);
    if (found <= 0)
        return found;
    pm_reader in = pm_unseal(pm_buffer_slice(value));
    *mark = pm_read_u64(&in);
    *changes = pm_reader_rest(&in);
    return in.failed ? pm_fail_manifest(store, err) : 1;
}

int pm_find_promise(uint64_t *mark, pm_store *store, pm_error *err)
{
    pm_buffer value = {0};
    int rc = read_promise(mark, &(pm_slice){0}, &value, store, err);
    pm_buffer_free(&value);
    return PM_MIN(rc, 0);
}

int pm_settle_promise(pm_store *store, const pm_manifest *decided, pm_error *err)
{
    pm_buffer value = {0};
    pm_buffer changes = {0};
    uint64_t mark;
    pm_slice promised = pm_slice_of(NULL);
    int rc = read_promise(&mark, &promised, &value, store, err);
    if (rc > 0) {
        if (mark == decided->mark)
            pm_write_bytes(&changes, promised);
        pm_changes_remove(&changes, PROMISE_KEY);
        rc = pm_store_write(store, &changes, mark == decided->mark ? decided->commit : PM_NO_COMMIT,
                            err);
    }
    PM_FREE_BUFFERS(&value, &changes);
    return rc;
}

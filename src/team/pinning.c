#include "team/pinning.h"

#include <hwloc.h>
#include <limits.h>
#include <stdlib.h>

struct pm_pinning {
    hwloc_topology_t topology;
    unsigned threads; /* that have shares */
    hwloc_cpuset_t permitted;
    hwloc_cpuset_t *shares, *former;
};

static bool load_permitted_topology(pm_pinning *plan)
{
    plan->permitted = hwloc_bitmap_alloc();
    return plan->permitted && hwloc_topology_init(&plan->topology) == 0 &&
           hwloc_topology_load(plan->topology) == 0 &&
           hwloc_get_cpubind(plan->topology, plan->permitted, HWLOC_CPUBIND_THREAD) == 0 &&
           hwloc_topology_restrict(plan->topology, plan->permitted, 0) == 0;
}

pm_pinning *pm_pinning_plan(unsigned threads)
{
    pm_pinning *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->shares = calloc(threads, sizeof(hwloc_cpuset_t));
    plan->former = calloc(threads, sizeof(hwloc_cpuset_t));
    if (plan->shares && plan->former && load_permitted_topology(plan))
        return plan;
    pm_pinning_free(plan);
    return NULL;
}

static void free_shares(pm_pinning *plan)
{
    for (; plan->threads > 0; plan->threads--) {
        hwloc_bitmap_free(plan->shares[plan->threads - 1]);
        plan->shares[plan->threads - 1] = NULL;
    }
}

/* A share is left whole, not cut down to one CPU: two small teams on a large machine would
 * otherwise pick the same ones. */
void pm_pinning_deal(pm_pinning *plan, unsigned threads)
{
    if (!plan || plan->threads == threads)
        return;
    free_shares(plan);
    plan->threads = threads;
    hwloc_obj_t root = hwloc_get_root_obj(plan->topology);
    hwloc_distrib(plan->topology, &root, 1, plan->shares, threads, INT_MAX, 0);
}

bool pm_pinning_fits(const pm_pinning *plan)
{
    hwloc_cpuset_t permitted = plan ? hwloc_bitmap_alloc() : NULL;
    bool fits = permitted &&
                hwloc_get_cpubind(plan->topology, permitted, HWLOC_CPUBIND_THREAD) == 0 &&
                hwloc_bitmap_isequal(permitted, plan->permitted);
    hwloc_bitmap_free(permitted);
    return fits;
}

void pm_pinning_free(pm_pinning *plan)
{
    if (!plan)
        return;
    free_shares(plan);
    hwloc_bitmap_free(plan->permitted);
    if (plan->topology)
        hwloc_topology_destroy(plan->topology);
    free(plan->shares);
    free(plan->former);
    free(plan);
}

void pm_pin(pm_pinning *plan, unsigned thread)
{
    if (!plan || !plan->shares[thread])
        return;
    hwloc_cpuset_t former = hwloc_bitmap_alloc();
    if (former && hwloc_get_cpubind(plan->topology, former, HWLOC_CPUBIND_THREAD) == 0 &&
        hwloc_set_cpubind(plan->topology, plan->shares[thread], HWLOC_CPUBIND_THREAD) == 0)
        plan->former[thread] = former;
    else
        hwloc_bitmap_free(former);
}

void pm_unpin(pm_pinning *plan, unsigned thread)
{
    if (!plan || !plan->former[thread])
        return;
    hwloc_set_cpubind(plan->topology, plan->former[thread], HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(plan->former[thread]);
    plan->former[thread] = NULL;
}

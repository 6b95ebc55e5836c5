#include "cluster/binding.h"

#include "cli/output.h"
#include "team/pinning.h"

#include <limits.h>
#include <sched.h>
#include <unistd.h>

typedef struct {
    char host[HOST_NAME_MAX + 1];
    cpu_set_t given;
    int available; /* the CPUs that it would have without a binding */
} seat;

static seat own_seat(void)
{
    seat own = {0};
    gethostname(own.host, sizeof own.host - 1);
    cpu_set_t widest;
    memset(&widest, 0xff, sizeof widest);
    if (sched_getaffinity(0, sizeof own.given, &own.given) == 0 &&
        sched_setaffinity(0, sizeof widest, &widest) == 0) {
        own.available = sched_getaffinity(0, sizeof widest, &widest) == 0 ? CPU_COUNT(&widest) : 0;
        sched_setaffinity(0, sizeof own.given, &own.given);
    }
    return own;
}

static bool are_neighbours(const seat *a, const seat *b)
{
    return strcmp(a->host, b->host) == 0;
}

/* Returns whether there was anything to say. */
static bool warn_of_starving(const seat *seats, unsigned count, const seat *on_host)
{
    cpu_set_t used;
    CPU_ZERO(&used);
    for (const seat *each = seats; each < seats + count; each++) {
        if (are_neighbours(each, on_host))
            CPU_OR(&used, &used, &each->given);
    }
    if (CPU_COUNT(&used) >= on_host->available)
        return false;
    say("the ranks on %s are bound to %d of its %d CPUs, which starves their threads; start them "
        "with mpirun --bind-to none, or srun --cpu-bind=none",
        on_host->host, CPU_COUNT(&used), on_host->available);
    return true;
}

static void take_own_share(const seat *seats, unsigned count, const seat *own)
{
    unsigned sharers = 0;
    unsigned before = 0;
    for (const seat *each = seats; each < seats + count; each++) {
        bool shares = are_neighbours(each, own) && CPU_EQUAL(&each->given, &own->given);
        sharers += shares;
        before += shares && each < own;
    }
    pm_pinning *plan = sharers > 1 ? pm_pinning_plan(sharers) : NULL;
    pm_pinning_deal(plan, sharers);
    pm_pin(plan, before);
    pm_pinning_free(plan);
}

int settle_binding(pm_cluster *cluster, pm_error *err)
{
    pm_buffer all = {0};
    PM_PUSH(seat, &all, own_seat());
    int rc = pm_cluster_share(&all, cluster, err);
    const seat *seats = PM_ITEMS(seat, &all);
    unsigned count = rc == 0 ? pm_cluster_size(cluster) : 0;
    for (unsigned i = 0; pm_cluster_leads(cluster) && i < count; i++) {
        if (warn_of_starving(seats, count, &seats[i]))
            break;
    }
    if (rc == 0)
        take_own_share(seats, count, &seats[pm_cluster_rank(cluster)]);
    pm_buffer_free(&all);
    return rc;
}

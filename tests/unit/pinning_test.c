/* Teams on machines that hwloc makes up. The linker sends the two calls that bind a thread here. */
#include "harness.h"

#include "team/team.h"

#include <hwloc.h>

enum { MOST_THREADS = 160 };

static hwloc_cpuset_t permitted;           /* NULL: the real machine */
static _Thread_local hwloc_cpuset_t bound; /* NULL: all that are permitted */

int real_get_cpubind(hwloc_topology_t topology, hwloc_cpuset_t set,
                     int flags) __asm__("__real_hwloc_get_cpubind");
int real_set_cpubind(hwloc_topology_t topology, hwloc_const_cpuset_t set,
                     int flags) __asm__("__real_hwloc_set_cpubind");
int get_cpubind(hwloc_topology_t topology, hwloc_cpuset_t set,
                int flags) __asm__("__wrap_hwloc_get_cpubind");
int set_cpubind(hwloc_topology_t topology, hwloc_const_cpuset_t set,
                int flags) __asm__("__wrap_hwloc_set_cpubind");

int get_cpubind(hwloc_topology_t topology, hwloc_cpuset_t set, int flags)
{
    return permitted ? hwloc_bitmap_copy(set, bound ? bound : permitted)
                     : real_get_cpubind(topology, set, flags);
}

int set_cpubind(hwloc_topology_t topology, hwloc_const_cpuset_t set, int flags)
{
    if (!permitted)
        return real_set_cpubind(topology, set, flags);
    hwloc_bitmap_free(bound);
    bound = hwloc_bitmap_isequal(set, permitted) ? NULL : hwloc_bitmap_dup(set);
    return 0;
}

typedef struct {
    const char *description, *permitted;
    bool is_lopsided; /* its packages and then its nodes may each be rounded up */
} machine;

typedef struct {
    machine machine;
    hwloc_topology_t topology; /* of the permitted CPUs */
    unsigned threads;
    hwloc_cpuset_t shares[MOST_THREADS];
} seating;

static void expect(const seating *s, bool holds, const char *rule)
{
    if (!holds)
        printf("\n%u threads on CPUs %s of '%s' break the rule: %s\n", s->threads,
               s->machine.permitted, s->machine.description, rule);
    CU_ASSERT(holds);
}

static unsigned threads_on(const seating *s, hwloc_obj_t place)
{
    unsigned count = 0;
    for (unsigned i = 0; i < s->threads; i++)
        count += hwloc_bitmap_intersects(s->shares[i], place->cpuset) != 0;
    return count;
}

static unsigned cpus_of(hwloc_const_cpuset_t set)
{
    return (unsigned)hwloc_bitmap_weight(set);
}

/* Each place has threads in proportion to its CPUs, rounded either way, and none is left out. */
static void expect_spread(const seating *s, hwloc_obj_type_t type, const char *rule)
{
    for (hwloc_obj_t place = NULL;
         (place = hwloc_get_next_obj_by_type(s->topology, type, place));) {
        unsigned due = s->threads * cpus_of(place->cpuset), all = cpus_of(permitted);
        unsigned users = threads_on(s, place);
        unsigned slack = s->machine.is_lopsided && type == HWLOC_OBJ_NUMANODE;
        expect(s, users >= PM_MAX(due / all, 1) && users <= (due + all - 1) / all + slack, rule);
    }
}

static void expect_no_straddling(const seating *s)
{
    unsigned visits = 0;
    bool each_is_due_one = true;
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(s->topology, HWLOC_OBJ_NUMANODE, node));) {
        visits += threads_on(s, node);
        each_is_due_one &= s->threads * cpus_of(node->cpuset) >= cpus_of(permitted);
    }
    expect(s, !each_is_due_one || visits == s->threads, "a thread stays within a node");
}

static void note_share(const pm_member *member, void *context)
{
    seating *s = context;
    s->shares[member->number] = hwloc_bitmap_dup(bound ? bound : permitted);
}

static void try_team(seating *s, pm_pinning *plan)
{
    REQUIRE(pm_team_run_pinned(s->threads, plan, note_share, s, NULL) == 0);
    expect(s, !bound, "the caller gets its CPUs back");
    for (unsigned i = 0; i < s->threads; i++) {
        REQUIRE(s->shares[i]);
        expect(s, cpus_of(s->shares[i]) > 0 && hwloc_bitmap_isincluded(s->shares[i], permitted),
               "a thread has CPUs, all of them permitted");
    }
    expect_spread(s, HWLOC_OBJ_NUMANODE, "threads are spread over the nodes");
    expect_spread(s, HWLOC_OBJ_CORE, "threads are spread over the cores");
    expect_spread(s, HWLOC_OBJ_PU, "threads are spread over the CPUs");
    expect_no_straddling(s);
    for (unsigned i = 0; i < s->threads; i++)
        hwloc_bitmap_free(s->shares[i]);
}

/* A handle makes one plan, and then runs teams of whatever size its work calls for. */
static void try_machine(machine m)
{
    static const unsigned sizes[] = {1, 2, 3, 4, 7, 8, 12, 16, 24, 32, 63, 64, 128, MOST_THREADS,
                                     2};
    seating s = {.machine = m};
    permitted = hwloc_bitmap_alloc();
    REQUIRE(setenv("HWLOC_SYNTHETIC", m.description, 1) == 0 &&
            hwloc_bitmap_list_sscanf(permitted, m.permitted) == 0 &&
            hwloc_topology_init(&s.topology) == 0 && hwloc_topology_load(s.topology) == 0 &&
            hwloc_topology_restrict(s.topology, permitted, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) ==
                0);
    pm_pinning *plan = pm_pinning_plan(MOST_THREADS);
    CU_ASSERT(pm_pinning_fits(plan));
    for (size_t i = 0; i < PM_LENGTH(sizes); i++) {
        s.threads = sizes[i];
        try_team(&s, plan);
    }
    hwloc_bitmap_clr(permitted, (unsigned)hwloc_bitmap_first(permitted));
    CU_ASSERT(!pm_pinning_fits(plan));
    pm_pinning_free(plan);
    hwloc_topology_destroy(s.topology);
    hwloc_bitmap_free(permitted);
    permitted = NULL;
    unsetenv("HWLOC_SYNTHETIC");
}

/* With these indexes, CPUs are numbered as Linux does: every core's first, then every second. */
#define TWO_NODES "pack:2 [numa] l3:1 core:16 pu:1"
#define TWO_HYPERTHREADED "pack:2 [numa] l3:1 core:16 pu:2(indexes=2*32:1*2)"
#define EIGHT_NODES "pack:2 group:4 [numa] l3:2 core:4 pu:1"
#define EIGHT_HYPERTHREADED "pack:2 group:4 [numa] l3:2 core:4 pu:2(indexes=2*64:1*2)"

static void teams_are_spread_over_whole_machines(void)
{
    try_machine((machine){TWO_NODES, "0-31", false});
    try_machine((machine){TWO_HYPERTHREADED, "0-63", false});
    try_machine((machine){EIGHT_NODES, "0-63", false});
    try_machine((machine){EIGHT_HYPERTHREADED, "0-127", false});
}

static void teams_keep_to_the_permitted_cpus(void)
{
    try_machine((machine){TWO_NODES, "16-31", false});
    try_machine((machine){TWO_NODES, "12-27", false});
    try_machine((machine){TWO_HYPERTHREADED, "0-31", false});
    try_machine((machine){TWO_HYPERTHREADED, "8-23,40-55", false});
    try_machine((machine){TWO_HYPERTHREADED, "37", false});
    try_machine((machine){EIGHT_NODES, "0-3,16-19,40-43,60-63", false});
    try_machine((machine){EIGHT_HYPERTHREADED, "0-31,64-95", false});
    try_machine((machine){EIGHT_HYPERTHREADED, "4-43,64-79", true});
}

CU_TestInfo pinning_tests[] = {
    TEST(teams_are_spread_over_whole_machines),
    TEST(teams_keep_to_the_permitted_cpus),
    CU_TEST_INFO_NULL,
};

#include "harness.h"

#include "team/team.h"
#include "team/transport.h"

#include <sched.h>
#include <stdatomic.h>

enum { MESSAGES = 20000, DEPTH = 3 };

typedef struct {
    pm_transport *transport;
    uint32_t received, out_of_order;
} exchange;

/* Member 0 sends and the last member receives; they may be the same. */
static void pass_messages(const pm_member *member, void *context)
{
    exchange *e = context;
    pm_transport *t = e->transport;
    const pm_lane lane = {1, 2};
    uint32_t to_send = member->number == 0 ? MESSAGES : 0;
    bool receives = member->number == member->count - 1;
    while (to_send > 0 || (receives && e->received < MESSAGES)) {
        unsigned ticket = pm_team_ticket(member->team);
        pm_buffer *out = to_send ? t->begin(t, lane) : NULL;
        if (out) {
            PM_PUSH(uint32_t, out, MESSAGES - to_send--);
            t->send(t, lane, out);
        }
        pm_buffer *in = receives ? t->receive(t, lane) : NULL;
        if (in) {
            e->out_of_order += in->size != sizeof(uint32_t) || pm_load_u32(in->data) != e->received;
            e->received++;
            t->release(t, lane, in);
        }
        if (in || out)
            pm_team_wake(member->team);
        else
            pm_team_wait(member->team, ticket);
    }
}

static void a_lane_keeps_order_and_pushes_back(void)
{
    exchange e = {.transport = pm_rings_open(2, 3, DEPTH)};
    REQUIRE(e.transport);
    CU_ASSERT(pm_team_run(2, pass_messages, &e, NULL) == 0);
    CU_ASSERT(e.received == MESSAGES && e.out_of_order == 0);
    for (unsigned i = 0; i <= DEPTH; i++)
        CU_ASSERT((e.transport->begin(e.transport, (pm_lane){0, 0}) != NULL) == (i < DEPTH));
    e.transport->close(e.transport);
}

static void note_affinity(const pm_member *member, void *masks)
{
    sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)masks + member->number);
}

static void threads_are_pinned_apart_and_set_free_again(void)
{
    cpu_set_t before;
    cpu_set_t during[2] = {0};
    sched_getaffinity(0, sizeof before, &before);
    CU_ASSERT(pm_team_run(2, note_affinity, during, NULL) == 0);
    CPU_AND(&during[0], &during[0], &during[1]);
    CU_ASSERT(CPU_COUNT(&before) == 1 || CPU_COUNT(&during[0]) == 0);
    atomic_bool restored = true;
#pragma omp parallel num_threads(2)
    {
        cpu_set_t after;
        sched_getaffinity(0, sizeof after, &after);
        if (!CPU_EQUAL(&before, &after))
            restored = false;
    }
    CU_ASSERT(restored);
}

static int fail_the_fifth(void *context, unsigned index, pm_error *err)
{
    (void)context;
    return index == 4 ? pm_fail(err, PM_EIO, "the fifth") : 0;
}

static void share_failing_tasks(const pm_member *member, void *context)
{
    pm_team_share(member->team, 10, fail_the_fifth, context);
}

static void a_failure_reaches_the_caller(void)
{
    pm_error err;
    CU_ASSERT(pm_team_run(3, share_failing_tasks, NULL, &err) == PM_EIO);
    EXPECT_TEXT(err.message, "the fifth");
}

CU_TestInfo team_tests[] = {
    TEST(a_lane_keeps_order_and_pushes_back),
    TEST(threads_are_pinned_apart_and_set_free_again),
    TEST(a_failure_reaches_the_caller),
    CU_TEST_INFO_NULL,
};

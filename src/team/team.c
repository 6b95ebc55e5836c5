#include "team/team.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { LONGEST_WAIT_NS = 50 * 1000 * 1000, NS_PER_SECOND = 1000 * 1000 * 1000 };

struct pm_team {
    pthread_mutex_t mutex;
    pthread_cond_t news;
    atomic_uint wakes, sleepers;
    atomic_bool failed;
    pm_error error;
};

unsigned pm_permitted_cpus(void)
{
    int count = omp_get_num_procs();
    return count < PM_THREAD_LIMIT ? (unsigned)count : PM_THREAD_LIMIT;
}

/* Inside the caller's own parallel region, or with OMP_PROC_BIND, the CPUs are dealt out already.
 */
bool pm_team_may_pin(void)
{
    return !omp_in_parallel() && omp_get_proc_bind() == omp_proc_bind_false;
}

int pm_team_run(unsigned size, pm_team_work work, void *context, pm_error *err)
{
    pm_pinning *pinning = size > 1 && pm_team_may_pin() ? pm_pinning_plan(size) : NULL;
    int rc = pm_team_run_pinned(size, pinning, work, context, err);
    pm_pinning_free(pinning);
    return rc;
}

int pm_team_run_pinned(unsigned size, pm_pinning *pinning, pm_team_work work, void *context,
                       pm_error *err)
{
    pm_team team = {.mutex = PTHREAD_MUTEX_INITIALIZER, .news = PTHREAD_COND_INITIALIZER};
    pm_pinning_deal(pinning, size);
#pragma omp parallel num_threads(size)
    {
        pm_member member = {&team, (unsigned)omp_get_thread_num(), (unsigned)omp_get_num_threads()};
        pm_pinning *plan = member.count == size ? pinning : NULL;
        pm_pin(plan, member.number);
        work(&member, context);
        pm_unpin(plan, member.number);
    }
    pthread_cond_destroy(&team.news);
    pthread_mutex_destroy(&team.mutex);
    return pm_error_forward(err, &team.error);
}

void pm_team_fail(pm_team *team, const pm_error *error)
{
    if (!atomic_exchange(&team->failed, true))
        team->error = *error;
    pm_team_wake(team);
}

bool pm_team_failed(const pm_team *team)
{
    return atomic_load_explicit(&team->failed, memory_order_relaxed);
}

void pm_team_share(pm_team *team, unsigned count, pm_team_task task, void *context)
{
#pragma omp barrier
#pragma omp for schedule(dynamic)
    for (unsigned index = 0; index < count; index++) {
        pm_error error;
        if (!pm_team_failed(team) && task(context, index, &error) < 0)
            pm_team_fail(team, &error);
    }
}

unsigned pm_team_ticket(const pm_team *team)
{
    return atomic_load(&team->wakes);
}

void pm_team_wait(pm_team *team, unsigned ticket)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += LONGEST_WAIT_NS;
    until.tv_sec += until.tv_nsec / NS_PER_SECOND;
    until.tv_nsec %= NS_PER_SECOND;

    pthread_mutex_lock(&team->mutex);
    atomic_fetch_add(&team->sleepers, 1);
    if (atomic_load(&team->wakes) == ticket)
        pthread_cond_clockwait(&team->news, &team->mutex, CLOCK_MONOTONIC, &until);
    atomic_fetch_sub(&team->sleepers, 1);
    pthread_mutex_unlock(&team->mutex);
}

void pm_team_wake(pm_team *team)
{
    atomic_fetch_add(&team->wakes, 1);
    if (atomic_load(&team->sleepers) == 0)
        return;
    pthread_mutex_lock(&team->mutex);
    pthread_cond_broadcast(&team->news);
    pthread_mutex_unlock(&team->mutex);
}

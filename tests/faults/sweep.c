/* Strikes each scenario with a fault, at one point after another.
 *
 *     sweep [-n POINTS] [-f FIRST] [-l LAST] FAULT [SCENARIO...]
 *
 * It runs in a folder that inputs.sh has filled. With -n it tries only about so many points of each
 * scenario, evenly spaced from a start that PRESSMARK_SEED decides. */
#include "arena.h"
#include "base/hash.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 120, STATUS_USAGE = 2 };

static const fault faults[] = {
    {"memory", FAULT_MEMORY, .threads = 1},
    {"memory-in-threads", FAULT_MEMORY, .threads = 2},
    {"memory-for-good", FAULT_MEMORY, true, .threads = 2},
    {"device", FAULT_DEVICE, .threads = 1},
    {"device-for-good", FAULT_DEVICE, true, .threads = 2},
    {"space", FAULT_SPACE, .threads = 2},
    {"space-for-good", FAULT_SPACE, true, .threads = 1},
    {"full-disk", FAULT_FULL_DISK, true, .threads = 2},
    {"power", FAULT_POWER_CUT, false, 1, ALL_LOST},
    {"power-partly", FAULT_POWER_CUT, false, 1, SOME_LOST},
    {"crash", FAULT_POWER_CUT, false, 1, NONE_LOST},
};

typedef struct {
    const fault *fault;
    uint64_t seed, samples, first, last;
} plan;

/* Shared with the worker, so that a new one can go on from where a crash or a hang ended it. */
typedef struct {
    uint64_t point; /* NEVER until the rehearsal is over */
    bool is_done;
    uint64_t verdicts[VERDICT_COUNT];
} progress;

static void report_wrong(const trial *t, progress *shared, const char *complaint)
{
    printf("WRONG %s %s at %" PRId64 ": %s\n", t->fault->name, t->scenario->name,
           (int64_t)shared->point, complaint);
    shared->verdicts[WRONG]++;
}

static void try_points(trial *t, const plan *p, progress *shared)
{
    uint64_t step = p->samples ? t->points / p->samples + 1 : 1;
    uint64_t start = pm_hash_wide(pm_slice_of(t->scenario->name), p->seed).low % step;
    shared->point = shared->point == NEVER ? p->first + start : shared->point + step;
    for (; shared->point < t->points && shared->point <= p->last; shared->point += step) {
        alarm(HANG_SECONDS);
        verdict v = trial_run(t, shared->point);
        if (v == WRONG) {
            report_wrong(t, shared, t->complaint);
            trigger_print_stack();
        } else {
            shared->verdicts[v]++;
        }
    }
}

/* LeakSanitizer looks as it exits. */
static _Noreturn void work(trial *t, const plan *p, progress *shared)
{
    alarm(HANG_SECONDS);
    trial_rehearse(t);
    if (*t->complaint)
        report_wrong(t, shared, t->complaint);
    else
        try_points(t, p, shared);
    trial_free(t);
    shared->is_done = true;
    exit(EXIT_SUCCESS);
}

static void sweep(const scenario *s, const plan *p, progress *shared)
{
    trial t = {s, p->fault, .seed = p->seed};
    shared->point = NEVER;
    shared->is_done = false;
    do {
        pid_t worker = fork();
        if (worker == 0)
            work(&t, p, shared);
        int status;
        MUST(worker > 0 && waitpid(worker, &status, 0) == worker);
        arena_free_disk();
        if (status != 0)
            report_wrong(&t, shared,
                         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited in error");
    } while (!shared->is_done && shared->point != NEVER);
}

static bool is_chosen(const scenario *s, const fault *f, char *const *names)
{
    for (char *const *name = names; *name; name++) {
        if (strcmp(*name, s->name) == 0)
            return true;
    }
    /* Those that change nothing meet the disk only when they open the library themselves. */
    return !*names && (s->observe || f->kind == FAULT_MEMORY ||
                       (f->kind == FAULT_DEVICE && s->access == OPENS_NOTHING));
}

static bool read_plan(plan *p, int argc, char **argv)
{
    const char *seed = getenv("PRESSMARK_SEED");
    *p = (plan){.seed = seed ? strtoull(seed, NULL, 10) : 1, .last = NEVER};
    for (int option; (option = getopt(argc, argv, "n:f:l:")) != -1;) {
        if (option == '?')
            return false;
        *(option == 'n'   ? &p->samples
          : option == 'f' ? &p->first
                          : &p->last) = strtoull(optarg, NULL, 10);
    }
    for (size_t i = 0; optind < argc && i < PM_LENGTH(faults); i++)
        p->fault = strcmp(argv[optind], faults[i].name) == 0 ? &faults[i] : p->fault;
    return p->fault;
}

int main(int argc, char **argv)
{
    plan p;
    if (!read_plan(&p, argc, argv)) {
        fputs("usage: sweep [-n POINTS] [-f FIRST] [-l LAST] FAULT [SCENARIO...]\n", stderr);
        return STATUS_USAGE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    progress *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(shared != MAP_FAILED);
    const scenario *const lists[] = {changes, questions};
    for (size_t i = 0; i < PM_LENGTH(lists); i++) {
        for (const scenario *s = lists[i]; s->name; s++) {
            if (is_chosen(s, p.fault, argv + optind + 1))
                sweep(s, &p, shared);
        }
    }
    const uint64_t *v = shared->verdicts;
    uint64_t struck = v[ABSORBED] + v[LEFT_OLD] + v[LEFT_NEW] + v[WRONG];
    printf("%s, seed %" PRIu64 ": %" PRIu64 " faults; %" PRIu64 " left the old state, %" PRIu64
           " the new, %" PRIu64 " did not stop a success, %" PRIu64 " went wrong\n",
           p.fault->name, p.seed, struck, v[LEFT_OLD], v[LEFT_NEW], v[ABSORBED], v[WRONG]);
    return v[WRONG] > 0 || struck == 0;
}

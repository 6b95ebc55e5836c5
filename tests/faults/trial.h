/* Runs one scenario under one fault, and judges what comes of it. */
#ifndef PM_TESTS_TRIAL_H
#define PM_TESTS_TRIAL_H

#include "disk.h"
#include "scenario.h"
#include "trigger.h"

typedef struct {
    const char *name;
    fault_kind kind;
    bool persists;
    unsigned threads;
    unsynced_fate unsynced;
} fault;

typedef enum {
    UNTOUCHED, /* the scenario made fewer calls this time */
    ABSORBED,  /* it succeeded, with the right result */
    LEFT_OLD,  /* it was cut short, and nothing had changed */
    LEFT_NEW,  /* it was cut short after its commit */
    WRONG,
    VERDICT_COUNT
} verdict;

typedef struct {
    const scenario *scenario;
    const fault *fault;
    uint64_t seed;
    uint64_t points; /* at which the fault can strike */
    char *answer, *before, *after;
    char complaint[2048]; /* why the last verdict was WRONG */
} trial;

/* Learns what is right, and the number of points, from a run without faults. */
void trial_rehearse(trial *t);
verdict trial_run(trial *t, uint64_t point);
void trial_free(trial *t);

#endif

/* Asks the library's placement where a draft belongs. */
#ifndef PM_LOAD_PLACER_H
#define PM_LOAD_PLACER_H

#include "load/round.h"

/* For one thread. It starts as {round, a first number of its own}. */
typedef struct {
    const pm_round *round;
    uint64_t number;
    pm_folder folder;
    pm_buffer key;
} pm_placer;

/* `filed_under` is a class that the record's source was given, or PM_NO_CLASS. */
unsigned pm_placer_choose(pm_placer *placer, const pm_draft *draft, const pm_record_head *head,
                          uint32_t filed_under);

/* The key of a placed field; empty if the record has none. Valid until the next call. */
pm_slice pm_placer_key(pm_placer *placer, const pm_draft *draft, pm_slice id, unsigned field);

void pm_placer_free(pm_placer *placer);

/* If the placement wants cut points, or owners for classes, takes them from a sample of the round.
 */
int pm_round_sample(pm_round *round, pm_error *err);

#endif

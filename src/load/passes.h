/* The work of a round, from its sources to segments that are ready to be committed. */
#ifndef PM_LOAD_PASSES_H
#define PM_LOAD_PASSES_H

#include "load/round.h"

int pm_round_work(pm_round *round, pm_error *err);

#endif

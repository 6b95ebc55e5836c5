/* Deals a round's sources out to the ranks of a cluster, and puts together what each has learnt of
 * them. Without a cluster the steps do nothing. */
#ifndef PM_LOAD_DEALING_H
#define PM_LOAD_DEALING_H

#include "load/round.h"

/* Every rank comes to the same result. */
void pm_round_deal(pm_round *round);

/* Steps, in this order: once the shards have been read; once the records that have left a source
 * have been counted; and once those have been settled. */
int pm_round_share_readings(pm_round *round, pm_error *err);
int pm_round_share_verdicts(pm_round *round, pm_error *err);
int pm_round_share_leavers(pm_round *round, pm_error *err);

#endif

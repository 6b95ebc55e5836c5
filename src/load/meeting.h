/* The resolver sees only its own rank, but placement may put the records that claim one id on
 * several. So after the first pass those go to meet, on the rank that has the id already or else on
 * the first that claims it; and once they have been judged, the winners go home.
 *
 * Both functions are steps. They stage rewrites, and return 1 if any rank has some, 0 or an error.
 */
#ifndef PM_LOAD_MEETING_H
#define PM_LOAD_MEETING_H

#include "load/round.h"

typedef struct {
    size_t segments_before[PM_PARTITION_LIMIT]; /* that the first pass added */
} pm_meeting;

int pm_stage_meeting(pm_meeting *meeting, pm_round *round, pm_error *err);
int pm_stage_homing(const pm_meeting *meeting, pm_round *round, pm_error *err);

#endif

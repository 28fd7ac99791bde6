/* Which flows finish within a time step, and so when it ends. */
#ifndef CS_TIME_STEP_LENGTH_H
#define CS_TIME_STEP_LENGTH_H

#include "engine/time_step_state.h"

/* Sets `finishes` and `step_end` from the predicted rates. The step ends at a finish. */
void cs_select_step_end(cs_time_step_solver *solver);

#endif

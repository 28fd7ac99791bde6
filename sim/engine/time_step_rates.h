/* The two allocations between one time step and the next. */
#ifndef CS_TIME_STEP_RATES_H
#define CS_TIME_STEP_RATES_H

#include "engine/time_step_state.h"

/* Finds the rates for the step that begins, and then drains the flows for the step that ends at `time`. */
void cs_predict_and_correct(cs_time_step_solver *solver, double time);

#endif

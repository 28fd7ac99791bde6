/* Finds when flows finish, to within a tolerance, by predictor-corrector time steps. A step costs the same
 * however many flows start and finish in it.
 *
 * - The predictor finds the max-min rates at the step's start. The flows that finish within the step do so at
 *   those rates, and the step is short enough for that to be accurate.
 * - The corrector, at the step's end, divides what those flows left of each resource among the others.
 *
 * No resource serves more than its capacity between any flow's start and any flow's finish. */
#ifndef CS_TIME_STEP_SOLVER_H
#define CS_TIME_STEP_SOLVER_H

#include "engine/time_step_state.h"

/* In packets and ticks. */
typedef struct cs_flow_remainder {
    uint32_t id;
    cs_ticks start;
    double packets;
} cs_flow_remainder;

/* Adds a flow of `network` that is inactive there and uses some resource. */
void cs_add_stepped_flow(cs_time_step_solver *solver, cs_flow_remainder flow, cs_ticks now);

/* Whether a flow of `network` has a resource in common with an unfinished flow of the solver. */
bool cs_meets_stepped_flows(const cs_time_step_solver *solver, uint32_t flow);

/* Appends the ids of the flows that finish now to `finished`. */
void cs_finish_stepped_flows(cs_time_step_solver *solver, cs_ticks now, cs_ids *finished);

/* Must follow an instant's finishes and additions, if flows remain. Returns true if it began a step. */
bool cs_update_time_step(cs_time_step_solver *solver, cs_ticks now);

/* When the last two functions must next be called. That may be now, or after CS_LAST_TICK. */
cs_ticks cs_get_next_step_event(const cs_time_step_solver *solver);

/* The flow with an index into `filling.flows`, at the start of a step that began now. Its id is 0 if it has
 * finished. */
cs_flow_remainder cs_get_flow_remainder(const cs_time_step_solver *solver, size_t index);

/* Removes all flows. */
void cs_clear_stepped_flows(cs_time_step_solver *solver);

#endif

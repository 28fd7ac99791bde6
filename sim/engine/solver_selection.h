/* Decides, from counted work alone, when flows move between the exact solver and the time-step solver. Work
 * is in the units of cs_solve_rates, and a usage is one flow's use of one resource. */
#ifndef CS_SOLVER_SELECTION_H
#define CS_SOLVER_SELECTION_H

#include "engine/clock.h"

/* What the exact solver did in one instant. */
typedef struct cs_solve_record {
    size_t work;
    size_t started_usages, finished_usages;
    size_t active_usages;
    cs_ticks step_length; /* the maximum that the finished flows would have allowed a time step */
} cs_solve_record;

/* Start with a zeroed one. */
typedef struct cs_solver_selection {
    double nonlinear_work; /* the exact solver's work, less the amount that counts as linear */
    double finished_usages;
    double exact_excess;     /* its recent work, less the estimate for time steps */
    double expensive_work;   /* the sum over the expensive solves that are part of that */
    double expensive_usages; /* their active usages */
    cs_ticks estimated_step_end;
    double relative_work;   /* of an exact solve, for each active usage, when time steps were last selected */
    double step_excess;     /* the recent work of time steps, less the estimate for the exact solver */
    double step_savings;    /* the estimate for the exact solver since then, less all work of time steps */
    unsigned failure_count; /* the consecutive selections of time steps that saved no work */
} cs_solver_selection;

/* Returns true if the flows that this solve reached should move to the time-step solver. */
bool cs_record_exact_solve(cs_solver_selection *selection, const cs_solve_record *solve, cs_ticks now);

/* Records an instant in which flows of the time-step solver started or finished. */
void cs_record_stepped_event(cs_solver_selection *selection, size_t active_usages);

/* Returns true if all flows should return to the exact solver. */
bool cs_record_time_step(cs_solver_selection *selection, size_t active_usages);

#endif

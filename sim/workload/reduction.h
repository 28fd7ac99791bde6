/* Symmetry reduction. If adding a *period* to every rank, modulo their number, maps the plan, the placement
 * and the network onto themselves, then ranks that lie a period apart have the same times, and only the first
 * period of them need be simulated. */
#ifndef CS_REDUCTION_H
#define CS_REDUCTION_H

#include "workload/program.h"

/* The number of ranks to simulate of a plan of the job; 0 for all, as where reduction would not pay. */
cube_rank cs_get_run_period(const cs_job *job, const cube_plan *plan);

/* The same for a run whose data is checked. That takes a second, untimed run of all ranks. */
cube_rank cs_get_checked_run_period(const cs_job *job, const cube_plan *plan);

/* Two conditions for a prepared program to be reduced that can be tested without planning it. */
bool cs_has_reducible_platform(const cs_program *program);
bool cs_has_reducible_tasks(const cs_program *program);

#endif

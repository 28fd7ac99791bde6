/* Handing a job to the engine. */
#ifndef CS_SIMULATE_H
#define CS_SIMULATE_H

#include "engine/engine.h"
#include "workload/job.h"

/* cs_run_simulation for a plan of the job: its own, or any other for the same ranks. Without an observer, a
 * symmetric run is reduced. */
void cs_simulate(const cs_job *job, const cube_plan *plan, cs_observer *observer, cube_scope *scope,
                 cs_outcome *outcome);

/* The same without links, overheads or sends that wait, for an observer that only follows the data. */
void cs_simulate_untimed(const cs_job *job, const cube_plan *plan, cs_observer *observer, cube_scope *scope,
                         cs_outcome *outcome);

#endif

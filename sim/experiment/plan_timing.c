/* Timing a plan on an algorithm's behalf, before it settles on one. */
#include "plugin/builtin_api.h"
#include "workload/simulate.h"

#include <math.h>

double cs_time_plan(const cube_job *about, const cube_plan *plan)
{
    const cs_job *job = (const cs_job *)about;
    if (job->communicators.count > 1)
        return NAN;
    cube_scope *work = cs_scope_child(about->scope);
    cs_outcome outcome;
    cs_simulate(job, plan, NULL, work, &outcome);
    cs_scope_clear(work);
    if (outcome.error.status == CUBE_STOPPED || outcome.error.status == CUBE_NO_MEMORY)
        cs_rethrow(about->scope, &outcome.error);
    return outcome.error.status == CUBE_OK ? cs_get_time(&outcome.clock, outcome.time) : INFINITY;
}

/* The data checker. It knows the collectives' definitions, and nothing of any algorithm. */
#ifndef CS_CHECKER_H
#define CS_CHECKER_H

#include "analysis/trace.h"

/* cs_record_trace, following the data through that very run. A fault makes the outcome CUBE_WRONG_DATA. */
void cs_simulate_checked(cs_trace *trace, const cs_job *job, const cube_plan *plan, cube_scope *scope,
                         cs_outcome *outcome);

/* Whether the data ends up right in a run of all ranks without link timing. Only cs_simulate_checked explains
 * a fault. Clears `scope`, and fails in the job's if the run is stopped or lacks memory. */
bool cs_passes_untimed_check(const cs_job *job, const cube_plan *plan, cube_scope *scope);

#endif

/* The sources of tasks: a plain run, and `phases`. */
#ifndef CS_RESOLVE_TASKS_H
#define CS_RESOLVE_TASKS_H

#include "workload/scenario.h"

/* Sets the `tasks` of a scenario that has its platform and allocation. Unless the user gave `placement`, the
 * allocation takes the policy that all the tasks' algorithms ask for, if there is one. `schedule` may be
 * NULL. */
void cs_resolve_tasks(cs_scenario *scenario, const cube_schedule *schedule);

#endif

/* From a point's parameters to a scenario. */
#ifndef CS_RESOLVE_SCENARIO_H
#define CS_RESOLVE_SCENARIO_H

#include "workload/scenario.h"

/* Fills a zeroed scenario, in the point's scope. If the point is rejected, or the function fails on bad
 * input, the scenario has its graph and its unit as far as they are known. */
cs_rejection cs_resolve_scenario(cs_scenario *scenario, cube_point *point);

#endif

/* Running a point as a communication library would: each task by the fastest of its algorithms and protocols.
 * A point that describes no library has one of each. */
#ifndef CS_LIBRARY_H
#define CS_LIBRARY_H

#include "experiment/run.h"

/* Resolves the point, in its scope, and prepares the first algorithms that apply. The result has a scenario
 * even if that fails. Every failure ends up in `error`. */
bool cs_prepare_point(cs_result *result, cube_point *point);

/* Prepares the fastest choices in place of the first. False, with `error` set, if there are none. */
bool cs_prepare_fastest(cs_result *result);

/* Chooses and runs, with a limit as for cs_execute_run. */
void cs_run_point(cs_result *result, double time_limit);

/* cs_execute_for_inspection, for a point that has its choices. */
cs_planned_job cs_inspect_point(cs_result *result, cs_trace *trace);

/* A time that a prepared point cannot beat, whatever is chosen for it. */
double cs_get_min_time(const cs_result *result);

/* Whether planning some task takes a costly search. */
bool cs_is_costly_to_plan(const cs_program *program);

#endif

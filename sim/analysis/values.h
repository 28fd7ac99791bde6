/* Sending the user's integers through a run. */
#ifndef CS_VALUES_H
#define CS_VALUES_H

#include "analysis/dataflow_tracker.h"

/* A tracker whose cells are the job's `values`, combined by its `op`. */
cs_dataflow_tracker cs_make_value_tracker(const cs_job *job, const cube_plan *plan);

/* What each rank ends with, after such a run: the `result` column. */
const char *cs_format_values(cube_scope *scope, const cs_dataflow_tracker *tracker);

#endif

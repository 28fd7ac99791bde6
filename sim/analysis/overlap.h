/* When the phases of a run ran, and how much of their communication no computing hid. */
#ifndef CS_OVERLAP_H
#define CS_OVERLAP_H

#include "analysis/trace.h"
#include "workload/task_lanes.h"

/* From the first rank's start to the last rank's end. Both are -1 if no rank did anything in it. */
typedef struct cs_period {
    cs_ticks start, end;
} cs_period;

/* Communication is exposed while a rank is within a collective and runs no phase of work. */
typedef struct cs_overlap {
    cs_period *instances, *tasks;
    cs_ticks *exposed;      /* for each phase, the maximum over the ranks */
    cs_ticks max_exposed;   /* over all phases, the maximum over the ranks, */
    cs_ticks communicating; /* and that rank's time within collectives */
    cube_rank rank;
} cs_overlap;

/* The index of the task that a step belongs to. */
static inline size_t cs_get_task_index(const cs_task_lanes *lanes, const cs_traced_step *step)
{
    return (size_t)lanes->task_of_lane.at[step->lane];
}

/* For a job that has task lanes. */
cs_overlap cs_find_overlap(cs_trace *trace);

#endif

/* Running a graph of tasks as one plan, in which each iteration of a task has lanes of its own. */
#ifndef CS_TASK_LANES_H
#define CS_TASK_LANES_H

#include "config/resolve_units.h"
#include "workload/job.h"

/* A job and its plan for all the run's ranks. Both are NULL for a compute task. */
typedef struct cs_planned_job {
    cs_job *job;
    const cube_plan *plan;
} cs_planned_job;

/* One iteration of a task. */
typedef struct cs_task_instance {
    const cs_task *task;
    uint32_t iteration;     /* counts from 0 */
    const cs_job *job;      /* NULL for a compute task, */
    const cube_plan *plan;  /* as is this plan for all ranks */
    cube_range lanes;       /* of each rank */
    uint32_t queueing_lane; /* of a compute task: a further lane, in which it waits for the processor */
    cube_cut cut;           /* of its blocks, */
    struct cube_view view;  /* and what its plan calls one */
} cs_task_instance;

/* An instance's lanes first wait for its dependencies, and then for `setup` or for their turn to compute. */
constexpr uint32_t CS_PROLOGUE_STEPS = 2;

typedef struct cs_task_lanes {
    cube_naming naming;
    const cs_task_graph *graph;
    CUBE_ARRAY(cs_task_instance) instances; /* in the order of the tasks */
    uint32_t *last_instance;                /* of each task */
    /* For each of a rank's lanes: */
    CUBE_ARRAY(uint32_t) instance_of_lane;
    CUBE_ARRAY(uint32_t) task_of_lane;
    cs_stream *streams;           /* one for each task, so that each has connections of its own */
    cs_durations_array durations; /* of which all computing times are multiples */
} cs_task_lanes;

/* One plan from those of all the tasks. Sets the `task_lanes` of the world job. */
const cube_plan *cs_join_tasks(cs_job *world, const cs_planned_job *planned);

static inline const cs_task_instance *cs_get_instance(const cs_task_lanes *lanes, uint32_t lane)
{
    return &lanes->instances.at[lanes->instance_of_lane.at[lane]];
}

/* Whether a step only waits for its instance to start. */
static inline bool cs_is_waiting_to_start(const cs_task_lanes *lanes, uint32_t lane, uint32_t step_index)
{
    const cs_task_instance *instance = cs_get_instance(lanes, lane);
    return step_index == 0 || (!instance->plan && lane == instance->queueing_lane);
}

/* The job whose algorithm posts in a lane of a planned job; NULL for a compute task. */
static inline const cs_job *cs_get_lane_job(const cs_job *job, uint32_t lane)
{
    return job->task_lanes ? cs_get_instance(job->task_lanes, lane)->job : job;
}

/* "phase gradients", or "phase gradients (2 of 4)". The task must have a name. */
const char *cs_format_instance_name(cube_scope *scope, const cs_task_instance *instance);

#endif

/* A program: one repeat of a scenario, with a job for each task. Planned, it is what the engine runs. */
#ifndef CS_PROGRAM_H
#define CS_PROGRAM_H

#include "workload/job.h"

typedef struct cs_program {
    const cs_scenario *scenario;
    cs_draw draw;
    cs_choice
        *choices; /* for each task; one that has an earlier equal, or only computes, leaves its own blank */
    cs_job *jobs; /* likewise */
    cs_job *job;  /* of the whole program: the only task's, or else one with no task */
} cs_program;

/* A choice with a point of its own, in `scope`. */
cs_choice cs_make_choice(cube_scope *scope, const cs_task *task, const cs_task_algorithm *algorithm,
                         const cs_protocol *protocol);

/* Sets up the first repeat without its random link failures, and checks that each task's algorithm applies.
 * If `choices` is NULL, each task gets the first algorithm that does, and the first protocol. Cheap. */
cs_rejection cs_prepare_program(cube_scope *scope, const cs_scenario *scenario, const cs_choice *choices,
                                cs_program *program);

/* Draws a repeat of a prepared program and plans it, in `scope`. Unless the scenario is random, that plan
 * serves all repeats, and the prepared program's `draw.repeat` says which is running. Returns the job of the
 * whole program, and sets
 * `*plan` to the plan for all ranks. */
cs_job *cs_plan_repeat(cube_scope *scope, const cs_program *prepared, uint64_t repeat,
                       const cube_plan **plan);

/* For timing candidates: the scenario of one iteration of one task alone, whose data is not followed. */
cs_scenario *cs_make_trial_scenario(cube_scope *scope, const cs_scenario *scenario, const cs_task *task);

/* A job's choice with an integer key of its algorithm set to `value`. */
cs_choice cs_override_choice(cube_scope *scope, const cs_job *job, size_t key, int64_t value);

/* Adds to `nodes`, in `scope`, those that the tasks' keys and files name as ranks. */
void cs_collect_named_nodes(cube_scope *scope, const cs_scenario *scenario, cs_map *nodes);

/* Whether the task has a job of its own: it communicates, and has no earlier equal. */
static inline bool cs_has_own_job(const cs_task_graph *graph, size_t task)
{
    return graph->tasks[task].kind == CS_COMMUNICATION_TASK && graph->tasks[task].first_equal_task == task;
}

#endif

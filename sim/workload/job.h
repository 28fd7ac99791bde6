/* A job: one task in one repeat, with an algorithm and a protocol chosen for it.
 *
 * Where the task has several communicators, each is a job of its own ranks, which is all that an algorithm
 * sees; the job that holds them stands for the first. */
#ifndef CS_JOB_H
#define CS_JOB_H

#include "config/resolve_names.h"
#include "workload/communicator.h"

#include <cubesim/network.h>

/* How a task is to run. */
typedef struct cs_choice {
    const cs_task_algorithm *algorithm;
    const cs_protocol *protocol; /* NULL if there are none */
    cube_point *point;           /* the algorithm's; it keeps what was found for it, such as `segments` */
} cs_choice;

/* What one repeat of a scenario has drawn, which its jobs share. */
typedef struct cs_draw {
    uint64_t repeat;     /* counts from 0 */
    cs_network *network; /* with the platform's own costs */
    cs_placement_policy placement_policy;
    cs_rank_directory ranks;
    const cs_late_rank *late_ranks;
    size_t late_rank_count;
    /* Set while a library compares its candidates, so that the search for segments can end sooner. */
    bool accepts_estimates;
    double time_to_beat; /* 0 if there is none yet */
} cs_draw;

/* What the library keeps of an algorithm's questions about the network. */
typedef struct cs_network_queries {
    bool depends_on_nodes; /* it has asked where some rank lies: its plan holds for this communicator alone */
    /* Whether the communicator is connected without passing through the ranks of others. */
    enum cs_connectivity : uint8_t { CS_CONNECTIVITY_UNKNOWN, CS_CONNECTED, CS_DISCONNECTED } connectivity;
    cube_rank *joined_ranks; /* a buffer for all of its ranks */
    cube_servers servers;    /* once it has asked for them: its plan holds where they are the same */
    double tuned_time;       /* unless 0, the task's time with the count that cube_tune has found */
} cs_network_queries;

typedef struct cs_job cs_job;

/* What an algorithm planned for one communicator, or for all alike. */
typedef struct cs_group_plan {
    const cs_job *job;
    cube_plan plan;
    cube_cut cut;
} cs_group_plan;

struct cs_job {
    cube_job job; /* first, so that a cube_job is a cs_job */
    const cs_scenario *scenario;
    const cs_task *task; /* NULL for the job that stands for a whole graph of tasks */
    cs_choice choice;
    const cs_draw *draw;

    cs_network *network;    /* with the protocol's costs */
    cs_placement placement; /* of all the run's ranks */
    cs_placement members;   /* of this job's own */
    cs_communicators communicators;
    cube_number overhead;  /* under the protocol */
    cube_number setup;     /* with the copy of a rank's own share */
    double deadline;       /* unless 0, a simulation stops once it is known to take longer */
    bool ideal_if_one_hop; /* closed forms hold if every message goes straight to a neighbour */

    cs_network_queries *queries;
    cs_group_plan *group_plans; /* once it is planned: one for all communicators, or one for each */
    uint32_t group_plan_count;
    const struct cs_task_lanes *task_lanes; /* of a planned job that has no `task`; see task_lanes.h */
};

/* A job of all the ranks, with no task. */
cs_job cs_make_world_job(cube_scope *scope, const cs_scenario *scenario, const cs_draw *draw);

/* Sets up the job of a task. Cheap: it does not plan. */
cs_rejection cs_init_job(cube_scope *scope, const cs_scenario *scenario, const cs_draw *draw,
                         const cs_task *task, const cs_choice *choice, cs_job *job);

/* Asks the algorithm whether it can do the job. */
cs_rejection cs_check_job(cs_job *job);

/* The ranks that the job's keys and files may name. */
cs_rank_directory cs_get_rank_directory(const cs_job *job);

/* A copy whose network has the lowest costs that any protocol offers, for lower bounds. */
cs_job cs_apply_best_protocol(const cs_job *job);

#endif

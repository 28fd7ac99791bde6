/* Looking inside one run. These return false, with `error` set, if the run fails. */
#ifndef CUBESIM_INSPECT_H
#define CUBESIM_INSPECT_H

#include <cubesim/sweep.h>
#include <stdio.h>

typedef enum cube_export_format {
    CUBE_EXPLANATION,
    CUBE_TRACE,
    CUBE_DOT,
    CUBE_GOAL_TEXT,
    CUBE_MSCCL_XML,
    CUBE_SVG,        /* a panel for each round */
    CUBE_HTML,       /* a page that plays the run */
    CUBE_NETWORK_SVG /* the network alone; nothing is simulated */
} cube_export_format;

typedef struct cube_exporter {
    cube_export_format format;
    /* Called once there is something to write; NULL, with errno set, fails. The caller closes the file. */
    FILE *(*open)(void *context);
    /* Optional, as for a sweep. */
    bool (*progress)(void *context, double tasks);
    void *context;
    /* Optional: takes a sentence for the user, such as the time that an MSCCL file takes. */
    void (*remark)(void *context, const char *text);
} cube_exporter;

/* Refuses a sweep of several points. A run that deadlocks or holds wrong data is explained, traced or drawn
 * as far as it went, and then reported as a failure. */
CUBE_API bool cube_sweep_export(cube_sweep *sweep, const cube_exporter *exporter, cube_error *error);

/* For running a plan elsewhere: gives `use` the job, and its plan for all ranks, root and window applied. */
typedef void cube_plan_user(void *context, const cube_job *job, const cube_plan *plan);
CUBE_API bool cube_sweep_plan(cube_sweep *sweep, size_t task, cube_plan_user *use, void *context,
                              cube_error *error);

/* The group that one of such a job's ranks is in, which is all of them without `window` or `along`. */
typedef struct cube_group {
    const cube_job *job;
    const cube_plan *plan; /* for the group's own ranks */
    uint32_t number;       /* among the groups */
    cube_rank position;    /* of that rank */
} cube_group;
CUBE_API cube_group cube_group_of(const cube_job *job, cube_rank rank);

#endif

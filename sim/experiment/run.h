/* Running a scenario whose algorithms and protocols are chosen: planning, simulating and checking each
 * repeat, and setting the result beside its closed form and its bound. */
#ifndef CS_RUN_H
#define CS_RUN_H

#include "analysis/trace.h"
#include "workload/program.h"
#include "workload/task_lanes.h"

/* Numbers that do not apply are NaN. */
typedef struct cs_result {
    cube_error error;
    cs_rejection rejection; /* if that is why the status is CUBE_SKIPPED */
    cube_scope *scope;
    const cs_scenario *scenario;
    cs_program *program; /* NULL unless it is prepared */

    bool was_simulated;   /* to its end, so that it has all its figures */
    bool past_time_limit; /* it was stopped there, and has no time */
    cs_outcome first;     /* of the first repeat */
    double time, time_sd, time_ci95, time_max;
    double mean_finish_time; /* over the ranks and the repeats */
    cube_form form;
    bool agrees, verified;
    bool approximate;            /* the outcome of some repeat was */
    bool is_too_large_to_verify; /* under verify=auto */
    double bound, speedup;
    double latency, latency_p99, throughput; /* of a traffic pattern: means over the repeats */
    const char *answer, *remark;             /* may be NULL */
} cs_result;

/* A result without a time. */
void cs_init_result(cs_result *result, cube_scope *scope, const cs_scenario *scenario);

/* Gives the result the status CUBE_SKIPPED, unless the rejection's kind is CS_NOT_REJECTED. */
void cs_reject_result(cs_result *result, cs_rejection rejection);

/* Prepares the program; `choices` is as for cs_prepare_program. Every failure ends up in `error`. */
bool cs_prepare_run(cs_result *result, const cs_choice *choices);

/* Runs a prepared program. Unless `time_limit` is 0, it stops once its mean time must exceed that. Every
 * failure ends up in `error`. */
void cs_execute_run(cs_result *result, double time_limit);

/* The same for a trial, of which only `time` is needed: it does not repeat a run that planning has simulated.
 */
void cs_time_run(cs_result *result, double time_limit);

/* cs_execute_run without a limit, recording the first repeat in `trace` unless that is NULL. Returns that
 * repeat's job and plan, which are NULL if it could not be planned. */
cs_planned_job cs_execute_for_inspection(cs_result *result, cs_trace *trace);

/* Leaves `scope` if the run was stopped or lacked memory, which says nothing of what it ran. */
void cs_propagate_interruption(cube_scope *scope, const cs_result *result);

#endif

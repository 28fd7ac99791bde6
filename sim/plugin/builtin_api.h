/* Services that the library gives its built-in topologies and algorithms, but does not export. Like those of
 * the public headers, they are implemented by later layers. */
#ifndef CS_BUILTIN_API_H
#define CS_BUILTIN_API_H

#include <cubesim/plugin.h>

/* cube_registry_new, with only the entries of `plugin`. */
cube_registry *cs_create_registry(const cube_plugin *plugin, cube_error *error);

/* cube_load for a reader that depends on other keys: it runs once for each text of `options`. */
const void *cs_load_with_options(cube_point *point, const char *key, cube_reader *read, const char *options);

/* The shape that the point's key `shape` gives. */
cube_shape *cs_get_given_shape(cube_scope *scope, const cube_point *point);

/* A rank that is farthest from `from`, before any link fails. */
cube_rank cs_find_farthest_rank(const cube_job *job, cube_rank from);

/* A rank as a file gives it: a number, or @ and its node's name. */
typedef struct cs_rank_reference {
    const char *text;
    const char *location; /* "file:line", for messages */
} cs_rank_reference;

/* The ranks that they stand for, by the rules for keys such as `root`, in the job's memory. */
cube_rank *cs_resolve_ranks(const cube_job *job, const cs_rank_reference *references, size_t count);

/* For `plan`: simulates a plan for the job without checking it, and returns its time. That is infinite if the
 * run fails, and NaN if the job is one of several groups, which cannot run alone. */
double cs_time_plan(const cube_job *job, const cube_plan *plan);

/* Whether the run of this plan will be checked, as the key `verify` and its size decide. */
bool cs_is_plan_verified(const cube_job *job, const cube_plan *plan);

/* Runs another plan for the job, such as a variant that must be right too. Fails if its data is wrong; a
 * deadlock or error is left for the job's own run to report. */
void cs_verify_plan(const cube_job *job, const cube_plan *plan);

#endif

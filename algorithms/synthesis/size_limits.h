/* The largest jobs that synthesis accepts. */
#ifndef CS_SYNTHESIS_SIZE_LIMITS_H
#define CS_SYNTHESIS_SIZE_LIMITS_H

#include <cubesim/job.h>

/* Skips the job if its blocks make too many hops between them to be planned one by one. */
void cs_check_hops(cube_scope *scope, double hops);

/* The `check` of the synthesized algorithms: skips a job that has too many ranks. */
void cs_check_synthesis_size(const cube_job *job);

#endif

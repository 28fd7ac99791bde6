/* Choosing some of the many ranks that switches join a rank to. */
#ifndef CS_THINNING_H
#define CS_THINNING_H

#include <cubesim/job.h>

/* For each rank, a row of flags for those that it sends to. See cs_density. */
bool *cs_choose_pairs(const cube_job *job, bool rings);

#endif

/* The one destination of a send. */
#ifndef CS_DESTINATION_H
#define CS_DESTINATION_H

#include <cubesim/algorithm.h>

extern const cube_key cs_destination_keys[];

/* Checks `destination`, or settles it on a farthest rank. */
void cs_choose_destination(const cube_job *job);

/* Makes it the job's only member, and returns it. */
cube_rank cs_set_destination_member(cube_job *job);

#endif

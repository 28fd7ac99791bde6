/* The bottleneck links of a job, found by cut.c or metric.c and memoized per sweep. */
#ifndef CS_BOTTLENECK_H
#define CS_BOTTLENECK_H

#include "analysis/cut.h"
#include "workload/job.h"

/* Whether the network is small enough for its bottleneck to be searched for. */
bool cs_can_find_bottleneck(const cs_job *job);

/* The bottleneck, with its time for blocks of one packet, and the network that its numbers refer to. */
cs_bottleneck cs_find_bottleneck(cube_scope *scope, const cs_job *job, cube_channels *network);

/* The bottleneck's time alone, memoized per network and collective. */
double cs_get_bottleneck_time(const cs_job *job);

#endif

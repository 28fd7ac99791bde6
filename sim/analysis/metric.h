/* The bandwidth limit of an all-to-all, from a length function on the links. */
#ifndef CS_METRIC_H
#define CS_METRIC_H

#include "analysis/cut.h"

/* The limit when each rank has a block for each other, and vertex v holds `ranks[v]` of them. */
cs_bottleneck cs_find_alltoall_bottleneck(cube_scope *scope, const cube_channels *network,
                                          const uint32_t *ranks);

#endif

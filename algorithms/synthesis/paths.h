/* Balancing by a concurrent flow along paths. */
#ifndef CS_SYNTHESIS_PATHS_H
#define CS_SYNTHESIS_PATHS_H

#include "synthesis/balancer.h"

/* Each rank's block for each root goes along a few paths: a gather or transposition. */
cs_balancer *cs_path_balancer_new(const cs_balancing_task *task);

/* A transposition in one step, where every two ranks have a channel. */
cs_candidate cs_build_direct_transposition(const cs_connections *connections);

#endif

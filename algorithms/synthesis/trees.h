/* Balancing by packing spanning trees. */
#ifndef CS_SYNTHESIS_TREES_H
#define CS_SYNTHESIS_TREES_H

#include "synthesis/balancer.h"

/* Each part of each root's block goes down a spanning tree of its own: a broadcast or total exchange. */
cs_balancer *cs_tree_balancer_new(const cs_balancing_task *task);

#endif

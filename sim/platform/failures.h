/* Failures of nodes, switches and random links. All must come before the network's first route. */
#ifndef CS_FAILURES_H
#define CS_FAILURES_H

#include "platform/network.h"

/* A switch also takes down the nodes that are left with no neighbour but dead switches. */
void cs_take_down(cs_network *network, cube_node vertex);

/* Takes down `count` more nodes, drawn by the network's seed among those that are not keys of `excluded`. */
void cs_fail_nodes(cs_network *network, cube_node count, const cs_map *excluded);

/* Fails `count` more edges, drawn by `seed`. Raises CUBE_CUT if the living nodes are then disconnected. */
void cs_fail_links(cs_network *network, uint64_t count, uint64_t seed);

#endif

/* Searches over a whole network. */
#ifndef CS_SEARCH_H
#define CS_SEARCH_H

#include "platform/placement.h"

/* Adds to a count of visited edges, and polls for cancellation after each 65,536. */
static inline void cs_count_edges(cube_scope *scope, uint64_t *work, uint64_t edges)
{
    if ((*work + edges) >> 16 != *work >> 16)
        cube_poll(scope, 0);
    *work += edges;
}

/* Writes each vertex's hop count from `from`, or CUBE_NONE if it is unreachable. Returns an unreachable
 * living node, or else a farthest node. */
cube_node cs_search_distances(const cs_network *network, cube_node from, uint32_t *distances);

/* The ranks that a path joins to a node with no other rank on the way, nearest first. The array is valid
 * until the next call. */
const uint32_t *cs_list_joined_ranks(cs_network *network, const cs_placement *placement, cube_node from,
                                     uint32_t *count);

/* Each vertex's minimum sum of beta + flight + packets * mu over the paths from `from`. */
double *cs_search_times(const cs_network *network, cube_node from, double packets);

/* Between nodes of the intact graph. A path may pass through any node, even under `avoids_node_transit`, as
 * ranks can relay: so no algorithm moves data in fewer hops. */
uint32_t cs_distance(cs_network *network, cube_node from, cube_node to);
cube_node cs_find_farthest(cs_network *network, cube_node from);

#endif

/* The paths of fewest hops to a node. */
#ifndef CS_SHORTEST_H
#define CS_SHORTEST_H

#include "platform/network.h"

/* The paths among which the shortest are taken. */
typedef enum cs_path_set : uint8_t {
    CS_SURVIVING_PATHS, /* those without a failed link, found by searching */
    CS_SWITCH_PATHS,    /* of those, the ones whose inner vertices are all switches */
    CS_TOPOLOGY_PATHS   /* those of the intact graph, from its `nearer` or `distance` */
} cs_path_set;

/* The set that a search tries first. */
static inline cs_path_set cs_get_preferred_paths(const cube_graph *graph)
{
    return graph->avoids_node_transit && graph->switches ? CS_SWITCH_PATHS : CS_SURVIVING_PATHS;
}

/* Searches the preferred set, and then CS_SURVIVING_PATHS if that has no path. Returns the set with the
 * paths. They can be followed until the next search or, if the destination has a table, at any time. */
cs_path_set cs_search_paths(cs_network *network, cube_node from, cube_node destination);

/* Whether `destination` has been searched for often enough to get a table, and that has a path from `from`.
 */
bool cs_has_table(const cs_network *network, cs_path_set paths, cube_node from, cube_node destination);

/* Writes the next hops from `at` to the network's `neighbours`, in the graph's order, and returns their
 * count, which is at least 1. `at` must lie on one of the paths. */
uint32_t cs_list_nearer(const cs_network *network, cs_path_set paths, cube_node at, cube_node destination);

/* The first of them, in a set that has been searched. */
cube_node cs_find_first_nearer(const cs_network *network, cs_path_set paths, cube_node at,
                               cube_node destination);

#endif

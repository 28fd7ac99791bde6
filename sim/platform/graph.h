/* Queries on any graph's vertices and edges, beyond the public header. */
#ifndef CS_GRAPH_H
#define CS_GRAPH_H

#include <cubesim/topology.h>

/* How many dimensions the key `links` can name. */
uint32_t cs_count_link_dimensions(const cube_graph *graph);

/* Whether the graph can tell which neighbours are nearer to a node, without a search. */
static inline bool cs_can_list_nearer(const cube_graph *graph)
{
    return graph->nearer || graph->distance;
}

/* Those neighbours, in such a graph. `out` needs a capacity of cube_most_neighbours. */
uint32_t cs_list_graph_nearer(const cube_graph *graph, cube_node at, cube_node destination, cube_node *out);

/* A vertex as `explain` prints it, in the scope's memory: its name, its digits or its number. */
const char *cs_format_vertex_name(cube_scope *scope, const cube_graph *graph, cube_node vertex);

/* The dimension of the edge between two neighbours, as the key `links` counts them; CUBE_NONE if it has none.
 */
uint32_t cs_get_edge_dimension(const cube_graph *graph, cube_node a, cube_node b);

#endif

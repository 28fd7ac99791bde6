/* Layered layouts, for trees and for nodes under switches. */
#ifndef CS_LAYOUT_LEVELS_H
#define CS_LAYOUT_LEVELS_H

#include "output/layout_geometry.h"

#include <cubesim/topology.h>

/* For each vertex, the hop distance from the nearest of the vertices `first` to `first + count - 1`. */
uint32_t *cs_compute_hop_distances(cube_scope *scope, const cube_graph *graph, cube_node first,
                                   cube_node count);

/* Lays out a tree rooted at vertex 0. */
void cs_layout_tree(cube_scope *scope, const cube_graph *graph, cs_point2d *at);

/* Puts the nodes in a row and the switches in levels above them. Returns false if the switches form no
 * levels. */
bool cs_layout_levels(cube_scope *scope, const cube_graph *graph, cs_point2d *at);

#endif

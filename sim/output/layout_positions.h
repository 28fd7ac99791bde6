/* Vertex positions. Every method leaves the nearest two vertices about 1 apart. */
#ifndef CS_LAYOUT_POSITIONS_H
#define CS_LAYOUT_POSITIONS_H

#include "output/layout_geometry.h"

#include <cubesim/topology.h>

/* Selects the method by the graph's family. */
cs_point2d *cs_compute_positions(cube_scope *scope, const cube_graph *graph);

#endif

/* The positions of a network's vertices and edges, shared by all pictures. */
#ifndef CS_LAYOUT_H
#define CS_LAYOUT_H

#include "output/layout_geometry.h"
#include "util/map.h"

#include <cubesim/topology.h>

/* An edge is a quadratic Bézier curve, which bends where a straight line would run through a vertex. */
typedef struct cs_drawn_edge {
    cube_node from, to; /* from < to */
    cs_point2d control;
} cs_drawn_edge;

/* The unit of length is the distance between the two nearest vertices. */
typedef struct cs_layout {
    const cube_graph *graph;
    cs_point2d *at;  /* for each vertex */
    cs_point2d size; /* everything lies between (0, 0) and this */
    CUBE_ARRAY(cs_drawn_edge) edges;
    cs_map edge_indices;
    /* The minimum Chebyshev distance between any two vertices, and between two adjacent ones. */
    double min_distance, shortest_edge;
} cs_layout;

/* Deterministic for a given graph. */
cs_layout cs_compute_layout(cube_scope *scope, const cube_graph *graph);

/* The index in `edges` of the edge between `a` and `b`, or SIZE_MAX if there is none. */
size_t cs_find_edge_index(const cs_layout *layout, cube_node a, cube_node b);

#endif

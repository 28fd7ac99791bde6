/* Layout of an arbitrary graph by stress majorization. */
#ifndef CS_LAYOUT_STRESS_H
#define CS_LAYOUT_STRESS_H

#include "output/layout_geometry.h"

#include <cubesim/topology.h>

/* Refines the initial positions `at` so that Euclidean distances approximate hop distances. */
void cs_layout_by_stress(cube_scope *scope, const cube_graph *graph, cs_point2d *at);

#endif

/* shape=* and base=*: every factorisation of a number of nodes. */
#ifndef CS_FACTORS_H
#define CS_FACTORS_H

#include "config/grid.h"

/* Appends `grid` to `grids`; one grid for each number of nodes if it has shape=* or base=*. */
void cs_add_expanded(cube_scope *scope, const cube_registry *registry, const cs_grid *grid, cs_grids *grids);

#endif

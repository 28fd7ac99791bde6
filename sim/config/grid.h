/* A grid: the axes of one entry of `sweeps`, after inheritance and overriding. */
#ifndef CS_GRID_H
#define CS_GRID_H

#include "config/axis_parser.h"
#include "config/file_cache.h"
#include "config/input_files.h"

#include <cubesim/sweep.h>

/* The last axis varies fastest. There is always one for the topology, and one for the algorithm,
 * schedule or phases. */
typedef struct cs_grid {
    CUBE_ARRAY(const cs_axis *) axes;
} cs_grid;

typedef struct cs_grids {
    cs_grid *at;
    size_t count, capacity;
    cs_paths inputs; /* the configs, and every file that one of them or an argument names, used or not */
} cs_grids;

/* The index of a key's axis in a grid, or -1. */
int cs_find_axis_index(const cs_grid *grid, size_t key);

/* A key's axis in a grid, or nullptr. */
const cs_axis *cs_find_axis(const cs_grid *grid, size_t key);

#endif

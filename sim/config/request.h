/* From a request's configs, entries, arguments and defaults to its grids. */
#ifndef CS_REQUEST_H
#define CS_REQUEST_H

#include "config/grid.h"

/* One grid for each combination of the configs' entries of `sweeps`, or for each of the request's own
 * entries; more where a `*` expands. */
cs_grids cs_read_grids(cube_scope *scope, const cube_registry *registry, cs_file_cache *files,
                       const cube_request *request);

#endif

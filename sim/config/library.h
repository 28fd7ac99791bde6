/* The key `library`: the algorithms that a communication library chooses among. */
#ifndef CS_CONFIG_LIBRARY_H
#define CS_CONFIG_LIBRARY_H

#include "config/grid.h"
#include "util/map.h"

typedef CUBE_ARRAY(int64_t) cs_algorithm_indices;

/* The registry's indices of the library's algorithms for a collective. Refuses a library that has none; the
 * collective was asked for at `location`. */
cs_algorithm_indices cs_list_library_algorithms(cube_scope *scope, const cube_registry *registry,
                                                const cs_value *library, cube_collective collective,
                                                const char *location);

/* The libraries that have been checked, with their algorithms. Many entries of `sweeps` share one axis. A
 * zeroed cache is empty. */
typedef struct cs_library_cache {
    cs_map indices; /* from an axis's address to its index in `libraries`, plus 1 */
    CUBE_ARRAY(struct cs_library) libraries;
} cs_library_cache;

/* Where the grid has `library`, makes each bare collective one value: the library's choice. */
void cs_apply_library(cube_scope *scope, const cube_registry *registry, cs_library_cache *cache,
                      cs_grid *grid);

#endif

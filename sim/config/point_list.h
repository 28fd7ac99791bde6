/* The points of a sweep, in order. */
#ifndef CS_POINT_LIST_H
#define CS_POINT_LIST_H

#include "config/grid.h"
#include "config/point.h"

constexpr size_t CS_MAX_POINTS = 10'000'000;

/* A point: its grid, and its index in the product of that grid's axes. */
typedef struct cs_address {
    uint64_t index;
    uint32_t grid;
    uint8_t ignored_key; /* one that defines the job, and that its algorithm would ignore; else 0 */
    bool is_probe;       /* it stands for a kind of input that must be checked before anything runs */
} cs_address;

typedef struct cs_point_list {
    cube_scope *scope;
    const cube_registry *registry;
    cs_file_cache *files;
    cs_memo *memo;
    cs_grids grids;
    bool chooses;           /* each row is the best of a group of points, */
    bool over[CS_MAX_KEYS]; /* which differ in these keys */

    CUBE_ARRAY(cs_address) points;
    bool nodes_declared;       /* some topology of the sweep is sized by `nodes` */
    CUBE_ARRAY(size_t) groups; /* where each group starts in `points`, and where the last ends */
} cs_point_list;

/* Lists the points of the grids, refusing keys that none uses and values out of range. */
void cs_list_points(cs_point_list *list);

/* The value that an address has on one of its grid's axes. */
const cs_value *cs_get_axis_value(const cs_point_list *list, cs_address address, size_t axis);

/* The point at an address, in `scope`. */
cube_point *cs_point_at(const cs_point_list *list, cs_address address, cube_scope *scope);

#endif

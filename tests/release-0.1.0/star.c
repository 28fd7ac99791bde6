/* A new topology: node 0 is joined to every other. The library works out its routes and diameter.
 *   cc -shared -fPIC star.c $(pkg-config --cflags --libs cubesim) -o star.so */
#include <cubesim/plugin.h>

static uint32_t neighbours(const cube_graph *graph, cube_node node, cube_node *out)
{
    uint32_t count = node == 0 ? graph->degree : 1;
    for (uint32_t i = 0; i < count; i++)
        out[i] = node == 0 ? i + 1 : 0;
    return count;
}

static void build(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    (void)scope;
    graph->degree = (uint32_t)cube_integer(point, "rays");
    graph->nodes = graph->degree + 1;
    graph->neighbours = neighbours;
}

static const cube_key keys[] = {
    {"rays", CUBE_KEY_INTEGER, "4", "nodes round the centre", .least = 1, .most = 1000000},
    {0},
};

static const cube_topology star = {"star", "node 0 is joined to every other", keys, build};

static const cube_topology *const topologies[] = {&star, NULL};
CUBE_PLUGIN(topologies, NULL);

/* Topology plug-ins. */
#ifndef CUBESIM_TOPOLOGY_H
#define CUBESIM_TOPOLOGY_H

#include <cubesim/shape.h>

/* A vertex of a network. The nodes, which can hold ranks, come first; the switches, which only forward,
 * follow. */
typedef uint32_t cube_node;

/* Tells closed forms, cube algorithms and pictures what they may assume. */
typedef enum cube_family {
    CUBE_ANY_GRAPH,
    CUBE_HYPERCUBE,
    CUBE_TORUS,
    CUBE_MESH,
    CUBE_TREE,
    CUBE_PRODUCT,  /* dimensions of `shape` are wired in different ways; a switch joins one line of nodes */
    CUBE_FAT_TREE, /* switches are numbered level by level from the leaves; a lone switch is a fat tree too */
    CUBE_ENDPOINTS, /* equally many nodes are attached, in order, to each vertex of `switch_graph` */
    CUBE_DRAGONFLY  /* the `switch_graph` of a dragonfly: its shape is switches in a group x groups */
} cube_family;

/* Costs that differ from the run's. */
typedef struct cube_costs {
    bool has_beta, has_mu, has_flight;
    cube_number beta, mu, flight;
} cube_costs;

typedef struct cube_edge {
    cube_node from, to;
    uint32_t costs; /* an index into the graph's `costs` */
} cube_edge;

/* A connected, undirected graph. Only the first three members are required; the library computes those left
 * at zero. */
typedef struct cube_graph cube_graph;
struct cube_graph {
    cube_node nodes;
    uint32_t degree; /* the maximum number of links on a node */
    /* Writes a vertex's neighbours, each once, and returns how many. `out` has a capacity of
     * cube_most_neighbours.
     */
    uint32_t (*neighbours)(const cube_graph *graph, cube_node node, cube_node *out);

    const void *data;        /* the plug-in's own */
    const cube_shape *shape; /* if nodes have digits; it is then the ranks' cube */
    cube_family family;
    /* If the neighbours are stored, searches read them here:
     * vertex n's are listed[starts[n] .. starts[n+1]-1]. */
    const uint32_t *starts;
    const cube_node *listed;
    const char *const *names; /* of all vertices, if they have any */

    /* Whatever is left out here is searched for. `at` and `from` may be switches in the first two; all else
     * is a node. The distance is the fewest hops, and a route must take no more, unless `long_routes` is set.
     */
    cube_node (*next_hop)(const cube_graph *graph, cube_node at, cube_node destination);
    uint32_t (*distance)(const cube_graph *graph, cube_node from, cube_node to);
    cube_node (*farthest)(const cube_graph *graph, cube_node from);
    bool (*adjacent)(const cube_graph *graph, cube_node a, cube_node b); /* optional: avoids a search */

    /* Without `edges`, cube_survey finds all three. */
    uint64_t edges;
    uint32_t diameter;   /* between nodes; CUBE_NONE if too costly to find */
    double distance_sum; /* over all ordered pairs of nodes; 0 if unknown */

    const cube_costs *costs;
    const cube_edge *edge_costs; /* the edges that have costs of their own */
    size_t cost_count, edge_cost_count;

    cube_node switches;
    uint32_t switch_ports; /* the maximum number of links on a switch */
    bool long_routes;      /* some routes are not shortest paths */
    /* Optional, and faster than `distance`: writes the neighbours that are a hop nearer to another node. */
    uint32_t (*nearer)(const cube_graph *graph, cube_node at, cube_node destination, cube_node *out);
    /* The dimensions that the key `links` can name, and that of an edge. Without them, those of `shape`
     * serve if there are no switches. */
    uint32_t link_dimensions;
    uint32_t (*dimension_of)(const cube_graph *graph, cube_node a, cube_node b);
    /* Optional: a name for the switch that is vertex `nodes + index`, instead of switch0, switch1 ... */
    const char *(*switch_name)(cube_scope *scope, const cube_graph *graph, uint32_t index);
    const cube_graph *switch_graph; /* for CUBE_ENDPOINTS */
    /* Unless 0, each server is this many consecutive nodes, instead of a line of dimension 0. */
    uint32_t server_size;
    /* A searched route passes through a node only if no path through switches alone joins its two ends. */
    bool avoids_node_transit;
    /* `next_hop`, `nearer`, `distance` and `adjacent` are known to be right. Unless this is set, each route
     * is checked when it is used, and one that leaves the links or never arrives is an error. */
    bool routes_verified;
    /* Optional, for each of `costs`: the number of parallel cables, which divides their mu. */
    const uint32_t *cable_counts;

    /* Unless 0, a divisor of `nodes`: adding it to every node's number, modulo `nodes`, maps the links, their
     * dimensions and the routes onto themselves. Large runs then simulate only some of their ranks. */
    cube_node period;
    /* Required with `period` if there are switches: the vertex to which a switch moves when the nodes move by
     * `distance`, a multiple of `period` below `nodes`. */
    cube_node (*shift_switch)(const cube_graph *graph, cube_node vertex, cube_node distance);
};

static inline cube_node cube_vertices(const cube_graph *graph)
{
    return graph->nodes + graph->switches;
}

static inline uint32_t cube_most_neighbours(const cube_graph *graph)
{
    return CUBE_MAX(graph->degree, graph->switch_ports);
}

/* The image of any vertex when the nodes move by `distance`, a multiple of `period` below `nodes`. */
static inline cube_node cube_shift_vertex(const cube_graph *graph, cube_node vertex, cube_node distance)
{
    return vertex < graph->nodes ? cube_wrap(vertex, distance, graph->nodes)
                                 : graph->shift_switch(graph, vertex, distance);
}

/* Counts the edges, and finds the diameter and the sum of distances where that is quick. Refuses a graph
 * that is not connected, calling it `name`. */
CUBE_API void cube_survey(cube_scope *scope, cube_graph *graph, const char *name);

/* Makes switches of the nodes of a graph that has none, and attaches `count` new nodes to each. The graph
 * must have its edges counted. */
CUBE_API void cube_add_endpoints(cube_scope *scope, cube_graph *graph, uint32_t count);

typedef struct cube_topology {
    const char *name;
    const char *summary;
    const cube_key *keys;
    /* Fills a zeroed graph from the point's keys, or fails. It runs for every point, so should be cheap. */
    void (*build)(cube_scope *scope, cube_point *point, cube_graph *graph);
} cube_topology;

#endif

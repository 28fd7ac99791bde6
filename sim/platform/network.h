/* A graph with its links' costs, its failures and its routing. */
#ifndef CS_NETWORK_H
#define CS_NETWORK_H

#include "platform/graph.h"
#include "platform/link_costs.h"
#include "util/map.h"

#include <cubesim/job.h>

typedef struct cs_network_cache {
    /* The surviving neighbours, as in cube_graph, once searches have made them worth storing. */
    const uint32_t *starts;
    const cube_node *listed;
    /* For each link class, without any protocol; nullptr if routers need no weights. */
    const double *bandwidths;
    struct cs_path_finder *path_finders[2]; /* see shortest.c */
    struct cs_weight_cache *weights;        /* see weights.c */
    struct cs_route_cache *routes;          /* see minimal_route.c */
    struct cs_route_checker *checker;       /* see route_check.c */
    struct cs_route_builder *builder;       /* see route.c */
    struct cs_rank_search *rank_search;     /* see search.c */
    uint32_t *distances;                    /* in the intact graph, from `distances_from` */
    cube_node distances_from;
} cs_network_cache;

typedef struct cs_network {
    cube_scope *scope;
    const cube_graph *graph;
    cube_node *neighbours; /* a scratch buffer for one vertex's */

    CUBE_ARRAY(cs_link_class) link_classes; /* the first is the run's own */
    uint32_t dimension_class[CUBE_MAX_DIMENSIONS];
    bool dimensions_differ;
    cs_map edge_classes;
    cube_link min_costs;

    cs_map failed; /* 1 for each failed edge */
    uint16_t
        *damaged; /* for each vertex, the cs_get_edge_bit of those that it has; nullptr if there are none */
    bool *down;   /* for each vertex; nullptr if none is. All edges of such a vertex have failed. */
    cube_node living; /* nodes that are not down */

    cube_routing routing;
    const struct cs_router *router;       /* unless nullptr, it replaces the built-in router of `routing` */
    const struct cs_link_load *link_load; /* set by the transport for routers that read it; may be nullptr */
    uint64_t seed;                        /* for failed nodes, and hashed and Valiant routes */

    cs_network_cache *cache;
    struct cs_quotient *quotient; /* nullptr except in a view that cs_make_quotient_network has made */
} cs_network;

static inline uint64_t cs_make_edge_key(cube_node a, cube_node b)
{
    return a < b ? cs_pair(a, b) : cs_pair(b, a);
}

/* A Bloom filter bit, which saves the map lookup for most edges of a damaged vertex. */
static inline uint16_t cs_get_edge_bit(cube_node a, cube_node b)
{
    return (uint16_t)(1U << ((a ^ b) * 0x9e3779b1U >> 28));
}

static inline bool cs_has_failed(const cs_network *network, cube_node a, cube_node b)
{
    return network->damaged && network->damaged[a] & cs_get_edge_bit(a, b) &&
           cs_map_get(&network->failed, cs_make_edge_key(a, b));
}

static inline bool cs_is_down(const cs_network *network, cube_node vertex)
{
    return network->down && network->down[vertex];
}

/* An index into `link_classes`. */
static inline uint32_t cs_get_link_class(const cs_network *network, cube_node a, cube_node b)
{
    uint32_t link_class = (uint32_t)cs_map_get(&network->edge_classes, cs_make_edge_key(a, b));
    if (!link_class && network->dimensions_differ)
        link_class = network->dimension_class[cs_get_edge_dimension(network->graph, a, b)];
    return link_class;
}

cube_link cs_get_link(const cs_network *network, cube_node a, cube_node b);

/* Skips the point if a rule names a dimension or edge that the graph lacks. */
cs_network *cs_network_new(cube_scope *scope, const cube_graph *graph, cs_link_class default_costs,
                           const cs_link_rule *rules, size_t rule_count);

/* A view of `network` with the link costs that `protocol` pays. Call it after all failures. The view shares
 * the network's routes and caches, and must not outlive it; only the view itself is allocated in `scope`. */
cs_network *cs_apply_protocol_to_network(cube_scope *scope, cs_network *network, const cs_protocol *protocol);

/* The graph alone, for searches: no link has a cost, and none has failed. */
cs_network cs_make_bare_network(cube_scope *scope, const cube_graph *graph);

/* Must come before the first route, like the other failures in failures.h. */
void cs_fail_edge(cs_network *network, cube_node a, cube_node b);

/* Writes a vertex's neighbours over links that have not failed, and returns their count. */
uint32_t cs_list_neighbours(const cs_network *network, cube_node node, cube_node *out);

/* The same without a copy if they are stored. The span is valid until the next call. */
typedef struct cs_span {
    const cube_node *at, *end;
} cs_span;

static inline cs_span cs_get_neighbours(const cs_network *network, cube_node node)
{
    const cube_graph *graph = network->graph;
    const cs_network_cache *cache = network->cache;
    if (cache->starts)
        return (cs_span){cache->listed + cache->starts[node], cache->listed + cache->starts[node + 1]};
    if (graph->starts && !(network->damaged && network->damaged[node]))
        return (cs_span){graph->listed + graph->starts[node], graph->listed + graph->starts[node + 1]};
    return (cs_span){network->neighbours,
                     network->neighbours + cs_list_neighbours(network, node, network->neighbours)};
}

/* The switch at the end of a node's only working link, if there is one; otherwise the node itself. */
cube_node cs_get_access_point(const cs_network *network, cube_node node);

#endif

/* A platform: the hardware that a run is given. It is immutable, and each repeat draws a network from it. */
#ifndef CS_PLATFORM_H
#define CS_PLATFORM_H

#include "platform/network.h"

typedef struct cs_platform {
    const cube_graph *graph;
    cs_link_class default_costs; /* of the links to which neither the graph nor a rule gives others */
    const cs_link_rule *link_rules;
    size_t link_rule_count;
    uint32_t server_size; /* consecutive nodes in each server; 0 if the graph does not say */

    cube_switching switching;
    double flow_tolerance;
    cube_routing routing;
    bool one_port;
    double jitter;

    const int64_t *down_vertices;
    size_t down_vertex_count;
    /* These many more fail at random. */
    uint64_t failed_node_count, failed_link_count;
    cs_map protected_nodes; /* which are never drawn to fail */
} cs_platform;

/* The nodes in a server, for `server_size`. `has_dimension_costs` says that links differ by dimension, so
 * that a dimension 0 of side 1 means servers of one node; otherwise leading sides of 1 are passed over. */
uint32_t cs_get_server_size(const cube_graph *graph, bool has_dimension_costs);

static inline bool cs_has_random_failures(const cs_platform *platform)
{
    return platform->failed_node_count || platform->failed_link_count;
}

/* Whether another seed gives other failures or routes. */
static inline bool cs_is_platform_random(const cs_platform *platform)
{
    return cs_has_random_failures(platform) || platform->routing == CUBE_HASH_ROUTING ||
           platform->routing == CUBE_VALIANT_ROUTING;
}

/* The network with the failed nodes and the routes of a seed. Random link failures are left to
 * cs_fail_links, as that takes a search. Skips the point if too few nodes remain. */
cs_network *cs_draw_network(cube_scope *scope, const cs_platform *platform, uint64_t seed);

#endif

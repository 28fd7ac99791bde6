#include "platform/minimal_route.h"
#include "platform/route_check.h"
#include "util/scope.h"

constexpr cs_route ONE_HOP_ROUTE = (cs_route)CS_IN_ONE_HOP << CS_ROUTE_NODE_BITS;

typedef struct cs_route_cache {
    cs_map routes;              /* by source and destination */
    CUBE_ARRAY(cube_node) hops; /* each stored path ends with CUBE_NONE */
} cs_route_cache;

cube_node cs_get_stored_hop(const cs_network *network, cs_route route)
{
    return network->cache->routes->hops.at[route & (CS_STORED_PATH - 1)];
}

bool cs_is_route_intact(cs_network *network, const cs_router *router, cs_position position)
{
    const cube_graph *graph = network->graph;
    cube_node source = position.at;
    for (uint32_t hop_count = 0; position.at != position.destination; hop_count++) {
        if (hop_count == cube_vertices(graph))
            cs_fail_invalid_route(network, source, position.destination);
        cube_node previous = position.at;
        position.at = position.route == CS_OWN_ROUTE ? graph->next_hop(graph, previous, position.destination)
                                                     : cs_take_hop(network, router, &position);
        if (cs_has_failed(network, previous, position.at))
            return false;
    }
    return true;
}

static bool has_direct_link(const cs_network *network, cube_node from, cube_node to)
{
    const cube_graph *graph = network->graph;
    if (from >= graph->nodes || !graph->adjacent || !graph->adjacent(graph, from, to))
        return false;
    if (!graph->routes_verified)
        cs_check_next_hops(network, from, to, &to, 1);
    return !cs_has_failed(network, from, to);
}

cs_route cs_search_all_paths(cs_network *network, cube_node from, cube_node to)
{
    return has_direct_link(network, from, to) ? ONE_HOP_ROUTE
                                              : cs_encode_route(cs_search_paths(network, from, to), 0);
}

static cs_route store_path(cs_network *network, const cs_router *router, cs_position position)
{
    cs_route_cache *cache = network->cache->routes;
    size_t first = cache->hops.count;
    while (position.at != position.destination) {
        cube_node next = cs_take_hop(network, router, &position);
        *CUBE_APPEND(network->scope, cache->hops) = next;
    }
    *CUBE_APPEND(network->scope, cache->hops) = CUBE_NONE;
    if (cache->hops.count >= CS_STORED_PATH)
        cs_out_of_memory(network->scope);
    return CS_STORED_PATH | (cs_route)first;
}

cs_route cs_search_route(cs_network *network, const cs_router *router, cube_node from, cube_node to,
                         cube_node node)
{
    if (has_direct_link(network, from, to))
        return ONE_HOP_ROUTE;
    cs_path_set preferred = cs_get_preferred_paths(network->graph);
    if (cs_has_table(network, preferred, from, to))
        return cs_encode_route(preferred, node);
    if (!network->cache->routes)
        network->cache->routes = CUBE_NEW(network->scope, cs_route_cache, 1);
    uint64_t *cached = cs_map_at(network->scope, &network->cache->routes->routes, cs_pair(from, to));
    if (!*cached) {
        cs_path_set paths = cs_search_paths(network, from, to);
        cs_route route = cs_encode_route(paths, node);
        *cached = cs_has_table(network, paths, from, to)
                      ? route
                      : store_path(network, router, (cs_position){from, to, route});
    }
    return (cs_route)*cached;
}

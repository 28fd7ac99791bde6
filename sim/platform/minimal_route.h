/* The routing states that the built-in routers share, and the cache of searched routes.
 *
 * Below CS_FIRST_LEG, a cs_route is either CS_STORED_PATH with the index of its next hop in the cache, or a
 * cs_route_kind above a node whose meaning the router defines. */
#ifndef CS_MINIMAL_ROUTE_H
#define CS_MINIMAL_ROUTE_H

#include "platform/router.h"
#include "platform/shortest.h"

constexpr cs_route CS_STORED_PATH = 1U << 30;
constexpr unsigned CS_ROUTE_NODE_BITS = 26;
static_assert(CUBE_MAX_NODES <= 1 << CS_ROUTE_NODE_BITS, "a cs_route must hold any node");

typedef enum cs_route_kind : uint8_t {
    CS_BY_NEXT_HOP,
    CS_IN_ONE_HOP,
    CS_BY_PATH_SET /* plus a cs_path_set */
} cs_route_kind;

static inline bool cs_is_stored_path(cs_route route)
{
    return route & CS_STORED_PATH;
}

/* A route over the shortest paths in `paths`. */
static inline cs_route cs_encode_route(cs_path_set paths, cube_node node)
{
    return (cs_route)(CS_BY_PATH_SET + (unsigned)paths) << CS_ROUTE_NODE_BITS | node;
}

static inline bool cs_follows_path_set(cs_route route)
{
    return !cs_is_stored_path(route) && route >> CS_ROUTE_NODE_BITS >= CS_BY_PATH_SET;
}

static inline cs_path_set cs_get_path_set(cs_route route)
{
    return (cs_path_set)((route >> CS_ROUTE_NODE_BITS) - CS_BY_PATH_SET);
}

static inline cube_node cs_get_route_node(cs_route route)
{
    return route & ((1U << CS_ROUTE_NODE_BITS) - 1);
}

/* The next vertex of a stored path, or CUBE_NONE at its end. */
cube_node cs_get_stored_hop(const cs_network *network, cs_route route);

/* The only next hop of a route that follows no path set. */
static inline cs_next_hops cs_list_determined_hop(cs_network *network, const cs_position *position)
{
    cs_route route = position->route;
    if (cs_is_stored_path(route))
        return cs_make_single_hop(network, cs_get_stored_hop(network, route), route + 1);
    const cube_graph *graph = network->graph;
    cube_node next = route >> CS_ROUTE_NODE_BITS == CS_IN_ONE_HOP
                         ? position->destination
                         : graph->next_hop(graph, position->at, position->destination);
    return cs_make_single_hop(network, next, route);
}

/* Whether a route has ended. A stored path ignores `position->destination`. */
static inline bool cs_is_at_end(const cs_network *network, const cs_position *position)
{
    return cs_is_stored_path(position->route) ? cs_get_stored_hop(network, position->route) == CUBE_NONE
                                              : position->at == position->destination;
}

/* Follows a route to its destination, and returns whether it avoids all failed links. Fails if it loops. */
bool cs_is_route_intact(cs_network *network, const cs_router *router, cs_position position);

/* A route over all shortest surviving paths. It is valid only until the next search. */
cs_route cs_search_all_paths(cs_network *network, cube_node from, cube_node to);

/* A route that carries `node` along the shortest surviving path that `router` selects. It stays valid. The
 * result is cached by `from` and `to`, so all calls on one network must pass the same router. */
cs_route cs_search_route(cs_network *network, const cs_router *router, cube_node from, cube_node to,
                         cube_node node);

#endif

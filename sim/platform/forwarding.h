/* Routing one hop at a time with the network's router, as queueing links need. Sources and destinations are
 * nodes, and differ. */
#ifndef CS_FORWARDING_H
#define CS_FORWARDING_H

#include "platform/route_check.h"
#include "platform/routers.h"

/* Whether every route starts, and stays, as CS_OWN_ROUTE, so that cs_start_route need not be called. */
static inline bool cs_uses_own_routes(const cs_network *network)
{
    return network->graph->next_hop && network->graph->routes_verified && !network->damaged &&
           network->routing == CUBE_FIXED_ROUTING && !network->router;
}

/* A message's initial state. Under `valiant`, messages of one pair take different routes if they differ in
 * `draw`. Under `spread`, which has no single path, the route is that of `hash`. */
cs_route cs_start_route(cs_network *network, cube_node from, cube_node to, uint64_t draw);

/* Returns the next vertex, and advances `route` to it. */
static inline cube_node cs_next_hop(cs_network *network, cube_node at, cube_node destination, cs_route *route)
{
    return *route == CS_OWN_ROUTE ? network->graph->next_hop(network->graph, at, destination)
                                  : cs_call_router(network, at, destination, route);
}

static inline bool cs_has_arrived(cube_node at, cube_node destination, cs_route route)
{
    return at == destination && !(route & CS_FIRST_LEG);
}

#endif

/* Validation of the routes of a topology that does not set `routes_verified`. */
#ifndef CS_ROUTE_CHECK_H
#define CS_ROUTE_CHECK_H

#include "platform/network.h"

/* Fails with CUBE_ERROR, because the topology's route from `at` never arrives. */
[[noreturn]] void cs_fail_invalid_route(const cs_network *network, cube_node at, cube_node destination);

/* Fails unless each of `count` next hops is a neighbour of `at`. */
void cs_check_next_hops(const cs_network *network, cube_node at, cube_node destination, const cube_node *hops,
                        uint32_t count);

/* Fails unless `next_hop` leads from neighbour to neighbour as far as `to`. */
void cs_follow_own_route(const cs_network *network, cube_node from, cube_node to);

/* The same, if the topology has a `next_hop` that is not verified. */
static inline void cs_check_own_route(const cs_network *network, cube_node from, cube_node to)
{
    if (!network->graph->routes_verified && network->graph->next_hop)
        cs_follow_own_route(network, from, to);
}

#endif

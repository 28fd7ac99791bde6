/* The interface of a routing algorithm. A router lists the candidate next hops of a message at a vertex, and
 * a separate function selects one. Routers are constant descriptors: per-message state is in a cs_route. */
#ifndef CS_ROUTER_H
#define CS_ROUTER_H

#include "platform/network.h"

/* The routing state that a message carries. Its router defines the encoding, apart from these two values. */
typedef uint32_t cs_route;
/* The message follows the topology's `next_hop` from here on, with no further call to its router. */
constexpr cs_route CS_OWN_ROUTE = 0;
/* A flag: the message is bound for an intermediate node, and does not stop at its destination. */
constexpr cs_route CS_FIRST_LEG = 1U << 31;

typedef struct cs_route_request {
    cube_node from, to; /* they differ, and `to` is a node */
    /* If set, `draw` identifies the message. Otherwise the route stands for all messages of the pair. */
    bool is_per_message;
    uint64_t draw;
    bool is_detour; /* a router without `select_next_hop` has listed a failed link, and must now avoid all */
} cs_route_request;

/* A message that has not yet arrived. */
typedef struct cs_position {
    cube_node at, destination;
    cs_route route;
} cs_position;

/* Candidate next hops. The arrays are valid until the next call on the network. */
typedef struct cs_next_hops {
    const cube_node *vertices;
    const double *weights;  /* relative shares of the traffic; nullptr if all are equal */
    const cs_route *routes; /* the state after each hop; nullptr if it is `route` for all */
    uint32_t count;
    cs_route route;
} cs_next_hops;

/* How a router reads the load, through the network's `link_load`. Both times have the same unit. */
typedef struct cs_link_load {
    /* The time until the link is free. */
    double (*get_backlog)(const struct cs_link_load *self, cube_node from, cube_node to);
    /* The time for which the message being routed would occupy the link. */
    double (*get_service_time)(const struct cs_link_load *self, cube_node from, cube_node to);
} cs_link_load;

typedef struct cs_router {
    cs_route (*start_route)(cs_network *network, const cs_route_request *request);
    /* Lists at least one candidate. */
    cs_next_hops (*list_next_hops)(cs_network *network, const cs_position *position);
    /* Returns an index into two or more candidates. If it is nullptr, the message is split among all of them
     * by weight, where cs_list_route_links lists its route. */
    uint32_t (*select_next_hop)(const cs_network *network, const cs_position *position,
                                const cs_next_hops *candidates);
} cs_router;

static inline cs_next_hops cs_make_single_hop(cs_network *network, cube_node vertex, cs_route route)
{
    network->neighbours[0] = vertex;
    return (cs_next_hops){.vertices = network->neighbours, .count = 1, .route = route};
}

/* Moves `position` one hop on, and returns the new vertex. */
static inline cube_node cs_take_hop(cs_network *network, const cs_router *router, cs_position *position)
{
    cs_next_hops candidates = router->list_next_hops(network, position);
    uint32_t index = candidates.count > 1 ? router->select_next_hop(network, position, &candidates) : 0;
    position->route = candidates.routes ? candidates.routes[index] : candidates.route;
    return position->at = candidates.vertices[index];
}

/* Hashes `bits` to an integer below `limit`. */
static inline uint32_t cs_hash_below(uint64_t bits, uint32_t limit)
{
    return (uint32_t)((cs_mix(bits) >> 32) * limit >> 32);
}

static inline uint64_t cs_hash_pair(const cs_network *network, cube_node source, cube_node destination)
{
    return cs_mix(cs_mix(network->seed) + cs_pair(source, destination));
}

#endif

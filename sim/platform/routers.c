#include "platform/routers.h"
#include "platform/graph.h"
#include "platform/minimal_route.h"
#include "platform/route_check.h"
#include "platform/weights.h"

/* fixed: the topology's own route if it has one and no link of it has failed, or else a shortest path. */

static cs_route start_fixed_route(cs_network *network, const cs_route_request *request)
{
    cs_check_own_route(network, request->from, request->to);
    const cs_router *router = &cs_builtin_routers[CUBE_FIXED_ROUTING];
    cs_position start = {request->from, request->to, CS_OWN_ROUTE};
    if (network->graph->next_hop && (!network->damaged || cs_is_route_intact(network, router, start)))
        return CS_OWN_ROUTE;
    return cs_search_route(network, router, request->from, request->to, 0);
}

/* The first nearer neighbour is the only candidate, except on a detour from a switched topology's own route:
 * there it would send all detours through one switch. */
static cs_next_hops list_fixed_hops(cs_network *network, const cs_position *position)
{
    if (!cs_follows_path_set(position->route))
        return cs_list_determined_hop(network, position);
    cs_path_set paths = cs_get_path_set(position->route);
    if (network->graph->switches && network->graph->next_hop) {
        uint32_t count = cs_list_nearer(network, paths, position->at, position->destination);
        return (cs_next_hops){.vertices = network->neighbours, .count = count, .route = position->route};
    }
    cube_node next = cs_find_first_nearer(network, paths, position->at, position->destination);
    return cs_make_single_hop(network, next, position->route);
}

static uint32_t select_by_destination(const cs_network *, const cs_position *position,
                                      const cs_next_hops *candidates)
{
    return cs_hash_below(cs_pair(position->at, position->destination), candidates->count);
}

/* hash: weighted ECMP. The route carries the source. */

static cs_route start_hashed_route(cs_network *network, const cs_route_request *request)
{
    cs_check_own_route(network, request->from, request->to);
    const cs_router *router = &cs_builtin_routers[CUBE_HASH_ROUTING];
    cs_position start = {request->from, request->to, cs_encode_route(CS_TOPOLOGY_PATHS, request->from)};
    bool is_safe = !network->damaged && network->graph->routes_verified;
    if (cs_can_list_nearer(network->graph) && (is_safe || cs_is_route_intact(network, router, start)))
        return start.route;
    return cs_search_route(network, router, request->from, request->to, request->from);
}

static cs_next_hops list_weighted_hops(cs_network *network, const cs_position *position)
{
    if (!cs_follows_path_set(position->route))
        return cs_list_determined_hop(network, position);
    return cs_list_weighted_hops(network, cs_get_path_set(position->route), position);
}

static uint32_t select_by_hash(const cs_network *network, const cs_position *position,
                               const cs_next_hops *candidates)
{
    uint64_t bits =
        cs_hash_pair(network, cs_get_route_node(position->route), position->destination) + position->at;
    if (!candidates->weights)
        return cs_hash_below(bits, candidates->count);
    double remainder = cs_sum_weights(candidates) * (double)(cs_mix(bits) >> 32) * 0x1p-32;
    uint32_t index = 0;
    for (; index + 1 < candidates->count && remainder >= candidates->weights[index]; index++)
        remainder -= candidates->weights[index];
    return index;
}

/* spread: packet spraying over the same candidates. */

static cs_route start_spread_route(cs_network *network, const cs_route_request *request)
{
    cs_check_own_route(network, request->from, request->to);
    if (cs_can_list_nearer(network->graph) && !request->is_detour)
        return cs_encode_route(CS_TOPOLOGY_PATHS, 0);
    return cs_search_all_paths(network, request->from, request->to);
}

/* valiant: two fixed routes. Unless the first is a stored path, it carries the intermediate node. */

static cube_node draw_living_node(const cs_network *network, uint64_t bits)
{
    while (cs_is_down(network, cs_hash_below(bits, network->graph->nodes)))
        bits++;
    return cs_hash_below(bits, network->graph->nodes);
}

static cs_route start_valiant_route(cs_network *network, const cs_route_request *request)
{
    uint64_t bits = cs_mix(cs_hash_pair(network, request->from, request->to) + request->draw);
    cube_node intermediate = request->is_per_message ? draw_living_node(network, bits) : request->to;
    if (intermediate == request->from || intermediate == request->to)
        return start_fixed_route(network, request);
    cs_route leg = start_fixed_route(network, &(cs_route_request){request->from, intermediate});
    return CS_FIRST_LEG | leg | (cs_is_stored_path(leg) ? 0 : intermediate);
}

/* Moves `leg` one hop towards the intermediate node. False if the message turns at its present vertex, which
 * is that node or its access switch. */
static bool advance_first_leg(cs_network *network, cs_position *leg)
{
    cube_node previous = leg->at;
    if (cs_is_at_end(network, leg))
        return false;
    cs_take_hop(network, &cs_builtin_routers[CUBE_FIXED_ROUTING], leg);
    return !cs_is_at_end(network, leg) || cs_get_access_point(network, leg->at) != previous;
}

static cs_next_hops list_valiant_hops(cs_network *network, const cs_position *position)
{
    if (!(position->route & CS_FIRST_LEG))
        return list_fixed_hops(network, position);
    cs_position leg = {position->at, cs_get_route_node(position->route), position->route & ~CS_FIRST_LEG};
    if (advance_first_leg(network, &leg))
        return cs_make_single_hop(network, leg.at, CS_FIRST_LEG | leg.route);
    cs_position second_leg = *position;
    second_leg.route = start_fixed_route(network, &(cs_route_request){position->at, position->destination});
    return list_fixed_hops(network, &second_leg);
}

const cs_router cs_builtin_routers[] = {
    [CUBE_FIXED_ROUTING] = {start_fixed_route, list_fixed_hops, select_by_destination},
    [CUBE_HASH_ROUTING] = {start_hashed_route, list_weighted_hops, select_by_hash},
    [CUBE_SPREAD_ROUTING] = {start_spread_route, list_weighted_hops, nullptr},
    [CUBE_VALIANT_ROUTING] = {start_valiant_route, list_valiant_hops, select_by_destination},
};

[[gnu::flatten]] cube_node cs_call_router(cs_network *network, cube_node at, cube_node destination,
                                          cs_route *route)
{
    cs_position position = {at, destination, *route};
    const cs_router *router = cs_get_single_path_router(network);
    /* Each comparison makes the router a constant, so that its functions are inlined. */
    if (router == &cs_builtin_routers[CUBE_HASH_ROUTING])
        cs_take_hop(network, &cs_builtin_routers[CUBE_HASH_ROUTING], &position);
    else if (router == &cs_builtin_routers[CUBE_VALIANT_ROUTING])
        cs_take_hop(network, &cs_builtin_routers[CUBE_VALIANT_ROUTING], &position);
    else
        cs_take_hop(network, router, &position);
    *route = position.route;
    return position.at;
}

cube_routing cs_get_default_routing(const cube_graph *graph, cube_switching switching)
{
    /* All routings agree on a tree, where `fixed` also keeps the closed forms of routed messages. */
    bool is_plain_tree = !graph->switches && graph->edges + 1 == graph->nodes;
    if (graph->next_hop || is_plain_tree)
        return CUBE_FIXED_ROUTING;
    return switching == CUBE_FLOW ? CUBE_SPREAD_ROUTING : CUBE_HASH_ROUTING;
}

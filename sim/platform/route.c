#include "platform/route.h"
#include "platform/quotient.h"
#include "platform/routers.h"
#include "platform/weights.h"

/* The path to a vertex with the largest sum of some cost. */
typedef struct longest_path {
    double sum;
    uint32_t last_link, previous_visit;
} longest_path;

/* A vertex that a split message passes. */
typedef struct visit {
    cube_node vertex;
    uint32_t hops;
    double share;
    longest_path beta, flight;
} visit;

typedef struct cs_route_builder {
    CUBE_ARRAY(cube_route_link) links;
    CUBE_ARRAY(visit) visits;
    uint32_t *visit_index; /* for each vertex; stale unless that item of `visits` names the vertex */
} cs_route_builder;

static const cs_link_class *add_link(cs_network *network, cube_route *route, cube_route_link link)
{
    link.price = cs_get_link_class(network, link.from, link.to);
    *CUBE_APPEND(network->scope, network->cache->builder->links) = link;
    const cs_link_class *costs = &network->link_classes.at[link.price];
    route->largest_beta = CUBE_MAX(route->largest_beta, costs->beta.value);
    route->mu = CUBE_MAX(route->mu, link.share * costs->mu.value);
    return costs;
}

static cube_route list_single_path(cs_network *network, cube_node from, cube_node to)
{
    cube_route route = {};
    cs_route state = cs_uses_own_routes(network)
                         ? CS_OWN_ROUTE
                         : cs_get_router(network)->start_route(network, &(cs_route_request){from, to});
    for (cube_node at = from; at != to; route.hops++) {
        if (route.hops == cube_vertices(network->graph))
            cs_fail_invalid_route(network, from, to);
        cube_node next = cs_next_hop(network, at, to, &state);
        const cs_link_class *costs = add_link(network, &route, (cube_route_link){at, next, 1, true, true, 0});
        route.beta += costs->beta.value;
        route.flight += costs->flight.value;
        at = next;
    }
    return route;
}

static visit *get_visit(cs_network *network, cube_node vertex, uint32_t hops)
{
    cs_route_builder *builder = network->cache->builder;
    uint32_t *index = &builder->visit_index[vertex];
    if (*index >= builder->visits.count || builder->visits.at[*index].vertex != vertex) {
        *index = (uint32_t)builder->visits.count;
        *CUBE_APPEND(network->scope, builder->visits) = (visit){vertex, hops, 0, {.sum = -1}, {.sum = -1}};
    }
    return &builder->visits.at[*index];
}

static void keep_longer(longest_path *known, longest_path other)
{
    if (other.sum > known->sum)
        *known = other;
}

/* Splits the message at each vertex in breadth-first order, so that a vertex's whole share has arrived before
 * it is split. False if the router lists a failed link. */
static bool split_message(cs_network *network, const cs_route_request *request, cube_route *route)
{
    cs_route_builder *builder = network->cache->builder;
    const cs_router *router = cs_get_router(network);
    cs_position position = {.destination = request->to, .route = router->start_route(network, request)};
    builder->links.count = builder->visits.count = 0;
    *route = (cube_route){};
    *get_visit(network, request->from, 0) = (visit){.vertex = request->from, .share = 1};
    for (uint32_t v = 0; v + 1 < builder->visits.count || builder->visits.at[v].vertex != request->to; v++) {
        visit here = builder->visits.at[v];
        if (here.vertex == request->to) /* other paths are longer */
            cs_fail_invalid_route(network, request->from, request->to);
        position.at = here.vertex;
        cs_next_hops hops = router->list_next_hops(network, &position);
        double unit_share = here.share / cs_sum_weights(&hops);
        for (uint32_t i = 0; i < hops.count; i++) {
            cube_node next = hops.vertices[i];
            if (hops.weights && hops.weights[i] == 0)
                continue;
            if (cs_has_failed(network, here.vertex, next))
                return false;
            double share = hops.weights ? unit_share * hops.weights[i] : unit_share;
            uint32_t link = (uint32_t)builder->links.count;
            const cs_link_class *costs =
                add_link(network, route, (cube_route_link){here.vertex, next, share, false, false, 0});
            visit *there = get_visit(network, next, here.hops + 1);
            if (there->hops != here.hops + 1)
                cs_fail_invalid_route(network, request->from, request->to);
            there->share += share;
            keep_longer(&there->beta, (longest_path){here.beta.sum + costs->beta.value, link, v});
            keep_longer(&there->flight, (longest_path){here.flight.sum + costs->flight.value, link, v});
        }
    }
    return true;
}

static cube_route list_split_paths(cs_network *network, cube_node from, cube_node to)
{
    cs_route_builder *builder = network->cache->builder;
    if (!builder->visit_index)
        builder->visit_index = CUBE_NEW(network->scope, uint32_t, cube_vertices(network->graph));
    cube_route route;
    if (!split_message(network, &(cs_route_request){from, to}, &route))
        split_message(network, &(cs_route_request){from, to, .is_detour = true}, &route);
    const visit *visits = builder->visits.at;
    uint32_t last = builder->visit_index[to];
    route.hops = visits[last].hops;
    route.beta = visits[last].beta.sum;
    route.flight = visits[last].flight.sum;
    for (uint32_t v = last; v > 0; v = visits[v].beta.previous_visit)
        builder->links.at[visits[v].beta.last_link].sets_beta = true;
    for (uint32_t v = last; v > 0; v = visits[v].flight.previous_visit)
        builder->links.at[visits[v].flight.last_link].sets_flight = true;
    return route;
}

cube_route cs_list_route_links(cs_network *network, cube_node from, cube_node to)
{
    static const cube_route_link no_links; /* so that callers may add `count` to `links` */
    if (from == to)
        return (cube_route){.links = &no_links};
    if (!network->cache->builder)
        network->cache->builder = CUBE_NEW(network->scope, cs_route_builder, 1);
    cs_route_builder *builder = network->cache->builder;
    builder->links.count = 0;
    cube_route route = cs_get_router(network)->select_next_hop ? list_single_path(network, from, to)
                                                               : list_split_paths(network, from, to);
    route.links = builder->links.at;
    route.count = (uint32_t)builder->links.count;
    if (network->quotient)
        cs_map_to_quotient(network->quotient, builder->links.at, route.count);
    return route;
}

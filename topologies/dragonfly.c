/* Dragonflies (Kim, Dally, Scott and Abts, 2008): groups of fully joined switches, with one cable between
 * each two groups. This file describes the graph of the switches, to which the nodes are then attached.
 *
 * A group numbers its cables from 0, in the order of the groups that follow it, and assigns them to its
 * switches round-robin. A route takes the cable between its two groups, though two others may make a shorter
 * path. */
#include "plugin/builtin_api.h"

#include <cubesim/topology.h>

/* Above this count of visited cables, the optional sum of distances is not computed. */
constexpr double MAX_WORK = 1 << 22;

static uint32_t get_group_size(const cube_graph *graph)
{
    return graph->shape->radix[0];
}

static uint32_t get_group_count(const cube_graph *graph)
{
    return graph->shape->radix[1];
}

static uint32_t get_group(const cube_graph *graph, cube_node vertex)
{
    return cube_above(graph->shape, vertex, 1);
}

/* The switch of one group that has the cable to another. */
static cube_node get_gateway(const cube_graph *graph, uint32_t group, uint32_t other)
{
    uint32_t cable = cube_wrap(other, get_group_count(graph) - 1 - group, get_group_count(graph));
    return group * get_group_size(graph) + cube_below(graph->shape, cable, 1);
}

static cube_node get_far_end(const cube_graph *graph, uint32_t group, uint32_t cable)
{
    return get_gateway(graph, cube_wrap(group, cable + 1, get_group_count(graph)), group);
}

static uint32_t list_neighbours(const cube_graph *graph, cube_node vertex, cube_node *out)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < get_group_size(graph); i++)
        out[count++] = cube_along(graph->shape, vertex, 0, i);
    for (uint32_t cable = cube_below(graph->shape, vertex, 1); cable + 1 < get_group_count(graph);
         cable += get_group_size(graph))
        out[count++] = get_far_end(graph, get_group(graph, vertex), cable);
    return count;
}

static cube_node get_next_hop(const cube_graph *graph, cube_node at, cube_node destination)
{
    uint32_t here = get_group(graph, at);
    uint32_t there = get_group(graph, destination);
    if (here == there)
        return destination;
    cube_node out = get_gateway(graph, here, there);
    return at == out ? get_gateway(graph, there, here) : out;
}

/* Whether two cables between groups lead from one switch to another. */
static bool are_joined_by_two_cables(const cube_graph *graph, cube_node from, cube_node to)
{
    uint32_t there = get_group(graph, to);
    for (uint32_t cable = cube_below(graph->shape, from, 1); cable + 1 < get_group_count(graph);
         cable += get_group_size(graph)) {
        cube_node middle = get_far_end(graph, get_group(graph, from), cable);
        uint32_t group = get_group(graph, middle);
        if (group != there && get_gateway(graph, group, there) == middle &&
            get_gateway(graph, there, group) == to)
            return true;
    }
    return false;
}

static uint32_t get_distance(const cube_graph *graph, cube_node from, cube_node to)
{
    uint32_t here = get_group(graph, from);
    uint32_t there = get_group(graph, to);
    if (here == there)
        return from != to;
    uint32_t hops = 1U + (get_gateway(graph, here, there) != from) + (get_gateway(graph, there, here) != to);
    return hops == 3 && are_joined_by_two_cables(graph, from, to) ? 2 : hops;
}

static uint32_t get_dimension(const cube_graph *graph, cube_node a, cube_node b)
{
    return get_group(graph, a) != get_group(graph, b);
}

/* All groups are symmetric, so only the first is measured. */
static void measure_distances(cube_scope *scope, cube_graph *graph)
{
    bool computes_sum = (double)graph->nodes * get_group_count(graph) <= MAX_WORK;
    for (cube_node to = 0; to < graph->nodes && (computes_sum || graph->diameter < 3); to++) {
        for (cube_node from = 0; from < get_group_size(graph); from++) {
            uint32_t hops = get_distance(graph, from, to);
            graph->diameter = CUBE_MAX(graph->diameter, hops);
            graph->distance_sum += computes_sum ? (double)hops * get_group_count(graph) : 0;
        }
        if (!computes_sum && to % 64 == 0)
            cube_poll(scope, 0);
    }
}

static void build_dragonfly(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    const cube_shape *given = cs_get_given_shape(scope, point);
    if (given->dimensions != 3)
        cube_fail(scope, CUBE_SKIPPED,
                  "shape=%s does not fit a dragonfly; give nodes on a switch x switches in a group x groups, "
                  "as in 4x8x33",
                  cube_string(point, "shape"));
    uint64_t size = given->radix[1];
    uint64_t count = given->radix[2];
    cube_shape *shape = cube_shape_new(scope);
    cube_shape_extend(scope, shape, (int64_t)size);
    cube_shape_extend(scope, shape, (int64_t)count);
    *graph = (cube_graph){
        .nodes = shape->nodes,
        .degree = (uint32_t)(size - 1 + (count - 1 + size - 1) / size),
        .neighbours = list_neighbours,
        .shape = shape,
        .family = CUBE_DRAGONFLY,
        .next_hop = get_next_hop,
        .distance = get_distance,
        .edges = count * (size * (size - 1) / 2) + count * (count - 1) / 2,
        .long_routes = true,
        .routes_verified = true,
        .link_dimensions = 2,
        .dimension_of = get_dimension,
        .period = (cube_node)size,
    };
    measure_distances(scope, graph);
    cube_add_endpoints(scope, graph, given->radix[0]);
}

static const cube_key keys[] = {
    {"shape", CUBE_KEY_SHAPE,
     .help = "nodes on a switch x switches in a group x groups; * is every such factorisation of nodes",
     .least = 1, .ordered_sides = 3, .has_switches = true},
    {0},
};

const cube_topology cs_dragonfly = {"dragonfly",
                                    "groups of fully joined switches, with a cable between each two groups",
                                    keys, build_dragonfly};

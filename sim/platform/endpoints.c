/* Turns the nodes of any graph into switches, and attaches new nodes to them. */
#include "platform/graph.h"
#include "util/text.h"

typedef struct endpoints {
    cube_graph switches;
    cube_shape digits; /* of a node: its index on its switch, and the switch */
} endpoints;

static uint32_t get_nodes_per_switch(const cube_graph *graph)
{
    return ((const endpoints *)graph->data)->digits.radix[0];
}

/* A vertex's switch, or the switch itself, as a node of the switches' graph. */
static cube_node get_switch(const cube_graph *graph, cube_node vertex)
{
    const endpoints *self = graph->data;
    return vertex < graph->nodes ? cube_above(&self->digits, vertex, 1) : vertex - graph->nodes;
}

static uint32_t convert_to_vertices(const cube_graph *graph, cube_node *switches, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        switches[i] += graph->nodes;
    return count;
}

static uint32_t list_neighbours(const cube_graph *graph, cube_node vertex, cube_node *out)
{
    const cube_graph *inner = graph->switch_graph;
    cube_node switch_index = get_switch(graph, vertex);
    if (vertex < graph->nodes) {
        *out = graph->nodes + switch_index;
        return 1;
    }
    uint32_t count = get_nodes_per_switch(graph);
    for (uint32_t i = 0; i < count; i++)
        out[i] = switch_index * count + i;
    return count +
           convert_to_vertices(graph, out + count, inner->neighbours(inner, switch_index, out + count));
}

static cube_node get_next_hop(const cube_graph *graph, cube_node at, cube_node destination)
{
    cube_node here = get_switch(graph, at);
    cube_node there = get_switch(graph, destination);
    if (at < graph->nodes)
        return graph->nodes + here;
    return here == there ? destination
                         : graph->nodes + graph->switch_graph->next_hop(graph->switch_graph, here, there);
}

static uint32_t list_nearer(const cube_graph *graph, cube_node at, cube_node destination, cube_node *out)
{
    cube_node here = get_switch(graph, at);
    cube_node there = get_switch(graph, destination);
    if (at >= graph->nodes && here != there)
        return convert_to_vertices(graph, out, cs_list_graph_nearer(graph->switch_graph, here, there, out));
    *out = at < graph->nodes ? graph->nodes + here : destination;
    return 1;
}

static uint32_t get_distance(const cube_graph *graph, cube_node from, cube_node to)
{
    const cube_graph *inner = graph->switch_graph;
    if (from == to)
        return 0;
    return (from < graph->nodes) + inner->distance(inner, get_switch(graph, from), get_switch(graph, to)) + 1;
}

static cube_node find_farthest(const cube_graph *graph, cube_node from)
{
    const endpoints *self = graph->data;
    cube_node there = self->switches.farthest(&self->switches, get_switch(graph, from));
    return cube_with_digit(&self->digits, cube_along(&self->digits, from, 0, get_nodes_per_switch(graph) - 1),
                           1, there);
}

static uint32_t get_dimension(const cube_graph *graph, cube_node a, cube_node b)
{
    if (a < graph->nodes || b < graph->nodes)
        return 0;
    uint32_t inner = cs_get_edge_dimension(graph->switch_graph, a - graph->nodes, b - graph->nodes);
    return inner == CUBE_NONE ? 1 : 1 + inner;
}

static cube_node shift_switch(const cube_graph *graph, cube_node vertex, cube_node distance)
{
    return graph->nodes + cube_wrap(vertex - graph->nodes, get_switch(graph, distance), graph->switches);
}

/* A switch keeps the name that its file gave it, unless that could be taken for a node's number. */
static const char *format_switch_name(cube_scope *scope, const cube_graph *graph, uint32_t index)
{
    const char *name = cs_format_vertex_name(scope, graph->switch_graph, index);
    return cs_is_digit(name[0]) ? cube_format(scope, "switch%s", name) : name;
}

static const cube_shape *prepend_dimension(cube_scope *scope, const cube_shape *inner, uint32_t count)
{
    cube_shape *shape = cube_shape_new(scope);
    cube_shape_extend(scope, shape, count);
    for (uint32_t d = 0; d < inner->dimensions; d++)
        cube_shape_extend(scope, shape, inner->radix[d]);
    return shape;
}

static void copy_costs(cube_scope *scope, cube_graph *graph, const cube_graph *inner)
{
    cube_edge *edge_costs = CUBE_NEW(scope, cube_edge, inner->edge_cost_count);
    for (size_t i = 0; i < inner->edge_cost_count; i++) {
        const cube_edge *edge = &inner->edge_costs[i];
        edge_costs[i] = (cube_edge){graph->nodes + edge->from, graph->nodes + edge->to, edge->costs};
    }
    graph->edge_costs = edge_costs;
    graph->edge_cost_count = inner->edge_cost_count;
    graph->costs = inner->costs;
    graph->cost_count = inner->cost_count;
    graph->cable_counts = inner->cable_counts;
}

void cube_add_endpoints(cube_scope *scope, cube_graph *graph, uint32_t count)
{
    cube_shape *digits = cube_shape_new(scope);
    cube_shape_extend(scope, digits, count);
    cube_shape_extend(scope, digits, graph->nodes);
    endpoints *self = CUBE_NEW(scope, endpoints, 1);
    *self = (endpoints){*graph, *digits};
    const cube_graph *inner = &self->switches;
    cube_node nodes = digits->nodes;
    *graph = (cube_graph){
        .nodes = nodes,
        .degree = 1,
        .neighbours = list_neighbours,
        .data = self,
        .shape = inner->shape ? prepend_dimension(scope, inner->shape, count) : nullptr,
        .family = CUBE_ENDPOINTS,
        .next_hop = inner->next_hop ? get_next_hop : nullptr,
        .distance = inner->distance ? get_distance : nullptr,
        .farthest = inner->farthest ? find_farthest : nullptr,
        .edges = inner->edges + nodes,
        .diameter = inner->diameter == CUBE_NONE || nodes == 1 ? inner->diameter : inner->diameter + 2,
        .switches = inner->nodes,
        .switch_ports = inner->degree + count,
        .routes_verified = inner->routes_verified,
        .long_routes = inner->long_routes,
        .nearer = cs_can_list_nearer(inner) ? list_nearer : nullptr,
        .link_dimensions = 1 + CUBE_MAX(cs_count_link_dimensions(inner), 1),
        .dimension_of = get_dimension,
        .switch_name = inner->names ? format_switch_name : nullptr,
        .switch_graph = inner,
        .period = inner->period * count,
        .shift_switch = shift_switch,
    };
    if (inner->distance_sum > 0 || inner->nodes == 1)
        graph->distance_sum = inner->distance_sum * count * count + 2.0 * nodes * (nodes - 1);
    copy_costs(scope, graph, inner);
}

/* A route corrects the lowest differing digit first. On a ring it goes the shorter way round, and upwards in
 * a tie. Switches are numbered by dimension, and within one in the order of their lines' first nodes. */
#include "product.h"
#include "util/shape.h"

typedef struct product {
    const cube_shape *shape; /* the graph's, except that a ring exposes none */
    cs_wiring wiring[CUBE_MAX_DIMENSIONS];
    cube_node first_switch[CUBE_MAX_DIMENSIONS + 1];
} product;

/* A line, by its dimension and one of its nodes. */
typedef struct line {
    uint32_t dimension;
    cube_node node;
} line;

static cube_node get_line_switch(const product *self, cube_node node, uint32_t d)
{
    const cube_shape *shape = self->shape;
    return self->first_switch[d] + cube_below(shape, node, d) +
           cube_above(shape, node, d + 1) * shape->stride[d];
}

static line get_switch_line(const product *self, cube_node vertex)
{
    const cube_shape *shape = self->shape;
    uint32_t d = 0;
    while (vertex >= self->first_switch[d + 1])
        d++;
    uint32_t index = vertex - self->first_switch[d];
    return (line){d, cube_below(shape, index, d) + cube_above(shape, index, d) * shape->stride[d + 1]};
}

/* The node of a switch's line that is nearest to a destination. */
static cube_node get_exit_node(const product *self, cube_node vertex, cube_node destination)
{
    line switch_line = get_switch_line(self, vertex);
    return switch_line.node + cube_digit(self->shape, destination, switch_line.dimension) *
                                  self->shape->stride[switch_line.dimension];
}

static uint32_t list_line_neighbours(const product *self, cube_node node, uint32_t d, cube_node *out)
{
    const cube_shape *shape = self->shape;
    uint32_t side = shape->radix[d];
    uint32_t digit = cube_digit(shape, node, d);
    uint32_t count = 0;
    if (self->wiring[d] == CS_WIRED_COMPLETE) {
        for (uint32_t i = 1; i < side; i++)
            out[count++] = node + (cube_wrap(digit, i, side) - digit) * shape->stride[d];
    } else if (self->wiring[d] == CS_WIRED_SWITCH) {
        out[count++] = get_line_switch(self, node, d);
    } else {
        if (self->wiring[d] == CS_WIRED_RING || digit + 1 < side)
            out[count++] = cube_along(shape, node, d, 1);
        if (self->wiring[d] == CS_WIRED_RING || digit > 0)
            out[count++] = cube_along(shape, node, d, side - 1);
    }
    return count;
}

static uint32_t list_neighbours(const cube_graph *graph, cube_node vertex, cube_node *out)
{
    const product *self = graph->data;
    const cube_shape *shape = self->shape;
    uint32_t count = 0;
    if (vertex < graph->nodes) {
        for (uint32_t d = 0; d < shape->dimensions; d++)
            count += list_line_neighbours(self, vertex, d, out + count);
        return count;
    }
    for (line switch_line = get_switch_line(self, vertex); count < shape->radix[switch_line.dimension];
         count++)
        out[count] = switch_line.node + count * shape->stride[switch_line.dimension];
    return count;
}

/* The next vertex on the route that corrects digit d, which differs. */
static inline cube_node get_hop_along(const product *self, cube_node at, cube_node destination, uint32_t d)
{
    const cube_shape *shape = self->shape;
    cs_wiring wiring = self->wiring[d];
    if (wiring == CS_WIRED_SWITCH)
        return get_line_switch(self, at, d);
    uint32_t side = shape->radix[d];
    uint32_t here = cube_digit(shape, at, d);
    uint32_t there = cube_digit(shape, destination, d);
    if (wiring != CS_WIRED_COMPLETE) {
        bool upwards =
            wiring == CS_WIRED_RING ? 2 * cube_wrap(there, side - here, side) <= side : there > here;
        there = cube_wrap(here, upwards ? 1 : side - 1, side);
    }
    return at + (there - here) * shape->stride[d];
}

static cube_node get_next_hop(const cube_graph *graph, cube_node at, cube_node destination)
{
    const product *self = graph->data;
    if (at >= graph->nodes)
        return get_exit_node(self, at, destination);
    return get_hop_along(self, at, destination, cube_first_difference(self->shape, at, destination));
}

static cube_node get_next_binary_hop(const cube_graph *, cube_node at, cube_node destination)
{
    cube_node differing = at ^ destination;
    return at ^ (differing & (0 - differing));
}

static uint32_t get_digit_gap(const cube_shape *shape, cube_node from, cube_node to, uint32_t d)
{
    uint32_t a = cube_digit(shape, from, d);
    uint32_t b = cube_digit(shape, to, d);
    return a > b ? a - b : b - a;
}

static uint32_t list_nearer(const cube_graph *graph, cube_node at, cube_node destination, cube_node *out)
{
    const product *self = graph->data;
    const cube_shape *shape = self->shape;
    if (at >= graph->nodes) {
        *out = get_exit_node(self, at, destination);
        return 1;
    }
    uint32_t count = 0;
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t gap = get_digit_gap(shape, at, destination, d);
        if (gap)
            out[count++] = get_hop_along(self, at, destination, d);
        if (self->wiring[d] == CS_WIRED_RING && 2 * gap == shape->radix[d])
            out[count++] = cube_along(shape, at, d, shape->radix[d] - 1);
    }
    return count;
}

/* Between two nodes of a line whose digits lie `gap` apart. */
static uint32_t get_line_distance(cs_wiring wiring, uint32_t side, uint32_t gap)
{
    if (wiring == CS_WIRED_LINE || gap == 0)
        return gap;
    if (wiring == CS_WIRED_RING)
        return CUBE_MIN(gap, side - gap);
    return wiring == CS_WIRED_SWITCH ? 2 : 1;
}

static uint32_t get_distance(const cube_graph *graph, cube_node from, cube_node to)
{
    const product *self = graph->data;
    uint32_t hops = from >= graph->nodes;
    cube_node node = hops ? get_exit_node(self, from, to) : from;
    for (uint32_t d = 0; d < self->shape->dimensions; d++)
        hops += get_line_distance(self->wiring[d], self->shape->radix[d],
                                  get_digit_gap(self->shape, node, to, d));
    return hops;
}

static uint32_t get_hypercube_distance(const cube_graph *graph, cube_node from, cube_node to)
{
    return cs_count_differing_digits(graph->shape, from, to);
}

static bool are_adjacent(const cube_graph *graph, cube_node a, cube_node b)
{
    return graph->next_hop(graph, a, b) == b;
}

static cube_node find_farthest(const cube_graph *graph, cube_node from)
{
    const product *self = graph->data;
    const cube_shape *shape = self->shape;
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t side = shape->radix[d];
        if (self->wiring[d] == CS_WIRED_LINE)
            from = cube_with_digit(shape, from, d, 2 * cube_digit(shape, from, d) < side ? side - 1 : 0);
        else
            from = cube_along(shape, from, d, self->wiring[d] == CS_WIRED_RING ? side / 2 : side - 1);
    }
    return from;
}

static uint32_t get_dimension(const cube_graph *graph, cube_node a, cube_node b)
{
    const product *self = graph->data;
    cube_node higher = CUBE_MAX(a, b);
    return higher < graph->nodes ? cube_first_difference(self->shape, a, b)
                                 : get_switch_line(self, higher).dimension;
}

/* The switch of a line along the outermost dimension stays where it is. */
static cube_node shift_switch(const cube_graph *graph, cube_node vertex, cube_node distance)
{
    line switch_line = get_switch_line(graph->data, vertex);
    return get_line_switch(graph->data, cube_wrap(switch_line.node, distance, graph->nodes),
                           switch_line.dimension);
}

/* The metrics of one line in isolation. */
typedef struct line_metrics {
    uint64_t degree, edges, diameter;
    double distance_sum;
} line_metrics;

static line_metrics get_line_metrics(cs_wiring wiring, uint64_t side)
{
    uint64_t pairs = side * (side - 1);
    uint64_t quarter_square = side * side / 4;
    switch (wiring) {
    case CS_WIRED_RING:
        return (line_metrics){2, side, side / 2, (double)side * (double)quarter_square};
    case CS_WIRED_LINE:
        return (line_metrics){2, side - 1, side - 1, (double)side * ((double)(side * side - 1) / 3)};
    case CS_WIRED_SWITCH:
        return (line_metrics){1, side, 2, 2 * (double)pairs};
    case CS_WIRED_COMPLETE:
        break;
    }
    return (line_metrics){side - 1, pairs / 2, side > 1, (double)pairs};
}

static void add_dimension(cube_graph *graph, product *self, uint32_t d, cs_wiring wiring)
{
    uint32_t side = self->shape->radix[d];
    uint64_t lines = graph->nodes / side;
    /* One node needs no link, and a ring of two has only one. */
    self->wiring[d] = side < (wiring == CS_WIRED_SWITCH ? 2 : 3) ? CS_WIRED_COMPLETE : wiring;
    line_metrics metrics = get_line_metrics(self->wiring[d], side);
    graph->degree += (uint32_t)metrics.degree;
    graph->edges += lines * metrics.edges;
    graph->diameter += (uint32_t)metrics.diameter;
    graph->distance_sum += (double)(lines * lines) * metrics.distance_sum;
    if (self->wiring[d] == CS_WIRED_SWITCH) {
        graph->switches += (cube_node)lines;
        graph->switch_ports = CUBE_MAX(graph->switch_ports, side);
    }
    self->first_switch[d + 1] = cube_vertices(graph);
}

static cube_family get_family(const cs_wiring *wirings, size_t count)
{
    static const cube_family families[] = {[CS_WIRED_COMPLETE] = CUBE_HYPERCUBE,
                                           [CS_WIRED_RING] = CUBE_TORUS,
                                           [CS_WIRED_LINE] = CUBE_MESH,
                                           [CS_WIRED_SWITCH] = CUBE_PRODUCT};
    for (size_t d = 1; d < count; d++)
        if (wirings[d] != wirings[0])
            return CUBE_PRODUCT;
    return families[wirings[0]];
}

void cs_describe_product(cube_scope *scope, cube_graph *graph, const cube_shape *shape,
                         const cs_wiring *wirings, size_t count)
{
    product *self = CUBE_NEW(scope, product, 1);
    self->shape = shape;
    self->first_switch[0] = shape->nodes;
    cube_family family = get_family(wirings, count);
    *graph = (cube_graph){
        .nodes = shape->nodes,
        .neighbours = list_neighbours,
        .data = self,
        .shape = shape,
        .family = family,
        .next_hop = family == CUBE_HYPERCUBE && shape->base == 2 ? get_next_binary_hop : get_next_hop,
        .distance = family == CUBE_HYPERCUBE ? get_hypercube_distance : get_distance,
        .farthest = find_farthest,
        .adjacent = are_adjacent,
        .nearer = list_nearer,
        .routes_verified = true,
    };
    for (uint32_t d = 0; d < shape->dimensions; d++)
        add_dimension(graph, self, d, wirings[count > 1 ? d : 0]);
    if (graph->switches) {
        graph->link_dimensions = shape->dimensions;
        graph->dimension_of = get_dimension;
        graph->shift_switch = shift_switch;
    }
    uint32_t outermost = cube_get_outermost_dimension(shape);
    graph->period = self->wiring[outermost] == CS_WIRED_LINE ? 0 : shape->stride[outermost];
}

#include "platform/graph.h"
#include "util/text.h"

/* The highest digit first, with dots between if any can pass 9. */
static const char *format_digits(cube_scope *scope, const cube_shape *shape, cube_node node)
{
    bool needs_dots = false;
    for (uint32_t d = 0; d < shape->dimensions; d++)
        needs_dots |= shape->radix[d] > 10;
    cs_string label = {0};
    for (uint32_t d = shape->dimensions; d-- > 0;) {
        cs_add_integer(scope, &label, cube_digit(shape, node, d));
        cs_add_text(scope, &label, needs_dots && d ? "." : "");
    }
    return label.at;
}

const char *cs_format_vertex_name(cube_scope *scope, const cube_graph *graph, cube_node vertex)
{
    if (graph->names) {
        char *name = cube_format(scope, "%s", graph->names[vertex]);
        cs_sanitize_utf8(name);
        return name;
    }
    if (vertex >= graph->nodes)
        return graph->switch_name ? graph->switch_name(scope, graph, vertex - graph->nodes)
                                  : cube_format(scope, "switch%u", vertex - graph->nodes);
    if (graph->shape && graph->shape->dimensions > 1)
        return format_digits(scope, graph->shape, vertex);
    return cube_format(scope, "%u", vertex);
}

uint32_t cs_get_edge_dimension(const cube_graph *graph, cube_node a, cube_node b)
{
    if (graph->dimension_of)
        return graph->dimension_of(graph, a, b);
    return graph->shape && !graph->switches ? cube_first_difference(graph->shape, a, b) : CUBE_NONE;
}

uint32_t cs_count_link_dimensions(const cube_graph *graph)
{
    if (graph->dimension_of)
        return CUBE_MIN(graph->link_dimensions, CUBE_MAX_DIMENSIONS);
    return graph->shape && !graph->switches ? graph->shape->dimensions : 0;
}

uint32_t cs_list_graph_nearer(const cube_graph *graph, cube_node at, cube_node destination, cube_node *out)
{
    if (graph->nearer)
        return graph->nearer(graph, at, destination, out);
    uint32_t distance = graph->distance(graph, at, destination);
    if (distance == 1) {
        *out = destination;
        return 1;
    }
    uint32_t nearer_count = 0;
    for (uint32_t i = 0, count = graph->neighbours(graph, at, out); i < count; i++)
        if (graph->distance(graph, out[i], destination) < distance)
            out[nearer_count++] = out[i];
    return nearer_count;
}

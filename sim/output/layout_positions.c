/* Selects a layout method for each graph family, and implements the circle and grid layouts. */
#include "output/layout_positions.h"
#include "output/layout_levels.h"
#include "output/layout_stress.h"

constexpr int MAX_LAYERS = 3;
constexpr int MAX_CIRCLE_NODES = 16;
constexpr int MAX_STRESS_VERTICES = 1500;

/* Clockwise from the top, with `turn` from 0 to 1. */
static cs_point2d get_circle_point(cs_point2d centre, double radius, double turn)
{
    return (cs_point2d){centre.x + radius * sin(2 * M_PI * turn), centre.y - radius * cos(2 * M_PI * turn)};
}

/* The radius at which `point_count` points on a circle are 1 apart. */
static double get_circle_radius(double point_count)
{
    return 0.5 / sin(M_PI / fmax(2, point_count));
}

static void layout_circle(cs_point2d *at, cube_node count, double min_radius)
{
    double first = count % 2 ? 0 : -0.5; /* with an even count, the top of the polygon is horizontal */
    for (cube_node i = 0; i < count; i++)
        at[i] =
            get_circle_point((cs_point2d){}, fmax(min_radius, get_circle_radius(count)), (first + i) / count);
}

/* Digit 0 runs across and digit 1 down. A short third dimension runs back into the page. Each further one
 * repeats what there is so far as panels, in a block as nearly square as can be. */
static void layout_grid(const cube_shape *shape, cs_point2d *at)
{
    uint32_t max_layers = shape->dimensions == 3 ? MAX_LAYERS : shape->nodes <= 64 ? 2 : 1;
    uint32_t layers = shape->dimensions > 2 && shape->radix[2] <= max_layers ? shape->radix[2] : 1;
    cs_point2d depth_offset = {0.84, -0.56};
    cs_point2d pitch = {layers > 1 ? depth_offset.x * layers + 0.2 : 1,
                        layers > 1 ? 0.42 - depth_offset.y * layers : 1};
    cs_point2d size = {};
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t radix = shape->radix[d];
        bool is_depth_axis = d == 2 && layers > 1;
        cs_point2d panel = {size.x + 1.5, size.y + 1.5};
        uint32_t columns = d == 0   ? radix
                           : d == 1 ? 1
                                    : (uint32_t)fmin(radix, ceil(sqrt(radix * panel.y / panel.x)));
        columns = d >= 2 && radix <= 3 ? (panel.x <= 1.5 * panel.y ? radix : 1) : columns;
        cs_point2d step = d < 2 ? pitch : panel;
        cs_point2d farthest = {};
        for (uint32_t digit = 1; digit < radix; digit++) {
            uint32_t row = digit / columns;
            cs_point2d shift = is_depth_axis ? (cs_point2d){digit * depth_offset.x, digit * depth_offset.y}
                                             : (cs_point2d){digit % columns * step.x, row * step.y};
            farthest = (cs_point2d){fmax(farthest.x, fabs(shift.x)), fmax(farthest.y, fabs(shift.y))};
            for (uint32_t below = 0; below < shape->stride[d]; below++)
                at[digit * shape->stride[d] + below] =
                    (cs_point2d){at[below].x + shift.x, at[below].y + shift.y};
        }
        size = (cs_point2d){size.x + farthest.x, size.y + farthest.y};
    }
}

static bool is_circle(const cube_graph *graph)
{
    bool one_dimension =
        !graph->shape || graph->shape->dimensions < 2 || graph->shape->radix[0] == graph->nodes;
    bool dense = graph->nodes <= MAX_CIRCLE_NODES && graph->diameter <= 2 &&
                 graph->edges >= 2 * (uint64_t)graph->nodes;
    if (graph->switches || graph->family == CUBE_TREE)
        return false;
    return graph->shape ? one_dimension && graph->edges >= graph->nodes
                        : dense || graph->diameter == 1 || graph->family == CUBE_TORUS;
}

static void layout_direct_network(cube_scope *scope, const cube_graph *graph, cs_point2d *at)
{
    if (is_circle(graph)) {
        layout_circle(at, graph->nodes, 0);
    } else if (graph->switches == 1 && graph->edges == graph->nodes) {
        layout_circle(at, graph->nodes, 1.4); /* round the switch */
    } else if (graph->family == CUBE_TREE ||
               (!graph->shape && !graph->switches && graph->edges + 1 == graph->nodes)) {
        cs_layout_tree(scope, graph, at);
    } else if (graph->shape && !graph->switches) {
        layout_grid(graph->shape, at);
    } else if (!graph->switches || !cs_layout_levels(scope, graph, at)) {
        layout_circle(at, cube_vertices(graph), 0);
        if (cube_vertices(graph) <= MAX_STRESS_VERTICES)
            cs_layout_by_stress(scope, graph, at);
    }
}

/* The switches round a circle, with a gap after each group, and their nodes on a larger one. */
static void layout_concentric(const cube_graph *graph, uint32_t group, cs_point2d *at)
{
    uint32_t nodes_per_switch = graph->nodes / graph->switches;
    uint32_t groups = graph->switches / group;
    double gap = group > 1 ? 1.5 : 0.3;
    double point_count = graph->nodes + groups * gap;
    double inner =
        fmax(get_circle_radius(point_count) - 1.6, 1.5 * get_circle_radius(point_count / nodes_per_switch));
    double outer = fmax(get_circle_radius(point_count), inner + 1.6);
    for (cube_node s = 0; s < graph->switches; s++) {
        uint32_t gaps = s / group;
        double middle =
            (s * nodes_per_switch + gaps * gap - (group - 1) * nodes_per_switch / 2.0) / point_count;
        at[graph->nodes + s] = get_circle_point((cs_point2d){}, inner, middle);
        for (uint32_t i = 0; i < nodes_per_switch; i++)
            at[s * nodes_per_switch + i] =
                get_circle_point((cs_point2d){}, outer,
                                 middle + (i - (nodes_per_switch - 1) / 2.0) * asin(0.5 / outer) / M_PI);
    }
}

/* Each switch has its nodes round it, clear of the grid's rows and columns where they can be. */
static void layout_clusters(cube_scope *scope, const cube_graph *graph, cs_point2d *at)
{
    uint32_t nodes_per_switch = graph->nodes / graph->switches;
    double radius = fmax(1.2, get_circle_radius(nodes_per_switch));
    double spread = nodes_per_switch > 2 ? 2 * radius + 0.7 : 2.4 * radius;
    cs_point2d *switches = at + graph->nodes;
    layout_direct_network(scope, graph->switch_graph, switches);
    for (cube_node s = 0; s < graph->switches; s++) {
        switches[s] = (cs_point2d){switches[s].x * spread, switches[s].y * spread};
        for (uint32_t i = 0; i < nodes_per_switch; i++)
            at[s * nodes_per_switch + i] =
                get_circle_point(switches[s], radius, (double)i / nodes_per_switch - 0.125);
    }
}

cs_point2d *cs_compute_positions(cube_scope *scope, const cube_graph *graph)
{
    cs_point2d *at = CUBE_NEW(scope, cs_point2d, cube_vertices(graph));
    const cube_graph *switches = graph->family == CUBE_ENDPOINTS ? graph->switch_graph : nullptr;
    if (switches && switches->family == CUBE_DRAGONFLY)
        layout_concentric(graph, switches->shape->radix[0], at);
    else if (switches && is_circle(switches))
        layout_concentric(graph, 1, at);
    else if (switches)
        layout_clusters(scope, graph, at);
    else
        layout_direct_network(scope, graph, at);
    return at;
}

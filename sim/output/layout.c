/* Completes a layout: routes the edges around the vertices, and translates everything to the origin. */
#include "output/layout.h"
#include "output/layout_positions.h"

#include <math.h>

/* Above this number of (edge, vertex) pairs, edges stay straight. */
constexpr double MAX_PAIRS = 1e7;

/* The minimum distance between an edge and a vertex that is not its endpoint. */
constexpr double CLEARANCE = 0.36;

static uint64_t make_edge_key(cube_node a, cube_node b)
{
    return cs_pair(CUBE_MIN(a, b), CUBE_MAX(a, b));
}

size_t cs_find_edge_index(const cs_layout *layout, cube_node a, cube_node b)
{
    return (size_t)cs_map_get(&layout->edge_indices, make_edge_key(a, b)) - 1;
}

/* Estimates the distance from `edge` to the nearest other vertex when its midpoint moves `bend` to the right.
 */
static double estimate_clearance(const cs_layout *layout, const cs_drawn_edge *edge, double bend)
{
    cs_point2d from = layout->at[edge->from];
    double length = cs_get_distance(from, layout->at[edge->to]);
    cs_point2d right = cs_get_right_normal(from, layout->at[edge->to], 1);
    double min = CLEARANCE;
    for (cube_node vertex = 0; vertex < cube_vertices(layout->graph); vertex++) {
        cs_point2d displacement = {layout->at[vertex].x - from.x, layout->at[vertex].y - from.y};
        double t = (displacement.x * right.y - displacement.y * right.x) / length;
        if (t > 0 && t < 1 && vertex != edge->from && vertex != edge->to)
            min =
                fmin(min, fabs(displacement.x * right.x + displacement.y * right.y - 4 * bend * t * (1 - t)));
    }
    return min;
}

/* Returns the smallest candidate bend that reaches CLEARANCE, or else the one with the largest clearance.
 * Longer edges bend more, which separates them. */
static double choose_bend(const cs_layout *layout, const cs_drawn_edge *edge, double length)
{
    static const double factors[] = {0, -1, 1, -1.4, 1.4};
    double best = 0;
    double max_clearance = -1;
    for (size_t i = 0; i < CUBE_COUNT(factors) && max_clearance < CLEARANCE; i++) {
        double bend = factors[i] * (0.12 + 0.23 * sqrt(length));
        double clearance = estimate_clearance(layout, edge, bend);
        if (clearance > max_clearance + 0.01) {
            best = bend;
            max_clearance = clearance;
        }
    }
    return best;
}

static double get_chebyshev_distance(const cs_layout *layout, cube_node a, cube_node b)
{
    return fmax(fabs(layout->at[a].x - layout->at[b].x), fabs(layout->at[a].y - layout->at[b].y));
}

static double find_min_distance(const cs_layout *layout)
{
    cube_node vertices = cube_vertices(layout->graph);
    if ((double)vertices * vertices > MAX_PAIRS)
        return M_SQRT1_2;
    double min_distance = 1;
    for (cube_node a = 0; a < vertices; a++)
        for (cube_node b = 0; b < a; b++)
            min_distance = fmin(min_distance, get_chebyshev_distance(layout, a, b));
    return fmax(0.5, min_distance);
}

static void add_edge(cube_scope *scope, cs_layout *layout, cs_map *prototypes, cube_node from, cube_node to)
{
    const cube_graph *graph = layout->graph;
    *cs_map_at(scope, &layout->edge_indices, make_edge_key(from, to)) = layout->edges.count + 1;
    cs_drawn_edge edge = {from, to, cs_interpolate(layout->at[from], layout->at[to], 0.5)};
    /* In a grid, edges with the same displacement get the same bend, as a regular pattern is easier to read.
     */
    cs_point2d displacement = {layout->at[to].x - layout->at[from].x, layout->at[to].y - layout->at[from].y};
    uint64_t key =
        cs_pair((uint32_t)lround(displacement.x * 100), (uint32_t)lround(displacement.y * 100)) >> 1;
    uint64_t *prototype =
        graph->shape && !graph->switches ? cs_map_at(scope, prototypes, key) : &(uint64_t){};
    if (*prototype) {
        const cs_drawn_edge *same_shape = &layout->edges.at[*prototype - 1];
        edge.control =
            (cs_point2d){layout->at[from].x + same_shape->control.x - layout->at[same_shape->from].x,
                         layout->at[from].y + same_shape->control.y - layout->at[same_shape->from].y};
        *CUBE_APPEND(scope, layout->edges) = edge;
        return;
    }
    *prototype = layout->edges.count + 1;
    bool is_within_budget = (double)(graph->switches || !graph->shape ? graph->edges : prototypes->count) *
                                cube_vertices(graph) <=
                            MAX_PAIRS;
    bool fans_out =
        graph->switches && from < graph->nodes && displacement.y != 0; /* from a switch to its nodes */
    double bend = is_within_budget && !fans_out
                      ? choose_bend(layout, &edge, cs_get_distance(displacement, (cs_point2d){}))
                      : 0;
    cs_point2d shift = cs_get_right_normal(layout->at[from], layout->at[to], 2 * bend);
    edge.control = (cs_point2d){edge.control.x + shift.x, edge.control.y + shift.y};
    *CUBE_APPEND(scope, layout->edges) = edge;
    layout->shortest_edge = fmin(layout->shortest_edge, get_chebyshev_distance(layout, from, to));
}

static void move_to_origin(cs_layout *layout)
{
    cube_node vertices = cube_vertices(layout->graph);
    cs_point2d min = layout->at[0];
    cs_point2d max = min;
    for (size_t i = 0; i < vertices + layout->edges.count; i++) {
        const cs_drawn_edge *edge = i < vertices ? nullptr : &layout->edges.at[i - vertices];
        cs_point2d point =
            edge
                ? cs_evaluate_arc(&(cs_arc){layout->at[edge->from], edge->control, layout->at[edge->to]}, 0.5)
                : layout->at[i];
        cs_expand_bounds(&min, &max, point);
    }
    for (size_t i = 0; i < vertices + layout->edges.count; i++) {
        cs_point2d *point = i < vertices ? &layout->at[i] : &layout->edges.at[i - vertices].control;
        *point = (cs_point2d){point->x - min.x, point->y - min.y};
    }
    layout->size = (cs_point2d){max.x - min.x, max.y - min.y};
}

cs_layout cs_compute_layout(cube_scope *scope, const cube_graph *graph)
{
    cs_layout layout = {graph, cs_compute_positions(scope, graph), .shortest_edge = INFINITY};
    cs_map prototypes = {}; /* displacement -> index of the first edge that has it, plus 1 */
    cube_node *adjacent = CUBE_NEW(scope, cube_node, cube_most_neighbours(graph));
    for (cube_node vertex = 0; vertex < cube_vertices(graph); vertex++) {
        uint32_t count = graph->neighbours(graph, vertex, adjacent);
        for (uint32_t i = 0; i < count; i++)
            if (vertex < adjacent[i])
                add_edge(scope, &layout, &prototypes, vertex, adjacent[i]);
    }
    move_to_origin(&layout);
    layout.min_distance = find_min_distance(&layout);
    return layout;
}

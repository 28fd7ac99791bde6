/* Stress majorization (Gansner, Koren and North, 2004): each vertex moves in turn to where its distances on
 * the page best match its distances in hops, the nearer vertices counting for more. */
#include "output/layout_stress.h"
#include "output/layout_levels.h"

constexpr int MAX_SWEEPS = 300;
constexpr int MIN_SWEEPS = 10;
constexpr int PAIR_BUDGET = 20000000;
constexpr int SPREADING_SWEEPS = 40;

/* The length of an edge, if the nearest vertices lie 1 apart. */
constexpr double EDGE_LENGTH = 1.5;

typedef struct distances {
    cube_scope *scope;
    cube_node count;
    uint32_t **hops;
} distances;

/* Returns the stress: the weighted squares of the errors in distance. */
static double minimize_stress(const distances *graph, cs_point2d *at)
{
    double pairs = (double)graph->count * graph->count;
    double stress = 0;
    for (int sweeps = (int)fmax(MIN_SWEEPS, fmin(MAX_SWEEPS, (double)PAIR_BUDGET / pairs)); sweeps > 0;
         sweeps--) {
        stress = 0;
        for (cube_node v = 0; v < graph->count; v++) {
            cs_point2d sum = {};
            double weights = 0;
            for (cube_node other = 0; other < graph->count; other++) {
                double target = EDGE_LENGTH * graph->hops[v][other];
                double distance = fmax(1e-9, cs_get_distance(at[v], at[other]));
                double weight = other == v ? 0 : 1 / (target * target);
                cs_point2d ideal = cs_interpolate(at[other], at[v], target / distance);
                sum = (cs_point2d){sum.x + weight * ideal.x, sum.y + weight * ideal.y};
                weights += weight;
                stress += weight * (distance - target) * (distance - target);
            }
            at[v] = (cs_point2d){sum.x / weights, sum.y / weights};
        }
        cube_poll(graph->scope, 0);
    }
    return stress;
}

/* The vertex whose distances from two others, multiplied, are the largest. */
static cube_node find_farthest_vertex(const distances *graph, cube_node a, cube_node b)
{
    cube_node best = 0;
    for (cube_node v = 0; v < graph->count; v++)
        if ((uint64_t)graph->hops[a][v] * graph->hops[b][v] >
            (uint64_t)graph->hops[a][best] * graph->hops[b][best])
            best = v;
    return best;
}

/* Initial positions from pivot distances: each axis runs between two distant vertices. A small multiple of
 * `circle` breaks ties. */
static cs_point2d *compute_pivot_positions(const distances *graph, const cs_point2d *circle)
{
    cube_node west = find_farthest_vertex(graph, 0, 0);
    cube_node east = find_farthest_vertex(graph, west, west);
    cube_node north = find_farthest_vertex(graph, west, east);
    cube_node south = find_farthest_vertex(graph, north, north);
    cs_point2d *at = CUBE_NEW(graph->scope, cs_point2d, graph->count);
    for (cube_node v = 0; v < graph->count; v++)
        at[v] =
            (cs_point2d){(double)graph->hops[west][v] - graph->hops[east][v] + circle[v].x / graph->count,
                         (double)graph->hops[north][v] - graph->hops[south][v] + circle[v].y / graph->count};
    return at;
}

/* Separates vertices that are closer than 1. Returns the minimum distance found. */
static double separate_vertices(cube_node count, cs_point2d *at)
{
    double min = INFINITY;
    for (cube_node a = 0; a < count; a++) {
        for (cube_node b = 0; b < a; b++) {
            double distance = fmax(1e-9, cs_get_distance(at[a], at[b]));
            min = fmin(min, distance);
            if (distance < 1) {
                cs_point2d middle = cs_interpolate(at[a], at[b], 0.5);
                at[a] = cs_interpolate(middle, at[a], 1 / distance);
                at[b] = cs_interpolate(middle, at[b], 1 / distance);
            }
        }
    }
    return min;
}

static cs_point2d rotate_point(cs_point2d point, cs_point2d rotation)
{
    return (cs_point2d){point.x * rotation.x + point.y * rotation.y,
                        point.y * rotation.x - point.x * rotation.y};
}

/* Rotates the layout to minimize its bounding box, weighting height above width, and scales it by `zoom`. */
static void align_to_axes(cube_node count, cs_point2d *at, double zoom)
{
    cs_point2d best = {zoom, 0};
    double smallest = INFINITY;
    for (int degrees = 0; degrees < 180; degrees++) {
        cs_point2d rotation = {cos(degrees * M_PI / 180) * zoom, sin(degrees * M_PI / 180) * zoom};
        cs_point2d min = rotate_point(*at, rotation);
        cs_point2d max = min;
        for (cube_node v = 0; v < count; v++)
            cs_expand_bounds(&min, &max, rotate_point(at[v], rotation));
        double frame = max.x - min.x + 1.5 * (max.y - min.y);
        best = frame < smallest - 1e-6 ? rotation : best;
        smallest = fmin(smallest, frame);
    }
    for (cube_node v = 0; v < count; v++)
        at[v] = rotate_point(at[v], best);
}

void cs_layout_by_stress(cube_scope *scope, const cube_graph *graph, cs_point2d *at)
{
    cube_node count = cube_vertices(graph);
    distances table = {scope, count, CUBE_NEW(scope, uint32_t *, count)};
    for (cube_node v = 0; v < count; v++)
        table.hops[v] = cs_compute_hop_distances(scope, graph, v, 1);
    cs_point2d *other = compute_pivot_positions(&table, at);
    double stress = minimize_stress(&table, at);
    if (minimize_stress(&table, other) < stress * 0.99)
        for (cube_node v = 0; v < count; v++)
            at[v] = other[v];
    double nearest = 0;
    for (int i = 0; i < SPREADING_SWEEPS && nearest < 0.99; i++)
        nearest = separate_vertices(count, at);
    align_to_axes(count, at, 1 / fmax(0.1, nearest));
}

#include "output/layout_levels.h"
#include "platform/graph.h"
#include "util/sort.h"

constexpr int MAX_IN_A_ROW = 32;

/* Breadth-first search from `count` vertices starting at `first`. Fills `order` with the visit order and
 * returns the hop distances. */
static uint32_t *search_breadth_first(cube_scope *scope, const cube_graph *graph, cube_node first,
                                      cube_node count, cube_node *order)
{
    uint32_t *hops = CUBE_NEW(scope, uint32_t, cube_vertices(graph));
    cube_node *adjacent = CUBE_NEW(scope, cube_node, cube_most_neighbours(graph));
    size_t found = 0;
    for (cube_node vertex = 0; vertex < cube_vertices(graph); vertex++) {
        hops[vertex] = vertex - first < count ? 0 : CUBE_NONE;
        if (!hops[vertex])
            order[found++] = vertex;
    }
    for (size_t next = 0; next < found; next++) {
        for (uint32_t i = 0, degree = graph->neighbours(graph, order[next], adjacent); i < degree; i++) {
            if (hops[adjacent[i]] == CUBE_NONE) {
                hops[adjacent[i]] = hops[order[next]] + 1;
                order[found++] = adjacent[i];
            }
        }
    }
    cube_release(scope, adjacent);
    return hops;
}

uint32_t *cs_compute_hop_distances(cube_scope *scope, const cube_graph *graph, cube_node first,
                                   cube_node count)
{
    cube_node *order = CUBE_NEW(scope, cube_node, cube_vertices(graph));
    uint32_t *hops = search_breadth_first(scope, graph, first, count, order);
    cube_release(scope, order);
    return hops;
}

/* Each vertex is centred over the leaves below it. */
void cs_layout_tree(cube_scope *scope, const cube_graph *graph, cs_point2d *at)
{
    cube_node *order = CUBE_NEW(scope, cube_node, graph->nodes);
    uint32_t *depth = search_breadth_first(scope, graph, 0, 1, order);
    cube_node *adjacent = CUBE_NEW(scope, cube_node, graph->degree);
    uint32_t *leaves = CUBE_NEW(scope, uint32_t, graph->nodes);
    for (cube_node n = graph->nodes; n-- > 0;) {
        cube_node vertex = order[n];
        for (uint32_t i = 0, degree = graph->neighbours(graph, vertex, adjacent); i < degree; i++)
            leaves[vertex] += leaves[adjacent[i]]; /* the parent has none yet */
        leaves[vertex] += !leaves[vertex];
    }
    bool is_path = leaves[0] == 1;
    double level_height = fmax(1.5, leaves[0] / 12.0);
    for (cube_node n = 0; n < graph->nodes; n++) {
        cube_node vertex = order[n];
        double left = at[vertex].x - leaves[vertex] / 2.0;
        for (uint32_t i = 0, degree = graph->neighbours(graph, vertex, adjacent); i < degree; i++) {
            cube_node child = adjacent[i];
            if (depth[child] > depth[vertex]) {
                at[child] = is_path ? (cs_point2d){depth[child], 0}
                                    : (cs_point2d){left + leaves[child] / 2.0, depth[child] * level_height};
                left += leaves[child];
            }
        }
    }
}

/* The nodes that a picture keeps together: a line of the shape's first dimension, or those on one switch. */
static uint64_t get_cluster(const cube_graph *graph, cube_node node, cube_node *adjacent)
{
    if (graph->shape)
        return node / graph->shape->radix[0];
    cube_node lowest = CUBE_NONE;
    for (uint32_t i = 0, degree = graph->neighbours(graph, node, adjacent); i < degree; i++)
        lowest = adjacent[i] >= graph->nodes ? CUBE_MIN(lowest, adjacent[i]) : lowest;
    return lowest;
}

/* Positions the nodes cluster by cluster, wrapping long rows. Returns the maximum coordinates. */
static cs_point2d position_nodes(cube_scope *scope, const cube_graph *graph, cube_node *adjacent,
                                 cs_point2d *at)
{
    cs_keyed_array nodes = {};
    for (cube_node node = 0; node < graph->nodes; node++)
        *CUBE_APPEND(scope, nodes) = (cs_keyed){get_cluster(graph, node, adjacent), node};
    cs_sort(scope, &nodes, &(cs_keyed_array){});
    size_t rows = 1 + (size_t)(graph->nodes - 1) / MAX_IN_A_ROW;
    cs_point2d corner = {};
    for (size_t first = 0, end = 0; first < nodes.count; first = end) {
        while (end < nodes.count && nodes.at[end].key == nodes.at[first].key)
            end++;
        size_t columns = 1 + (end - first - 1) / rows;
        double left = first ? corner.x + 1.4 : 0;
        for (size_t i = 0; i < end - first; i++) {
            size_t row = i / columns;
            cs_point2d point = {left + (double)(i % columns) + (row % 2 ? 0.5 : 0), (double)row};
            at[nodes.at[first + i].value] = point;
            corner = (cs_point2d){fmax(corner.x, point.x), fmax(corner.y, point.y)};
        }
    }
    return corner;
}

/* In a product, each dimension's switches have a level of their own. Otherwise a switch's is its hops from
 * the nodes. nullptr if an edge joins switches of one level, which would make levels misleading. */
static uint32_t *find_levels(cube_scope *scope, const cube_graph *graph, cube_node *adjacent)
{
    uint32_t *level = cs_compute_hop_distances(scope, graph, 0, graph->nodes);
    uint32_t dimension = CUBE_NONE;
    for (cube_node vertex = graph->nodes; vertex < cube_vertices(graph); vertex++) {
        uint32_t degree = graph->neighbours(graph, vertex, adjacent);
        for (uint32_t i = 0; i < degree; i++)
            if (level[adjacent[i]] == level[vertex])
                return nullptr;
        if (graph->family == CUBE_PRODUCT) {
            uint32_t edge_dimension = cs_get_edge_dimension(graph, vertex, adjacent[0]);
            level[vertex] = level[vertex - 1] + (edge_dimension != dimension);
            dimension = edge_dimension;
        }
    }
    return level;
}

bool cs_layout_levels(cube_scope *scope, const cube_graph *graph, cs_point2d *at)
{
    cube_node *adjacent = CUBE_NEW(scope, cube_node, cube_most_neighbours(graph));
    const uint32_t *level = find_levels(scope, graph, adjacent);
    if (!level)
        return false;
    cs_point2d corner = position_nodes(scope, graph, adjacent, at);
    double level_spacing = fmax(2, corner.x / 9);
    /* A product's first switches go below the nodes, out of the way of the links to the others. */
    uint32_t below = graph->family == CUBE_PRODUCT && level[cube_vertices(graph) - 1] > 1;
    for (uint32_t l = 1;; l++) {
        cs_keyed_array row = {}; /* keyed by the mean x of their neighbours on lower levels */
        for (cube_node vertex = graph->nodes; vertex < cube_vertices(graph); vertex++) {
            cs_point2d sum = {};
            for (uint32_t i = 0, degree = level[vertex] == l ? graph->neighbours(graph, vertex, adjacent) : 0;
                 i < degree; i++)
                sum = level[adjacent[i]] < l
                          ? (cs_point2d){sum.x + at[adjacent[i]].x - corner.x / 2, sum.y + 1}
                          : sum;
            if (sum.y > 0)
                *CUBE_APPEND(scope, row) =
                    (cs_keyed){(uint64_t)llround((sum.x / sum.y + (double)graph->edges) * 64), vertex};
        }
        if (!row.count)
            return true;
        cs_sort(scope, &row, &(cs_keyed_array){});
        double pitch = fmax(1.2, (corner.x + 1.4) / (double)row.count);
        for (size_t i = 0; i < row.count; i++)
            at[row.at[i].value] =
                (cs_point2d){corner.x / 2 + pitch * ((double)i - (double)(row.count - 1) / 2),
                             l == below ? corner.y + 2 : -level_spacing * (l - below)};
    }
}

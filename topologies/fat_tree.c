/* Extended generalised fat trees (Öhring, Ibel, Das and Kumar, 1995), and the lone switch.
 *
 * The nodes are level 0 and the leaves level 1. A vertex of level l belongs to a subtree: the nodes that
 * agree in every digit from l up. Each subtree has `width` vertices on top, and each of those reaches all its
 * nodes. */
#include "plugin/builtin_api.h"

#include <cubesim/topology.h>

typedef struct fat_tree {
    uint32_t parents[CUBE_MAX_DIMENSIONS + 1]; /* of a vertex of each level */
    uint32_t width[CUBE_MAX_DIMENSIONS + 1];   /* the product of the lower levels' parents */
    cube_node first[CUBE_MAX_DIMENSIONS + 2];  /* each level's first vertex */
} fat_tree;

typedef struct tree_position {
    uint32_t level, subtree, position;
} tree_position;

static tree_position locate_vertex(const fat_tree *self, cube_node vertex)
{
    uint32_t level = 0;
    while (vertex >= self->first[level + 1])
        level++;
    uint32_t index = vertex - self->first[level];
    uint32_t width = self->width[level];
    return width == 1 ? (tree_position){level, index, 0}
                      : (tree_position){level, index / width, index % width};
}

static cube_node get_parent(const cube_graph *graph, tree_position at, uint32_t parent_index)
{
    const fat_tree *self = graph->data;
    uint32_t subtree = cube_above(graph->shape, at.subtree * graph->shape->stride[at.level], at.level + 1);
    return self->first[at.level + 1] + subtree * self->width[at.level + 1] +
           parent_index * self->width[at.level] + at.position;
}

/* The child on top of one of the next lower level's subtrees. */
static cube_node get_child(const fat_tree *self, tree_position at, uint32_t subtree)
{
    uint32_t width = self->width[at.level - 1];
    return self->first[at.level - 1] + (width == 1 ? subtree : subtree * width + at.position % width);
}

static uint32_t list_parents(const cube_graph *graph, tree_position at, cube_node *out)
{
    const fat_tree *self = graph->data;
    uint32_t count = self->parents[at.level];
    cube_node first = count ? get_parent(graph, at, 0) : 0;
    for (uint32_t i = 0; i < count; i++)
        out[i] = first + i * self->width[at.level];
    return count;
}

static uint32_t list_neighbours(const cube_graph *graph, cube_node vertex, cube_node *out)
{
    const fat_tree *self = graph->data;
    tree_position at = locate_vertex(self, vertex);
    uint32_t children = at.level ? graph->shape->radix[at.level - 1] : 0;
    cube_node first = children ? get_child(self, at, at.subtree * children) : 0;
    for (uint32_t i = 0; i < children; i++)
        out[i] = first + i * self->width[at.level - 1];
    return children + list_parents(graph, at, out + children);
}

static bool is_above(const cube_graph *graph, tree_position at, cube_node node)
{
    return cube_above(graph->shape, node, at.level) == at.subtree;
}

/* The choice of parent spreads the destinations evenly over each level: "destination mod k" routing. */
static cube_node get_next_hop(const cube_graph *graph, cube_node vertex, cube_node destination)
{
    const fat_tree *self = graph->data;
    tree_position at = locate_vertex(self, vertex);
    if (is_above(graph, at, destination))
        return get_child(self, at, cube_above(graph->shape, destination, at.level - 1));
    return get_parent(graph, at,
                      at.level ? destination / self->width[at.level] % self->parents[at.level] : 0);
}

static uint32_t list_nearer(const cube_graph *graph, cube_node vertex, cube_node destination, cube_node *out)
{
    tree_position at = locate_vertex(graph->data, vertex);
    if (!is_above(graph, at, destination))
        return list_parents(graph, at, out);
    *out = get_next_hop(graph, vertex, destination);
    return 1;
}

static uint32_t get_distance(const cube_graph *graph, cube_node from, cube_node to)
{
    const cube_shape *shape = graph->shape;
    tree_position at = locate_vertex(graph->data, from);
    uint32_t top = at.level;
    while (cube_above(shape, at.subtree * shape->stride[at.level], top) != cube_above(shape, to, top))
        top++;
    return 2 * top - at.level;
}

static cube_node find_farthest(const cube_graph *graph, cube_node from)
{
    for (uint32_t d = 0; d < graph->shape->dimensions; d++)
        from = cube_along(graph->shape, from, d, graph->shape->radix[d] - 1);
    return from;
}

static uint32_t get_dimension(const cube_graph *graph, cube_node a, cube_node b)
{
    return locate_vertex(graph->data, CUBE_MIN(a, b)).level;
}

/* A route climbs through the positions of its destination modulo each level's width, so those move too. */
static cube_node shift_switch(const cube_graph *graph, cube_node vertex, cube_node distance)
{
    const fat_tree *self = graph->data;
    const cube_shape *shape = graph->shape;
    tree_position at = locate_vertex(self, vertex);
    uint32_t width = self->width[at.level];
    cube_node first_node = cube_wrap(at.subtree * shape->stride[at.level], distance, graph->nodes);
    return self->first[at.level] + cube_above(shape, first_node, at.level) * width +
           (at.position + distance) % width;
}

/* Leaves, aggregation switches and spines are each counted from 0. */
static const char *format_switch_name(cube_scope *scope, const cube_graph *graph, uint32_t index)
{
    const fat_tree *self = graph->data;
    cube_node vertex = graph->nodes + index;
    uint32_t level = locate_vertex(self, vertex).level;
    if (level == 1)
        return cube_format(scope, "leaf%u", index);
    if (level == graph->shape->dimensions)
        return cube_format(scope, "spine%u", vertex - self->first[level]);
    return cube_format(scope, "agg%u", vertex - self->first[2]);
}

static void add_level(cube_scope *scope, cube_graph *graph, fat_tree *self, uint32_t level, int64_t parents)
{
    const cube_shape *shape = graph->shape;
    uint64_t width = (uint64_t)self->width[level - 1] * self->parents[level - 1];
    uint64_t switches = graph->nodes / shape->stride[level] * width;
    if (switches + graph->switches > CUBE_MAX_NODES)
        cube_fail(scope, CUBE_SKIPPED,
                  "this fat tree would have more than the limit of %d switches; lower its uplinks",
                  CUBE_MAX_NODES);
    uint32_t children = shape->radix[level - 1];
    self->parents[level] = (uint32_t)parents;
    self->width[level] = (uint32_t)width;
    graph->switches += (cube_node)switches;
    self->first[level + 1] = cube_vertices(graph);
    graph->switch_ports = CUBE_MAX(graph->switch_ports, children + self->parents[level]);
    graph->edges += switches * children;
    graph->diameter = children > 1 ? 2 * level : graph->diameter;
    graph->distance_sum += 2.0 * level * graph->nodes * (shape->stride[level] - shape->stride[level - 1]);
}

/* Without `uplinks`, each switch has as many parents as children. */
static void describe_fat_tree(cube_scope *scope, cube_graph *graph, const cube_shape *shape,
                              const int64_t *uplinks)
{
    fat_tree *self = CUBE_NEW(scope, fat_tree, 1);
    self->parents[0] = self->width[0] = 1;
    self->first[1] = shape->nodes;
    *graph = (cube_graph){
        .nodes = shape->nodes,
        .degree = 1,
        .neighbours = list_neighbours,
        .data = self,
        .shape = shape,
        .family = CUBE_FAT_TREE,
        .next_hop = get_next_hop,
        .distance = get_distance,
        .farthest = find_farthest,
        .nearer = list_nearer,
        .routes_verified = true,
        .link_dimensions = shape->dimensions,
        .dimension_of = get_dimension,
        .switch_name = shape->dimensions > 1 ? format_switch_name : nullptr,
        .shift_switch = shift_switch,
    };
    for (uint32_t level = 1; level < shape->dimensions; level++)
        add_level(scope, graph, self, level, uplinks ? uplinks[level - 1] : shape->radix[level - 1]);
    add_level(scope, graph, self, shape->dimensions, 0);
    /* Otherwise the destinations that wrap round would break the pattern of the routes. */
    uint32_t spine_count = self->width[shape->dimensions];
    if (spine_count && graph->nodes % spine_count == 0)
        graph->period = shape->stride[cube_get_outermost_dimension(shape)];
}

static void build_fat_tree(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    const cube_shape *shape = cs_get_given_shape(scope, point);
    size_t count = 0;
    const int64_t *uplinks = cube_given(point, "uplinks") ? cube_list(point, "uplinks", &count) : nullptr;
    if (uplinks && count + 1 != shape->dimensions)
        cube_fail(scope, CUBE_SKIPPED,
                  "uplinks=%s does not fit shape=%s, which needs %u number%s: one for each level of switches "
                  "but the top",
                  cube_string(point, "uplinks"), cube_string(point, "shape"), shape->dimensions - 1,
                  shape->dimensions == 2 ? "" : "s");
    describe_fat_tree(scope, graph, shape, uplinks);
}

static void build_switch(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    cube_shape *shape = cube_shape_new(scope);
    cube_shape_extend(scope, shape, cube_integer(point, "nodes"));
    describe_fat_tree(scope, graph, shape, nullptr);
}

static const cube_key keys[] = {
    {"shape", CUBE_KEY_SHAPE,
     .help = "nodes on a leaf x leaves in a pod x pods, to any depth; * is every factorisation of nodes",
     .least = 1, .ordered_sides = CUBE_MAX_DIMENSIONS, .has_switches = true},
    {"uplinks", CUBE_KEY_SHAPE,
     .help = "each level's links upwards from a switch, as in 16x8; as many as go down, unless given",
     .least = 1, .most = CUBE_MAX_NODES},
    {0},
};

static const cube_key switch_keys[] = {{"nodes", .type = CUBE_KEY_INTEGER, .has_switches = true}, {0}};

const cube_topology cs_switch = {"switch", "all nodes hang on one switch", switch_keys, build_switch};
const cube_topology cs_fat_tree = {"fat-tree", "levels of switches, also called a folded Clos network", keys,
                                   build_fat_tree};

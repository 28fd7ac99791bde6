/* Complete trees, numbered level by level from the root 0. */
#include <cubesim/topology.h>

typedef struct tree {
    uint32_t arity, first_leaf;
} tree;

static cube_node get_parent(const cube_graph *graph, cube_node node)
{
    return (node - 1) / ((const tree *)graph->data)->arity;
}

static uint32_t list_neighbours(const cube_graph *graph, cube_node node, cube_node *out)
{
    const tree *self = graph->data;
    uint32_t count = 0;
    if (node > 0)
        out[count++] = get_parent(graph, node);
    for (uint32_t i = 1; node < self->first_leaf && i <= self->arity; i++)
        out[count++] = node * self->arity + i;
    return count;
}

static cube_node get_next_hop(const cube_graph *graph, cube_node at, cube_node destination)
{
    while (destination > at) {
        cube_node ancestor = get_parent(graph, destination);
        if (ancestor == at)
            return destination;
        destination = ancestor;
    }
    return get_parent(graph, at);
}

static uint32_t get_distance(const cube_graph *graph, cube_node from, cube_node to)
{
    uint32_t hops = 0;
    for (; from != to; hops++) {
        cube_node *deeper = from > to ? &from : &to;
        *deeper = get_parent(graph, *deeper);
    }
    return hops;
}

static cube_node find_farthest(const cube_graph *graph, cube_node from)
{
    cube_node first = ((const tree *)graph->data)->first_leaf;
    cube_node last = graph->nodes - 1;
    return get_distance(graph, from, first) > get_distance(graph, from, last) ? first : last;
}

static void build_tree(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    int64_t arity = cube_integer(point, "arity");
    /* A schedule file sets the number of nodes, which is enough. */
    bool by_nodes = !cube_given(point, "depth") && cube_given(point, "nodes");
    int64_t depth = 0;
    int64_t nodes = 1;
    int64_t leaves = 1;
    for (; by_nodes ? nodes < cube_integer(point, "nodes") : depth < cube_integer(point, "depth"); depth++) {
        nodes += leaves *= arity;
        if (nodes > CUBE_MAX_NODES)
            cube_fail(scope, CUBE_SKIPPED, "this tree would have more than the limit of %d nodes",
                      CUBE_MAX_NODES);
    }
    cube_set_derived_value(point, "depth", depth);
    tree *self = CUBE_NEW(scope, tree, 1);
    *self = (tree){(uint32_t)arity, (uint32_t)(nodes - leaves)};
    *graph = (cube_graph){
        .nodes = (cube_node)nodes,
        .degree = depth == 0 ? 0 : (uint32_t)arity + (depth > 1),
        .neighbours = list_neighbours,
        .data = self,
        .family = CUBE_TREE,
        .next_hop = get_next_hop,
        .distance = get_distance,
        .farthest = find_farthest,
        .routes_verified = true,
        .edges = (uint64_t)nodes - 1,
        .diameter = 2 * (uint32_t)depth,
    };
    /* Each edge lies on the path between every node below it and every node elsewhere. */
    for (int64_t below = 1, edges = leaves; below < nodes; below = below * arity + 1, edges /= arity)
        graph->distance_sum += 2.0 * (double)edges * (double)(below * (nodes - below));
}

static const cube_key keys[] = {
    {"arity", CUBE_KEY_INTEGER, "2", "children of each inner node", .least = 2, .most = CUBE_MAX_NODES},
    {"depth", CUBE_KEY_INTEGER, .help = "levels under the root"},
    {0},
};

const cube_topology cs_tree = {"tree", "a complete tree, numbered level by level from the root 0", keys,
                               build_tree};

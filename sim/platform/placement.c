#include "platform/placement.h"
#include "util/random.h"
#include "util/shape.h"

#include <inttypes.h>
#include <string.h>

const char *cs_check_placement_policy(const cube_graph *graph, cs_placement_policy policy)
{
    bool has_digits = graph->shape || (graph->nodes & (graph->nodes - 1)) == 0;
    return policy == CS_GRAY_PLACEMENT && !has_digits
               ? "placement=gray needs a network with a shape, or a power of 2 of nodes"
               : nullptr;
}

/* The reflected Gray code: each value of a digit runs through the lower ones in the opposite direction. */
static cube_node *list_gray_code(cube_scope *scope, const cube_graph *graph)
{
    const cube_shape *shape = graph->shape ? graph->shape : cs_create_power_shape(scope, 2, graph->nodes);
    cube_node *code = CUBE_NEW(scope, cube_node, graph->nodes);
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t stride = shape->stride[d];
        for (uint32_t digit = 1; digit < shape->radix[d]; digit++)
            for (uint32_t i = 0; i < stride; i++)
                code[digit * stride + i] = digit * stride + code[digit % 2 ? stride - 1 - i : i];
    }
    return code;
}

static void place_listed(cube_scope *scope, const cs_network *network, const int64_t *nodes,
                         cs_placement *placement)
{
    cube_node node_count = network->graph->nodes;
    for (uint32_t rank = 0; rank < placement->ranks; rank++) {
        int64_t node = nodes[rank];
        if (node >= node_count || placement->rank_of[node] != CUBE_NONE)
            cube_fail(scope, CUBE_SKIPPED,
                      "placement names node %" PRId64 " %s; it may list each of 0 to %u once", node,
                      node >= node_count ? "out of range" : "twice", node_count - 1);
        if (cs_is_down(network, (cube_node)node))
            cube_fail(scope, CUBE_SKIPPED, "placement names node %" PRId64 ", which is down", node);
        placement->node_of[rank] = (cube_node)node;
        placement->rank_of[node] = rank;
    }
}

static void place_in_order(const cs_network *network, cs_placement *placement)
{
    for (uint32_t rank = 0, node = 0; rank < placement->ranks; node++)
        if (!cs_is_down(network, node))
            placement->node_of[rank++] = node;
}

/* Puts the nodes that have ranks in the order of the Gray code. */
static void reorder_by_gray_code(cube_scope *scope, const cs_network *network, cs_placement *placement)
{
    cube_node *code = list_gray_code(scope, network->graph);
    cube_node last = placement->node_of[placement->ranks - 1];
    for (uint32_t rank = 0, i = 0; rank < placement->ranks; i++)
        if (code[i] <= last && !cs_is_down(network, code[i]))
            placement->node_of[rank++] = code[i];
    cube_release(scope, code);
}

cs_placement cs_place_ranks(cube_scope *scope, const cs_network *network, const cs_allocation *allocation,
                            uint64_t seed)
{
    uint32_t rank_count = allocation->rank_count;
    cs_placement identity = {.ranks = rank_count};
    if (allocation->policy == CS_IDENTITY_PLACEMENT && !network->down)
        return identity;
    cube_node vertex_count = cube_vertices(network->graph);
    cs_placement placement = {.node_of = CUBE_NEW(scope, cube_node, rank_count),
                              .rank_of = CUBE_NEW(scope, uint32_t, vertex_count),
                              .ranks = rank_count};
    memset(placement.rank_of, 0xFF, vertex_count * sizeof *placement.rank_of);
    if (allocation->policy == CS_LISTED_PLACEMENT)
        place_listed(scope, network, allocation->nodes, &placement);
    else
        place_in_order(network, &placement);
    if (allocation->policy == CS_GRAY_PLACEMENT)
        reorder_by_gray_code(scope, network, &placement);
    if (allocation->policy == CS_RANDOM_PLACEMENT)
        cs_shuffle_items(cs_create_random(scope, seed, "placement"), placement.node_of, rank_count,
                         sizeof(cube_node));
    bool is_identity = true;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        placement.rank_of[placement.node_of[rank]] = rank;
        is_identity &= placement.node_of[rank] == rank;
    }
    return is_identity ? identity : placement;
}

#include "platform/platform.h"
#include "platform/failures.h"

#include <inttypes.h>

uint32_t cs_get_server_size(const cube_graph *graph, bool has_dimension_costs)
{
    const cube_shape *shape = graph->shape;
    if (graph->server_size || !shape)
        return graph->server_size;
    uint32_t d = 0;
    while (!has_dimension_costs && d + 1 < shape->dimensions && shape->radix[d] == 1)
        d++;
    /* shape=1x4 is four servers of one node, as there is no further side to join servers by. */
    return shape->stride[d + 1] < shape->nodes ? shape->radix[d] : shape->stride[shape->dimensions > 0];
}

static void fail_random_nodes(cs_network *network, const cs_platform *platform)
{
    size_t protected_count = platform->protected_nodes.count;
    if (platform->failed_node_count + CUBE_MAX(protected_count, 1) > network->living)
        cube_fail(network->scope, CUBE_SKIPPED,
                  "failed_nodes=%" PRIu64 " leaves the network without %s; it has %u",
                  platform->failed_node_count,
                  protected_count ? "enough nodes for the placement and the nodes that are named" : "nodes",
                  network->living);
    cs_fail_nodes(network, (cube_node)platform->failed_node_count, &platform->protected_nodes);
}

cs_network *cs_draw_network(cube_scope *scope, const cs_platform *platform, uint64_t seed)
{
    cs_network *network = cs_network_new(scope, platform->graph, platform->default_costs,
                                         platform->link_rules, platform->link_rule_count);
    network->routing = platform->routing;
    network->seed = seed;
    for (size_t i = 0; i < platform->down_vertex_count; i++)
        cs_take_down(network, (cube_node)platform->down_vertices[i]);
    if (network->living == 0)
        cube_fail(scope, CUBE_SKIPPED, "down leaves the network without nodes");
    if (platform->failed_node_count)
        fail_random_nodes(network, platform);
    return network;
}

#include "platform/failures.h"
#include "platform/graph.h"
#include "platform/search.h"
#include "util/random.h"

#include <inttypes.h>

static void mark_down(cs_network *network, cube_node vertex)
{
    network->living -= vertex < network->graph->nodes && !network->down[vertex];
    network->down[vertex] = true;
}

static bool has_only_dead_switches(const cs_network *network, cube_node node)
{
    const cube_graph *graph = network->graph;
    uint32_t count = graph->neighbours(graph, node, network->neighbours);
    while (count && network->neighbours[count - 1] >= graph->nodes &&
           network->down[network->neighbours[count - 1]])
        count--;
    return count == 0;
}

void cs_take_down(cs_network *network, cube_node vertex)
{
    const cube_graph *graph = network->graph;
    if (!network->down)
        network->down = CUBE_NEW(network->scope, bool, cube_vertices(graph));
    mark_down(network, vertex);
    cube_node *neighbours =
        CUBE_NEW(network->scope, cube_node, vertex < graph->nodes ? graph->degree : graph->switch_ports);
    for (uint32_t i = 0, count = graph->neighbours(graph, vertex, neighbours); i < count; i++) {
        cs_fail_edge(network, vertex, neighbours[i]);
        if (vertex >= graph->nodes && neighbours[i] < graph->nodes &&
            has_only_dead_switches(network, neighbours[i]))
            mark_down(network, neighbours[i]);
    }
    cube_release(network->scope, neighbours);
    cube_poll(network->scope, 0);
}

void cs_fail_nodes(cs_network *network, cube_node count, const cs_map *excluded)
{
    cs_random *random = cs_create_random(network->scope, network->seed, "failed nodes");
    for (cube_node living_target = network->living - count; network->living > living_target;) {
        cube_node node = cs_draw_below(random, network->graph->nodes);
        if (!cs_is_down(network, node) && !cs_map_get(excluded, node))
            cs_take_down(network, node);
    }
}

/* Whether a vertex is a node with one cable, on a network with switches. To fail that cable would only cut
 * the node off, so it is not drawn. */
static bool has_one_cable(const cs_network *network, cube_node vertex)
{
    const cube_graph *graph = network->graph;
    return graph->switches && vertex < graph->nodes &&
           graph->neighbours(graph, vertex, network->neighbours) == 1;
}

/* Draws a port among all that the nodes and switches could have, and fails its edge if it has one. That makes
 * every edge equally likely. Returns the count of edges visited. */
static uint32_t try_to_fail_edge(cs_network *network, cs_random *random)
{
    const cube_graph *graph = network->graph;
    double node_ports = (double)graph->nodes * graph->degree;
    double all_ports = node_ports + (double)graph->switches * graph->switch_ports;
    bool on_node = !graph->switches || cs_draw_below(random, 1U << 31) < node_ports / all_ports * (1U << 31);
    cube_node vertex =
        on_node ? cs_draw_below(random, graph->nodes) : graph->nodes + cs_draw_below(random, graph->switches);
    uint32_t port = cs_draw_below(random, on_node ? graph->degree : graph->switch_ports);
    uint32_t count = graph->neighbours(graph, vertex, network->neighbours);
    cube_node other = port < count ? network->neighbours[port] : CUBE_NONE;
    if (other != CUBE_NONE && !has_one_cable(network, vertex) && !has_one_cable(network, other))
        cs_fail_edge(network, vertex, other);
    return count;
}

static void check_connected(const cs_network *network)
{
    cube_scope *scope = network->scope;
    cube_node first = 0;
    while (cs_is_down(network, first))
        first++;
    uint32_t *distances = CUBE_NEW(scope, uint32_t, cube_vertices(network->graph));
    cube_node last = cs_search_distances(network, first, distances);
    if (distances[last] == CUBE_NONE)
        cube_fail(scope, CUBE_CUT, "the %s cut the network in two: node %s cannot reach node %s",
                  network->down ? "failures" : "failed links",
                  cs_format_vertex_name(scope, network->graph, first),
                  cs_format_vertex_name(scope, network->graph, last));
    cube_release(scope, distances);
}

void cs_fail_links(cs_network *network, uint64_t count, uint64_t seed)
{
    const cube_graph *graph = network->graph;
    uint64_t total = network->failed.count + count;
    if (total == 0)
        return;
    uint64_t eligible_count = graph->edges - network->failed.count;
    for (cube_node node = 0; count && graph->switches && node < graph->nodes; node++)
        eligible_count -= has_one_cable(network, node) && !cs_has_failed(network, node, *network->neighbours);
    if (count > eligible_count)
        cube_fail(network->scope, CUBE_SKIPPED,
                  "failed_links=%" PRIu64 " is more than the %" PRIu64 " edges that can fail%s", count,
                  eligible_count,
                  graph->switches ? "; to lose nodes that have one cable, use failed_nodes" : "");
    cs_random *random = cs_create_random(network->scope, seed, "failed links");
    for (uint64_t work = 0; network->failed.count < total;)
        cs_count_edges(network->scope, &work, 1 + (uint64_t)try_to_fail_edge(network, random));
    check_connected(network);
}

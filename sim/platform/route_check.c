#include "platform/route_check.h"

/* Above this degree, the topology's `adjacent` replaces its list of neighbours. */
constexpr uint32_t MAX_LISTED_DEGREE = 256;

typedef struct cs_route_checker {
    cube_node *neighbours;       /* a buffer of its own, as the hops may be in the network's */
    cube_node *listed_by;        /* for each vertex, 1 + the last vertex that listed it as a neighbour */
    cube_node *last_destination; /* for each source, 1 + the destination of its last valid route */
} cs_route_checker;

static cs_route_checker *get_checker(const cs_network *network)
{
    if (!network->cache->checker) {
        cube_scope *scope = network->scope;
        cube_node vertex_count = cube_vertices(network->graph);
        cs_route_checker *checker = CUBE_NEW(scope, cs_route_checker, 1);
        *checker = (cs_route_checker){CUBE_NEW(scope, cube_node, cube_most_neighbours(network->graph)),
                                      CUBE_NEW(scope, cube_node, vertex_count),
                                      CUBE_NEW(scope, cube_node, vertex_count)};
        network->cache->checker = checker;
    }
    return network->cache->checker;
}

void cs_fail_invalid_route(const cs_network *network, cube_node at, cube_node destination)
{
    cube_fail(network->scope, CUBE_ERROR, "the topology's route from vertex %u to node %u never arrives", at,
              destination);
}

static bool is_neighbour(const cs_network *network, cube_node at, cube_node other)
{
    const cube_graph *graph = network->graph;
    if (other >= cube_vertices(graph) || other == at)
        return false;
    cs_route_checker *checker = get_checker(network);
    if (checker->listed_by[other] == at + 1)
        return true;
    if (graph->adjacent && graph->degree > MAX_LISTED_DEGREE && CUBE_MAX(at, other) < graph->nodes)
        return graph->adjacent(graph, at, other);
    uint32_t count = graph->neighbours(graph, at, checker->neighbours);
    for (uint32_t i = 0; i < count; i++)
        if (checker->neighbours[i] < cube_vertices(graph))
            checker->listed_by[checker->neighbours[i]] = at + 1;
    return checker->listed_by[other] == at + 1;
}

void cs_check_next_hops(const cs_network *network, cube_node at, cube_node destination, const cube_node *hops,
                        uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!is_neighbour(network, at, hops[i]))
            cube_fail(network->scope, CUBE_ERROR,
                      "the topology's route to node %u goes from vertex %u to vertex %u, which is not its "
                      "neighbour",
                      destination, at, hops[i]);
}

void cs_follow_own_route(const cs_network *network, cube_node from, cube_node to)
{
    const cube_graph *graph = network->graph;
    cube_node *last_destination = get_checker(network)->last_destination;
    for (cube_node at = from, hop_count = 0; at != to && last_destination[at] != to + 1; hop_count++) {
        if (hop_count == cube_vertices(graph))
            cs_fail_invalid_route(network, from, to);
        cube_node next = graph->next_hop(graph, at, to);
        cs_check_next_hops(network, at, to, &next, 1);
        at = next;
    }
    last_destination[from] = to + 1;
}

/* Computes the properties that a topology does not give. */
#include "platform/survey.h"
#include "platform/graph.h"
#include "platform/search.h"
#include "util/scope.h"

#include <string.h>

/* Edges visited before the diameter is abandoned: a few tenths of a second. */
constexpr double MAX_WORK = 1e8;

/* A graph that gives its own properties is checked at every point, so only for some milliseconds. */
constexpr uint64_t MAX_CHECKED_ARCS = 1 << 21;

/* Breadth-first searches from many nodes at once, a bit for each. */
constexpr uint32_t WORDS = 4;
constexpr uint32_t SOURCES = 64 * WORDS;
typedef uint64_t source_set __attribute__((vector_size(8 * WORDS), aligned(8)));

typedef struct multi_source_search {
    const cs_network *network;
    cube_node *active, *touched;
    bool *is_touched;
    source_set *seen, *frontier, *arriving;
    double work;
} multi_source_search;

/* Checks the lists of neighbours until it has read `max_arcs` entries, and returns how many it read. */
static uint64_t check_neighbour_lists(cube_scope *scope, const cube_graph *graph, const char *name,
                                      uint64_t max_arcs)
{
    cube_node vertices = cube_vertices(graph);
    cube_node *neighbours = CUBE_NEW(scope, cube_node, (size_t)cube_most_neighbours(graph) + vertices);
    cube_node *listed_by = CUBE_NEW(scope, cube_node, vertices); /* the last vertex to list each, plus 1 */
    uint64_t arcs = 0;
    uint64_t imbalance = 0;
    for (cube_node vertex = 0; vertex < vertices; vertex++) {
        if (arcs >= max_arcs)
            return arcs;
        uint32_t count = graph->neighbours(graph, vertex, neighbours);
        bool is_node = vertex < graph->nodes;
        const char *kind = is_node ? "node" : "the switch at vertex";
        uint32_t max_degree = is_node ? graph->degree : graph->switch_ports;
        if (count > max_degree)
            cube_fail(scope, CUBE_ERROR, "%s gives %s %u %u neighbours, but its %s is %u", name, kind, vertex,
                      count, is_node ? "degree" : "switch_ports", max_degree);
        for (const cube_node *other = neighbours; other < neighbours + count; other++) {
            if (*other >= vertices || *other == vertex)
                cube_fail(scope, CUBE_ERROR,
                          "%s gives %s %u the neighbour %u, which is itself or out of range", name, kind,
                          vertex, *other);
            if (listed_by[*other] == vertex + 1)
                cube_fail(
                    scope, CUBE_ERROR,
                    "%s gives %s %u the neighbour %u twice; list it once, and give a double link half the mu",
                    name, kind, vertex, *other);
            listed_by[*other] = vertex + 1;
            imbalance += cs_mix(cs_pair(vertex, *other)) - cs_mix(cs_pair(*other, vertex));
        }
        cs_count_edges(scope, &arcs, count);
    }
    if (imbalance)
        cube_fail(scope, CUBE_ERROR, "%s has an edge that only one of its two nodes lists", name);
    return arcs;
}

void cs_check_graph(cube_scope *scope, const cube_graph *graph, const char *name)
{
    cube_scope *work = cs_scope_child(scope);
    check_neighbour_lists(work, graph, name, MAX_CHECKED_ARCS);
    cs_scope_clear(work);
}

/* Advances every search by one hop. Returns the size of the new frontier, and adds the pairs of nodes newly
 * reached. */
static uint32_t advance_searches(multi_source_search *search, uint32_t active, uint64_t *pairs)
{
    const multi_source_search local = *search; /* a copy, which stores cannot alias */
    size_t touched = 0;
    size_t work = 4 * (size_t)active;
    for (uint32_t a = 0; a < active; a++) {
        source_set frontier = local.frontier[local.active[a]];
        for (cs_span next = cs_get_neighbours(local.network, local.active[a]); next.at < next.end;
             next.at++, work++) {
            cube_node node = local.touched[touched] = *next.at;
            touched += !local.is_touched[node];
            local.is_touched[node] = true;
            local.arriving[node] |= frontier;
        }
    }
    search->work += (double)work;
    active = 0;
    for (size_t t = 0; t < touched; t++) {
        cube_node node = local.active[active] = local.touched[t];
        source_set new_sources = local.frontier[node] = local.arriving[node] & ~local.seen[node];
        local.seen[node] |= new_sources;
        local.arriving[node] = (source_set){0};
        local.is_touched[node] = false;
        uint64_t reached = 0;
        for (size_t word = 0; word < WORDS; word++)
            reached += (uint64_t)__builtin_popcountll(new_sources[word]);
        *pairs += node < local.network->graph->nodes ? reached : 0;
        active += reached > 0;
    }
    return active;
}

static void measure_distances(const cs_network *network, cube_graph *graph)
{
    cube_scope *scope = network->scope;
    cube_node nodes = graph->nodes;
    cube_node vertices = cube_vertices(graph);
    graph->diameter = CUBE_NONE;
    if ((double)nodes / (double)SOURCES * (2 * (double)graph->edges + 4.0 * vertices) > MAX_WORK)
        return;
    multi_source_search search = {.network = network,
                                  .active = CUBE_NEW(scope, cube_node, vertices),
                                  .touched = CUBE_NEW(scope, cube_node, vertices + 1),
                                  .is_touched = CUBE_NEW(scope, bool, vertices),
                                  .seen = CUBE_NEW(scope, source_set, vertices),
                                  .frontier = CUBE_NEW(scope, source_set, vertices),
                                  .arriving = CUBE_NEW(scope, source_set, vertices)};
    uint32_t diameter = 0;
    double sum = 0;
    for (cube_node first = 0; first < nodes; first += SOURCES) {
        if (search.work * nodes > MAX_WORK * first)
            return;
        cube_poll(scope, 0);
        memset(search.seen, 0, vertices * sizeof *search.seen);
        uint32_t active = 0;
        for (; active < SOURCES && first + active < nodes; active++) {
            cube_node node = search.active[active] = first + active;
            search.seen[node][active / 64] = (uint64_t)1 << active % 64;
            search.frontier[node] = search.seen[node];
        }
        uint64_t pairs = 0;
        for (uint32_t hops = 1; (active = advance_searches(&search, active, &pairs)) > 0; hops++, pairs = 0) {
            sum += (double)pairs * hops;
            diameter = pairs ? CUBE_MAX(hops, diameter) : diameter;
        }
    }
    graph->diameter = diameter;
    graph->distance_sum = sum;
}

void cube_survey(cube_scope *scope, cube_graph *graph, const char *name)
{
    cube_scope *work = cs_scope_child(scope);
    if (graph->nodes == 0)
        cube_fail(scope, CUBE_REFUSED, "%s has no nodes, only switches", name);
    graph->edges = check_neighbour_lists(work, graph, name, UINT64_MAX) / 2;
    cs_network network = cs_make_bare_network(work, graph);
    uint32_t *distances = CUBE_NEW(work, uint32_t, cube_vertices(graph));
    cube_node last = cs_search_distances(&network, 0, distances);
    if (distances[last] == CUBE_NONE)
        cube_fail(scope, CUBE_REFUSED, "%s is not connected: node %s cannot reach node %s", name,
                  cs_format_vertex_name(work, graph, 0), cs_format_vertex_name(work, graph, last));
    measure_distances(&network, graph);
    cs_scope_clear(work);
}

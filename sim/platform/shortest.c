/* A destination with few sources is found by bidirectional search. Once such searches have cost as much as a
 * full one, it gets a table. The nodes whose only link goes to one switch share that switch's table. */
#include "platform/shortest.h"
#include "platform/graph.h"
#include "platform/route_check.h"
#include "platform/search.h"

#include <string.h>

/* A vertex's distance from the root of a search. Neighbours' distances differ by at most 1, so it is kept
 * modulo 3, in a byte that stays in the cache: 1, 2 or 3, and 0 where it is not known. */
typedef uint8_t distance_mark;
/* The mark of a node that a search of CS_SWITCH_PATHS must not enter. */
constexpr distance_mark BLOCKED = 4;

/* Stored neighbours take 8 bytes an edge. */
constexpr uint64_t MAX_STORED_EDGES = 1 << 26;

typedef struct breadth_first_search {
    distance_mark *marks;
    cube_node *reached;
    size_t count;
    size_t frontier; /* the index in `reached` of the last level */
} breadth_first_search;

/* The state of one cs_path_set. */
typedef struct cs_path_finder {
    cube_node blocked_count;      /* the vertices below it do not forward */
    const distance_mark **tables; /* for each destination */
    uint64_t *work_for;           /* the edges visited so far for each destination */
    uint64_t work;                /* and in total */
    breadth_first_search forward, backward;
    cube_node *source_switches; /* a buffer for list_nearest_switches */
} cs_path_finder;

static distance_mark increment_mark(distance_mark mark)
{
    return (distance_mark)(mark % 3 + 1);
}

static distance_mark decrement_mark(distance_mark mark)
{
    return mark == 1 ? 3 : (distance_mark)(mark - 1);
}

static bool is_distance(distance_mark mark)
{
    return mark && mark != BLOCKED;
}

static distance_mark *create_marks(const cs_network *network, const cs_path_finder *finder)
{
    return memset(CUBE_NEW(network->scope, distance_mark, cube_vertices(network->graph)), BLOCKED,
                  finder->blocked_count);
}

static void add_vertex(breadth_first_search *search, cube_node vertex, distance_mark mark)
{
    search->marks[vertex] = mark;
    search->reached[search->count++] = vertex;
}

/* Clears the last bidirectional search. */
static void reset_searches(cs_path_finder *finder)
{
    if (!finder->forward.count)
        return;
    const cube_node roots[] = {finder->forward.reached[0], finder->backward.reached[0]};
    breadth_first_search *const searches[] = {&finder->forward, &finder->backward};
    for (size_t i = 0; i < CUBE_COUNT(searches); i++) {
        breadth_first_search *search = searches[i];
        distance_mark *marks = search->marks;
        for (const cube_node *vertex = search->reached, *end = vertex + search->count; vertex < end; vertex++)
            marks[*vertex] = 0;
        for (size_t root = 0; root < CUBE_COUNT(roots); root++)
            marks[roots[root]] = roots[root] < finder->blocked_count ? BLOCKED : 0;
        search->count = search->frontier = 0;
    }
}

/* Adds one level. Whether a vertex is new is unpredictable, so the inner loop has no branch. */
static void expand_frontier(const cs_network *shared, cs_path_finder *finder, breadth_first_search *search)
{
    const cs_network network = *shared; /* local copies, as a store to a mark might alias anything */
    distance_mark *marks = search->marks;
    cube_node *reached = search->reached;
    size_t vertex_count = cube_vertices(network.graph);
    size_t level_end = search->count;
    size_t count = level_end;
    uint64_t work = finder->work;
    distance_mark mark = increment_mark(marks[reached[search->frontier]]);
    for (size_t i = search->frontier; i < level_end && count < vertex_count; i++) {
        cs_span next = cs_get_neighbours(&network, reached[i]);
        for (cs_count_edges(network.scope, &work, (uint64_t)(next.end - next.at)); next.at < next.end;
             next.at++) {
            cube_node vertex = reached[count] = *next.at;
            bool is_new = !marks[vertex];
            marks[vertex] |= (distance_mark)(mark & -is_new);
            count += is_new;
        }
    }
    search->frontier = level_end;
    search->count = count;
    finder->work = work;
}

static bool has_met(const breadth_first_search *search, const breadth_first_search *other)
{
    distance_mark any = 0;
    for (size_t i = search->frontier; i < search->count; i++)
        any |= other->marks[search->reached[i]];
    return any;
}

/* Extends the backward marks along every shortest path to the source, so that the candidates are those that a
 * table would give. The two searches met `hops` from the source. */
static void mark_back_to_source(const cs_network *network, cs_path_finder *finder, uint32_t hops)
{
    const breadth_first_search *forward = &finder->forward;
    breadth_first_search *backward = &finder->backward;
    size_t next = backward->count;
    for (size_t i = forward->frontier; i < forward->count; i++)
        if (backward->marks[forward->reached[i]])
            backward->reached[backward->count++] = forward->reached[i];
    for (; hops > 1; hops--) {
        for (size_t level_end = backward->count; next < level_end; next++) {
            cube_node vertex = backward->reached[next];
            cs_span back = cs_get_neighbours(network, vertex);
            cs_count_edges(network->scope, &finder->work, (uint64_t)(back.end - back.at));
            for (; back.at < back.end; back.at++)
                if (forward->marks[*back.at] == decrement_mark(forward->marks[vertex]) &&
                    !backward->marks[*back.at])
                    add_vertex(backward, *back.at, increment_mark(backward->marks[vertex]));
        }
    }
    /* Only the source is left. To find it from each of its neighbours would take the degree squared. */
    if (hops == 1)
        add_vertex(backward, forward->reached[0], increment_mark(backward->marks[backward->reached[next]]));
}

/* False if there is no path. */
static bool search_bidirectionally(const cs_network *network, cs_path_finder *finder, cube_node source,
                                   cube_node destination)
{
    breadth_first_search *forward = &finder->forward;
    breadth_first_search *backward = &finder->backward;
    forward->marks[destination] = backward->marks[source] = 0;
    add_vertex(forward, source, 1);
    add_vertex(backward, destination, 1);
    uint32_t hops = 0;
    for (bool met = false; !met;) {
        bool is_forward = forward->count - forward->frontier <= backward->count - backward->frontier;
        breadth_first_search *smaller = is_forward ? forward : backward;
        if (smaller->frontier == smaller->count)
            return false;
        expand_frontier(network, finder, smaller);
        hops += is_forward;
        met = has_met(smaller, is_forward ? backward : forward);
    }
    mark_back_to_source(network, finder, hops);
    return true;
}

static const distance_mark *build_table(const cs_network *network, cs_path_finder *finder, cube_node root)
{
    breadth_first_search search = {.marks = create_marks(network, finder),
                                   .reached = finder->backward.reached};
    for (add_vertex(&search, root, 1); search.frontier < search.count;)
        expand_frontier(network, finder, &search);
    return search.marks;
}

/* Saves later searches from computing neighbours and filtering out the failed links. */
static void store_neighbours(cs_network *network, cs_path_finder *finder)
{
    cube_node vertex_count = cube_vertices(network->graph);
    uint32_t *starts = CUBE_NEW(network->scope, uint32_t, (size_t)vertex_count + 1);
    cube_node *listed = CUBE_NEW(network->scope, cube_node, 1);
    size_t capacity = 1;
    for (cube_node vertex = 0; vertex < vertex_count; vertex++) {
        size_t required =
            CUBE_MAX(2 * network->graph->edges, starts[vertex]) + cube_most_neighbours(network->graph);
        listed = cube_grow(network->scope, listed, &capacity, required, sizeof *listed);
        uint32_t count = cs_list_neighbours(network, vertex, listed + starts[vertex]);
        starts[vertex + 1] = starts[vertex] + count;
        cs_count_edges(network->scope, &finder->work, count);
    }
    network->cache->starts = starts;
    network->cache->listed = listed;
}

static breadth_first_search create_search(const cs_network *network, const cs_path_finder *finder)
{
    /* The vertices on which the two searches meet are listed twice. */
    return (breadth_first_search){
        .marks = create_marks(network, finder),
        .reached = CUBE_NEW(network->scope, cube_node, 2 * (size_t)cube_vertices(network->graph))};
}

static cs_path_finder *get_finder(cs_network *network, cs_path_set paths)
{
    if (!network->cache->path_finders[paths]) {
        cs_path_finder *finder = CUBE_NEW(network->scope, cs_path_finder, 1);
        finder->blocked_count = paths == CS_SWITCH_PATHS ? network->graph->nodes : 0;
        finder->tables = CUBE_NEW(network->scope, const distance_mark *, cube_vertices(network->graph));
        finder->work_for = CUBE_NEW(network->scope, uint64_t, cube_vertices(network->graph));
        finder->forward = create_search(network, finder);
        finder->backward = create_search(network, finder);
        finder->source_switches = CUBE_NEW(network->scope, cube_node, network->graph->degree);
        network->cache->path_finders[paths] = finder;
    }
    return network->cache->path_finders[paths];
}

bool cs_has_table(const cs_network *network, cs_path_set paths, cube_node from, cube_node destination)
{
    const cs_path_finder *finder = network->cache->path_finders[paths];
    const distance_mark *table = finder ? finder->tables[destination] : nullptr;
    if (!table || table[from] != BLOCKED)
        return table && table[from];
    for (cs_span next = cs_get_neighbours(network, from); next.at < next.end; next.at++)
        if (is_distance(table[*next.at]))
            return true;
    return false;
}

/* False if the set has no path. */
static bool search_path_set(cs_network *network, cs_path_set paths, cube_node from, cube_node destination)
{
    const cube_graph *graph = network->graph;
    cs_path_finder *finder = get_finder(network, paths);
    if (!finder->tables[destination]) {
        reset_searches(finder);
        bool is_stored = network->cache->starts || (graph->starts && !network->damaged);
        if (!is_stored && finder->work > 2 * graph->edges && graph->edges <= MAX_STORED_EDGES)
            store_neighbours(network, finder);
        cube_node root = cs_get_access_point(network, destination);
        if (!finder->tables[root] && finder->work_for[root] > graph->edges)
            finder->tables[root] = build_table(network, finder, root);
        finder->tables[destination] = finder->tables[root];
        if (!finder->tables[root]) {
            uint64_t initial_work = finder->work;
            bool is_found = search_bidirectionally(network, finder, from, destination);
            finder->work_for[root] += finder->work - initial_work;
            return is_found;
        }
    }
    return cs_has_table(network, paths, from, destination);
}

cs_path_set cs_search_paths(cs_network *network, cube_node from, cube_node destination)
{
    if (cs_get_preferred_paths(network->graph) == CS_SWITCH_PATHS &&
        search_path_set(network, CS_SWITCH_PATHS, from, destination))
        return CS_SWITCH_PATHS;
    if (!search_path_set(network, CS_SURVIVING_PATHS, from, destination))
        cube_fail(network->scope, CUBE_CUT, "the network is cut in two: vertex %u cannot reach node %u", from,
                  destination);
    return CS_SURVIVING_PATHS;
}

static const distance_mark *get_marks(const cs_network *network, cs_path_set paths, cube_node destination)
{
    const cs_path_finder *finder = network->cache->path_finders[paths];
    return finder->tables[destination] ? finder->tables[destination] : finder->backward.marks;
}

/* In a table whose root is the destination's access switch, no neighbour of that switch is nearer. The next
 * hop is then the destination. */
static cube_node find_first_marked(const cs_network *network, const distance_mark *marks, cube_node at,
                                   cube_node destination)
{
    distance_mark expected = decrement_mark(marks[at]);
    for (cs_span next = cs_get_neighbours(network, at); next.at < next.end; next.at++)
        if (marks[*next.at] == expected)
            return *next.at;
    return destination;
}

static uint32_t count_hops(const cs_network *network, const distance_mark *marks, cube_node at,
                           cube_node destination)
{
    uint32_t hop_count = 0;
    for (; at != destination; hop_count++)
        at = find_first_marked(network, marks, at, destination);
    return hop_count;
}

/* A blocked source is not in the table. Its switches may lie at any distances, which marks cannot compare. */
static uint32_t list_nearest_switches(const cs_network *network, const distance_mark *marks, cube_node source,
                                      cube_node destination)
{
    cube_node *switches = network->cache->path_finders[CS_SWITCH_PATHS]->source_switches;
    uint32_t switch_count = 0;
    for (cs_span next = cs_get_neighbours(network, source); next.at < next.end; next.at++)
        if (is_distance(marks[*next.at]))
            switches[switch_count++] = *next.at;
    uint32_t count = 0;
    for (uint32_t i = 0, min_hops = UINT32_MAX; i < switch_count; i++) {
        uint32_t hops = switch_count > 1 ? count_hops(network, marks, switches[i], destination) : 0;
        count = hops < min_hops ? 0 : count;
        min_hops = CUBE_MIN(min_hops, hops);
        if (hops == min_hops)
            switches[count++] = switches[i];
    }
    memcpy(network->neighbours, switches, count * sizeof *switches);
    return count;
}

static uint32_t list_topology_hops(const cs_network *network, cube_node at, cube_node destination)
{
    uint32_t count = cs_list_graph_nearer(network->graph, at, destination, network->neighbours);
    if (count == 0)
        cs_fail_invalid_route(network, at, destination);
    if (!network->graph->routes_verified)
        cs_check_next_hops(network, at, destination, network->neighbours, count);
    return count;
}

uint32_t cs_list_nearer(const cs_network *network, cs_path_set paths, cube_node at, cube_node destination)
{
    if (paths == CS_TOPOLOGY_PATHS)
        return list_topology_hops(network, at, destination);
    const distance_mark *marks = get_marks(network, paths, destination);
    if (marks[at] == BLOCKED)
        return list_nearest_switches(network, marks, at, destination);
    distance_mark expected = decrement_mark(marks[at]);
    cube_node *out = network->neighbours;
    uint32_t count = 0;
    for (cs_span next = cs_get_neighbours(network, at); next.at < next.end; next.at++) {
        cube_node vertex = out[count] = *next.at;
        count += marks[vertex] == expected;
    }
    if (count == 0) /* see find_first_marked */
        out[count++] = destination;
    return count;
}

cube_node cs_find_first_nearer(const cs_network *network, cs_path_set paths, cube_node at,
                               cube_node destination)
{
    const distance_mark *marks = get_marks(network, paths, destination);
    if (marks[at] != BLOCKED)
        return find_first_marked(network, marks, at, destination);
    list_nearest_switches(network, marks, at, destination);
    return network->neighbours[0];
}

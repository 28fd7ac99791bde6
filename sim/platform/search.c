#include "platform/search.h"
#include "util/sort.h"

#include <math.h>
#include <string.h>

cube_node cs_search_distances(const cs_network *network, cube_node from, uint32_t *distances)
{
    cube_node nodes = network->graph->nodes;
    cube_node vertices = cube_vertices(network->graph);
    cube_node *queue = CUBE_NEW(network->scope, cube_node, vertices);
    memset(distances, 0xFF, vertices * sizeof *distances);
    distances[queue[0] = from] = 0;
    uint32_t queue_length = 1;
    uint64_t work = 0;
    for (uint32_t head = 0; head < queue_length && queue_length < vertices; head++) {
        cs_span next = cs_get_neighbours(network, queue[head]);
        for (cs_count_edges(network->scope, &work, (uint64_t)(next.end - next.at)); next.at < next.end;
             next.at++)
            if (distances[*next.at] == CUBE_NONE)
                distances[queue[queue_length++] = *next.at] = distances[queue[head]] + 1;
    }
    cube_node farthest = from;
    for (uint32_t i = queue_length; farthest == from && i-- > 0;)
        farthest = queue[i] < nodes ? queue[i] : from;
    for (cube_node node = 0; queue_length < vertices && node < nodes && distances[farthest] != CUBE_NONE;
         node++)
        if (distances[node] == CUBE_NONE && !cs_is_down(network, node))
            farthest = node;
    cube_release(network->scope, queue);
    return farthest;
}

typedef struct cs_rank_search {
    bool *seen; /* all false between calls */
    cube_node *reached;
    uint32_t *ranks;
    uint64_t work;
} cs_rank_search;

const uint32_t *cs_list_joined_ranks(cs_network *network, const cs_placement *placement, cube_node from,
                                     uint32_t *count)
{
    cube_scope *scope = network->scope;
    cube_node vertices = cube_vertices(network->graph);
    cs_rank_search *self = network->cache->rank_search;
    if (!self) {
        self = CUBE_NEW(scope, cs_rank_search, 1);
        *self = (cs_rank_search){CUBE_NEW(scope, bool, vertices), CUBE_NEW(scope, cube_node, vertices),
                                 CUBE_NEW(scope, uint32_t, network->graph->nodes), 0};
        network->cache->rank_search = self;
    }
    uint32_t reached = 1;
    uint32_t ranks = 0;
    self->seen[self->reached[0] = from] = true;
    for (uint32_t head = 0; head < reached && ranks + 1 < placement->ranks; head++) {
        if (head && cs_rank_of(placement, self->reached[head]) != CUBE_NONE)
            continue;
        cs_span next = cs_get_neighbours(network, self->reached[head]);
        for (cs_count_edges(scope, &self->work, (uint64_t)(next.end - next.at)); next.at < next.end;
             next.at++) {
            if (self->seen[*next.at])
                continue;
            self->seen[self->reached[reached++] = *next.at] = true;
            uint32_t rank = cs_rank_of(placement, *next.at);
            if (rank != CUBE_NONE)
                self->ranks[ranks++] = rank;
        }
    }
    while (reached)
        self->seen[self->reached[--reached]] = false;
    *count = ranks;
    return self->ranks;
}

double *cs_search_times(const cs_network *network, cube_node from, double packets)
{
    cube_scope *scope = network->scope;
    double *times = CUBE_NEW(scope, double, cube_vertices(network->graph));
    for (cube_node node = 0; node < cube_vertices(network->graph); node++)
        times[node] = node == from ? 0 : INFINITY;
    cs_keyed_array heap = {};
    cs_heap_push(scope, &heap, (cs_keyed){0, from});
    for (uint64_t work = 0; heap.count;) {
        cs_keyed nearest = cs_heap_pop(&heap);
        cube_node node = (cube_node)nearest.value;
        if (nearest.key != cs_real_key(times[node]))
            continue;
        uint32_t count = cs_list_neighbours(network, node, network->neighbours);
        cs_count_edges(scope, &work, count);
        for (uint32_t i = 0; i < count; i++) {
            cube_node next = network->neighbours[i];
            cube_link link = cs_get_link(network, node, next);
            double time = times[node] + cube_link_time(link, packets) + link.flight;
            if (time < times[next])
                cs_heap_push(scope, &heap, (cs_keyed){cs_real_key(times[next] = time), next});
        }
    }
    cube_release(scope, heap.at);
    return times;
}

static cube_node search_intact(cs_network *network, cube_node from)
{
    if (!network->cache->distances)
        network->cache->distances = CUBE_NEW(network->scope, uint32_t, cube_vertices(network->graph));
    cs_network intact = {.scope = network->scope,
                         .graph = network->graph,
                         .neighbours = network->neighbours,
                         .cache = &(cs_network_cache){}};
    network->cache->distances_from = from;
    return cs_search_distances(&intact, from, network->cache->distances);
}

uint32_t cs_distance(cs_network *network, cube_node from, cube_node to)
{
    if (network->graph->distance)
        return network->graph->distance(network->graph, from, to);
    if (!network->cache->distances || network->cache->distances_from != from)
        search_intact(network, from);
    return network->cache->distances[to];
}

cube_node cs_find_farthest(cs_network *network, cube_node from)
{
    const cube_graph *graph = network->graph;
    return graph->farthest ? graph->farthest(graph, from) : search_intact(network, from);
}

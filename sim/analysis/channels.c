/* The loads on a graph of channels, and its shortest paths, by Dijkstra's method. */
#include "util/sort.h"

#include <cubesim/balance.h>
#include <math.h>

cube_loads cube_loads_new(cube_scope *scope, const cube_channels *channels, uint32_t parts)
{
    double *weights = CUBE_NEW(scope, double, channels->links);
    for (uint32_t link = 0; link < channels->links; link++)
        weights[link] = 1;
    return (cube_loads){.weights = weights,
                        .channels = channels,
                        .parts = parts,
                        .busy = CUBE_NEW(scope, double, channels->links),
                        .prices = CUBE_NEW(scope, double, channels->links)};
}

void cube_reprice(cube_loads *loads, cube_pricing pricing)
{
    loads->pricing = pricing;
    for (uint32_t link = 0; link < loads->channels->links; link++)
        cube_load_link(loads, link, 0);
}

double cube_congestion(const cube_loads *loads)
{
    double max_load = 0;
    for (uint32_t link = 0; link < loads->channels->links; link++)
        max_load = CUBE_MAX(max_load, loads->busy[link]);
    return max_load;
}

typedef struct searcher {
    cube_search found; /* first, so that a cube_search is a searcher */
    cube_scope *scope;
    const cube_channels *channels;
    cs_keyed_array heap;
} searcher;

cube_search *cube_search_new(cube_scope *scope, const cube_channels *channels)
{
    searcher *self = CUBE_NEW(scope, searcher, 1);
    *self = (searcher){.found = {.distance = CUBE_NEW(scope, double, channels->vertices),
                                 .next = CUBE_NEW(scope, uint32_t, channels->vertices),
                                 .order = CUBE_NEW(scope, uint32_t, channels->vertices)},
                       .scope = scope,
                       .channels = channels};
    return &self->found;
}

void cube_search_to(cube_search *search, uint32_t destination, const double *lengths, double toll)
{
    searcher *self = (searcher *)search;
    const cube_channels *channels = self->channels;
    double *distance = search->distance;
    for (uint32_t vertex = 0; vertex < channels->vertices; vertex++)
        distance[vertex] = INFINITY;
    distance[destination] = 0;
    search->reached = 0;
    cs_heap_push(self->scope, &self->heap, (cs_keyed){0, destination});
    while (self->heap.count) {
        cs_keyed nearest = cs_heap_pop(&self->heap);
        uint32_t vertex = (uint32_t)nearest.value;
        if (nearest.key != cs_real_key(distance[vertex]))
            continue;
        search->order[search->reached++] = vertex;
        for (uint32_t c = channels->first[vertex]; c < channels->first[vertex + 1]; c++) {
            uint32_t from = channels->at[c].from;
            double sum = distance[vertex] + toll * channels->at[c].toll;
            if (sum >= distance[from])
                continue;
            sum += cube_channel_length(channels, c, lengths);
            if (sum < distance[from]) {
                distance[from] = sum;
                search->next[from] = c;
                cs_heap_push(self->scope, &self->heap, (cs_keyed){cs_real_key(sum), from});
            }
        }
    }
}

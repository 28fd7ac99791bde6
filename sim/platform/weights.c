#include "platform/weights.h"
#include "platform/route_check.h"

#include <math.h>
#include <string.h>

/* The cache is cleared when its keys and weights exceed this count. */
constexpr size_t MAX_CACHED_ITEMS = 1 << 18;
constexpr uint64_t EQUAL_WEIGHTS = UINT64_MAX;

typedef struct cs_weight_cache {
    cs_map offsets; /* by path set, vertex and destination: EQUAL_WEIGHTS, or 1 + an index into `weights` */
    CUBE_ARRAY(double) weights;
    cube_node *candidates, *branch_ends;
} cs_weight_cache;

static cs_weight_cache *get_cache(const cs_network *network)
{
    if (!network->cache->weights) {
        cs_weight_cache *cache = CUBE_NEW(network->scope, cs_weight_cache, 1);
        cache->candidates = CUBE_NEW(network->scope, cube_node, cube_most_neighbours(network->graph));
        cache->branch_ends = CUBE_NEW(network->scope, cube_node, cube_most_neighbours(network->graph));
        network->cache->weights = cache;
    }
    return network->cache->weights;
}

static double get_bandwidth(const cs_network *network, cube_node from, cube_node to)
{
    return network->cache->bandwidths[cs_get_link_class(network, from, to)];
}

static bool have_rejoined(const cube_node *branch_ends, uint32_t count)
{
    return memcmp(branch_ends, branch_ends + 1, (count - 1) * sizeof *branch_ends) == 0;
}

/* Extends all branches in lockstep, and writes their bandwidths. */
static void measure_branches(const cs_network *network, cs_path_set paths, const cs_position *position,
                             uint32_t count, double *bandwidths)
{
    const cs_weight_cache *cache = network->cache->weights;
    cube_node *ends = memcpy(cache->branch_ends, cache->candidates, count * sizeof *ends);
    for (uint32_t i = 0; i < count; i++)
        bandwidths[i] = get_bandwidth(network, position->at, ends[i]);
    bool has_forked = false;
    for (uint32_t depth = 0; !has_forked && !have_rejoined(ends, count); depth++) {
        for (uint32_t i = 0; i < count; i++) {
            if (depth == cube_vertices(network->graph) || ends[i] == position->destination)
                cs_fail_invalid_route(network, position->at, position->destination);
            uint32_t link_count = cs_list_nearer(network, paths, ends[i], position->destination);
            double sum = 0;
            for (uint32_t link = 0; link < link_count; link++)
                sum += get_bandwidth(network, ends[i], network->neighbours[link]);
            bandwidths[i] = fmin(bandwidths[i], sum);
            has_forked |= link_count > 1;
            ends[i] = network->neighbours[0];
        }
    }
}

/* Scales the largest bandwidth to 1, and returns whether all are equal. */
static bool normalize_weights(double *weights, uint32_t count)
{
    double max = 0;
    for (uint32_t i = 0; i < count; i++)
        max = fmax(max, weights[i]);
    bool are_equal = true;
    for (uint32_t i = 0; i < count; i++) {
        are_equal &= weights[i] == max;
        weights[i] = weights[i] == max ? 1 : weights[i] / max;
    }
    return are_equal;
}

/* Of the cache's `candidates`; nullptr if they are equal. */
static const double *get_weights(const cs_network *network, cs_path_set paths, const cs_position *position,
                                 uint32_t count)
{
    cs_weight_cache *cache = network->cache->weights;
    if (cache->offsets.count + cache->weights.count > MAX_CACHED_ITEMS) {
        cs_map_clear(network->scope, &cache->offsets);
        cache->weights.count = 0;
    }
    uint64_t key = (uint64_t)paths << 62 | cs_pair(position->at, position->destination);
    uint64_t *offset = cs_map_at(network->scope, &cache->offsets, key);
    if (!*offset) {
        size_t first = cache->weights.count;
        cache->weights.at = cube_grow(network->scope, cache->weights.at, &cache->weights.capacity,
                                      first + count, sizeof(double));
        measure_branches(network, paths, position, count, cache->weights.at + first);
        bool are_equal = normalize_weights(cache->weights.at + first, count);
        cache->weights.count += are_equal ? 0 : count;
        *offset = are_equal ? EQUAL_WEIGHTS : 1 + first;
    }
    return *offset == EQUAL_WEIGHTS ? nullptr : cache->weights.at + *offset - 1;
}

cs_next_hops cs_weigh_hops(cs_network *network, cs_path_set paths, cs_position position, uint32_t count)
{
    const cube_node *vertices =
        memcpy(get_cache(network)->candidates, network->neighbours, count * sizeof *vertices);
    return (cs_next_hops){.vertices = vertices,
                          .weights = get_weights(network, paths, &position, count),
                          .count = count,
                          .route = position.route};
}

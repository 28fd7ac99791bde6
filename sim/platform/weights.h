/* Next hops on shortest paths, weighted by bandwidth.
 *
 * A candidate's weight is the bandwidth of its branch: that of the slowest link from the present vertex to
 * where the branches rejoin, or to where the first of them forks. The links of a fork count with their sum.
 * So a fast link that feeds a slow one gets no extra traffic, a link that all branches share has no effect,
 * and equal bandwidths give equal weights. */
#ifndef CS_WEIGHTS_H
#define CS_WEIGHTS_H

#include "platform/router.h"
#include "platform/shortest.h"

/* The slow path of cs_list_weighted_hops, for the `count` candidates in the network's `neighbours`. */
cs_next_hops cs_weigh_hops(cs_network *network, cs_path_set paths, cs_position position, uint32_t count);

/* A weight is 0 only beside a branch of infinite bandwidth. */
static inline cs_next_hops cs_list_weighted_hops(cs_network *network, cs_path_set paths,
                                                 const cs_position *position)
{
    uint32_t count = cs_list_nearer(network, paths, position->at, position->destination);
    if (count > 1 && network->cache->bandwidths)
        return cs_weigh_hops(network, paths, *position, count);
    return (cs_next_hops){.vertices = network->neighbours, .count = count, .route = position->route};
}

static inline double cs_sum_weights(const cs_next_hops *candidates)
{
    if (!candidates->weights)
        return candidates->count;
    double sum = 0;
    for (uint32_t i = 0; i < candidates->count; i++)
        sum += candidates->weights[i];
    return sum;
}

#endif

/* Which node each rank lies on. */
#ifndef CS_PLACEMENT_H
#define CS_PLACEMENT_H

#include "platform/network.h"

/* The first three are in the order of the key's choices. */
typedef enum cs_placement_policy : uint8_t {
    CS_IDENTITY_PLACEMENT,
    CS_GRAY_PLACEMENT,
    CS_RANDOM_PLACEMENT,
    CS_LISTED_PLACEMENT
} cs_placement_policy;

/* How many ranks a run has, and how they are given nodes. */
typedef struct cs_allocation {
    uint32_t rank_count;
    cs_placement_policy policy;
    const int64_t *nodes; /* for each rank, under CS_LISTED_PLACEMENT */
} cs_allocation;

/* The ranks of a run, or a communicator whose ranks are consecutive in its tables. */
typedef struct cs_placement {
    /* Both are NULL if every rank lies on the node of its own number. */
    cube_node *node_of;
    uint32_t *rank_of; /* for each vertex; CUBE_NONE if it holds no rank */
    uint32_t ranks;
    uint32_t first; /* the index of rank 0 in the tables */
} cs_placement;

/* Why the policy does not apply to the graph; NULL if it does. */
const char *cs_check_placement_policy(const cube_graph *graph, cs_placement_policy policy);

/* Places ranks on living nodes, of which there must be enough, by a policy that applies. Skips the point if a
 * list names a node that cannot hold a rank. */
cs_placement cs_place_ranks(cube_scope *scope, const cs_network *network, const cs_allocation *allocation,
                            uint64_t seed);

static inline cube_node cs_node_of(const cs_placement *placement, uint32_t rank)
{
    return placement->node_of ? placement->node_of[placement->first + rank] : placement->first + rank;
}

/* CUBE_NONE if the node holds none of these ranks. */
static inline uint32_t cs_rank_of(const cs_placement *placement, cube_node node)
{
    uint32_t rank = (placement->rank_of ? placement->rank_of[node] : node) - placement->first;
    return rank < placement->ranks ? rank : CUBE_NONE;
}

#endif

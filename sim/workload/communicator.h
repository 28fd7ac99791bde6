/* Communicators: equal, disjoint groups of the run's ranks, each of which runs a task by itself.
 *
 * An algorithm sees one communicator: its ranks, their servers and, where they fill one, their cube. All of
 * that follows from the nodes that the ranks lie on, and not from the keys that selected them. */
#ifndef CS_COMMUNICATOR_H
#define CS_COMMUNICATOR_H

#include "workload/scenario.h"

/* Counting the ranks communicator after communicator gives each a *slot*. */
typedef struct cs_communicators {
    uint32_t count, size;
    /* Both are NULL if each rank's slot is its own number. */
    const cube_rank *rank_in;
    const uint32_t *slot_of;

    const cube_shape *cube; /* without sides of 1; NULL if the ranks fill none */
    /* The digits of the network that each spans, if its nodes fill a cube of them in order; else NULL. */
    const cube_shape *network_cube;
    bool spans_whole_lines; /* each side of that is a whole side of the network */
    bool has_radix;         /* the user has chosen `cube` */
} cs_communicators;

/* Divides the ranks of `placement`. Rejects a grouping that does not fit their number. */
cs_rejection cs_form_communicators(cube_scope *scope, const cs_platform *platform, const cs_network *network,
                                   const cs_placement *placement, const cs_grouping *grouping,
                                   cs_communicators *communicators);

/* The placement by slots, restricted to the first communicator. Its `first` selects another. */
cs_placement cs_place_communicator(cube_scope *scope, const cs_communicators *communicators,
                                   const cs_placement *placement, cube_node vertex_count);

/* The cube that the first `count` labels of a shape fill, with its sides of 1; NULL if they fill none. */
const cube_shape *cs_get_prefix_cube(cube_scope *scope, const cube_shape *shape, uint32_t count);

static inline uint32_t cs_slot_of(const cs_communicators *communicators, cube_rank rank)
{
    return communicators->slot_of ? communicators->slot_of[rank] : rank;
}

static inline cube_rank cs_rank_in(const cs_communicators *communicators, uint32_t slot)
{
    return communicators->rank_in ? communicators->rank_in[slot] : slot;
}

/* The number that one of the run's ranks has in its own communicator. */
static inline cube_rank cs_get_local_rank(const cs_communicators *communicators, cube_rank rank)
{
    return cs_slot_of(communicators, rank) % communicators->size;
}

/* The run's rank that has a local number in the communicator of `rank`. */
static inline cube_rank cs_get_global_rank(const cs_communicators *communicators, cube_rank rank,
                                           cube_rank local_rank)
{
    return cs_rank_in(communicators,
                      cs_slot_of(communicators, rank) - cs_get_local_rank(communicators, rank) + local_rank);
}

#endif

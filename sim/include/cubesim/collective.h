/* The collectives, defined by what each rank starts with and must end with. */
#ifndef CUBESIM_COLLECTIVE_H
#define CUBESIM_COLLECTIVE_H

#include <cubesim/step.h>

typedef enum cube_collective {
    /* One block: the whole vector. */
    CUBE_POINT_TO_POINT, /* "send" */
    CUBE_MULTICAST,
    CUBE_BROADCAST,
    CUBE_REDUCE,
    CUBE_ALLREDUCE,
    CUBE_PREFIX_SUM,
    CUBE_SHIFT,
    CUBE_BARRIER, /* block 0 has no length; it stands for the ranks heard from, and is to be combined */
    /* A block for each rank. */
    CUBE_SCATTER,
    CUBE_GATHER,
    CUBE_TOTAL_EXCHANGE, /* MPI's allgather */
    CUBE_TRANSPOSITION,  /* MPI's alltoall: block j starts as the one for rank j, and ends as the one
                          * from it */
    CUBE_REDUCE_SCATTER,
    /* A workload, or a schedule that does not say what it carries. */
    CUBE_NO_COLLECTIVE
} cube_collective;

typedef struct cube_range {
    uint32_t first, count;
} cube_range;

/* One collective among the ranks of a window. */
typedef struct cube_goal {
    cube_collective collective;
    cube_rank ranks, root;
    uint32_t distance;      /* of a shift, 0 .. ranks-1 */
    const uint8_t *members; /* flags the ranks that take part besides the root; NULL for all */
} cube_goal;

static inline bool cube_takes_part(const cube_goal *goal, cube_rank rank)
{
    return !goal->members || goal->members[rank];
}

/* The blocks that a rank holds, not counting scratch. */
CUBE_API uint32_t cube_block_count(const cube_goal *goal);

/* The blocks that a rank starts with, and those that it must end with. */
CUBE_API cube_range cube_inputs(const cube_goal *goal, cube_rank rank);
CUBE_API cube_range cube_outputs(const cube_goal *goal, cube_rank rank);

#endif

/* A run of a collective as a graph of values. A value is what one chunk holds on one rank, from when it is
 * made; copying within a rank makes no new one. This is all that an MSCCL file must keep of a plan. */
#ifndef CS_MSCCL_DATAFLOW_H
#define CS_MSCCL_DATAFLOW_H

#include "workload/job.h"

/* Values are numbered from 1, so that 0 is none. */
typedef struct cs_chunk_value {
    cube_rank rank;
    uint32_t uses;
    uint32_t input,
        output; /* which chunk of the collective's blocks it starts as, and ends as; or CUBE_NONE */
} cs_chunk_value;

/* result = incoming + held, or `incoming` alone if `held` is 0. Only `incoming` may be on another rank. */
typedef struct cs_assignment {
    uint32_t result, incoming, held;
} cs_assignment;

typedef struct cs_dataflow {
    const cube_goal *goal;
    uint32_t parts, chunks; /* in a block, and in all of the collective's blocks */
    CUBE_ARRAY(cs_chunk_value) values;
    CUBE_ARRAY(cs_assignment) assignments;
    CUBE_ARRAY(cube_range)
    transfers; /* those of each message or local sum, in the order in which they took effect */
    uint32_t *inputs, *outputs; /* the value of each chunk, rank by rank */
} cs_dataflow;

/* An empty graph with `parts` chunks per block. */
cs_dataflow *cs_new_dataflow(cube_scope *scope, const cube_goal *goal, uint32_t parts);

/* Simulates `plan`. Refuses it if a rank receives more than `max_chunks` chunks. */
cs_dataflow *cs_record_dataflow(cube_scope *scope, const cs_job *job, const cube_plan *plan,
                                uint32_t max_chunks);

#endif

/* From a run's values to MSCCL's thread blocks. */
#ifndef CS_MSCCL_COMPILE_H
#define CS_MSCCL_COMPILE_H

#include "formats/msccl_blocks.h"
#include "formats/msccl_dataflow.h"

/* Every program runs out of place. This says whether it also runs in place, which NCCL's alltoall cannot. */
static inline bool cs_msccl_runs_in_place(const cube_goal *goal)
{
    return goal->collective != CUBE_TRANSPOSITION;
}

/* The chunks in the buffer 'i' or 'o', which is all of the collective's blocks or only the rank's own. */
uint32_t cs_msccl_get_buffer_size(const cs_dataflow *flow, char buffer);

/* Refuses a graph that exceeds a limit. Modifies `flow`, which cannot be compiled again. */
cs_msccl_program *cs_msccl_compile(cube_scope *scope, cs_dataflow *flow, cs_msccl_sharing sharing);

#endif

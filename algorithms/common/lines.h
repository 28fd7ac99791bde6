/* Rings along the lines of a cube of ranks. A line is the ranks that differ in one digit alone. */
#ifndef CS_LINES_H
#define CS_LINES_H

#include <cubesim/algorithm.h>

/* A total exchange within each line of dimension d, by a ring, of the blocks that the dimensions below d have
 * gathered. */
cube_plan cs_build_line_rings(cube_job *job, const cube_shape *shape, uint32_t d);

/* Whether such rings keep to the paper's model, with every message taking one hop. */
bool cs_lines_are_ideal(const cube_job *job);

/* How often a collective goes through the steps of a total exchange: an allreduce does so twice. */
static inline uint32_t cs_get_pass_count(const cube_job *job)
{
    return job->goal.collective == CUBE_ALLREDUCE ? 2 : 1;
}

/* The pieces of `size` that play the part of that total exchange's blocks. */
static inline uint64_t cs_get_blocks_per_size(const cube_job *job)
{
    return job->goal.collective == CUBE_ALLREDUCE ? job->goal.ranks : 1;
}

#endif

/* Running several plans at once on shares of the data, each in lanes of its own, so that none waits for
 * another's slow links. The plans given must have as many lanes and parts as each other, and must last. */
#ifndef CS_SHARES_H
#define CS_SHARES_H

#include <cubesim/algorithm.h>

/* `requested`, or fewer if some shares would be empty. */
static inline uint32_t cs_get_share_count(const cube_job *job, uint64_t requested)
{
    return (uint32_t)CUBE_MAX(CUBE_MIN(job->size, requested), 1);
}

/* The packets in the shortest of `pieces` pieces of a block. */
static inline double cs_get_min_piece_size(const cube_job *job, uint64_t pieces)
{
    uint64_t packets = job->size / pieces;
    return (double)packets;
}

/* Cuts the data into `count` shares, and runs one of the plans on each. */
void cs_compose_parallel(cube_job *job, cube_plan *plan, const cube_plan *shares, uint32_t count);

/* Cuts the data into `segments`, and takes each through the stages in turn: a stage works on one segment
 * while the stage before it works on the next. Each stage is a plan of one lane. */
void cs_compose_pipeline(cube_job *job, cube_plan *plan, const cube_plan *stages, uint32_t count,
                         uint32_t segments);

/* The key `segments`, for data that is first cut into `shares`, and whose segments are cut into `pieces`: as
 * given, or near the best. Never so many that one would be empty. */
uint32_t cs_tune_segment_count(const cube_job *job, uint64_t shares, uint64_t pieces);

/* For a torus: two shares for each dimension. Each runs the plan that `make` fills with the dimensions in
 * another cyclic order, and one of the two runs its mirror image. */
void cs_compose_directions(cube_job *job, cube_plan *plan, void (*make)(cube_job *job, cube_plan *plan));

/* The number of those shares. */
uint32_t cs_get_direction_count(const cube_job *job);

/* Moves a plan whose dimension j is to lie along dimension `along[j]` of `shape` there, mirrored if asked. */
void cs_permute_dimensions(cube_job *job, cube_plan *plan, const cube_shape *shape, const uint32_t *along,
                           bool mirrored);

#endif

/* Ring algorithms, and the cycle that they follow. */
#ifndef CS_CYCLE_H
#define CS_CYCLE_H

#include <cubesim/algorithm.h>

/* In a round of the ring's total exchange, a rank passes on its newest block and gets the one before it. */
static inline void cs_post_ring_send(const cube_plan *plan, cube_step *step, uint32_t round)
{
    cube_rank k = plan->ranks;
    cube_send(step, cube_wrap(step->rank, 1, k), cube_block(step, cube_wrap(step->rank, k - round, k)));
}

static inline void cs_post_ring_recv(const cube_plan *plan, cube_step *step, uint32_t round)
{
    cube_rank k = plan->ranks;
    cube_recv(step, cube_wrap(step->rank, k - 1, k),
              cube_block(step, cube_wrap(step->rank, k - 1 - round, k)));
}

/* Maps a plan for a ring of ranks 0, 1, 2 ... onto a Hamiltonian cycle of a hypercube, torus or mesh, or as
 * close to one as nodes without a rank allow. Elsewhere, and under a `placement`, the ranks keep their order.
 */
void cs_map_to_cycle(cube_job *job, cube_plan *plan);

/* Whether every message of such a plan takes one hop, over ideal links. */
bool cs_cycle_is_ideal(const cube_job *job);

#endif

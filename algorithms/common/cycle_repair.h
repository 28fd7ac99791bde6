/* Shortening the edges of a cycle of ranks that skips nodes. An edge of one hop has its link to itself, and
 * one of two hops shares none with such edges. A longer one usually does, which halves the ring's bandwidth.
 */
#ifndef CS_CYCLE_REPAIR_H
#define CS_CYCLE_REPAIR_H

#include <cubesim/algorithm.h>

/* For a cycle of all the job's ranks: 0 if every edge takes one hop, and more for longer edges. */
uint64_t cs_get_cycle_penalty(const cube_job *job, const cube_rank *cycle);

/* Reorders the cycle by a bounded, deterministic local search that never increases that penalty. */
void cs_repair_cycle(const cube_job *job, cube_rank *cycle);

#endif

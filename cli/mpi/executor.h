/* Running a plan on real MPI ranks, with real buffers. */
#ifndef CLI_EXECUTOR_H
#define CLI_EXECUTOR_H

#include "util/string_table.h"

#include <cubesim/cubesim.h>
#include <mpi.h>

/* One rank's part in the job of its group. A packet is a byte or, if the user gave `values`, a 64-bit
 * integer. */
typedef struct cli_rank {
    const cube_job *job;
    const cube_plan *plan;
    cube_rank rank; /* in the group */
    MPI_Comm group;
    MPI_Datatype type;
    MPI_Op op;
    size_t packet_bytes, block_bytes;
    unsigned char *memory;   /* the collective's blocks, then the scratch ones */
    cs_string_table *tags;   /* the plan's, numbered from 0 */
    bool can_wait_for_sends; /* see cli_can_wait_for_sends */
} cli_rank;

/* Under SimGrid, this passes simulated time. */
void cli_sleep(double seconds);

/* Numbers the tags of all the run's ranks, alike on every rank, as MPI need not take any above 32,767.
 * nullptr for a plan that keeps state, whose steps cannot be known beforehand. */
cs_string_table *cli_number_tags(const cube_job *job, const cube_plan *plan);

/* Runs the rank's lanes to completion. */
void cli_run_lanes(const cli_rank *self);

/* Fills `blocks` with the rank's input, and elsewhere with what combining leaves unchanged. All of the group
 * call it. */
void cli_fill_input(const cli_rank *self, cube_rank world_rank, unsigned char *blocks);

/* Runs the MPI library's own collective. */
void cli_run_reference(const cli_rank *self, const unsigned char *input, unsigned char *output);

#endif

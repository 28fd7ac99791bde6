/* The commands of cubesim-mpi, and what they share. Rank 0 alone writes results and messages. */
#ifndef CLI_WORLD_H
#define CLI_WORLD_H

#include "../delivery.h"

#include <mpi.h>

typedef struct cli_world {
    int argc;
    char **argv;
    int rank, size;
    cli_options options;
    cube_sweep *sweep;
    cli_view view;
    cli_delivery *delivery; /* on rank 0 */
} cli_world;

/* Each returns how the sweep ended, which matters on rank 0. */
cube_error cli_distribute_sweep(cli_world *world);
cube_error cli_execute(cli_world *world);

/* The columns that `execute` adds. */
cli_view cli_create_execution_view(cube_scope *scope);

#endif

/* cubesim fit, for collectives: a machine file from measurements. */
#ifndef CLI_MACHINE_H
#define CLI_MACHINE_H

#include "output.h"

void cli_fit_machine(const cli_options *options, const cube_registry *registry,
                     const cube_measured *measured);

/* The file that --save names, or null. Saving to null does nothing. */
cli_output *cli_open_machine_file(const cli_options *options);
void cli_save_machine(cli_output *file, const char *config);

#endif

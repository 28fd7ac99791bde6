/* Refusing an output path before anything is written to it. */
#ifndef CLI_OUTPUT_CHECKS_H
#define CLI_OUTPUT_CHECKS_H

#include "options.h"

#include <sys/stat.h>

/* Whether `path` leads to the device and inode of `file`. */
bool cli_is_same_file(const char *path, const struct stat *file);

/* Refuses an extension that stands for a format which the command does not write. */
void cli_check_output_name(const cli_options *options);

/* Refuses a file that the command line or `sweep` names as an input. `sweep` may be null. */
void cli_check_output_is_no_input(const cli_options *options, const cube_sweep *sweep);

/* Refuses an -o or --save file that a column of the measurements names. */
void cli_check_measured_inputs(const cli_options *options, const cube_measured *measured);

#endif

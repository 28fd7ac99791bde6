/* What fit and compare share: reading the measurements, and describing the errors. */
#ifndef CLI_MEASUREMENTS_H
#define CLI_MEASUREMENTS_H

#include "options.h"

/* Reads the files named from `first_operand` on. Lists the skipped benchmarks on standard error.
 * Refuses an output that would overwrite a file that they name. */
cube_measured cli_read_measurements(const cli_options *options, const cube_registry *registry,
                                    size_t first_operand);

/* "the median error is ..." */
const char *cli_format_errors(cube_scope *scope, cube_errors errors);

#endif

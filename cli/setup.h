/* From the options to the library's objects, and from its errors to an exit status. */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "options.h"

enum cli_exit_status : int { CLI_OK, CLI_FAILED, CLI_REFUSED };

/* The built-ins and the --plugin files. Like the sweep, it is freed with the scope. */
const cube_registry *cli_load_registry(const cli_options *options);

/* Takes the rest of the request from the options. */
cube_sweep *cli_create_sweep(const cli_options *options, const cube_registry *registry, cube_request request);
/* The same with the registry of cli_load_registry. */
cube_sweep *cli_load_sweep(const cli_options *options, cube_request request);

[[noreturn]] void cli_raise_error(cube_scope *scope, const cube_error *error);

/* Prints the error, and returns the exit status for it. */
int cli_report_error(const cube_error *error);

#endif

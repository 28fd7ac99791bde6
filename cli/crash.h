/* Naming the point at which a plug-in crashes. */
#ifndef CLI_CRASH_H
#define CLI_CRASH_H

#include "options.h"

/* From here on, a fatal signal prints the point that its thread was running, or else the command's arguments,
 * and then ends the process as it would have. */
void cli_install_crash_handler(const cli_options *options, cube_registry *registry);

/* Records that the rows of the first `task_count` tasks are flushed. A thread that crashes waits for those
 * before its own. */
void cli_set_flushed_tasks(size_t task_count);

#endif

/* Turning one task of a sweep into its row. */
#ifndef CS_SWEEP_TASK_H
#define CS_SWEEP_TASK_H

#include "experiment/sweep.h"

/* Sets the task's `cells`, in `scope`. */
void cs_run_sweep_task(cube_scope *scope, cs_sweep_task *task);

#endif

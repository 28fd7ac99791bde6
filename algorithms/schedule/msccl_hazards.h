/* Static checks of an MSCCL file. */
#ifndef CS_MSCCL_HAZARDS_H
#define CS_MSCCL_HAZARDS_H

#include "schedule/msccl_file.h"

/* Fails with CUBE_DEADLOCK if a step waits for one that does not signal. */
void cs_check_signals(cube_scope *scope, const cs_msccl *file);

/* Fails with CUBE_WRONG_DATA if thread blocks race for a chunk, or an output depends on a chunk that nothing
 * wrote. Finds nothing in a file that deadlocks or whose messages do not match, as a run reports that. */
void cs_check_hazards(const cube_job *job, cs_msccl_layout layout);

#endif

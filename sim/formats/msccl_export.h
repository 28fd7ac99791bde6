/* Exports a run as MSCCL XML. msccl_dataflow.c records the plan's data movement, msccl_transform.c changes
 * its chunk count, msccl_compile.c and msccl_blocks.c assign it to thread blocks, and msccl_writer.c formats
 * those. msccl_export.c replays the candidate files and selects one. */
#ifndef CS_MSCCL_EXPORT_H
#define CS_MSCCL_EXPORT_H

#include "workload/job.h"

typedef struct cs_msccl_export {
    const char *text;
    const char *summary; /* a sentence on the time that the file takes here */
} cs_msccl_export;

/* Refuses a job that no plan could be exported for. */
void cs_check_msccl_job(cube_scope *scope, const cube_job *job);

/* `plan` must have run successfully in `time`. If `chunks` or `segments` was not given, other values are
 * tried too. `is_in_bytes` says that the size has a unit; otherwise a packet is one element. Refuses the
 * input if no file is within the limits, or if a runtime would ignore the file at this size. */
cs_msccl_export cs_export_msccl(cube_scope *scope, const cs_job *job, const cube_plan *plan, double time,
                                bool is_in_bytes);

#endif

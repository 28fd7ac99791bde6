/* Formats a compiled MSCCL program as XML. */
#ifndef CS_MSCCL_WRITER_H
#define CS_MSCCL_WRITER_H

#include "formats/msccl_blocks.h"
#include "formats/msccl_dataflow.h"

/* The value of the attribute `coll`, or nullptr if MSCCL lacks the collective. */
const char *cs_msccl_get_collective_name(cube_collective collective);

char *cs_msccl_format_program(cube_scope *scope, const cube_job *job, const cs_dataflow *flow,
                              const cs_msccl_program *program);

#endif

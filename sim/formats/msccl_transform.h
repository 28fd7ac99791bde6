/* Transformations of a dataflow graph that preserve its outputs. */
#ifndef CS_MSCCL_TRANSFORM_H
#define CS_MSCCL_TRANSFORM_H

#include "formats/msccl_dataflow.h"

/* Returns a copy of `flow` with `parts` chunks per block. Each original part becomes a contiguous range of
 * chunks. Range lengths differ by at most 1, and a part whose range is empty is dropped. */
cs_dataflow *cs_rechunk_dataflow(cube_scope *scope, const cs_dataflow *flow, uint32_t parts);

/* Sorts the transfers by dependency depth, then by (receiver - sender) mod ranks. Every rank then alternates
 * between sends and receives, so a receive can follow an earlier send in one thread block without delay. */
void cs_interleave_transfers(cube_scope *scope, cs_dataflow *flow);

#endif

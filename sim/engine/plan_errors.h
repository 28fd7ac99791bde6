/* Errors in plans. */
#ifndef CS_PLAN_ERRORS_H
#define CS_PLAN_ERRORS_H

#include <cubesim/step.h>

/* Fails because an operation names a peer that is not among `ranks`. */
[[noreturn]] void cs_fail_invalid_peer(const cube_step *step, const cube_op *op, cube_rank ranks);

#endif

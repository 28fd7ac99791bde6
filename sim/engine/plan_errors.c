#include "engine/plan_errors.h"

void cs_fail_invalid_peer(const cube_step *step, const cube_op *op, cube_rank ranks)
{
    cube_fail(step->scope, CUBE_ERROR,
              "in step %u, rank %u %s rank %u, which is out of range: the last is %u", step->index,
              step->rank, op->kind == CUBE_SEND ? "sends to" : "receives from", op->peer, ranks - 1);
}

/* On receipt, send to all one's children at once. A node's parent is its label with the highest digit that
 * is not 0 cleared. Reconstructed from the paper's technique and cost. */
#include "common/forms.h"
#include "common/payloads.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t free = cs_count_significant_digits(shape, step->rank);
    if (step->index == 0 && free > 0)
        cube_recv(step, cube_below(shape, step->rank, free - 1), cube_block(step, 0));
    for (uint32_t d = free; step->index == 1 && d < shape->dimensions; d++)
        for (cs_peers child = cs_get_peers(shape, step->rank, d); cs_next_peer(&child);)
            cube_send(step, child.rank, cube_block(step, 0));
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = 2;
}

const cube_algorithm cs_broadcast_simultaneous = {
    .name = "broadcast/simultaneous",
    .summary = "down the spanning tree, to all children at once",
    .formula = CS_DIMENSION_STEPS,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_dimension_steps,
};

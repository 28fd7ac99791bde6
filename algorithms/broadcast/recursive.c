/* One dimension a step: each holder sends to its b-1 neighbours there. With `window` it is the window
 * broadcast. Reconstructed from the paper's technique and cost. */
#include "common/forms.h"
#include "common/payloads.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    cs_post_recursive_step(plan, step, false);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    plan->step = post_step;
    plan->data = (void *)job->graph;
    plan->steps = plan->shape->dimensions;
}

const cube_algorithm cs_broadcast_recursive = {
    .name = "broadcast/recursive",
    .summary = "one dimension a step",
    .formula = CS_DIMENSION_STEPS,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_dimension_steps,
};

/* One dimension a step, from the highest: each holder gives each neighbour there its subcube's blocks.
 * Reconstructed from the paper's technique and cost. */
#include "common/forms.h"
#include "common/payloads.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    cs_post_recursive_step(plan, step, true);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    plan->step = post_step;
    plan->data = (void *)job->graph;
    plan->steps = plan->shape->dimensions;
}

const cube_algorithm cs_scatter_recursive = {
    .name = "scatter/recursive",
    .summary = "one dimension a step, a subcube's blocks a message",
    .formula = CS_SUBCUBE_STEPS,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_subcube_steps,
};

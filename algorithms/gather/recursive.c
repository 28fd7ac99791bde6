/* The recursive scatter run backwards. Reconstructed from the paper's technique and cost. */
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "scatter/recursive");
    cube_reverse(job, plan, false);
}

const cube_algorithm cs_gather_recursive = {
    .name = "gather/recursive",
    .summary = "one dimension a step, a subcube's blocks a message",
    .formula = CS_SUBCUBE_STEPS,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_subcube_steps,
};

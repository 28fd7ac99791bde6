/* The data sum: the recursive broadcast run backwards, combining on the way. */
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "broadcast/recursive");
    cube_reverse(job, plan, true);
}

const cube_algorithm cs_reduce_recursive = {
    .name = "reduce/recursive",
    .summary = "the data sum, one dimension a step",
    .formula = CS_COMBINING_STEPS,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_combining_steps,
};

/* The rotated scatter run backwards. */
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "scatter/rotated");
    cube_reverse(job, plan, false);
}

const cube_algorithm cs_gather_rotated = {
    .name = "gather/rotated",
    .summary = "the recursive gather on all dimensions at once",
    .formula = CS_ALL_LINKS_BUSY,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_all_links_busy,
};

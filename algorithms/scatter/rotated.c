/* The recursive scatter on N shares of each block at once, so that all the root's links are always busy. */
#include "common/forms.h"

static void plan_rotation(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "scatter/recursive");
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_rotate(job, plan, plan_rotation);
}

const cube_algorithm cs_scatter_rotated = {
    .name = "scatter/rotated",
    .summary = "the recursive scatter on all dimensions at once",
    .formula = CS_ALL_LINKS_BUSY,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_all_links_busy,
};

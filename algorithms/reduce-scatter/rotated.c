/* The rotated total exchange run backwards, combining on the way. */
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/rotated");
    cube_reverse(job, plan, true);
}

const cube_algorithm cs_reduce_scatter_rotated = {
    .name = "reduce-scatter/rotated",
    .summary = "recursive halving on all dimensions at once",
    .formula = CS_ALL_LINKS_BUSY,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = cs_predict_all_links_busy,
};

/* The alternate-direction exchange on N shares of each block at once. It meets the bandwidth bound. */
#include "common/forms.h"

static void plan_rotation(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/partition");
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_rotate(job, plan, plan_rotation);
}

const cube_algorithm cs_total_exchange_rotated = {
    .name = "total-exchange/rotated",
    .summary = "the exchange by partition on all dimensions at once",
    .formula = CS_ALL_LINKS_BUSY,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = cs_predict_all_links_busy,
};

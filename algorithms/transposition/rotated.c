/* The transposition by partition on N shares of each block at once. It meets the bandwidth bound. */
#include "common/forms.h"

static void plan_rotation(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "transposition/partition");
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_rotate(job, plan, plan_rotation);
}

static cube_form predict_time(const cube_job *job)
{
    return cs_rotates_evenly(job, job->shape->dimensions) ? cs_predict_one_busy_link(job)
                                                          : (cube_form){nullptr, 0};
}

const cube_algorithm cs_transposition_rotated = {
    .name = "transposition/rotated",
    .summary = "the transposition by partition on all dimensions at once",
    .formula = CS_ONE_BUSY_LINK,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = predict_time,
};

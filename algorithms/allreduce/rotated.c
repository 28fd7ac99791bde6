/* A reduce-scatter and a total exchange by partition, on N shares of the vector at once. It meets the
 * bandwidth bound. */
#include "common/forms.h"

#define FORMULA "2Nβ + 2((k-1)/(kD))mμ"

static void plan_rotation(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/partition");
    cube_allreduce_from(job, plan);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_rotate(job, plan, plan_rotation);
}

static cube_form predict_time(const cube_job *job)
{
    const cube_shape *shape = job->shape;
    double share = (shape->nodes - 1.0) / shape->nodes / shape->degree;
    return cube_form_if(cs_rotates_evenly(job, (uint64_t)shape->dimensions * shape->nodes), FORMULA,
                        2 * (shape->dimensions * job->beta + share * (double)job->size * job->mu));
}

const cube_algorithm cs_allreduce_rotated = {
    .name = "allreduce/rotated",
    .summary = "halving and doubling on all dimensions at once",
    .formula = FORMULA,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = predict_time,
};

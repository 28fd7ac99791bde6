/* A cyclic shift that fixes one digit a step, from the highest. The lower digits of each datum's position are
 * still its source's, so a rank can tell what they will carry into this one. */
#include "common/forms.h"

#define FORMULA "(N - z)(β + mμ)"

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t d = shape->dimensions - 1 - step->index;
    uint32_t offset = cube_digit(shape, cube_below(shape, step->rank, d) + *(const uint32_t *)plan->data, d);
    if (offset) {
        cube_send(step, cube_along(shape, step->rank, d, offset), cube_block(step, 0));
        cube_recv(step, cube_along(shape, step->rank, d, shape->radix[d] - offset), cube_block(step, 0));
    }
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = plan->shape->dimensions;
    plan->data = &job->goal.distance;
    cube_declare_period(plan, plan->shape->stride[cube_get_outermost_dimension(plan->shape)]);
}

static cube_form predict_time(const cube_job *job)
{
    uint32_t n = job->shape->dimensions;
    uint32_t zeros = job->goal.distance ? cube_first_difference(job->shape, job->goal.distance, 0) : n;
    return cube_form_if(cs_is_paper_cube(job), FORMULA, (n - zeros) * cube_transfer(job, (double)job->size));
}

const cube_algorithm cs_shift_simd = {
    .name = "shift/simd",
    .summary = "a cyclic shift, one digit a step",
    .formula = FORMULA,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = predict_time,
};

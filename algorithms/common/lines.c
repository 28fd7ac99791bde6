#include "common/lines.h"
#include "common/payloads.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t d = *(const uint32_t *)plan->data;
    uint32_t side = shape->radix[d];
    cube_rank newest = cube_along(shape, step->rank, d, side - step->index);
    cube_send(step, cube_along(shape, step->rank, d, 1), cs_get_subcube_blocks(step, shape, newest, d));
    cube_recv(step, cube_along(shape, step->rank, d, side - 1),
              cs_get_subcube_blocks(step, shape, cube_along(shape, newest, d, side - 1), d));
}

cube_plan cs_build_line_rings(cube_job *job, const cube_shape *shape, uint32_t d)
{
    cube_plan plan = cube_plan_for(shape);
    uint32_t *dimension = plan.data = CUBE_NEW(job->scope, uint32_t, 1);
    *dimension = d;
    plan.step = post_step;
    plan.steps = d < shape->dimensions ? shape->radix[d] - 1 : 0; /* one rank has no dimensions */
    cube_declare_digit_period(&plan, 1);
    return plan;
}

bool cs_lines_are_ideal(const cube_job *job)
{
    const cube_shape *shape = job->shape;
    bool ideal = cube_paper_model(job);
    for (uint32_t d = 0; !job->on_cube && d < shape->dimensions; d++)
        for (cube_rank rank = 0; ideal && rank < shape->nodes; rank++)
            ideal = cube_hops(job, rank, cube_along(shape, rank, d, 1)) == 1;
    return ideal;
}

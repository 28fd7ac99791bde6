/* The dissemination barrier: in step i, signal the rank 2^i above, and wait for the one 2^i below. */
#include "common/forms.h"

#define FORMULA "⌈log2 k⌉β"

static void post_step(const cube_plan *plan, cube_step *step)
{
    uint32_t reach = 1U << step->index;
    cube_send(step, cube_wrap(step->rank, reach, plan->ranks), cube_block(step, 0));
    cube_recv_combine(step, cube_wrap(step->rank, plan->ranks - reach, plan->ranks), cube_block(step, 0));
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = cube_log2_up(plan->ranks);
    cube_declare_period(plan, 1);
}

static cube_form predict_time(const cube_job *job)
{
    return cube_form_if(cs_ideal_complete(job), FORMULA, cube_log2_up(job->goal.ranks) * job->beta);
}

const cube_algorithm cs_barrier_dissemination = {
    .name = "barrier/dissemination",
    .summary = "the dissemination barrier",
    .formula = FORMULA,
    .traits = CUBE_UNSIZED,
    .plan = build_plan,
    .predict = predict_time,
};

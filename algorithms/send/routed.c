/* One message along the network's route, over H hops. */
#include "send/destination.h"

#define FORMULA "H(β + mμ)"

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_rank *ends = plan->data;
    if (step->rank == ends[0])
        cube_send(step, ends[1], cube_block(step, 0));
    if (step->rank == ends[1])
        cube_recv(step, ends[0], cube_block(step, 0));
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_rank *ends = plan->data = CUBE_NEW(job->scope, cube_rank, 2);
    ends[0] = job->goal.root;
    ends[1] = cs_set_destination_member(job);
    plan->step = post_step;
    plan->steps = 1;
}

static cube_form predict_time(const cube_job *job)
{
    uint32_t hops = cube_hops(job, job->goal.root, (cube_rank)cube_integer(job->point, "destination"));
    return cube_form_if(cube_paper_model(job), FORMULA, hops * cube_transfer(job, (double)job->size));
}

const cube_algorithm cs_send_routed = {
    .name = "send/routed",
    .summary = "one message along the route",
    .formula = FORMULA,
    .keys = cs_destination_keys,
    .check = cs_choose_destination,
    .plan = build_plan,
    .predict = predict_time,
};

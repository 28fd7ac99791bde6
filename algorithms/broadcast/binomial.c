/* The binomial tree of MPI libraries, for any number of ranks: the number of ranks that hold the data doubles
 * in each step. A rank sends to its farthest child first. Optimal for short messages on one
 * port. */
#include "common/forms.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    uint32_t distance = 1U << (plan->steps - 1 - step->index);
    uint32_t offset = step->rank % (2 * distance);
    if (offset == 0 && step->rank + distance < plan->ranks)
        cube_send(step, step->rank + distance, cube_block(step, 0));
    else if (offset == distance)
        cube_recv(step, step->rank - distance, cube_block(step, 0));
}

static void post_sequential_step(const cube_plan *plan, cube_step *step)
{
    post_step(plan, step);
    if (step->ops.count) /* also after a receive, which reduce/binomial turns into a send */
        cube_wait_for_sends(step);
}

/* Links that queue serve a rank's sends in order. Flows would share a link instead, and so delay the first.
 */
static bool may_share_first_link(const cube_job *job)
{
    return job->switching == CUBE_FLOW && !job->complete;
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    plan->step = may_share_first_link(job) ? post_sequential_step : post_step;
    plan->steps = cube_log2_up(plan->ranks);
}

const cube_algorithm cs_broadcast_binomial = {
    .name = "broadcast/binomial",
    .summary = "the binomial tree of MPI libraries",
    .formula = CS_BINOMIAL,
    .traits = CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_binomial,
};

/* The all sum: in step d, swap the whole vector with the b-1 neighbours of dimension d, and combine. The
 * fewest start-ups, so it is fastest for short vectors. In base 2 it is recursive doubling. */
#include "common/forms.h"
#include "common/payloads.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    cube_data vector = cube_block(step, 0);
    for (cs_peers peer = cs_get_peers(plan->shape, step->rank, step->index); cs_next_peer(&peer);) {
        cube_send(step, peer.rank, vector);
        cube_recv_combine(step, peer.rank, vector);
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = plan->shape->dimensions;
    cube_declare_digit_period(plan, 1);
}

const cube_algorithm cs_allreduce_partition = {
    .name = "allreduce/partition",
    .summary = "the all sum, one dimension a step",
    .formula = CS_COMBINING_STEPS,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = cs_predict_combining_steps,
};

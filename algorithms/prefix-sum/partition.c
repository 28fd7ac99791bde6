/* Each rank carries its own prefix and its subcube's total. In step d it swaps totals along dimension d,
 * and adds to its prefix only those from lower digits: the mask that the slides' procedure lost. */
#include "common/forms.h"
#include "common/payloads.h"

enum { PREFIX, TOTAL, INCOMING };

static void post_step(const cube_plan *plan, cube_step *step)
{
    cube_data total = cube_block(step, TOTAL);
    if (step->index == 0) {
        cube_copy(step, cube_block(step, PREFIX), total);
        return;
    }
    cs_peers peer = cs_get_peers(plan->shape, step->rank, step->index - 1);
    for (uint32_t digit = peer.digit; cs_next_peer(&peer);) {
        cube_send(step, peer.rank, total);
        if (peer.digit > digit) {
            cube_recv_combine(step, peer.rank, total);
        } else {
            cube_data lower = cube_block(step, INCOMING + peer.digit);
            cube_recv(step, peer.rank, lower);
            cube_combine(step, lower, total);
            cube_combine(step, lower, cube_block(step, PREFIX));
        }
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = plan->shape->dimensions + 1;
    plan->scratch = 1;
    for (uint32_t d = 0; d < plan->shape->dimensions; d++)
        plan->scratch = plan->shape->radix[d] > plan->scratch ? plan->shape->radix[d] : plan->scratch;
}

static cube_form predict_time(const cube_job *job)
{
    return job->gamma == 0 ? cs_predict_dimension_steps(job) : (cube_form){nullptr, 0};
}

const cube_algorithm cs_prefix_sum_partition = {
    .name = "prefix-sum/partition",
    .summary = "the inclusive prefix sum, one dimension a step",
    .formula = CS_DIMENSION_STEPS,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = predict_time,
};

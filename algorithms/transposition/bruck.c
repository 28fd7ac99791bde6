/* Bruck's algorithm, for any number of ranks. A block that must go i ranks up waits in scratch block i, and
 * moves 2^j up for each bit j of i. Few start-ups, but each block travels several times. */
#include "common/forms.h"

#define FORMULA "log2 k(β + (k/2)mμ)"

static cube_data get_blocks_with_bit(cube_step *step, uint32_t bit, uint32_t k)
{
    uint32_t rest = k % (2 * bit);
    if (!step->following)
        return cube_unlisted(step, (k - rest) / 2 + (rest > bit ? rest - bit : 0));
    cube_data data = cube_packets(0);
    for (uint32_t first = bit; first < k; first += 2 * bit)
        data = cube_join(data, cube_blocks(step, k + first, bit < k - first ? bit : k - first));
    return data;
}

/* The rank's own blocks from its number upwards, or downwards, cyclically. */
static cube_data from_own(cube_step *step, bool upwards, uint32_t k)
{
    cube_data data = cube_packets(0);
    for (uint32_t i = 0; step->following && i < k; i++)
        data = cube_join(data, cube_block(step, cube_wrap(step->rank, upwards ? i : k - i, k)));
    return data;
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    cube_rank k = plan->ranks;
    if (step->index == 0) {
        cube_data input = from_own(step, true, k);
        cube_copy(step, input, cube_blocks(step, k, k));
    } else if (step->index == plan->steps - 1) {
        cube_data output = from_own(step, false, k);
        cube_copy(step, cube_blocks(step, k, k), output);
    } else {
        uint32_t bit = 1U << (step->index - 1);
        cube_data moving = get_blocks_with_bit(step, bit, k);
        cube_send(step, cube_wrap(step->rank, bit, k), moving);
        cube_recv(step, cube_wrap(step->rank, k - bit, k), moving);
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = cube_log2_up(plan->ranks) + 2;
    plan->scratch = plan->ranks;
    cube_declare_period(plan, 1);
}

static cube_form predict_time(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    return cube_form_if(cs_ideal_complete(job) && (k & (k - 1)) == 0, FORMULA,
                        cube_log2_up(k) * cube_transfer(job, k / 2.0 * (double)job->size));
}

const cube_algorithm cs_transposition_bruck = {
    .name = "transposition/bruck",
    .summary = "Bruck's algorithm, for any number of ranks",
    .formula = FORMULA,
    .plan = build_plan,
    .predict = predict_time,
};

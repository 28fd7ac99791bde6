/* Bruck's algorithm, for any number of ranks: in step i, get the blocks that the rank 2^i above holds. */
#include "common/forms.h"

#define FORMULA "⌈log2 k⌉β + (k-1)mμ"

static cube_data get_cyclic_blocks(cube_step *step, uint32_t first, uint32_t count, uint32_t k)
{
    uint32_t before_end = count < k - first ? count : k - first;
    cube_data data = cube_blocks(step, first, before_end);
    return cube_join(data, cube_blocks(step, 0, count - before_end));
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    cube_rank k = plan->ranks;
    uint32_t reach = 1U << step->index;
    uint32_t count = reach < k - reach ? reach : k - reach;
    cube_rank above = cube_wrap(step->rank, reach, k);
    cube_send(step, cube_wrap(step->rank, k - reach, k), get_cyclic_blocks(step, step->rank, count, k));
    cube_recv(step, above, get_cyclic_blocks(step, above, count, k));
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = cube_log2_up(plan->ranks);
    cube_declare_period(plan, 1);
}

static cube_form predict_time(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    return cube_form_if(cs_ideal_complete(job), FORMULA,
                        cube_log2_up(k) * job->beta + (k - 1) * (double)job->size * job->mu);
}

const cube_algorithm cs_total_exchange_bruck = {
    .name = "total-exchange/bruck",
    .summary = "Bruck's doubling, for any number of ranks",
    .formula = FORMULA,
    .plan = build_plan,
    .predict = predict_time,
};

/* The ring's total exchange run backwards, combining on the way. */
#include "common/at_least.h"
#include "common/cycle.h"
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/ring");
    cube_reverse(job, plan, true);
}

static cube_form predict_time(const cube_job *job)
{
    return cube_form_if(job->gamma == 0 && cs_cycle_is_ideal(job), CS_BLOCK_ROUNDS,
                        (job->goal.ranks - 1) * cube_transfer(job, (double)job->size));
}

const cube_algorithm cs_reduce_scatter_ring = {
    .name = "reduce-scatter/ring",
    .summary = "round a cycle, a block a round",
    .formula = CS_BLOCK_ROUNDS,
    .plan = build_plan,
    .predict = predict_time,
    .at_least = cs_bound_block_rounds,
};

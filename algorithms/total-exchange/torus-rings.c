/* The bucket algorithm of TPU pods and other tori. The data is cut into 2N shares, and each goes round the
 * rings of one dimension after another, in its own order and direction, so that every link is busy. It meets
 * the bandwidth bound where the sides are equal. The reduce-scatter runs it backwards, and the allreduce both
 * ways. */
#include "common/at_least.h"
#include "common/lines.h"
#include "common/shares.h"

#define ONE_PASS "N(b-1)β + ((k-1)/2N)mμ"
#define TWO_PASSES "2N(b-1)β + ((k-1)/(kN))mμ"

static void plan_share(cube_job *job, cube_plan *plan)
{
    *plan = cs_build_line_rings(job, plan->shape, 0);
    for (uint32_t d = 1; d < plan->shape->dimensions; d++) {
        cube_plan next = cs_build_line_rings(job, plan->shape, d);
        cube_then(job, plan, &next);
    }
}

static void plan_exchange(cube_job *job, cube_plan *plan)
{
    cs_compose_directions(job, plan, plan_share);
}

static void plan_reduce_scatter(cube_job *job, cube_plan *plan)
{
    plan_exchange(job, plan);
    cube_reverse(job, plan, true);
}

static void plan_allreduce(cube_job *job, cube_plan *plan)
{
    plan_exchange(job, plan);
    cube_allreduce_from(job, plan);
}

static cube_form predict_time(const cube_job *job)
{
    const cube_shape *shape = job->shape;
    uint64_t pieces = cs_get_blocks_per_size(job) * 2 * shape->dimensions;
    if (!cs_lines_are_ideal(job) || shape->base < 3 || !job->size || job->size % pieces || job->gamma > 0)
        return (cube_form){nullptr, 0};
    double pass =
        shape->degree * job->beta + (shape->nodes - 1) * cs_get_min_piece_size(job, pieces) * job->mu;
    return (cube_form){cs_get_pass_count(job) == 1 ? ONE_PASS : TWO_PASSES, cs_get_pass_count(job) * pass};
}

/* Each round of the first share waits for a message of the round before. */
static double get_lower_bound(const cube_job *job)
{
    const cube_shape *shape = job->shape;
    double block = cs_get_min_piece_size(job, cs_get_blocks_per_size(job) * cs_get_direction_count(job));
    double pass = 0;
    for (uint32_t d = 0; d < shape->dimensions; d++)
        pass += (shape->radix[d] - 1) *
                cs_get_delivery_time(cs_get_min_message_cost(job), block * shape->stride[d]);
    return cs_get_pass_count(job) * pass;
}

const cube_algorithm cs_total_exchange_torus_rings = {
    .name = "total-exchange/torus-rings",
    .summary = "rings along every dimension of a torus at once, both ways",
    .formula = ONE_PASS,
    .traits = CUBE_NEEDS_CUBE,
    .plan = plan_exchange,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

const cube_algorithm cs_reduce_scatter_torus_rings = {
    .name = "reduce-scatter/torus-rings",
    .summary = "rings along every dimension of a torus at once, both ways",
    .formula = ONE_PASS,
    .traits = CUBE_NEEDS_CUBE,
    .plan = plan_reduce_scatter,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

const cube_algorithm cs_allreduce_torus_rings = {
    .name = "allreduce/torus-rings",
    .summary = "rings along every dimension of a torus at once, both ways",
    .formula = TWO_PASSES,
    .traits = CUBE_NEEDS_CUBE,
    .plan = plan_allreduce,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

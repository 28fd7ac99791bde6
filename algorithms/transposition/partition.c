/* In step d, give each neighbour of dimension d the k/b blocks whose destination has its digit, and take
 * its blocks in their place. Reconstructed from the paper's technique and cost. */
#include "common/forms.h"
#include "common/payloads.h"

#define FORMULA "N(β + (k/b)mμ)"

static cube_data get_blocks_with_digit(const cube_shape *shape, cube_step *step, uint32_t d, uint32_t digit)
{
    uint32_t run = shape->stride[d];
    uint32_t runs = cube_above(shape, shape->nodes, d + 1);
    if (!step->following)
        return cube_unlisted(step, (uint64_t)run * runs);
    if (run == 1)
        return cube_strided(step, digit, runs, shape->radix[d]);
    cube_data data = cube_packets(0);
    for (uint32_t i = 0; i < runs; i++)
        data = cube_join(data, cube_blocks(step, i * shape->stride[d + 1] + digit * run, run));
    return data;
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    for (cs_peers peer = cs_get_peers(plan->shape, step->rank, step->index); cs_next_peer(&peer);) {
        cube_data blocks = get_blocks_with_digit(plan->shape, step, step->index, peer.digit);
        cube_send(step, peer.rank, blocks);
        cube_recv(step, peer.rank, blocks);
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = plan->shape->dimensions;
    cube_declare_digit_period(plan, 1);
}

static cube_form predict_time(const cube_job *job)
{
    double time = 0;
    for (uint32_t d = 0; d < job->shape->dimensions; d++)
        time += cube_transfer(job, (double)job->shape->nodes / job->shape->radix[d] * (double)job->size);
    return cube_form_if(cs_is_paper_cube(job), FORMULA, time);
}

const cube_algorithm cs_transposition_partition = {
    .name = "transposition/partition",
    .summary = "one dimension a step, k/b blocks a message",
    .formula = FORMULA,
    .traits = CUBE_NEEDS_CUBE,
    .plan = build_plan,
    .predict = predict_time,
};

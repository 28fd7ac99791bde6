/* Send the blocks bound for other subcubes across the top dimension, one message for each destination,
 * while transposing one's own inside the subcube; then transpose what arrived, the b-1 blocks for a
 * destination travelling together. Reconstructed from the paper's technique; the cost that it prints cannot
 * be right. A block's digit d is its destination's until it has crossed dimension d, and its source's
 * afterwards. */
#include "common/at_least.h"
#include "common/forms.h"
#include "common/payloads.h"

#define FORMULA "Gβ + (k - (b-1)^N)mμ"

/* Transposing n dimensions takes a step to send, n-1 dimensions, a step to receive, and n-1 again. */
static uint32_t count_steps(uint32_t dimensions)
{
    return (2U << dimensions) - 2;
}

/* The blocks that agree with `block` below dimension d. Above, their digits differ from the rank's in the
 * dimensions of `crossed`, and are the rank's own in the others. */
static cube_data get_bundle(const cube_shape *shape, cube_step *step, uint32_t block, uint32_t crossed)
{
    if (!crossed)
        return cube_block(step, block);
    uint32_t d = (uint32_t)__builtin_ctz(crossed);
    if (crossed == 1U << d) { /* the digits below the rank's, and those above */
        uint32_t digit = cube_digit(shape, block, d);
        uint32_t stride = shape->stride[d];
        cube_data below = cube_strided(step, block - digit * stride, digit, stride);
        return cube_join(below, cube_strided(step, block + stride, shape->radix[d] - 1 - digit, stride));
    }
    cube_data data = cube_packets(0);
    for (cs_peers other = cs_get_peers(shape, block, d); cs_next_peer(&other);)
        data = cube_join(data, get_bundle(shape, step, other.rank, crossed & (crossed - 1)));
    return data;
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cube_shape *shape = plan->shape;
    uint32_t d = shape->dimensions - 1;
    uint32_t index = step->index;
    uint32_t crossed = 0;
    uint32_t together = 1;
    for (; index != 0 && index != count_steps(d) + 1; d--, index--) {
        if (index > count_steps(d)) {
            index -= count_steps(d) + 1;
            crossed |= 1U << d;
            together *= shape->radix[d] - 1;
        }
    }
    for (cs_peers peer = cs_get_peers(shape, step->rank, d); cs_next_peer(&peer);) {
        uint32_t first = peer.rank - cube_below(shape, peer.rank, d);
        for (uint32_t block = first; block < first + peer.stride; block++)
            cube_post(step, index ? CUBE_RECV : CUBE_SEND, peer.rank, step->tag,
                      step->following ? get_bundle(shape, step, block, crossed)
                                      : cube_unlisted(step, together));
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = count_steps(plan->shape->dimensions);
    cube_declare_digit_period(plan, 1);
}

static double get_time_on_link(const cube_job *job, cube_link link)
{
    double time = 0;
    double together = 1;
    for (uint32_t d = job->shape->dimensions; d-- > 0; together *= job->shape->radix[d] - 1)
        time += job->shape->stride[d] * cube_link_time(link, together * (double)job->size);
    return time;
}

static cube_form predict_time(const cube_job *job)
{
    return cube_form_if(cs_is_paper_cube(job), FORMULA,
                        get_time_on_link(job, (cube_link){job->beta, job->mu, 0}));
}

/* Each of those messages follows the one before it, over the same route or by waiting for it. */
static double get_lower_bound(const cube_job *job)
{
    cs_cost_bound cost = cs_get_min_message_cost(job);
    return get_time_on_link(job, (cube_link){cost.gap, cost.gap_mu, 0});
}

const cube_algorithm cs_transposition_recursive = {
    .name = "transposition/recursive",
    .summary = "across the top dimension while recursing below it",
    .formula = FORMULA,
    .traits = CUBE_NEEDS_CUBE | CUBE_NEEDS_BUFFERS,
    .plan = build_plan,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

/* Rabenseifner's algorithm: recursive halving, then doubling, among a power of 2 of the ranks. As in MPICH,
 * the nearest partners exchange the longest messages. With r extra ranks, the first 2r form pairs, and each
 * odd rank acts for its even partner. `recursive-doubling`, which MPI libraries use for short vectors, pairs
 * them alike, but exchanges whole vectors in half as many steps. */
#include "common/forms.h"
#include "util/shape.h"

#define FORMULA "2 log2 k β + 2((k-1)/k)mμ"
#define DOUBLING_FORMULA "log2 k (β + mμ)"

typedef struct exchange {
    cube_plan core;        /* among a power of 2 of the ranks */
    cube_rank *core_ranks; /* maps an index among those ranks to a rank of `core`, and back */
} exchange;

static void post_core_step(const exchange *self, cube_step *step, uint32_t extra_count)
{
    cube_rank rank = step->rank;
    step->rank = self->core_ranks[rank < 2 * extra_count ? rank / 2 : rank - extra_count];
    step->index--;
    self->core.step(&self->core, step);
    step->index++;
    step->rank = rank;
    for (cube_op *op = step->ops.at; op < step->ops.at + step->ops.count; op++) {
        uint32_t index = self->core_ranks[op->peer];
        op->peer = index < extra_count ? 2 * index + 1 : index + extra_count;
    }
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const exchange *self = plan->data;
    uint32_t extra_count = plan->ranks - self->core.ranks;
    bool is_paired = step->rank < 2 * extra_count;
    bool is_idle = is_paired && step->rank % 2 == 0;
    bool is_first = step->index == 0;
    bool is_last = step->index == plan->steps - 1;
    if (is_first && is_paired)
        cube_post(step, is_idle ? CUBE_SEND : CUBE_RECV_COMBINE, step->rank ^ 1, step->tag,
                  cube_block(step, 0));
    else if (is_last && is_paired)
        cube_post(step, is_idle ? CUBE_RECV : CUBE_SEND, step->rank ^ 1, step->tag, cube_block(step, 0));
    else if (!is_first && !is_last && !is_idle)
        post_core_step(self, step, extra_count);
}

static void build_plan(cube_job *job, cube_plan *plan, bool halves)
{
    exchange *self = plan->data = CUBE_NEW(job->scope, exchange, 1);
    cube_rank count = (1U << cube_log2_up(plan->ranks + 1)) / 2;
    self->core = cube_plan_for(cs_create_power_shape(job->scope, 2, count));
    cube_plan_as(job, &self->core, halves ? "total-exchange/partition" : "allreduce/partition");
    if (halves)
        cube_allreduce_from(job, &self->core);
    /* The core halves from its highest bit, so reversing the bits makes the first partner the nearest. */
    self->core_ranks = CUBE_NEW(job->scope, cube_rank, count);
    for (cube_rank i = 1; i < count; i++)
        self->core_ranks[i] = halves ? self->core_ranks[i / 2] / 2 + i % 2 * (count / 2) : i;
    plan->step = post_step;
    plan->steps = self->core.steps + 2;
    plan->parts = self->core.parts;
    if (count == plan->ranks) /* flipping a bit of each rank flips one in the core, in whatever order */
        cube_set_symmetry(plan, cube_get_symmetry(&self->core));
}

static void build_halving_plan(cube_job *job, cube_plan *plan)
{
    build_plan(job, plan, true);
}

static void build_doubling_plan(cube_job *job, cube_plan *plan)
{
    build_plan(job, plan, false);
}

static cube_form predict_doubling(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    return cube_form_if(cs_ideal_complete(job) && (k & (k - 1)) == 0 && job->gamma == 0, DOUBLING_FORMULA,
                        cube_log2_up(k) * cube_transfer(job, (double)job->size));
}

static cube_form predict_halving(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    bool holds = cs_ideal_complete(job) && (k & (k - 1)) == 0 && job->size % k == 0 && job->gamma == 0;
    return cube_form_if(holds, FORMULA,
                        2 * (cube_log2_up(k) * job->beta + (k - 1.0) / k * (double)job->size * job->mu));
}

const cube_algorithm cs_allreduce_halving_doubling = {
    .name = "allreduce/halving-doubling",
    .summary = "Rabenseifner's halving and doubling, for any number of ranks",
    .formula = FORMULA,
    .plan = build_halving_plan,
    .predict = predict_halving,
};

const cube_algorithm cs_allreduce_recursive_doubling = {
    .name = "allreduce/recursive-doubling",
    .summary = "whole vectors between partners ever farther apart, for any number of ranks",
    .formula = DOUBLING_FORMULA,
    .plan = build_doubling_plan,
    .predict = predict_doubling,
};

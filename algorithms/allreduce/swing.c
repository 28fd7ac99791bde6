/* Swing, by De Sensi, Bonato, Saam and Hoefler (2024): halving and doubling for tori whose sides are powers
 * of 2. A rank's partners lie on alternate sides of it, 1, 1, 3, 5, 11 ... positions away rather than 1, 2,
 * 4, 8
 * ..., so fewer messages share a link. The dimensions take turns, and 2N shares use every direction at once.
 * It is fastest for medium vectors, where rings pay for too many start-ups. */
#include "common/at_least.h"
#include "common/lines.h"
#include "common/shares.h"

typedef struct halving {
    uint32_t dimension, number; /* which of that dimension's halvings it is, from 0 */
} halving;

typedef struct swing {
    halving halvings[CUBE_MAX_DIMENSIONS];
    uint32_t *pieces; /* for each rank, the one that it is left with */
} swing;

/* (1 - (-2)^(number+1)) / 3, modulo 2^32: what an even digit adds, and an odd one subtracts. */
static uint32_t get_reach(uint32_t number)
{
    int64_t power = (int64_t)2 << number;
    return (uint32_t)((1 + (number % 2 ? -power : power)) / 3);
}

static cube_rank get_partner(const cube_shape *shape, cube_rank rank, halving at)
{
    uint32_t digit = cube_digit(shape, rank, at.dimension);
    digit += digit % 2 ? -get_reach(at.number) : get_reach(at.number);
    return cube_with_digit(shape, rank, at.dimension, digit & (shape->radix[at.dimension] - 1));
}

/* Which half a rank keeps. It must keep the same as all the ranks that it reaches in later halvings. The even
 * digits among those agree in their lowest number + 2 bits, and the highest of these bits tells it from its
 * partner. An odd digit goes by its next partner, which is even. */
static uint32_t get_kept_half(const cube_shape *shape, cube_rank rank, halving at)
{
    uint32_t digit = cube_digit(shape, rank, at.dimension);
    if (2U << at.number == shape->radix[at.dimension])
        return digit % 2;
    return (digit - (digit % 2 ? get_reach(at.number + 1) : 0)) >> (at.number + 1) & 1;
}

/* The doubling, whose first step undoes the last halving. */
static void post_step(const cube_plan *plan, cube_step *step)
{
    const swing *self = plan->data;
    cube_rank partner = get_partner(plan->shape, step->rank, self->halvings[plan->steps - 1 - step->index]);
    uint32_t count = 1U << step->index;
    uint32_t first = self->pieces[step->rank] & -count;
    cube_send(step, partner, cube_blocks(step, first, count));
    cube_recv(step, partner, cube_blocks(step, first ^ count, count));
}

static void plan_share(cube_job *job, cube_plan *plan)
{
    const cube_shape *shape = plan->shape;
    swing *self = plan->data = CUBE_NEW(job->scope, swing, 1);
    plan->step = post_step;
    for (uint32_t number = 0; 1U << plan->steps < plan->ranks; number++)
        for (uint32_t d = 0; d < shape->dimensions; d++)
            if (1U << number < shape->radix[d])
                self->halvings[plan->steps++] = (halving){d, number};
    self->pieces = CUBE_NEW(job->scope, uint32_t, plan->ranks);
    for (uint32_t i = 0; i < plan->steps; i++) {
        for (cube_rank rank = 0; rank < plan->ranks; rank++)
            self->pieces[rank] = 2 * self->pieces[rank] + get_kept_half(shape, rank, self->halvings[i]);
        cube_poll(job->scope, 0);
    }
    cube_declare_digit_period(plan, 2); /* odd and even digits go opposite ways */
    cube_allreduce_from(job, plan);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cs_compose_directions(job, plan, plan_share);
}

static void check_job(const cube_job *job)
{
    for (uint32_t d = 0; d < job->shape->dimensions; d++)
        if (job->shape->radix[d] & (job->shape->radix[d] - 1))
            cube_fail(job->scope, CUBE_SKIPPED,
                      "allreduce/swing needs sides that are powers of 2, but one is %u",
                      job->shape->radix[d]);
}

/* Each step waits for a message of the step before. */
static double get_lower_bound(const cube_job *job)
{
    double piece = cs_get_min_piece_size(job, cs_get_blocks_per_size(job) * cs_get_direction_count(job));
    double time = 0;
    for (uint32_t count = 1; count < job->goal.ranks; count *= 2)
        time += 2 * cs_get_delivery_time(cs_get_min_message_cost(job), count * piece);
    return time;
}

const cube_algorithm cs_allreduce_swing = {
    .name = "allreduce/swing",
    .summary = "halving and doubling with near partners, for a torus",
    .traits = CUBE_NEEDS_CUBE,
    .check = check_job,
    .plan = build_plan,
    .at_least = get_lower_bound,
};

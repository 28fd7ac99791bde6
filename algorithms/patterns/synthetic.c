/* The traffic patterns that networks are judged by. Each rank posts `count` messages at once; or, under a
 * `load`, posts them at the instants of a Poisson process, whatever the network has delivered so far. */
#include "patterns/latency.h"
#include "util/random.h"

#include <math.h>

static constexpr double MAX_MESSAGES = 1e11;

typedef cube_rank partner_function(const cube_plan *plan, cube_rank rank);

typedef struct pattern {
    cs_latencies latencies;
    partner_function *partner;
    uint64_t size;
    uint32_t count;
    double gap;     /* the mean time between a rank's messages; 0 without a load */
    double *clocks; /* when each rank posts next, in gaps */
    const cube_shape *digits;
    cube_rank *permutation;
    cs_random *instants, *partners;
} pattern;

static cube_rank draw_partner(const cube_plan *plan, cube_rank rank)
{
    const pattern *self = plan->data;
    return cube_wrap(rank, 1 + cs_draw_below(self->partners, plan->ranks - 1), plan->ranks);
}

static cube_rank get_permuted_partner(const cube_plan *plan, cube_rank rank)
{
    return ((const pattern *)plan->data)->permutation[rank];
}

static cube_rank get_complement_partner(const cube_plan *plan, cube_rank rank)
{
    return plan->ranks - 1 - rank;
}

/* Where the sides differ, the digits keep their radices, as in transposing a matrix. */
static cube_rank get_transpose_partner(const cube_plan *plan, cube_rank rank)
{
    cube_rank partner = 0;
    for (uint32_t d = 0; d < plan->shape->dimensions; d++)
        partner = partner * plan->shape->radix[d] + cube_digit(plan->shape, rank, d);
    return partner;
}

static cube_rank get_tornado_partner(const cube_plan *plan, cube_rank rank)
{
    const cube_shape *shape = ((const pattern *)plan->data)->digits;
    for (uint32_t d = 0; d < shape->dimensions; d++)
        rank = cube_along(shape, rank, d, (shape->radix[d] - 1) / 2);
    return rank;
}

/* The network's own digits; or one digit, where it has none, as on a ring. */
static const cube_shape *get_digits(const cube_job *job, const cube_shape *ranks)
{
    const cube_shape *shape = job->graph->shape;
    return shape && shape->nodes == ranks->nodes ? shape : ranks;
}

static cube_rank get_root(const cube_plan *plan, cube_rank)
{
    return ((const pattern *)plan->data)->latencies.job->goal.root;
}

static void post_all_messages(const cube_plan *plan, cube_step *step)
{
    pattern *self = plan->data;
    for (uint32_t i = 0; i < self->count; i++)
        cs_post_measured(&self->latencies, step, self->partner(plan, step->rank), self->size);
}

/* Each step but the first posts a message, and each waits for the next one's instant, if there is one. */
static void post_under_load(const cube_plan *plan, cube_step *step)
{
    pattern *self = plan->data;
    double *clock = &self->clocks[step->rank];
    bool is_idle = self->partner != draw_partner && self->partner(plan, step->rank) == step->rank;
    if (step->index && (*clock > self->count || is_idle)) {
        cube_end(step);
        return;
    }
    if (step->index)
        cs_post_measured(&self->latencies, step, self->partner(plan, step->rank), self->size);
    double wait = cs_draw_exponential(self->instants);
    *clock = wait + (step->index ? *clock : 0);
    if (*clock <= self->count && !is_idle)
        cube_compute(step, wait * self->gap);
}

static void start_run(const cube_plan *plan)
{
    pattern *self = plan->data;
    uint64_t seed = cube_repeat_seed(self->latencies.job);
    cs_reset_latencies(&self->latencies);
    cs_seed_random(self->instants, seed, "instants");
    cs_seed_random(self->partners, seed, "partners");
    if (!self->permutation)
        return;
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        self->permutation[rank] = rank;
    for (bool is_identity = true; is_identity;) { /* which would send nothing */
        cs_shuffle_items(self->partners, self->permutation, plan->ranks, sizeof(cube_rank));
        for (cube_rank rank = 0; is_identity && rank < plan->ranks; rank++)
            is_identity = self->permutation[rank] == rank;
    }
}

static double get_mean_gap(const cube_job *job)
{
    return cube_given(job->point, "load")
               ? (double)job->size * cs_get_nominal_mu(job) / cube_real(job->point, "load")
               : 0;
}

static void check_pattern(const cube_job *job)
{
    if (job->goal.ranks == 1)
        cube_fail(job->scope, CUBE_SKIPPED, "a traffic pattern sends nothing on 1 rank; it needs at least 2");
    if (cube_given(job->point, "load") && !(get_mean_gap(job) > 0 && isfinite(get_mean_gap(job))))
        cube_fail(job->scope, CUBE_SKIPPED,
                  "messages are posted size x mu / load apart, so none of the three may be 0");
    if ((double)cube_integer(job->point, "count") * job->goal.ranks > MAX_MESSAGES)
        cube_fail(job->scope, CUBE_SKIPPED, "count x ranks is more than the limit of %.0e messages",
                  MAX_MESSAGES);
}

static void check_transpose(const cube_job *job)
{
    check_pattern(job);
    uint32_t digit_count = 0;
    for (uint32_t d = 0; d < job->shape->dimensions; d++)
        digit_count += job->shape->radix[d] > 1;
    if (digit_count < 2)
        cube_fail(
            job->scope, CUBE_SKIPPED,
            "pattern/transpose sends nothing when ranks have 1 digit; it needs 2 dimensions, or a radix");
}

static void check_tornado(const cube_job *job)
{
    check_pattern(job);
    const cube_shape *digits = get_digits(job, job->shape);
    for (uint32_t d = 0; d < digits->dimensions; d++)
        if (digits->radix[d] > 2)
            return;
    cube_fail(job->scope, CUBE_SKIPPED,
              "pattern/tornado sends nothing in base 2: it shifts each digit by (side - 1) / 2, so it needs "
              "a side of at least 3");
}

static void plan_pattern(cube_job *job, cube_plan *plan, partner_function *partner)
{
    cube_scope *scope = job->scope;
    pattern *self = plan->data = CUBE_NEW(scope, pattern, 1);
    *self = (pattern){
        .partner = partner,
        .size = job->size,
        .count = (uint32_t)cube_integer(job->point, "count"),
        .gap = get_mean_gap(job),
        .digits = get_digits(job, plan->shape),
        .permutation = partner == get_permuted_partner ? CUBE_NEW(scope, cube_rank, plan->ranks) : nullptr,
        .instants = cs_create_random(scope, 0, ""),
        .partners = cs_create_random(scope, 0, ""),
    };
    double messages = (double)self->count * plan->ranks;
    cs_measure_latencies(job, plan, messages + 20 * sqrt(messages)); /* 20 deviations of a Poisson count */
    plan->start = start_run;
    if (self->gap > 0) {
        self->clocks = CUBE_NEW(scope, double, plan->ranks);
        plan->step = post_under_load;
        plan->irregular = true;
    } else {
        plan->step = post_all_messages;
        plan->steps = 1;
    }
}

#define SHARED_KEYS                                                                                          \
    {"count",                                                                                                \
     CUBE_KEY_INTEGER,                                                                                       \
     "1",                                                                                                    \
     "messages that each rank posts; under a load, on average",                                              \
     .least = 1,                                                                                             \
     .most = 1000000000,                                                                                     \
     .defines_job = true},                                                                                   \
        {"load", CUBE_KEY_REAL,                                                                              \
         .help = "each rank's rate of posting, where 1 is a link's; all at once unless given",               \
         .defines_job = true},                                                                               \
    {                                                                                                        \
        "seed", .type = CUBE_KEY_INTEGER                                                                     \
    }

static const cube_key keys[] = {SHARED_KEYS, {}};
static const cube_key rooted_keys[] = {SHARED_KEYS, {"root", .type = CUBE_KEY_INTEGER}, {}};

#define PATTERN(word, partner, its_keys, its_traits, its_check, its_summary)                                 \
    static void plan_##word(cube_job *job, cube_plan *plan)                                                  \
    {                                                                                                        \
        plan_pattern(job, plan, partner);                                                                    \
    }                                                                                                        \
    const cube_algorithm cs_pattern_##word = {                                                               \
        .name = "pattern/" #word,                                                                            \
        .summary = (its_summary),                                                                            \
        .keys = (its_keys),                                                                                  \
        .traits = CUBE_MEASURES_LATENCY | (its_traits),                                                      \
        .check = (its_check),                                                                                \
        .plan = plan_##word,                                                                                 \
    }

PATTERN(uniform, draw_partner, keys, 0, check_pattern, "each message to another rank, drawn anew");
PATTERN(permutation, get_permuted_partner, keys, 0, check_pattern,
        "each rank to its partner in one drawn permutation");
PATTERN(complement, get_complement_partner, keys, 0, check_pattern, "rank r to rank k-1-r");
PATTERN(transpose, get_transpose_partner, keys, CUBE_NEEDS_CUBE, check_transpose,
        "each rank to the one with its digits reversed");
PATTERN(tornado, get_tornado_partner, keys, 0, check_tornado,
        "each rank to the one almost halfway round every dimension");
PATTERN(incast, get_root, rooted_keys, 0, check_pattern, "every rank to the root");

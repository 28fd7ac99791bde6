/* Steering a balancer: how many parts it gets, and its link costs in each pass. */
#include "synthesis/balancing.h"
#include "synthesis/fairness.h"
#include "synthesis/paths.h"
#include "synthesis/trees.h"

/* The share of the best time so far that is too small a gain to make a candidate for. */
static constexpr double MIN_GAIN = 0.003;

/* A link that stays above the bound has its cost multiplied by this after each pass. Trees then leave it even
 * for a link that is as full, which is often the only path to one with spare capacity. */
static constexpr double PENALTY_FACTOR = 1.3;

/* Passes that gain nothing go on until they have done this much work, within the limits below. */
static constexpr double IDLE_WORK = 3e7;
static constexpr uint32_t MIN_IDLE_PASSES = 3;
static constexpr uint32_t MAX_IDLE_PASSES = 24;
static constexpr uint32_t MAX_PASSES = 100;

/* Work: of a pass that is not to be made speculatively, and of the largest through a layered view. */
static constexpr double EXPENSIVE_PASS_WORK = 2e6;
static constexpr double MAX_LAYERED_WORK = 3e7;

static constexpr uint32_t MAX_PARTS = 5040;
static constexpr uint32_t SAMPLES = 64;
static constexpr uint32_t MIN_SHARP_PRICING = 5;
static constexpr uint32_t QUICKEST_PASSES = 2;

/* The first passes keep to the fastest paths, which suit small blocks; later ones take ever longer detours to
 * relieve the busiest links. The last is repeated. */
static const cube_pricing passes[] = {
    {.toll = 1e6, .sharpness = 0},  {.toll = 1e6, .sharpness = 2},   {.toll = 10, .sharpness = 1},
    {.toll = 1, .sharpness = 1},    {.toll = 0.3, .sharpness = 2},   {.toll = 0.1, .sharpness = 3},
    {.toll = 0.05, .sharpness = 4}, {.toll = 0.05, .sharpness = 4},  {.toll = 0.03, .sharpness = 5},
    {.toll = 0.03, .sharpness = 5}, {.toll = 0.02, .sharpness = 6},  {.toll = 0.01, .sharpness = 6},
    {.toll = 0.01, .sharpness = 6}, {.toll = 0.005, .sharpness = 6},
};

/* Costs of low sharpness are relative to the bound, so that every link above it is relieved at once. */
static cube_pricing get_pricing(const cs_synthesis *self, size_t pass, double congestion)
{
    cube_pricing pricing = passes[CUBE_MIN(pass, CUBE_COUNT(passes) - 1)];
    pricing.scale = pricing.sharpness < MIN_SHARP_PRICING ? self->bound : congestion;
    pricing.scale = pricing.scale > 0 ? pricing.scale : 1;
    return pricing;
}

/* Returns the time by which the links are above the bound, in total. */
static double add_penalties(const cs_synthesis *self, cube_loads *loads, double congestion)
{
    double excess = 0;
    for (uint32_t link = 0; link < loads->channels->links; link++) {
        excess += fmax(loads->busy[link] - self->bound, 0);
        if (self->by_trees && loads->busy[link] > (self->bound + 3 * congestion) / 4)
            loads->weights[link] *= PENALTY_FACTOR;
    }
    return excess;
}

static double estimate_pass_work(const cs_synthesis *self, const cs_balancing_task *task)
{
    const cube_channels *channels = &task->view->channels;
    double searches = (double)task->roots.count * (self->by_trees ? task->parts : 1);
    return searches * (2.0 * (double)channels->use_count + 24.0 * channels->vertices);
}

/* How a balancer's passes have gone. */
typedef struct progress {
    double congestion, before;   /* after the last pass, and the one before it */
    double candidate_congestion; /* the congestion that was last worth a candidate */
    double min_excess;
    unsigned idle;   /* passes in a row that gained nothing */
    unsigned losses; /* candidates that lost to one with more congestion, by their depth */
    bool is_expensive;
} progress;

static bool is_balanced(const cs_synthesis *self, double congestion)
{
    return cs_has_candidate(self) &&
           congestion <= self->bound + CS_SMALL_GAIN / 2 * self->selection.estimate.time;
}

/* Makes a candidate if it may be the best, and returns whether the pass gained. An expensive candidate must
 * promise more. */
static bool offer_if_better(cs_synthesis *self, cs_balancer *balancer, progress *state)
{
    cs_estimate best = self->selection.estimate;
    if (cs_has_candidate(self) && state->congestion >= state->candidate_congestion - MIN_GAIN * best.time)
        return false;
    bool is_falling = state->congestion < 0.97 * state->before && !is_balanced(self, state->congestion);
    if (cs_has_candidate(self) && state->is_expensive && !self->by_trees && is_falling)
        return true;
    state->candidate_congestion = state->congestion;
    bool must_relieve = cs_has_candidate(self) && state->is_expensive && self->by_trees &&
                        !self->selection.is_at_segment_limit;
    if (state->congestion < (must_relieve ? best.congestion : best.time)) {
        cs_try_candidate(self, balancer->build_candidate(balancer), true);
        state->losses += state->congestion < best.congestion && self->selection.estimate.time == best.time;
    }
    return true;
}

/* With `persists`, it goes on for longer while nothing is gained. False if more parts would be of no use. */
static bool run_balancer(cs_synthesis *self, cs_balancing_task task, size_t max_passes, bool persists)
{
    cs_balancer *balancer = self->by_trees ? cs_tree_balancer_new(&task) : cs_path_balancer_new(&task);
    cube_loads *loads = balancer->loads;
    cs_apply_fair_sharing(task.connections, loads, task.view->block_time);
    progress state = {.before = INFINITY,
                      .candidate_congestion = INFINITY,
                      .min_excess = INFINITY,
                      .is_expensive = estimate_pass_work(self, &task) > EXPENSIVE_PASS_WORK};
    for (size_t pass = 0; pass < max_passes && !cs_is_good_enough(self);
         pass++, state.before = state.congestion) {
        cube_pricing pricing = get_pricing(self, pass, state.congestion);
        loads->work = 0;
        balancer->improve(balancer, pricing);
        cs_apply_fair_sharing(task.connections, loads, task.view->block_time);
        state.congestion = cube_congestion(loads);
        bool gains = offer_if_better(self, balancer, &state);
        self->selection.work += loads->work;
        if (is_balanced(self, state.congestion) || (state.is_expensive && state.losses >= 2))
            return !state.is_expensive;
        if (pricing.sharpness < MIN_SHARP_PRICING)
            continue;
        double excess = add_penalties(self, loads, state.congestion);
        state.idle = gains || excess < 0.8 * state.min_excess ? 0 : state.idle + 1;
        state.min_excess = state.idle ? state.min_excess : excess;
        if (state.idle >=
            (persists ? fmin((double)MAX_IDLE_PASSES, fmax((double)MIN_IDLE_PASSES, IDLE_WORK / loads->work))
                      : (double)MIN_IDLE_PASSES))
            break;
    }
    return true;
}

/* The share of the links' rate that is lost if each carries as many whole parts as fit within the bound. */
static double estimate_rounding_loss(const cs_synthesis *self, const cs_balancing_task *task, uint32_t parts)
{
    const cs_connections *connections = task->connections;
    double capacity = 0;
    double lost = 0;
    for (size_t i = 0; i < CUBE_MIN(SAMPLES, connections->count); i++) {
        size_t channel = connections->count <= SAMPLES ? i : (i * 2654435761U + 1) % connections->count;
        double block_time = connections->timings[channel].whole.mu * connections->costs->packets;
        double part_count =
            block_time > 0 ? self->bound * parts / block_time / CUBE_MAX(task->view->layers, 1) : 0;
        capacity += part_count;
        lost += part_count - floor(part_count * (1 + 1e-6));
    }
    return capacity > 0 ? fmax(lost / capacity, 0) : 0;
}

/* The number of parts, from twice to about six times as many, that divides best among the links. */
static uint32_t select_part_count(const cs_synthesis *self, const cs_balancing_task *task, uint32_t max_parts)
{
    uint32_t parts = task->parts;
    uint32_t last = CUBE_MIN(6 * parts + 6, max_parts);
    uint32_t best = last;
    double min_loss = estimate_rounding_loss(self, task, last);
    for (uint32_t other = last; other-- > 2 * parts;) {
        double loss = estimate_rounding_loss(self, task, other);
        if (loss < 1 && loss <= min_loss + MIN_GAIN / 3) {
            best = other;
            min_loss = fmin(min_loss, loss);
        }
    }
    return best;
}

/* What the best of pipelines would take. Filling and emptying it, and its segments' start-ups, each cost the
 * geometric mean of the bound and the start-ups; where all ranks send, about half of that is hidden. */
static double estimate_pipeline_time(const cs_synthesis *self)
{
    return self->bound + self->startups +
           (self->roots.count == 1 ? 2 : 1) * sqrt(self->bound * self->startups);
}

/* Balances ever more parts, until that gains nothing twice in a row, or once if it is expensive. */
static void refine_parts(cs_synthesis *self, cs_balancing_task task)
{
    cs_selection *selection = &self->selection;
    for (int stale = 0; stale < 2 && !cs_is_good_enough(self);) {
        double work = estimate_pass_work(self, &task);
        if (cs_has_candidate(self) && selection->work + 5 * work > self->max_work)
            return;
        if (work > EXPENSIVE_PASS_WORK &&
            (stale || (self->by_trees && selection->estimate.time <= estimate_pipeline_time(self))))
            return;
        double before = selection->estimate.time;
        double loss = estimate_rounding_loss(self, &task, task.parts);
        if (!run_balancer(self, task, MAX_PASSES, self->by_trees && loss < CS_SMALL_GAIN))
            return;
        stale = loss < 0.1 && selection->estimate.time > before * (1 - MIN_GAIN) ? stale + 1 : 0;
        uint32_t max_parts =
            CUBE_MIN(cs_get_max_parts(selection, selection->best.candidate.scratch), MAX_PARTS);
        if (task.parts >= max_parts)
            return;
        task.parts = select_part_count(self, &task, max_parts);
    }
}

/* A transposition can keep all links busy from its first step to its last, and then needs no segments. */
static void try_layers(cs_synthesis *self, cs_balancing_task task)
{
    if (2 * estimate_pass_work(self, &task) > MAX_LAYERED_WORK)
        return;
    run_balancer(self, task, 1, false);
    uint32_t steps = self->selection.best.steps;
    if (steps < 2 || estimate_pass_work(self, &task) * steps > MAX_LAYERED_WORK)
        return;
    task.view = cs_build_layered_view(task.connections, task.view, steps);
    double max_work = self->max_work;
    self->max_work = fmin(max_work, self->selection.work + 10 * MAX_LAYERED_WORK);
    refine_parts(self, task);
    self->max_work = max_work;
}

void cs_try_balancing(cs_synthesis *self, const cs_connections *connections)
{
    unsigned directions = self->selection.directions;
    cs_balancing_task task = {connections, nullptr, 1, self->roots};
    if (connections->uneven &&
        self->roots.count == 1) { /* a lone block takes the path on which it arrives soonest */
        task.view = cs_build_view(connections, directions, 1);
        run_balancer(self, task, QUICKEST_PASSES, false);
    }
    task.view = cs_build_view(connections, directions, 0);
    if (!self->by_trees && self->roots.count > 1 && !connections->relayed)
        try_layers(self, task);
    refine_parts(self, task);
}

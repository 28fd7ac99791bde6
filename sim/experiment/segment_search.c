/* Choosing how many segments a pipeline has, by simulating it.
 *
 * The time of s segments is roughly a + bs + c/s under every model, but a, b and c depend on the links, the
 * switching and the software costs in ways that no one formula covers. Where trials are cheap, the search
 * halves or doubles s for as long as that pays, and finer steps follow. But a trial's cost grows with s. So a
 * large run, and a library's, fits the curve to trials of few segments and extrapolates. */
#include "experiment/run.h"
#include "experiment/segment_curve.h"
#include "experiment/selector.h"

#include <math.h>

constexpr size_t MAX_TRIALS = 256;
constexpr uint64_t MAX_REPEATS = 32;

/* What a doubling must gain for the next to be tried: all the later ones together gain no more. */
constexpr double MIN_DOUBLING_GAIN = 0.02;
/* Hops simulated, after which finer steps are not worth their time. A rough curve gets five times as many. */
constexpr double CHEAP_HOPS = 2e5;
/* If half and twice the best count are at most this much slower, a smooth curve dips 1% more at most. */
constexpr double FLAT_RATIO = 1.07;
/* Hops in a trial of so many segments that standard sends are buffered. */
constexpr double MAX_EAGER_HOPS = 2e7;

/* Hops simulated, after which the search extrapolates. */
constexpr double EXPENSIVE_HOPS = 2e6;
/* It extrapolates to twice the last trial's count, or four times if the run will then have so many hops. */
constexpr double HUGE_RUN_HOPS = 4e6;
/* It trusts a curve if the one before it predicted the last trial within this. */
constexpr double MAX_PREDICTION_ERROR = 0.02;
/* Fewer segments are quicker to simulate, so it takes the fewest that come this close to the curve's least
 * time. */
constexpr double ACCEPTED_LOSS = 0.015;
/* After a trial of so many hops, the curve may stand in for a run while a library compares its candidates. It
 * then gives up on one whose curve stays this much above the time to beat. */
constexpr double MIN_HOPS_TO_ESTIMATE = 1e5;
constexpr double GIVE_UP_MARGIN = 0.05;

typedef struct trial {
    int64_t count;
    double time;          /* infinite if the run failed */
    double hops, packets; /* the link crossings, and the mean length of a message */
    bool forwarded;       /* some message took several hops */
} trial;

typedef struct search {
    const cs_job *job;
    cs_scenario *scenario;
    size_t key;
    int64_t finest, max_count;
    cs_selector selector;
    cs_candidate candidates[MAX_TRIALS];
    trial tried[MAX_TRIALS], best;
    size_t count;
    double hops, bound;
    double extrapolated_time; /* of the count that is accepted, if that is a costly one beyond the trials;
                                 else 0 */
    double max_hops;          /* past these, no new count is tried */
} search;

static cs_verdict evaluate_count(void *context, cs_candidate *candidate, cube_scope *scope, double)
{
    search *self = context;
    trial *tried = &self->tried[candidate->index];
    cs_choice choice = cs_override_choice(scope, self->job, self->key, tried->count);
    cs_result result;
    cs_init_result(&result, scope, self->scenario);
    if (cs_prepare_run(&result, &choice))
        cs_execute_run(&result, 0);
    cs_propagate_interruption(scope, &result);
    if (result.error.status != CUBE_OK)
        return CS_NOT_TIMED;
    double hops = (double)result.first.hops;
    self->hops += hops * (double)self->scenario->repeat_count;
    self->bound = self->scenario->platform.jitter > 0 || isnan(result.bound) ? 0 : result.bound;
    candidate->time = result.time;
    *tried = (trial){tried->count, result.time, hops, hops > 0 ? (double)result.first.volume / hops : 0,
                     result.first.forwarded};
    return CS_TIMED;
}

static trial try_count(search *self, int64_t count)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->tried[i].count == count)
            return self->tried[i];
    trial untimed = {count, INFINITY};
    if (self->count == MAX_TRIALS || self->hops > self->max_hops)
        return untimed;
    size_t index = self->count++;
    self->tried[index] = untimed;
    self->candidates[index].index = index;
    cs_evaluate_candidate(&self->selector, &self->candidates[index]);
    const cs_candidate *fastest = self->selector.finalists->candidate;
    self->best = self->tried[fastest ? fastest->index : 0];
    return self->tried[index];
}

/* The longest piece sets the pace, so of the counts that share its length only the least is worth trying. */
static int64_t get_min_equivalent_count(const search *self, double requested)
{
    int64_t count = llround(fmax(1, fmin(requested, (double)self->max_count)));
    if (count > self->finest)
        return count;
    int64_t longest = (self->finest + count - 1) / count;
    return (self->finest + longest - 1) / longest;
}

static bool is_cheap(const search *self)
{
    return self->hops < (self->best.forwarded ? 5 : 1) * CHEAP_HOPS;
}

static bool is_near_bound(const search *self)
{
    return self->best.time <= 1.04 * self->bound;
}

/* Multiplies the count by `factor` while that gains `worth`, or while smaller gains do not dwindle as they
 * would on a smooth curve. So long as trials are cheap, only a clear loss ends it. */
static void descend_by_factor(search *self, trial from, double factor, double min_gain)
{
    double last_gain = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->tried[i].count == get_min_equivalent_count(self, (double)from.count / factor))
            last_gain = 1 - from.time / self->tried[i].time;
    double requested = (double)from.count;
    while (requested >= 1 && requested < 2 * (double)self->max_count && !is_near_bound(self)) {
        requested *= factor;
        int64_t count = get_min_equivalent_count(self, requested);
        if (count == from.count)
            continue;
        trial next = try_count(self, count);
        double gain = 1 - next.time / from.time;
        bool pays = gain > min_gain || (gain > min_gain / 10 && gain > 0.75 * last_gain);
        if (!pays && !(is_cheap(self) && next.time < 1.15 * self->best.time))
            return;
        last_gain = gain;
        from = next;
    }
}

static void descend_both_ways(search *self, trial from, double factor)
{
    descend_by_factor(self, from, 1 / factor, 1e-9);
    if (self->best.count >= from.count || is_cheap(self))
        descend_by_factor(self, from, factor, MIN_DOUBLING_GAIN * log2(factor));
}

/* Standard sends no longer than eager_limit need not wait for their receives, which makes a second valley. */
static void try_eager_counts(search *self, const cube_job *job)
{
    if (job->send_mode != CUBE_STANDARD || job->buffered_below < 2)
        return;
    double limit = (double)job->buffered_below - 1;
    double factor = self->best.packets / limit;
    double start_ups = (double)self->best.count * factor * cube_cheapest_link(job).beta;
    if (start_ups > self->best.time || self->best.hops * factor > MAX_EAGER_HOPS || is_near_bound(self))
        return;
    trial near = try_count(self, get_min_equivalent_count(self, ceil((double)self->best.count * factor)));
    for (int more = 0; more < 2; more++) /* the longest message is above the mean */
        near = try_count(self, get_min_equivalent_count(self, (double)near.count * 1.05 + 1));
    descend_by_factor(self, near, 2, MIN_DOUBLING_GAIN);
}

/* Half and twice the best count are nearly as fast, if they were tried, so little can lie between. */
static bool is_flat(const search *self)
{
    for (const trial *other = self->tried; other < self->tried + self->count; other++)
        if (fabs(log2((double)other->count / (double)self->best.count)) < 1.5 &&
            other->time > FLAT_RATIO * self->best.time)
            return false;
    return true;
}

/* Short pieces, or few, are rounded so coarsely that the curve has pits, which only small steps find. So has
 * that of messages which meet on their routes. */
static void refine_count(search *self)
{
    trial centre = self->best;
    bool is_rough = centre.packets < 32 || centre.count < 16 || centre.forwarded;
    if ((is_rough && !is_flat(self)) || is_cheap(self))
        descend_both_ways(self, centre, M_SQRT2);
    for (int step = 1; is_rough && step <= 16 && is_cheap(self) && !is_near_bound(self); step++) {
        try_count(self, get_min_equivalent_count(self, (double)centre.count / exp2(step / 10.0)));
        try_count(self, get_min_equivalent_count(self, (double)centre.count * exp2(step / 10.0)));
        try_count(self, CUBE_MAX(centre.count - step, 1));
        try_count(self, CUBE_MIN(centre.count + step, self->max_count));
    }
    /* With pieces of a few packets, one count may be a tenth faster than its neighbours. */
    for (int64_t count = 1; centre.packets < 8 && count <= CUBE_MIN(self->max_count, (int64_t)MAX_TRIALS) &&
                            is_cheap(self) && !is_near_bound(self);
         count++)
        try_count(self, count);
}

/* The count to accept, which may lie beyond the last trial; 0 if the curve's minimum is still too far. */
static int64_t extrapolate_count(search *self, const cs_segment_curve *curve, trial last)
{
    double min_time = cs_predict_time(curve, cs_find_curve_minimum(curve, (double)self->max_count));
    const double factors[] = {1, 1.5, 2, 3, 4};
    for (size_t i = 0; i < CUBE_COUNT(factors) && (factors[i] <= 2 || last.hops * factors[i] > HUGE_RUN_HOPS);
         i++) {
        int64_t count = get_min_equivalent_count(self, (double)last.count * factors[i]);
        double time = cs_predict_time(curve, (double)count);
        if (time > min_time * (1 + ACCEPTED_LOSS))
            continue;
        if (time >= self->best.time || count <= last.count)
            return self->best.count;
        self->extrapolated_time = last.hops > MIN_HOPS_TO_ESTIMATE ? time : 0;
        return count;
    }
    return 0;
}

static bool is_hopeless(const search *self, const cs_segment_curve *curve, trial last)
{
    double time_to_beat = self->job->draw->time_to_beat;
    double lowest_time = curve->constant + curve->per_inverse / (double)self->max_count;
    return self->job->draw->accepts_estimates && time_to_beat > 0 && last.hops > MIN_HOPS_TO_ESTIMATE &&
           lowest_time > time_to_beat * (1 + GIVE_UP_MARGIN);
}

/* Doubles the count from 1, and stops as soon as the curve through the last three trials says enough. */
static int64_t search_by_extrapolation(search *self)
{
    self->max_hops = INFINITY;
    cs_segment_sample samples[3] = {};
    cs_segment_curve curve = {};
    trial last = try_count(self, 1);
    samples[2] = (cs_segment_sample){1, last.time};
    for (size_t sample_count = 2; !is_near_bound(self); sample_count++) {
        int64_t count = get_min_equivalent_count(self, 2 * (double)last.count);
        if (count <= last.count)
            break;
        trial next = try_count(self, count);
        bool is_predicted = sample_count > 3 && fabs(cs_predict_time(&curve, (double)count) / next.time -
                                                     1) <= MAX_PREDICTION_ERROR;
        bool has_gained =
            next.time < last.time * (1 - MIN_DOUBLING_GAIN) || (isinf(last.time) && !isinf(next.time));
        last = next;
        samples[0] = samples[1];
        samples[1] = samples[2];
        samples[2] = (cs_segment_sample){(double)count, next.time};
        if (sample_count >= 3 && cs_fit_segment_curve(samples, &curve)) {
            if (is_hopeless(self, &curve, last))
                break;
            int64_t extrapolated = is_predicted && has_gained ? extrapolate_count(self, &curve, last) : 0;
            if (extrapolated)
                return extrapolated;
            double minimum = cs_find_curve_minimum(&curve, (double)count);
            if (!has_gained && cs_predict_time(&curve, minimum) < self->best.time * (1 - ACCEPTED_LOSS))
                try_count(self, get_min_equivalent_count(self, minimum));
        }
        if (!has_gained)
            break;
    }
    try_eager_counts(self, &self->job->job);
    return self->best.count;
}

static int64_t search_for_count(search *self, int64_t guess)
{
    self->max_hops = EXPENSIVE_HOPS;
    if (self->job->scenario->software.has_library ||
        try_count(self, 1).hops * (double)guess > EXPENSIVE_HOPS / 2)
        return search_by_extrapolation(self);
    descend_both_ways(self, try_count(self, guess), 2);
    try_eager_counts(self, &self->job->job);
    if (self->hops > EXPENSIVE_HOPS)
        return search_by_extrapolation(self);
    refine_count(self);
    return self->best.count;
}

/* 0 if there is no limit. */
static int64_t get_count_limit(const cube_job *job, size_t key)
{
    int64_t limit = job->point->registry->keys[key]->most;
    return limit && job->max_segments ? CUBE_MIN(limit, job->max_segments) : limit + job->max_segments;
}

static int64_t find_best_count(cube_scope *scope, const cs_job *job, size_t key, int64_t guess,
                               int64_t finest)
{
    int64_t limit = get_count_limit(&job->job, key);
    guess = CUBE_MAX(limit ? CUBE_MIN(guess, limit) : guess, 1);
    /* Where pieces differ in length, more segments than `finest` may still pay. */
    int64_t max_count = CUBE_MAX(finest, (int64_t)job->job.size);
    max_count = limit ? CUBE_MIN(max_count, limit) : max_count;
    if (!finest || max_count <= 1)
        return finest ? 1 : guess;
    search *self = CUBE_NEW(scope, search, 1);
    self->job = job;
    self->scenario = cs_make_trial_scenario(scope, job->scenario, job->task);
    self->scenario->repeat_count = CUBE_MIN(self->scenario->repeat_count, MAX_REPEATS);
    self->key = key;
    self->finest = finest;
    self->max_count = max_count;
    self->selector = (cs_selector){scope, evaluate_count, self, .finalist_count = 1, .times_all = true};
    int64_t count = search_for_count(self, CUBE_MIN(guess, max_count));
    if (count == self->best.count && isfinite(self->best.time) && job->scenario->repeat_count <= MAX_REPEATS)
        job->queries->tuned_time = self->best.time;
    else if (job->draw->accepts_estimates)
        job->queries->tuned_time = self->extrapolated_time;
    return count;
}

int64_t cube_tune(const cube_job *about, const char *key, int64_t guess, int64_t most)
{
    const cs_job *job = (const cs_job *)about;
    size_t number = cs_find_point_key(about->point, key);
    if (!cs_get_fixed_value(about->point, number)) {
        cube_scope *work = cs_scope_child(about->scope);
        cube_set_derived_value(about->point, key, find_best_count(work, job, number, guess, most));
        cs_scope_clear(work);
    }
    return cube_integer(about->point, key);
}

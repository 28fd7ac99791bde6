#include "experiment/jacobian.h"
#include "experiment/key_list.h"
#include "util/scope.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The relative step of a finite difference: large enough to exceed the noise of a chaotic run. */
constexpr double RELATIVE_STEP = 0.05;
/* A candidate that is this many times slower than the fastest is not simulated again. */
constexpr double PRUNING_RATIO = 1.5;

/* Runs at a model's own costs, and the linearization that each belongs to. */
typedef struct base_runs {
    cs_jacobian *jacobian;
    const cs_model *model;
    cube_scope *scope;
    cs_calibration_batch runs;
    CUBE_ARRAY(cs_linearization *) linearizations;
} base_runs;

/* The part of a time that is due to the costs from `first` up to `end`. */
static double sum_terms(const cs_linearization *linearization, const double *costs, size_t first, size_t end)
{
    double sum = 0;
    for (size_t cost = first; cost < end; cost++)
        sum += linearization->gradient[cost] * costs[cost];
    return sum;
}

static double evaluate_time(const cs_linearization *linearization, const double *costs)
{
    return linearization->intercept + sum_terms(linearization, costs, 0, CS_COST_COUNT);
}

/* Makes a linearization give a simulated time. Where two paths are both critical, their derivatives sum to
 * too much, and are scaled down. */
static void match_time(cs_linearization *linearization, const double *costs, double time)
{
    double startup_time = sum_terms(linearization, costs, 0, CS_FIT_GAMMA);
    double path_time = sum_terms(linearization, costs, CS_FIT_GAMMA, CS_COST_COUNT);
    for (size_t cost = CS_FIT_GAMMA; path_time > 0 && startup_time + path_time > time && cost < CS_COST_COUNT;
         cost++)
        linearization->gradient[cost] *= fmax(time - startup_time, 0) / path_time;
    linearization->intercept = fmax(time - sum_terms(linearization, costs, 0, CS_COST_COUNT), 0);
    memcpy(linearization->simulated_costs, costs, sizeof linearization->simulated_costs);
}

/* Whether the costs' changes since the last run, taken all in one direction, move the time by more than the
 * fraction `tolerance`. If not, another run could hardly show the linearization to be stale. */
static bool has_moved(const cs_linearization *linearization, const double *costs, double tolerance)
{
    double change = 0;
    for (size_t cost = 0; cost < CS_COST_COUNT; cost++)
        change += linearization->gradient[cost] * fabs(costs[cost] - linearization->simulated_costs[cost]);
    return change > tolerance * evaluate_time(linearization, costs);
}

/* A pipeline of s segments takes a s + b / s besides its fixed part, where a is latency and b the time for
 * its bytes. If a / b has changed by a factor r since s was searched, keeping s adds a relative error of at
 * most cosh(ln r / 2) - 1. */
static bool needs_segment_search(const cs_linearization *linearization, const double *costs, double tolerance)
{
    const double *const versions[] = {linearization->searched_costs, costs};
    double ratios[CUBE_COUNT(versions)];
    for (size_t i = 0; i < CUBE_COUNT(versions); i++)
        ratios[i] = sum_terms(linearization, versions[i], CS_FIT_OVERHEAD, CS_FIT_MU) /
                    (sum_terms(linearization, versions[i], CS_FIT_GAMMA, CS_FIT_OVERHEAD) +
                     sum_terms(linearization, versions[i], CS_FIT_MU, CS_COST_COUNT));
    return !(cosh(log(ratios[1] / ratios[0]) / 2) - 1 <= tolerance);
}

static void add_base_run(base_runs *self, cs_fit_candidate *candidate, size_t protocol, double tolerance)
{
    cs_linearization *linearization = &candidate->linearizations[protocol];
    cs_calibration_run run = {candidate->measurement, candidate->algorithm};
    cs_get_protocol_costs(self->model, protocol, run.costs);
    if (linearization->segments && !needs_segment_search(linearization, run.costs, tolerance))
        run.segments = linearization->segments;
    else
        memcpy(linearization->searched_costs, run.costs, sizeof run.costs);
    *CUBE_APPEND(self->scope, self->runs) = run;
    *CUBE_APPEND(self->scope, self->linearizations) = linearization;
}

/* A cost that is nearly 0 still needs a step that changes the time. */
static double get_step_size(const cs_model *model, const double *costs, size_t cost)
{
    return RELATIVE_STEP * fmax(costs[cost], cs_get_prior_value(model, cost) / 100);
}

static bool needs_derivative(const base_runs *self, const cs_calibration_run *run, size_t cost, bool is_first)
{
    /* Ranks wait for the setup and the copy before all else, so those derivatives never change. */
    if (self->model->values[cost] == 0 || cost == CS_FIT_SETUP || (cost == CS_FIT_COPY && !is_first))
        return false;
    unsigned level_mask =
        cs_get_switched_levels(&self->jacobian->calibration.measured->runs[run->measurement]);
    return cost < CS_FIT_FLIGHT || !level_mask || level_mask >> cs_get_cost_level(cost) & 1;
}

/* Recomputes the gradients of the base runs that are stale, and matches every linearization to its run. A
 * perturbed run keeps its base run's algorithm, protocol and segments, so it is a single simulation. */
static void update_gradients(const base_runs *self, const bool *is_stale, bool is_first)
{
    cs_calibration_batch perturbed_runs = {};
    for (size_t i = 0; i < self->runs.count; i++) {
        for (size_t cost = 0; is_stale[i] && cost < CS_COST_COUNT; cost++) {
            cs_calibration_run run = self->runs.at[i];
            if (needs_derivative(self, &run, cost, is_first)) {
                run.costs[cost] += get_step_size(self->model, run.costs, cost);
                *CUBE_APPEND(self->scope, perturbed_runs) = run;
            }
        }
    }
    cs_simulate_batch(&self->jacobian->calibration, self->model, perturbed_runs, true);
    size_t perturbed_index = 0;
    for (size_t i = 0; i < self->runs.count; i++) {
        const cs_calibration_run *base = &self->runs.at[i];
        cs_linearization *linearization = self->linearizations.at[i];
        for (size_t cost = 0; is_stale[i] && cost < CS_COST_COUNT; cost++)
            if (needs_derivative(self, base, cost, is_first))
                linearization->gradient[cost] =
                    fmax(perturbed_runs.at[perturbed_index++].time - base->time, 0) /
                    get_step_size(self->model, base->costs, cost);
        linearization->gradient[CS_FIT_SETUP] = 1;
        linearization->segments = base->segments;
        match_time(linearization, base->costs, base->time);
    }
}

static bool is_in_library(const cube_algorithm *algorithm, const char *patterns)
{
    for (const char *next = patterns; *next; next += *next == ',') {
        char pattern[128];
        snprintf(pattern, sizeof pattern, "%.*s", (int)strcspn(next, ","), next);
        if (cube_algorithm_matches(algorithm, pattern))
            return true;
        next += strcspn(next, ",");
    }
    return false;
}

static void list_candidates(cs_jacobian *jacobian, const cs_model *model, size_t measurement)
{
    const cs_calibration *calibration = &jacobian->calibration;
    const char *requested = cs_find_key_value(calibration->measured->runs[measurement].keys, "algorithm");
    bool is_collective = requested && !strchr(requested, '/');
    size_t previous_count = jacobian->candidates.count;
    const cube_algorithm *algorithm = nullptr;
    for (size_t i = 0; is_collective && (algorithm = cube_algorithm_at(calibration->fitter->registry, i));
         i++)
        if (cube_algorithm_matches(algorithm, requested) && is_in_library(algorithm, model->algorithms))
            *CUBE_APPEND(calibration->scope, jacobian->candidates) =
                (cs_fit_candidate){measurement, algorithm->name};
    /* The algorithm is named, or else the sweep will refuse a collective that the library lacks. */
    if (jacobian->candidates.count == previous_count)
        *CUBE_APPEND(calibration->scope, jacobian->candidates) =
            (cs_fit_candidate){measurement, model->algorithms};
}

void cs_compute_jacobian(cs_jacobian *jacobian, const cs_model *model)
{
    cs_calibration *calibration = &jacobian->calibration;
    jacobian->candidates.count = 0;
    jacobian->protocol_count = 1;
    for (size_t i = 0; i < calibration->measured->count; i++)
        list_candidates(jacobian, model, i);
    base_runs self = {jacobian, model, cs_scope_child(calibration->scope)};
    for (size_t i = 0; i < jacobian->candidates.count; i++)
        add_base_run(&self, &jacobian->candidates.at[i], 0, 0);
    cs_simulate_batch(calibration, model, self.runs, false);
    bool *has_time = CUBE_NEW(self.scope, bool, self.runs.count);
    bool *has_candidate = CUBE_NEW(self.scope, bool, calibration->measured->count);
    for (size_t i = 0; i < self.runs.count; i++)
        has_candidate[self.runs.at[i].measurement] |= has_time[i] = isfinite(self.runs.at[i].time);
    for (size_t i = 0; i < self.runs.count; i++)
        if (!has_candidate[self.runs.at[i].measurement])
            cs_refuse_skipped_run(calibration, model, &self.runs.at[i]);
    update_gradients(&self, has_time, true);
    cs_scope_clear(self.scope);
}

bool cs_update_jacobian(cs_jacobian *jacobian, const cs_model *model, double tolerance)
{
    cs_calibration *calibration = &jacobian->calibration;
    base_runs self = {jacobian, model, cs_scope_child(calibration->scope)};
    cs_prediction *predictions = CUBE_NEW(self.scope, cs_prediction, calibration->measured->count);
    cs_predict_times(jacobian, model, predictions);
    for (size_t i = 0; i < jacobian->candidates.count; i++)
        for (size_t protocol = jacobian->protocol_count; protocol < model->protocol_count; protocol++)
            jacobian->candidates.at[i].linearizations[protocol] =
                jacobian->candidates.at[i].linearizations[0];
    jacobian->protocol_count = model->protocol_count;
    for (size_t protocol = 0; protocol < model->protocol_count; protocol++) {
        double costs[CS_COST_COUNT];
        cs_get_protocol_costs(model, protocol, costs);
        for (size_t i = 0; i < jacobian->candidates.count; i++) {
            cs_fit_candidate *candidate = &jacobian->candidates.at[i];
            const cs_linearization *linearization = &candidate->linearizations[protocol];
            if (evaluate_time(linearization, costs) <
                    PRUNING_RATIO * predictions[candidate->measurement].time &&
                has_moved(linearization, costs, tolerance))
                add_base_run(&self, candidate, protocol, tolerance);
        }
    }
    cs_simulate_batch(calibration, model, self.runs, true);
    bool *is_stale = CUBE_NEW(self.scope, bool, self.runs.count);
    bool is_any_stale = false;
    for (size_t i = 0; i < self.runs.count; i++) {
        const cs_calibration_run *run = &self.runs.at[i];
        is_stale[i] =
            fabs(evaluate_time(self.linearizations.at[i], run->costs) - run->time) > tolerance * run->time;
        is_any_stale |= is_stale[i];
        is_stale[i] |= run->segments != self.linearizations.at[i]->segments;
    }
    update_gradients(&self, is_stale, false);
    cs_scope_clear(self.scope);
    return is_any_stale;
}

void cs_predict_times(const cs_jacobian *jacobian, const cs_model *model, cs_prediction *predictions)
{
    for (size_t i = 0; i < jacobian->calibration.measured->count; i++)
        predictions[i] = (cs_prediction){INFINITY};
    for (size_t protocol = 0; protocol < model->protocol_count; protocol++) {
        double costs[CS_COST_COUNT];
        cs_get_protocol_costs(model, protocol, costs);
        size_t index = protocol < jacobian->protocol_count ? protocol : 0;
        for (size_t i = 0; i < jacobian->candidates.count; i++) {
            const cs_fit_candidate *candidate = &jacobian->candidates.at[i];
            const cs_linearization *linearization = &candidate->linearizations[index];
            double time = evaluate_time(linearization, costs);
            if (time < predictions[candidate->measurement].time)
                predictions[candidate->measurement] =
                    (cs_prediction){time, protocol, linearization->gradient};
        }
    }
}

#include "experiment/library.h"
#include "analysis/bound.h"
#include "experiment/selector.h"
#include "platform/switching.h"
#include "plugin/collective.h"
#include "workload/resolve_scenario.h"

#include <math.h>

/* Checking data costs more than simulating. So from this many nodes on, candidates are timed without that,
 * and only the winner is run again with it. */
constexpr cube_node MIN_NODES_TO_DEFER_CHECK = 128;

typedef struct resolution {
    cube_point *point;
    cs_result *result;
    cs_rejection rejection;
} resolution;

static void resolve_point(cube_scope *scope, void *context)
{
    resolution *self = context;
    cs_scenario *scenario = CUBE_NEW(scope, cs_scenario, 1);
    self->result->scenario = scenario;
    self->rejection = cs_resolve_scenario(scenario, self->point);
}

/* A plain run's row shows what was derived for its algorithm. */
static void adopt_derived_values(const cs_result *result)
{
    if (result->program && !result->scenario->tasks.tasks->name)
        cs_adopt_derived_values(result->scenario->point, result->program->choices->point);
}

bool cs_prepare_point(cs_result *result, cube_point *point)
{
    static const cs_scenario unresolved = {};
    cs_init_result(result, point->scope, &unresolved);
    resolution self = {point, result};
    if (cube_catch(point->scope, resolve_point, &self, &result->error))
        cs_reject_result(result, self.rejection);
    if (result->error.status != CUBE_OK || !cs_prepare_run(result, nullptr))
        return false;
    adopt_derived_values(result);
    return true;
}

/* Bounds are worked out on the first repeat's nodes. Links that have yet to fail only raise them. */
static bool are_bounds_valid(const cs_scenario *scenario)
{
    bool moves_ranks =
        scenario->platform.failed_node_count || scenario->allocation.policy == CS_RANDOM_PLACEMENT;
    return scenario->platform.jitter == 0 &&
           cs_get_switching_traits(scenario->platform.switching).limits_link_rates &&
           !(moves_ranks && scenario->repeat_count > 1);
}

/* The ranks that take part in a rooted collective are known only once it is planned. */
static double get_collective_bound(const cs_job *job)
{
    cube_collective collective = job->choice.algorithm->entry->collective;
    return collective != CUBE_NO_COLLECTIVE && !cs_get_collective(collective)->rooted
               ? cs_get_lower_bound(job)
               : 0;
}

static double get_job_bound(const cs_job *job)
{
    const cube_algorithm *algorithm = job->choice.algorithm->entry->algorithm;
    if (!are_bounds_valid(job->scenario))
        return 0;
    double own_bound = algorithm->at_least ? algorithm->at_least(&job->job) : 0;
    double bound = fmax(get_collective_bound(job), own_bound);
    return bound > 0 ? job->job.setup + bound : 0;
}

static size_t count_choices(const cs_scenario *scenario, const cs_task *task)
{
    return task->algorithm_count * CUBE_MAX(scenario->software.protocol_count, 1);
}

double cs_get_min_time(const cs_result *result)
{
    const cs_scenario *scenario = result->scenario;
    if (!cs_is_single_task(&scenario->tasks) || !are_bounds_valid(scenario))
        return 0;
    if (count_choices(scenario, scenario->tasks.tasks) == 1)
        return get_job_bound(result->program->job);
    cs_job best_case = cs_apply_best_protocol(result->program->job);
    return get_collective_bound(&best_case);
}

static bool searches(const cs_task_algorithm *algorithm)
{
    return algorithm->entry->algorithm->traits & CUBE_SEARCHES;
}

bool cs_is_costly_to_plan(const cs_program *program)
{
    const cs_task_graph *graph = &program->scenario->tasks;
    for (const cs_task *task = graph->tasks; task < graph->tasks + graph->count; task++)
        for (size_t i = 0; i < task->algorithm_count; i++)
            if (searches(&task->algorithms[i]))
                return true;
    return false;
}

/* The choice for one task. */
typedef struct selection {
    cube_scope *scope;
    const cs_scenario *whole;
    const cs_task *task;
    const cs_scenario *unchecked; /* of the task alone */
    bool accepts_estimates;
    cube_error last_skip;
} selection;

/* Candidates are numbered algorithm by algorithm. */
static const cs_task_algorithm *get_algorithm(const selection *self, size_t index)
{
    return &self->task->algorithms[index / CUBE_MAX(self->whole->software.protocol_count, 1)];
}

static cs_result *prepare_candidate(selection *self, size_t index, cube_scope *scope)
{
    const cs_scenario *whole = self->whole;
    const cs_software *software = &whole->software;
    const cs_task_algorithm *algorithm = get_algorithm(self, index);
    /* The trial is then the run itself. A costly search is not made twice, and a search for segments gives
     * the time without a further run. */
    bool is_final = cs_is_single_task(&whole->tasks) && !cs_has_tuned_key(algorithm->entry) &&
                    (whole->platform.graph->nodes < MIN_NODES_TO_DEFER_CHECK ||
                     whole->verification == CS_VERIFY_NEVER || searches(algorithm));
    cs_choice choice = cs_make_choice(
        scope, self->task, algorithm,
        software->protocol_count ? &software->protocols[index % software->protocol_count] : nullptr);
    cs_result *result = CUBE_NEW(scope, cs_result, 1);
    cs_init_result(result, scope, is_final ? whole : self->unchecked);
    cs_prepare_run(result, &choice);
    return result;
}

static bool is_usable(selection *self, const cs_result *result)
{
    if (result->error.status == CUBE_SKIPPED)
        self->last_skip = result->error;
    else if (result->error.status != CUBE_OK)
        cs_rethrow(self->scope, &result->error);
    return result->error.status == CUBE_OK;
}

static cs_verdict evaluate_candidate(void *context, cs_candidate *candidate, cube_scope *scope,
                                     double time_limit)
{
    selection *self = context;
    cs_result *result = candidate->result = prepare_candidate(self, candidate->index, scope);
    if (result->program) {
        result->program->draw.accepts_estimates = self->accepts_estimates;
        result->program->draw.time_to_beat = time_limit;
        (result->scenario == self->whole ? cs_execute_run : cs_time_run)(result, time_limit);
    }
    candidate->time = result->time;
    return !is_usable(self, result) ? CS_NOT_TIMED : result->past_time_limit ? CS_PROVEN_SLOWER : CS_TIMED;
}

/* The fastest trial of a task. NULL if all pass `time_limit`, unless that is 0. */
static const cs_result *select_for_task(cube_scope *scope, const cs_scenario *scenario, const cs_task *task,
                                        double time_limit)
{
    /* A limit comes from `best`, which leaves out no candidate on an estimate. */
    selection self = {scope, scenario, task, cs_make_trial_scenario(scope, scenario, task), time_limit == 0};
    size_t choice_count = count_choices(scenario, task);
    CUBE_ARRAY(cs_candidate) candidates = {};
    cube_scope *work = cs_scope_child(scope);
    for (size_t i = 0; i < choice_count; i++) {
        const cs_result *result = choice_count > 1 ? prepare_candidate(&self, i, work) : nullptr;
        if (!result || is_usable(&self, result)) {
            double min_time = result ? get_job_bound(result->program->job) : 0;
            *CUBE_APPEND(scope, candidates) =
                (cs_candidate){i, min_time, min_time, searches(get_algorithm(&self, i))};
        }
        cs_scope_clear(work);
    }
    cs_selector selector = {scope, evaluate_candidate, &self, .finalist_count = 1, .time_limit = time_limit};
    const cs_candidate *fastest = cs_select_fastest(&selector, candidates.at, candidates.count);
    bool is_any_slower = false;
    for (size_t i = 0; i < candidates.count; i++)
        is_any_slower |= candidates.at[i].verdict == CS_PROVEN_SLOWER;
    if (!fastest && !is_any_slower)
        cs_rethrow(scope, &self.last_skip);
    return fastest ? fastest->result : nullptr;
}

typedef struct choosing {
    const cs_scenario *scenario;
    double time_limit;
    cs_choice *choices;
    bool has_changed;
    const cs_result *last_trial;
} choosing;

static void choose_for_tasks(cube_scope *scope, void *context)
{
    choosing *self = context;
    const cs_scenario *scenario = self->scenario;
    const cs_task_graph *graph = &scenario->tasks;
    double time_limit = cs_is_single_task(graph) ? self->time_limit : 0;
    bool defers_check = time_limit > 0 && scenario->platform.graph->nodes >= MIN_NODES_TO_DEFER_CHECK;
    for (size_t i = 0; i < graph->count; i++) {
        if (!cs_has_own_job(graph, i) || (count_choices(scenario, &graph->tasks[i]) == 1 && !defers_check))
            continue;
        self->has_changed = true;
        self->last_trial = select_for_task(scope, scenario, &graph->tasks[i], time_limit);
        if (self->last_trial)
            self->choices[i] = *self->last_trial->program->choices;
    }
}

/* Whether running the scenario would only repeat the trial. */
static bool is_whole_run(const cs_result *trial, const cs_scenario *scenario)
{
    bool needs_no_check = scenario->verification == CS_VERIFY_NEVER ||
                          (scenario->verification == CS_VERIFY_AUTO && trial->is_too_large_to_verify);
    return trial->scenario == scenario ||
           (trial->was_simulated && needs_no_check && cs_is_single_task(&scenario->tasks) &&
            !scenario->tasks.tasks->values);
}

/* Leaves the result prepared with the fastest choices. With `may_keep_trial`, a trial that was the run itself
 * becomes the result. Returns whether the result has yet to be executed. */
static bool choose(cs_result *result, double time_limit, bool may_keep_trial)
{
    choosing self = {result->scenario, time_limit, result->program->choices};
    if (!cube_catch(result->scope, choose_for_tasks, &self, &result->error))
        return false;
    if (!self.has_changed)
        return true;
    result->past_time_limit = !self.last_trial;
    if (result->past_time_limit)
        return false;
    if (!may_keep_trial || !is_whole_run(self.last_trial, result->scenario))
        return cs_prepare_run(result, self.choices);
    *result = *self.last_trial;
    return false;
}

bool cs_prepare_fastest(cs_result *result)
{
    return choose(result, 0, false);
}

void cs_run_point(cs_result *result, double time_limit)
{
    if (choose(result, time_limit, true))
        cs_execute_run(result, time_limit);
    adopt_derived_values(result);
}

cs_planned_job cs_inspect_point(cs_result *result, cs_trace *trace)
{
    cs_planned_job planned = cs_execute_for_inspection(result, trace);
    adopt_derived_values(result);
    return planned;
}

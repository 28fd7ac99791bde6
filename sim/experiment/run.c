#include "experiment/run.h"
#include "analysis/bound.h"
#include "analysis/checker.h"
#include "analysis/values.h"
#include "plugin/builtin_api.h"
#include "workload/group_plans.h"
#include "workload/reduction.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

void cs_init_result(cs_result *result, cube_scope *scope, const cs_scenario *scenario)
{
    *result = (cs_result){.scope = scope,
                          .scenario = scenario,
                          .time = NAN,
                          .time_sd = NAN,
                          .time_ci95 = NAN,
                          .time_max = NAN,
                          .bound = NAN,
                          .speedup = NAN};
}

void cs_reject_result(cs_result *result, cs_rejection rejection)
{
    result->rejection = rejection;
    if (rejection.kind)
        cs_set_error(&result->error, CUBE_SKIPPED, "%s", rejection.reason);
}

void cs_propagate_interruption(cube_scope *scope, const cs_result *result)
{
    if (result->error.status == CUBE_STOPPED || result->error.status == CUBE_NO_MEMORY)
        cs_rethrow(scope, &result->error);
}

typedef struct preparation {
    const cs_scenario *scenario;
    const cs_choice *choices;
    cs_program *program;
    cs_rejection rejection;
} preparation;

static void prepare_program(cube_scope *scope, void *context)
{
    preparation *self = context;
    self->program = CUBE_NEW(scope, cs_program, 1);
    self->rejection = cs_prepare_program(scope, self->scenario, self->choices, self->program);
}

bool cs_prepare_run(cs_result *result, const cs_choice *choices)
{
    preparation self = {result->scenario, choices};
    if (cube_catch(result->scope, prepare_program, &self, &result->error))
        cs_reject_result(result, self.rejection);
    result->program = result->error.status == CUBE_OK ? self.program : nullptr;
    return result->program;
}

typedef struct execution {
    cs_result *result;
    double time_limit;
    bool needs_only_time;
    cube_scope *plan_scope, *engine_scope;
    /* Of the repeat at hand: */
    uint64_t repeat;
    cs_job *job;
    const cube_plan *plan;
    cs_trace *trace; /* may be NULL */
} execution;

/* False if the simulation passed its deadline. */
static bool check_outcome(const execution *self, const cs_outcome *outcome)
{
    cs_result *result = self->result;
    result->past_time_limit = outcome->past_deadline;
    if (outcome->past_deadline)
        return false;
    if (outcome->error.status != CUBE_OK) {
        /* Where there are several tasks, the message names the one at fault. */
        const char *phase = self->job->task ? self->job->task->name : nullptr;
        cube_fail(result->scope, outcome->error.status, "%s%s%s",
                  result->scenario->repeat_count > 1
                      ? cube_format(result->scope, "in repeat %llu, ", (unsigned long long)self->repeat + 1)
                      : "",
                  phase ? cube_format(result->scope, "phase %s: ", phase) : "", outcome->error.message);
    }
    return true;
}

/* Returns the time on one node. */
static double run_workload(const execution *self, cs_outcome *outcome)
{
    cs_result *result = self->result;
    const cube_plan *plan = self->plan;
    cs_dataflow_tracker tracker = cs_make_dataflow_tracker(self->job, plan, CS_SUM);
    cs_record_trace(self->trace, self->job, plan, plan->arrived ? nullptr : &tracker.observer,
                    self->engine_scope, outcome);
    if (!check_outcome(self, outcome))
        return NAN;
    cube_answer answer = plan->finish(plan);
    if (!result->answer && answer.result)
        result->answer = cube_format(result->scope, "%s", answer.result);
    double repeat_count = (double)result->scenario->repeat_count;
    result->verified = self->job->job.checked;
    result->latency += answer.latency / repeat_count;
    result->latency_p99 += answer.latency_p99 / repeat_count;
    result->throughput += answer.throughput / repeat_count;
    return answer.sequential_time;
}

/* A symmetric run is timed on one period of its ranks, and then checked on all of them without timing. Any
 * other is checked as it is timed, as is one whose data is wrong, to explain the fault. */
static void run_checked(const execution *self, cs_outcome *outcome)
{
    if (!self->trace && cs_get_checked_run_period(self->job, self->plan)) {
        cs_simulate(self->job, self->plan, nullptr, self->engine_scope, outcome);
        if (outcome->past_deadline || (outcome->error.status == CUBE_OK &&
                                       cs_passes_untimed_check(self->job, self->plan, self->engine_scope)))
            return;
        if (outcome->error.status == CUBE_STOPPED || outcome->error.status == CUBE_NO_MEMORY)
            return;
    }
    cs_simulate_checked(self->trace, self->job, self->plan, self->engine_scope, outcome);
}

static void run_collective(const execution *self, cs_outcome *outcome)
{
    cs_result *result = self->result;
    const cs_job *job = self->job;
    const cube_plan *plan = self->plan;
    cs_job checked_job = *job;
    checked_job.job.checked = true;
    result->is_too_large_to_verify = !cs_is_plan_verified(&checked_job.job, plan);
    result->verified = job->job.checked && !result->is_too_large_to_verify;
    if (result->verified)
        run_checked(self, outcome);
    else
        cs_record_trace(self->trace, job, plan, nullptr, self->engine_scope, outcome);
    if (outcome->error.status == CUBE_WRONG_DATA && !plan->steps)
        cube_fail(result->scope, CUBE_WRONG_DATA,
                  "nothing was sent, as the plan function has not set plan->steps");
    if (!check_outcome(self, outcome) || job->job.goal.collective == CUBE_NO_COLLECTIVE ||
        !job->task->values || result->answer)
        return;
    cs_dataflow_tracker tracker = cs_make_value_tracker(job, plan);
    cs_outcome with_values;
    cs_simulate(job, plan, &tracker.observer, self->engine_scope, &with_values);
    if (check_outcome(self, &with_values))
        result->answer = cs_format_values(result->scope, &tracker);
}

/* A last guard: nothing is faster than the bound, so such a time would come from a fault. */
static void check_time_against_bound(const cs_result *result, double time, double bound)
{
    if (result->scenario->platform.jitter == 0 && time < bound * (1 - 1e-8))
        cube_fail(result->scope, CUBE_ERROR, "the time, %.10g, is below the lower bound, %.10g, so %s", time,
                  bound,
                  result->verified ? "one of them is wrong; please report this"
                                   : "the algorithm cannot have moved all the data; try verify=always");
}

static void summarise_times(cs_result *result, const double *times, size_t count)
{
    result->time = gsl_stats_mean(times, 1, count);
    result->time_max = gsl_stats_max(times, 1, count);
    if (count > 1) {
        result->time_sd = gsl_stats_sd_m(times, 1, count, result->time);
        result->time_ci95 =
            gsl_cdf_tdist_Pinv(0.975, (double)count - 1) * result->time_sd / sqrt((double)count);
    }
}

/* Repeats that draw other placements or routes have other closed forms, whose mean stands beside the mean
 * time. */
static void add_closed_form(const execution *self, const cs_outcome *outcome)
{
    cube_form *mean = &self->result->form;
    if (self->repeat && (!mean->formula || !cs_is_scenario_random(self->result->scenario)))
        return;
    cube_form form = cs_get_closed_form(self->job, outcome->forwarded);
    bool is_same_formula = form.formula && (!self->repeat || strcmp(form.formula, mean->formula) == 0);
    *mean = is_same_formula ? (cube_form){self->repeat ? mean->formula
                                                       : cube_format(self->result->scope, "%s", form.formula),
                                          mean->time + (form.time - mean->time) / (double)(self->repeat + 1)}
                            : (cube_form){};
}

static void compare_with_form(cs_result *result)
{
    /* The form itself is evaluated in doubles, and a mean adds up the errors of its terms. */
    double tolerance = result->first.clock.exact && result->scenario->repeat_count == 1 ? 1e-13 : 1e-9;
    result->agrees =
        result->form.formula && fabs(result->time - result->form.time) <= tolerance * result->time;
}

static void plan_repeat(cube_scope *, void *context)
{
    execution *self = context;
    self->job = nullptr;
    self->plan = nullptr;
    cs_scope_clear(self->plan_scope);
    self->job = cs_plan_repeat(self->plan_scope, self->result->program, self->repeat, &self->plan);
}

static void run_repeats(cube_scope *scope, void *context)
{
    execution *self = context;
    cs_result *result = self->result;
    uint64_t repeat_count = result->scenario->repeat_count;
    self->plan_scope = cs_scope_child(scope);
    self->engine_scope = cs_scope_child(scope);
    double *times = CUBE_NEW(scope, double, repeat_count);
    double bound = 0;
    double mean_bound = 0;
    double sequential_time = NAN;
    double total_time = 0;
    for (; self->repeat < repeat_count; self->repeat++) {
        result->program->draw.repeat = self->repeat;
        if (!self->plan || cs_is_scenario_random(result->scenario)) {
            plan_repeat(scope, self);
            if (self->needs_only_time && self->job->queries->tuned_time > 0) {
                result->time = self->job->queries->tuned_time;
                return;
            }
            cs_job best_case = cs_apply_best_protocol(self->job);
            bound = cs_get_lower_bound(&best_case);
        }
        if (self->time_limit > 0)
            self->job->deadline = fmax(self->time_limit * (double)repeat_count - total_time, DBL_MIN);
        cs_outcome later;
        cs_outcome *outcome = self->repeat ? &later : &result->first;
        if (self->plan->finish)
            sequential_time = run_workload(self, outcome);
        else
            run_collective(self, outcome);
        if (result->past_time_limit)
            return;
        self->trace = nullptr;
        times[self->repeat] = cs_get_time(&outcome->clock, outcome->time);
        total_time += times[self->repeat];
        result->mean_finish_time += outcome->mean_finish_time / (double)repeat_count;
        result->approximate |= outcome->approximate;
        mean_bound += (bound - mean_bound) / (double)(self->repeat + 1);
        add_closed_form(self, outcome);
        check_time_against_bound(result, times[self->repeat], bound);
        if (repeat_count > 1)
            cube_poll(scope, (double)self->repeat / (double)repeat_count);
    }
    result->was_simulated = true;
    summarise_times(result, times, repeat_count);
    compare_with_form(result);
    result->bound = mean_bound;
    result->speedup = result->time > 0 ? sequential_time / result->time : NAN;
    if (self->job->job.remark)
        result->remark = cube_format(scope, "%s", self->job->job.remark);
}

static void execute(execution *self)
{
    cs_result *result = self->result;
    cube_catch(result->scope, run_repeats, self, &result->error);
    result->program->draw.repeat = 0;
    if (self->engine_scope)
        cs_scope_clear(self->engine_scope);
}

static void execute_and_release(execution self)
{
    execute(&self);
    if (self.plan_scope)
        cs_scope_clear(self.plan_scope);
}

void cs_execute_run(cs_result *result, double time_limit)
{
    execute_and_release((execution){result, time_limit});
}

void cs_time_run(cs_result *result, double time_limit)
{
    execute_and_release((execution){result, time_limit, .needs_only_time = true});
}

cs_planned_job cs_execute_for_inspection(cs_result *result, cs_trace *trace)
{
    execution self = {result, .trace = trace};
    execute(&self);
    cube_error error;
    bool has_later_draw =
        self.repeat && result->scenario->repeat_count > 1 && cs_is_scenario_random(result->scenario);
    self.repeat = 0;
    if (has_later_draw && result->error.status != CUBE_STOPPED &&
        !cube_catch(result->scope, plan_repeat, &self, &error))
        result->error = error;
    if (trace && trace->plan) {
        trace->job = self.job;
        trace->plan = self.plan;
    }
    return (cs_planned_job){self.job, self.job ? self.plan : nullptr};
}

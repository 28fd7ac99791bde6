/* Each input cell is a fingerprint, the product of a hash of its rank and one of its index. Combining adds
 * fingerprints, so a cell equals its expected sum only if it has every contribution exactly once (or by a
 * chance of about 2^-64). A barrier carries no data, but each rank must have heard, directly or not, from all
 * the others; there each has a bit. */
#include "analysis/checker.h"
#include "analysis/dataflow_tracker.h"
#include "plugin/builtin_api.h"
#include "plugin/collective.h"
#include "util/map.h"

#include <inttypes.h>
#include <math.h>

/* A cell that ends wrong. */
typedef struct fault {
    size_t instance;
    uint32_t region, row, block, part;
} fault;

typedef struct checker {
    cs_dataflow_tracker tracker;
    cube_range marked; /* the rows whose inputs are not blank: all, except in replays */
    bool has_fault;
    fault at;
    /* The region being judged, and the sums of the hashes of its rows that contribute, up to each row. */
    const cs_region *region;
    uint64_t *sums;
} checker;

/* No two rows of a run have the same, so data that strays into another group or instance is noticed. */
static uint64_t hash_row(const cs_region *region, uint32_t row)
{
    return cs_mix(cs_pair(region->instance ? region->instance->lanes.first : 0, region->first_slot + row) +
                  1) |
           1;
}

static uint64_t hash_cell(uint32_t block, uint32_t part)
{
    return cs_mix(~cs_pair(block, part)) | 1;
}

static bool within(cube_range range, uint32_t x)
{
    return x - range.first < range.count;
}

static bool is_barrier(const cs_region *region)
{
    return region->job->job.goal.collective == CUBE_BARRIER;
}

static uint64_t fingerprint(const cs_dataflow_tracker *tracker, cube_rank rank, uint32_t block, uint32_t part)
{
    const cs_region *region = tracker->region;
    uint32_t row = cs_get_row(region, rank);
    if (is_barrier(region)) {
        cube_rank position = cs_get_row_local_rank(region, row);
        return position / 64 == part ? (uint64_t)1 << position % 64 : 0;
    }
    return within(((const checker *)tracker)->marked, row) ? hash_row(region, row) * hash_cell(block, part)
                                                           : 0;
}

static bool is_affordable(const cs_job *job, const cube_plan *plan)
{
    const cs_budget *budget = job->job.scope->budget;
    double cells = fmin(0x1p25, budget ? (double)budget->whole / 64 : INFINITY);
    cube_rank ranks = job->job.all_ranks;
    return ranks <= CS_MAX_ALWAYS_CHECKED_RANKS || job->scenario->verification == CS_VERIFY_ALWAYS ||
           (ranks <= 1 << 17 && cs_estimate_cell_count(job, plan) <= cells);
}

/* An instance's memory goes when it ends, so phases are affordable if each is by itself. */
bool cs_is_plan_verified(const cube_job *job, const cube_plan *plan)
{
    const cs_task_lanes *phases = ((const cs_job *)job)->task_lanes;
    if (!phases)
        return job->checked && job->goal.collective != CUBE_NO_COLLECTIVE &&
               is_affordable((const cs_job *)job, plan);
    bool any = false;
    for (size_t i = 0; job->checked && i < phases->graph->count; i++) {
        const cs_task_instance *instance = &phases->instances.at[phases->last_instance[i]];
        if (instance->job && !is_affordable(instance->job, instance->plan))
            return false;
        any |= instance->job != NULL;
    }
    return any;
}

static const cube_goal *goal_of(const checker *self)
{
    return &self->region->job->job.goal;
}

static cube_range inputs_of(const checker *self, uint32_t row)
{
    return cube_inputs(goal_of(self), cs_get_row_local_rank(self->region, row));
}

static void select_region(checker *self, const cs_region *region)
{
    self->region = region;
    self->sums = CUBE_NEW(self->tracker.scope, uint64_t, (size_t)region->rows + 1);
    for (uint32_t row = 0; row < region->rows; row++) {
        bool counts = within(self->marked, row) && inputs_of(self, row).count;
        self->sums[row + 1] = self->sums[row] + (counts ? hash_row(region, row) : 0);
    }
}

/* The rows that should contribute to a block. */
static cube_range contributors(const checker *self, fault at, uint32_t *source)
{
    cube_rank position = cs_get_row_local_rank(self->region, at.row);
    cube_range range = cs_get_contributors(goal_of(self), position, at.block, source);
    range.first += at.row - position;
    return range;
}

static uint64_t sum_over(const checker *self, cube_range rows)
{
    return self->sums[rows.first + rows.count] - self->sums[rows.first];
}

static uint64_t get_cell(const checker *self, fault at)
{
    return cs_region_get(self->region, at.row, at.block, at.part);
}

/* The first position that a cell of a barrier has not heard from; at least the group's size if there is none.
 */
static cube_rank find_missing_rank(const checker *self, fault at)
{
    uint64_t bits = ~get_cell(self, at);
    return bits ? at.part * 64 + (cube_rank)__builtin_ctzll(bits) : CUBE_NONE;
}

static bool row_has_fault(const checker *self, fault *at)
{
    const cs_region *region = self->region;
    if (is_barrier(region)) {
        for (at->part = 0; at->part < region->width; at->part++)
            if (find_missing_rank(self, *at) < goal_of(self)->ranks)
                return true;
        return false;
    }
    cube_range blocks = cube_outputs(goal_of(self), cs_get_row_local_rank(region, at->row));
    for (at->block = blocks.first; at->block < blocks.first + blocks.count; at->block++) {
        uint32_t source = 0;
        uint64_t sum = sum_over(self, contributors(self, *at, &source));
        for (at->part = 0; sum && at->part < region->plan->parts; at->part++)
            if (get_cell(self, *at) != sum * hash_cell(source, at->part))
                return true;
    }
    return false;
}

/* Keeps the first fault that is found, and the memory of its instance. */
static bool check_instance(cs_dataflow_tracker *tracker, size_t instance)
{
    checker *self = (checker *)tracker;
    uint32_t count = cs_count_regions(cs_get_instance_job(tracker->job, instance));
    for (fault at = {instance}; !self->has_fault && at.region < count; at.region++) {
        select_region(self, &cs_get_regions(tracker, instance)[at.region]);
        for (at.row = 0; !self->has_fault && at.row < self->region->rows; at.row++) {
            self->has_fault = row_has_fault(self, &at);
            if (self->has_fault)
                self->at = at;
        }
        cube_release(tracker->scope, self->sums);
    }
    return !self->has_fault || self->at.instance != instance;
}

static const char *input_name(const checker *self, cube_scope *scope, uint32_t row, uint32_t block,
                              uint32_t part)
{
    const cs_region *region = self->region;
    return cube_format(scope, "%s's %s", cs_format_row_name(scope, region, row),
                       cs_format_cell_name(scope, region, (uint64_t)block * region->plan->parts + part));
}

/* Says what a cell is if it is the input of the row `only`, or of any one for CUBE_NONE. Otherwise NULL. */
static const char *recognise(const checker *self, cube_scope *scope, uint64_t cell, uint32_t only)
{
    for (uint32_t row = 0; row < self->region->rows; row++) {
        cube_range blocks = only == CUBE_NONE || row == only ? inputs_of(self, row) : (cube_range){0, 0};
        for (uint32_t block = blocks.first; block < blocks.first + blocks.count; block++)
            for (uint32_t part = 0; part < self->region->plan->parts; part++)
                if (cell == hash_row(self->region, row) * hash_cell(block, part))
                    return input_name(self, scope, row, block, part);
    }
    return NULL;
}

static void select_fault_region(checker *self)
{
    select_region(self, &cs_get_regions(&self->tracker, self->at.instance)[self->at.region]);
}

/* Runs again with only some rows' inputs marked. True if the cell is still wrong. */
static bool replay(checker *self, cube_scope *scope, cube_range marked)
{
    cs_outcome outcome;
    uint32_t source = 0;
    self->marked = marked;
    self->tracker.strict = false;
    cs_simulate(self->tracker.job, self->tracker.plan, &self->tracker.observer, scope, &outcome);
    if (outcome.error.status != CUBE_OK)
        cs_rethrow(scope, &outcome.error);
    select_fault_region(self);
    uint64_t sum = sum_over(self, contributors(self, self->at, &source));
    return get_cell(self, self->at) != sum * hash_cell(source, self->at.part);
}

/* Halves the candidates until one rank's contribution is the wrong one. */
static const char *find_wrong_contribution(checker *self, cube_scope *scope)
{
    fault at = self->at;
    cube_range candidates = {0, self->region->rows};
    while (candidates.count > 1) {
        cube_range lower = {candidates.first, candidates.count / 2};
        candidates = replay(self, scope, lower)
                         ? lower
                         : (cube_range){lower.first + lower.count, candidates.count - lower.count};
    }
    replay(self, scope, candidates);
    uint32_t source = 0;
    bool is_expected = sum_over(self, contributors(self, at, &source)) != 0;
    const char *name = cs_format_row_name(scope, self->region, candidates.first);
    uint64_t once = hash_row(self->region, candidates.first) * hash_cell(source, at.part);
    if (!get_cell(self, at))
        return cube_format(scope, "lacks %s's contribution", name);
    if (!is_expected)
        return cube_format(scope, "holds a contribution of %s that does not belong there", name);
    for (uint64_t times = 2; times <= (uint64_t)2 * self->region->rows; times++)
        if (get_cell(self, at) == times * once)
            return cube_format(scope, "holds %s's contribution %" PRIu64 " times", name, times);
    const char *other = recognise(self, scope, get_cell(self, at), candidates.first);
    return cube_format(scope, "holds %s in place of %s's contribution", other ? other : "other data", name);
}

static const char *describe_fault(checker *self, cube_scope *scope)
{
    fault at = self->at;
    uint32_t source = 0;
    cube_range from = contributors(self, at, &source);
    const char *found =
        get_cell(self, at) ? recognise(self, scope, get_cell(self, at), CUBE_NONE) : "nothing";
    if (found && from.count == 1)
        return cube_format(scope, "holds %s instead of %s", found,
                           input_name(self, scope, from.first, source, at.part));
    return get_cell(self, at) ? find_wrong_contribution(self, scope)
                              : "holds nothing instead of the combined data";
}

static void find_fault(cube_scope *, void *context)
{
    checker *self = context;
    cs_dataflow_tracker *tracker = &self->tracker;
    for (size_t instance = 0; instance < cs_count_instances(tracker->job); instance++)
        if (cs_get_instance_job(tracker->job, instance) && !tracker->instances[instance].is_released)
            check_instance(tracker, instance);
}

static void check_outputs(cube_scope *scope, void *context)
{
    checker *self = context;
    find_fault(scope, self);
    if (!self->has_fault)
        return;
    select_fault_region(self);
    fault at = self->at;
    if (is_barrier(self->region))
        cube_fail(scope, CUBE_WRONG_DATA, "%s%s leaves the barrier without having heard from %s",
                  cs_format_row_prefix(scope, self->region, at.row),
                  cs_format_row_name(scope, self->region, at.row),
                  cs_format_row_name(scope, self->region,
                                     at.row - cs_get_row_local_rank(self->region, at.row) +
                                         find_missing_rank(self, at)));
    const char *problem = describe_fault(self, scope); /* first, as a replay clears the scope */
    cube_fail(
        scope, CUBE_WRONG_DATA, "%s%s, %s: %s", cs_format_row_prefix(scope, self->region, at.row),
        cs_format_row_name(scope, self->region, at.row),
        cs_format_cell_name(scope, self->region, (uint64_t)at.block * self->region->plan->parts + at.part),
        problem);
}

static checker make_checker(const cs_job *job, const cube_plan *plan)
{
    checker self = {cs_make_dataflow_tracker(job, plan, CS_ADD_BITS), {0, job->job.all_ranks}};
    self.tracker.strict = true;
    self.tracker.input = fingerprint;
    self.tracker.after_instance = check_instance;
    return self;
}

bool cs_passes_untimed_check(const cs_job *job, const cube_plan *plan, cube_scope *scope)
{
    checker self = make_checker(job, plan);
    cs_outcome outcome;
    cs_simulate_untimed(job, plan, &self.tracker.observer, scope, &outcome);
    if (outcome.error.status == CUBE_OK)
        cube_catch(scope, find_fault, &self, &outcome.error);
    if (outcome.error.status == CUBE_STOPPED || outcome.error.status == CUBE_NO_MEMORY)
        cs_rethrow(job->job.scope, &outcome.error);
    return outcome.error.status == CUBE_OK && !self.has_fault;
}

void cs_simulate_checked(cs_trace *trace, const cs_job *job, const cube_plan *plan, cube_scope *scope,
                         cs_outcome *outcome)
{
    checker self = make_checker(job, plan);
    cs_record_trace(trace, job, plan, &self.tracker.observer, scope, outcome);
    if (outcome->error.status == CUBE_OK)
        cube_catch(scope, check_outputs, &self, &outcome->error);
}

void cs_verify_plan(const cube_job *job, const cube_plan *plan)
{
    cube_scope *scope = cs_scope_child(job->scope);
    cs_outcome outcome;
    cs_simulate_checked(NULL, (const cs_job *)job, plan, scope, &outcome);
    cs_scope_clear(scope);
    cube_status status = outcome.error.status;
    if (status != CUBE_OK && status != CUBE_DEADLOCK && status != CUBE_ERROR)
        cs_rethrow(job->scope, &outcome.error);
}

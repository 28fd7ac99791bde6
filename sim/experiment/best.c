#include "experiment/best.h"
#include "config/choice_groups.h"
#include "config/resolve_platform.h"
#include "experiment/selector.h"
#include "util/number.h"
#include "util/text.h"

#include <math.h>

/* In a cube of a larger radix, each rank would post more than 255 messages a step. */
constexpr uint32_t MAX_RADIX = 256;

/* A candidate's point. */
typedef struct entrant {
    size_t point;
    uint32_t radix; /* given to it here, or 0 */
    const char *name;
    cube_node node_count;
    const char *failure; /* why its run gave no time */
} entrant;

typedef struct contest {
    cube_scope *scope;
    cs_sweep_task *task;
    bool defaults_to_flow;
    bool has_switches, has_queueing_links; /* among the candidates */
    CUBE_ARRAY(entrant) entrants;
    CUBE_ARRAY(cs_candidate) candidates;
    cs_string left_out;
    const char **fallback_cells; /* the row if there is no winner; NULL if all points are omitted */
} contest;

uint32_t cs_get_next_radix(const cs_rejection *rejection, uint32_t radix)
{
    cube_rank size = rejection->kind == CS_NEEDS_RADIX ? rejection->communicator_size : 0;
    for (radix = CUBE_MAX(radix + 1, 2); radix <= CUBE_MIN(size, MAX_RADIX); radix++) {
        uint64_t power = radix;
        while (power < size)
            power *= radix;
        if (power == size)
            return radix;
    }
    return 0;
}

static void leave_out(contest *self, const char *name, const char *reason)
{
    cs_add_format(self->scope, &self->left_out, "%s%s (%s)", self->left_out.count ? "; " : "", name, reason);
}

/* A network that cannot stand the failures has lost, but nothing has gone wrong. */
static const char *describe_failure(const cs_result *result)
{
    return result->error.status == CUBE_CUT ? "cut in two by the failed links"
                                            : cs_get_status_name(result->error.status);
}

static cube_point *prepare_entrant(const contest *self, size_t index, uint32_t radix, cube_scope *scope,
                                   cs_result *result)
{
    const cs_point_list *list = &self->task->sweep->list;
    cube_point *point = cs_point_at(list, list->points.at[index], scope);
    point = radix ? cs_give_radix(point, radix) : point;
    point = self->defaults_to_flow ? cs_make_flow_default(point) : point;
    cs_prepare_point(result, point);
    cs_record_interruption(self->scope, self->task, result);
    return point;
}

/* The cells are in the contest's scope. */
static const char **format_row(const contest *self, cube_point *point, const cs_result *result)
{
    const cube_sweep *sweep = self->task->sweep;
    const cs_point_list *list = &sweep->list;
    cs_show_group_keys(list, list->points.at[list->groups.at[self->task->index]], point);
    const char **cells = cs_format_row(sweep, point, result);
    const char **copy = CUBE_NEW(self->scope, const char *, sweep->columns.count);
    for (size_t i = 0; i < sweep->columns.count; i++)
        copy[i] = *cells[i] ? cube_format(self->scope, "%s", cells[i]) : "";
    return copy;
}

static void add_candidate(contest *self, entrant added, const cs_result *result)
{
    const cube_graph *graph = result->program->job->job.graph;
    cube_link link = result->scenario->first_network->min_costs;
    double min_time = cs_get_min_time(result);
    added.node_count = graph->nodes;
    self->has_switches |= graph->switches > 0;
    *CUBE_APPEND(self->scope, self->candidates) =
        (cs_candidate){self->entrants.count, min_time, min_time + graph->diameter * (link.beta + link.flight),
                       cs_is_costly_to_plan(result->program)};
    *CUBE_APPEND(self->scope, self->entrants) = added;
}

static void enter_point(contest *self, size_t index, uint32_t radix, cube_point *point, cs_result *result)
{
    const cube_sweep *sweep = self->task->sweep;
    size_t ignored_key = sweep->list.points.at[index].ignored_key;
    if (cs_is_omitted(result, point))
        return;
    /* A candidate may have been skipped just for want of flow. */
    const cs_platform *platform = &result->scenario->platform;
    self->has_queueing_links |=
        platform->graph && !platform->graph->switches && platform->switching != CUBE_FLOW;
    const char *name =
        cs_format_candidate_name(self->scope, &sweep->list, sweep->sources, sweep->columns.keys, point);
    if (radix)
        name = cube_format(self->scope, "%s%sradix=%u", name, *name ? " " : "", radix);
    if (!result->program) {
        leave_out(self, name, describe_failure(result));
    } else if (ignored_key) {
        leave_out(self, name,
                  cube_format(self->scope, "takes no %s", point->registry->keys[ignored_key]->name));
        cs_set_error(&result->error, CUBE_SKIPPED, "every candidate was left out");
    } else if (!self->task->keys_only) {
        add_candidate(self, (entrant){index, radix, name}, result);
    }
    if (!self->fallback_cells)
        self->fallback_cells = format_row(self, point, result);
}

static void enter_points(contest *self)
{
    const size_t *group = &self->task->sweep->list.groups.at[self->task->index];
    cube_scope *work = cs_scope_child(self->scope);
    for (size_t i = group[0]; i < group[1] && !(self->task->keys_only && self->fallback_cells); i++) {
        cs_result result;
        cube_point *point = prepare_entrant(self, i, 0, work, &result);
        cs_rejection rejection = result.rejection;
        uint32_t radix = cs_get_next_radix(&rejection, 0);
        if (!radix)
            enter_point(self, i, 0, point, &result);
        for (; radix; radix = cs_get_next_radix(&rejection, radix))
            enter_point(self, i, radix, prepare_entrant(self, i, radix, work, &result), &result);
        cs_scope_clear(work);
    }
}

static cs_verdict evaluate_entrant(void *context, cs_candidate *candidate, cube_scope *scope,
                                   double time_limit)
{
    contest *self = context;
    entrant *entry = &self->entrants.at[candidate->index];
    cs_result *result = candidate->result = CUBE_NEW(scope, cs_result, 1);
    cube_point *point = prepare_entrant(self, entry->point, entry->radix, scope, result);
    if (result->program)
        cs_run_point(result, time_limit);
    cs_record_interruption(self->scope, self->task, result);
    candidate->time = result->time;
    if (result->error.status == CUBE_OK)
        return result->past_time_limit ? CS_PROVEN_SLOWER : CS_TIMED;
    entry->failure = describe_failure(result);
    self->fallback_cells = format_row(self, point, result);
    return CS_NOT_TIMED;
}

static const char *format_ratio(cube_scope *scope, double numerator, double denominator)
{
    double ratio = numerator == denominator ? 1 : numerator / denominator;
    return isfinite(ratio) ? cs_real_text(ratio, 15, cube_alloc(scope, CS_NUMBER_SIZE, 1)) : "";
}

static const char **format_winner(const contest *self, const cs_candidate *winner,
                                  const cs_candidate *runner_up)
{
    const cube_sweep *sweep = self->task->sweep;
    const entrant *entrants = self->entrants.at;
    cs_result *result = winner->result;
    for (size_t i = 0; i < self->entrants.count; i++)
        if (entrants[i].node_count != entrants[winner->index].node_count)
            result->remark =
                "the candidates differ in their number of nodes; give nodes to compare like with like";
    const char **cells = format_row(self, result->scenario->point, result);
    cs_set_result_cell(sweep, cells, CS_WINNER, entrants[winner->index].name);
    cs_set_result_cell(sweep, cells, CS_BOUND_RATIO, format_ratio(self->scope, winner->time, result->bound));
    if (runner_up) {
        cs_set_result_cell(sweep, cells, CS_RUNNER_UP, entrants[runner_up->index].name);
        cs_set_result_cell(sweep, cells, CS_MARGIN, format_ratio(self->scope, runner_up->time, winner->time));
    }
    return cells;
}

void cs_choose_best(cube_scope *scope, cs_sweep_task *task)
{
    contest self = {scope, task};
    enter_points(&self);
    if (self.has_switches && self.has_queueing_links) { /* networks are compared under one switching */
        self = (contest){scope, task, .defaults_to_flow = true};
        enter_points(&self);
    }
    if (!self.fallback_cells)
        return;
    cs_selector selector = {scope, evaluate_entrant, &self, .finalist_count = 2};
    const cs_candidate *winner = cs_select_fastest(&selector, self.candidates.at, self.candidates.count);
    for (size_t i = 0; i < self.candidates.count; i++) {
        const cs_candidate *candidate = &self.candidates.at[i];
        const entrant *entry = &self.entrants.at[candidate->index];
        if (candidate->verdict != CS_TIMED)
            leave_out(&self, entry->name, entry->failure ? entry->failure : "proven slower");
    }
    task->cells =
        winner ? format_winner(&self, winner, selector.finalists[1].candidate) : self.fallback_cells;
    cs_set_result_cell(task->sweep, task->cells, CS_LEFT_OUT, cs_string_text(&self.left_out));
}

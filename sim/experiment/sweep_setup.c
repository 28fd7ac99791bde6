/* Making a sweep: listing its points, refusing bad input before anything runs, and finding its columns. */
#include "config/choice_groups.h"
#include "config/key_usage.h"
#include "config/point_observer.h"
#include "config/request.h"
#include "experiment/best.h"
#include "experiment/sweep.h" // IWYU pragma: keep
#include "workload/reduction.h"

#include <inttypes.h>
#include <string.h>

typedef struct sweep_request {
    const cube_registry *registry;
    const cube_request *request;
} sweep_request;

static void mark_columns(cube_sweep *sweep, const cube_point *point, const cs_result *result)
{
    const cube_graph *graph = result->scenario->platform.graph;
    const cs_entry *algorithm = point->algorithm;
    cs_mark_shown_keys(&sweep->shown, &sweep->list, point, graph);
    bool is_pattern = algorithm->algorithm->traits & CUBE_MEASURES_LATENCY;
    sweep->has_patterns |= is_pattern;
    sweep->has_workloads |= !is_pattern && algorithm->collective == CUBE_NO_COLLECTIVE &&
                            !algorithm->algorithm->read && !cs_has_task_source(point);
    sweep->has_switches |= graph && graph->switches;
    sweep->has_rates |= result->program && cs_has_rates(result->program->job);
    sweep->has_reducible_platform |= result->program && cs_has_reducible_platform(result->program);
    sweep->has_reducible_tasks |= result->program && cs_has_reducible_tasks(result->program);
}

static cube_point *prepare_probe(const cs_point_list *list, cs_address address, cube_scope *scope,
                                 cs_result *result)
{
    cube_point *point = cs_point_at(list, address, scope);
    cs_prepare_point(result, point);
    uint32_t radix = list->chooses ? cs_get_next_radix(&result->rejection, 0) : 0;
    if (radix) {
        point = cs_give_radix(cs_point_at(list, address, scope), radix);
        cs_prepare_point(result, point);
    }
    return point;
}

/* Probes have the first size of a network, but only large ones are reduced, and those usually come last. */
static void probe_last_platform(cube_sweep *sweep, cube_scope *work)
{
    const cs_point_list *list = &sweep->list;
    if (!sweep->has_reducible_tasks || sweep->has_reducible_platform ||
        list->points.at[list->points.count - 1].is_probe)
        return;
    cs_result result;
    prepare_probe(list, list->points.at[list->points.count - 1], work, &result);
    sweep->has_reducible_platform = result.program && cs_has_reducible_platform(result.program);
}

/* Prepares a point of each kind, and others until one can run. */
static void probe_points(cube_sweep *sweep)
{
    cube_scope *scope = &sweep->scope;
    const cs_point_list *list = &sweep->list;
    cube_scope *work = cs_scope_child(scope);
    cs_map digests = {};
    cube_error reason = {
        .message = "no algorithm applies; a workload needs its keys, which `cubesim list NAME` shows"};
    bool is_any_runnable = false;
    size_t over_limit_count = 0;
    size_t no_graph_count = 0;
    cs_key_usage usage = {};
    for (size_t i = 0; i < list->points.count; i++) {
        if (is_any_runnable && !list->points.at[i].is_probe)
            continue;
        cs_scope_clear(work);
        cs_notify_probe_started(work, list, i);
        cs_result result;
        const cube_point *point = prepare_probe(list, list->points.at[i], work, &result);
        if (result.error.status == CUBE_REFUSED || result.error.status == CUBE_NO_MEMORY)
            cs_rethrow(scope, &result.error);
        if (*point->digest && !(*cs_map_at(scope, &digests, *point->digest >> 1))++)
            sweep->digest = cube_digest(sweep->digest, point->digest, sizeof *point->digest);
        const cube_graph *graph = result.scenario->platform.graph;
        cs_record_key_usage(&usage, point, graph,
                            result.program && graph->shape &&
                                result.scenario->allocation.rank_count == graph->nodes);
        bool is_omitted = cs_is_omitted(&result, point);
        if (!is_omitted)
            mark_columns(sweep, point, &result);
        is_any_runnable |= result.error.status != CUBE_SKIPPED || (cs_expects_skip(point) && !is_omitted);
        if (reason.status == CUBE_OK && (!is_omitted || i + 1 == list->points.count))
            reason = result.error;
        over_limit_count += is_omitted && result.rejection.kind == CS_EXCEEDS_PORT_LIMITS;
        no_graph_count += is_omitted && !graph;
    }
    cs_scope_clear(work);
    probe_last_platform(sweep, work);
    cs_scope_clear(work);
    cs_refuse_ineffective_keys(scope, &usage);
    if (!is_any_runnable && over_limit_count && over_limit_count + no_graph_count == list->points.count)
        cube_fail(scope, CUBE_REFUSED,
                  "every shape or base that fits has more links than max_degree or max_ports allows");
    if (!is_any_runnable)
        cube_fail(scope, CUBE_REFUSED, "%s%s", list->points.count > 1 ? "no point can run: " : "",
                  reason.message);
}

static void build_sweep(cube_scope *scope, void *context)
{
    const sweep_request *arguments = context;
    const cube_request *request = arguments->request;
    cube_sweep *sweep = (cube_sweep *)scope;
    sweep->budget.whole = request->memory ? request->memory : cs_default_budget();
    sweep->budget.limit =
        sweep->budget.whole / (request->memory || !request->processes ? 1 : request->processes);
    scope->budget = &sweep->budget;
    sweep->has_mean_finish_time = request->reports_mean_finish_time;
    cs_point_list *list = &sweep->list;
    *list = (cs_point_list){scope, arguments->registry, cs_file_cache_new(scope), cs_memo_new(scope)};
    list->grids = cs_read_grids(scope, list->registry, list->files, request);
    if (request->over)
        cs_read_over_keys(list, request->over);
    cs_list_points(list);
    probe_points(sweep);
    if (list->chooses)
        cs_group_points(list);
    /* --resume compares a row's keys and version with the sweep's, so the version covers what the keys do
     * not. */
    sweep->digest = cs_digest_unshown_keys(list, sweep->digest);
    sweep->version = sweep->digest ? cube_format(scope, "%s+%012" PRIx64, cube_version(), sweep->digest >> 16)
                                   : cube_version();
    cs_list_columns(sweep);
}

cube_sweep *cube_sweep_new(const cube_registry *registry, const cube_request *request, cube_error *error)
{
    cube_sweep *sweep =
        cs_handle_new(sizeof(cube_sweep), build_sweep, &(sweep_request){registry, request}, error);
    cs_notify_points_finished(registry);
    return sweep;
}

void cube_sweep_free(cube_sweep *sweep)
{
    cs_handle_free(sweep);
}

const cube_columns *cube_sweep_columns(const cube_sweep *sweep)
{
    return &sweep->columns;
}

const char *cube_sweep_input_at(const cube_sweep *sweep, size_t index)
{
    const cs_paths *inputs = &sweep->list.grids.inputs;
    return index < inputs->count ? inputs->at[index] : nullptr;
}

uint64_t cube_sweep_identity(const cube_sweep *sweep)
{
    return cs_digest_axes(&sweep->list, cube_digest(0, sweep->version, strlen(sweep->version)));
}

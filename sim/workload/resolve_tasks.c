#include "workload/resolve_tasks.h"
#include "config/library.h"
#include "config/resolve_platform.h"
#include "plugin/collective.h"
#include "util/shape.h"
#include "util/text.h"
#include "workload/communicator.h"

#include <string.h>

typedef CUBE_ARRAY(cs_task) task_array;

static const cube_shape *resolve_given_layout(const cs_scenario *scenario, const cs_value *layout)
{
    cube_scope *scope = scenario->point->scope;
    cube_rank rank_count = scenario->allocation.rank_count;
    double product = 1;
    for (size_t d = 0; d < layout->count; d++)
        product *= (double)layout->list[d];
    if (product != rank_count)
        cube_fail(scope, CUBE_SKIPPED, "%s: layout=%s: its sides multiply to %.0f, but there are %u ranks%s",
                  layout->location, layout->text, product, rank_count,
                  product < rank_count ? cube_format(scope, "; ranks=%.0f would use only so many", product)
                  : scenario->first_network->living < scenario->platform.graph->nodes
                      ? ", since a node that is down holds none"
                      : "");
    cube_shape *grid = cube_shape_new(scope);
    for (size_t d = 0; d < layout->count; d++)
        cube_shape_extend(scope, grid, layout->list[d]);
    return grid;
}

/* Without a `layout`, `along` names the digits of the radix, or else those of the network. */
static const cube_shape *get_default_layout(const cs_scenario *scenario, const cs_value *radix)
{
    cube_scope *scope = scenario->point->scope;
    const cube_graph *graph = scenario->platform.graph;
    cube_rank rank_count = scenario->allocation.rank_count;
    const cube_shape *layout = nullptr;
    if (radix)
        layout = cs_create_power_shape(scope, radix->integer, rank_count);
    else if (graph->shape && scenario->first_network->living == graph->nodes)
        layout = cs_get_prefix_cube(scope, graph->shape, rank_count);
    if (!layout && radix)
        cube_fail(scope, CUBE_SKIPPED, "%u ranks is no power of radix=%s", rank_count, radix->text);
    if (!layout && graph->shape && graph->shape->dimensions > 1)
        cube_fail(scope, CUBE_SKIPPED,
                  "along needs a layout here: the %u ranks do not fill the sides of the network, which has "
                  "%u nodes",
                  rank_count, graph->nodes);
    return layout ? layout : cs_create_power_shape(scope, rank_count, rank_count);
}

/* A bit for each side that `along` names. `layout` is NULL if the grid's sides are named by their numbers. */
static uint32_t resolve_sides(cube_scope *scope, const cs_value *along, const cs_value *layout,
                              const cube_shape *grid)
{
    uint32_t sides = 0;
    for (size_t i = 0; i < along->count; i++) {
        cs_string known = {};
        uint32_t d = 0;
        for (; d < grid->dimensions; d++) {
            const char *name = layout ? layout->words[d] : cube_format(scope, "%u", d);
            if (cs_is_same_name(name, along->words[i]))
                break;
            cs_add_format(scope, &known, "%s%s", d ? ", " : "", name);
        }
        if (d == grid->dimensions)
            cube_fail(scope, CUBE_SKIPPED, "%s: along=%s: there is no side %s; %s %s", along->location,
                      along->text, along->words[i],
                      layout ? "the layout has" : "without a layout, the sides are",
                      d ? cs_string_text(&known) : "none");
        sides |= 1U << d;
    }
    return sides;
}

static const cs_value *get_value_if_taken(const cube_point *point, const cs_entry *algorithm, size_t key)
{
    return point->values[key] && cs_find_use(algorithm, key) ? point->values[key] : nullptr;
}

static cs_task_algorithm resolve_algorithm(const cs_scenario *scenario, const cube_point *point,
                                           const cs_entry *entry)
{
    const cs_value *layout = point->values[CS_LAYOUT];
    const cs_value *along = get_value_if_taken(point, entry, CS_ALONG);
    const cs_value *window = get_value_if_taken(point, entry, CS_WINDOW);
    const cs_value *radix = get_value_if_taken(point, entry, CS_RADIX);
    cs_task_algorithm algorithm = {
        .entry = entry,
        .grouping = {.window = window ? window->integer : 0, .radix = radix ? radix->integer : 0},
        .placement = entry->placement && !cs_is_given(point, CS_PLACEMENT)
                         ? cs_get_placement_policy(entry->placement)
                         : scenario->allocation.policy,
    };
    if (layout || along)
        algorithm.grouping.layout =
            layout ? resolve_given_layout(scenario, layout) : get_default_layout(scenario, radix);
    if (along)
        algorithm.grouping.along = resolve_sides(point->scope, along, layout, algorithm.grouping.layout);
    return algorithm;
}

static bool would_do_another_job(const cube_point *point, const cs_entry *algorithm)
{
    for (size_t key = CS_ROOT; key < point->registry->key_count; key++)
        if (cs_is_given(point, key) &&
            cs_ignores_job_key(point->registry, algorithm, key, point->values[key]))
            return true;
    return false;
}

static void list_library_algorithms(const cs_scenario *scenario, cs_task *task, cube_collective collective)
{
    const cube_point *point = task->point;
    const cs_value *library = point->values[CS_LIBRARY];
    cs_algorithm_indices indices =
        cs_list_library_algorithms(point->scope, point->registry, library, collective, task->location);
    cs_task_algorithm *algorithms = CUBE_NEW(point->scope, cs_task_algorithm, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        const cs_entry *entry = point->registry->algorithms.at[indices.at[i]];
        if (!would_do_another_job(point, entry))
            algorithms[task->algorithm_count++] = resolve_algorithm(scenario, point, entry);
    }
    if (!task->algorithm_count)
        cube_fail(point->scope, CUBE_SKIPPED,
                  "none of the library's algorithms takes all of the keys that define this job, such as "
                  "window, along or work");
    task->algorithms = algorithms;
}

/* Completes a task from its `point`. With `is_bare`, `algorithm` only stands for its collective. */
static void resolve_communication(const cs_scenario *scenario, cs_task *task, const cs_entry *algorithm,
                                  bool is_bare)
{
    const cube_point *point = task->point;
    const cs_value *const *values = point->values;
    if (cs_has_task_source(scenario->point) && algorithm->collective == CUBE_NO_COLLECTIVE)
        cube_fail(point->scope, CUBE_REFUSED, "%s is no collective; a phase runs a collective, or work alone",
                  algorithm->name);
    task->kind = CS_COMMUNICATION_TASK;
    if (is_bare) {
        list_library_algorithms(scenario, task, algorithm->collective);
    } else {
        cs_task_algorithm *only = CUBE_NEW(point->scope, cs_task_algorithm, 1);
        *only = resolve_algorithm(scenario, point, algorithm);
        task->algorithms = only;
        task->algorithm_count = 1;
    }
    task->is_total_size = values[CS_TOTAL_SIZE];
    const cs_value *size = values[task->is_total_size ? CS_TOTAL_SIZE : CS_SIZE];
    task->size = (uint64_t)size->integer;
    task->is_size_in_bytes = size->number.has_unit || values[CS_BANDWIDTH] || values[CS_NODE_BANDWIDTH] ||
                             values[CS_TOTAL_BANDWIDTH];
    task->distance =
        (values[CS_DISTANCE] ? values[CS_DISTANCE] : point->registry->core[CS_DISTANCE].fallback)->integer;
    task->setup = values[CS_SETUP]->number;
    task->overrides_protocol_setup =
        scenario->software.overrides_protocol_setups || values[CS_SETUP] != scenario->point->values[CS_SETUP];
    task->operation = values[CS_OP] ? cs_get_choice_index(point, CS_OP) : 0;
    task->values = values[CS_VALUES] ? values[CS_VALUES]->list : nullptr;
    if (task->values && values[CS_VALUES]->count != scenario->allocation.rank_count)
        cube_fail(point->scope, CUBE_SKIPPED, "%s: values has %zu numbers, but there are %u ranks",
                  values[CS_VALUES]->location, values[CS_VALUES]->count, scenario->allocation.rank_count);
}

static void add_plain_task(const cs_scenario *scenario, const cube_schedule *schedule, task_array *tasks)
{
    const cube_point *point = scenario->point;
    cs_task *task = CUBE_APPEND(point->scope, *tasks);
    *task = (cs_task){.iteration_count = 1, .point = point, .schedule = schedule};
    resolve_communication(scenario, task, point->algorithm, cs_is_library_choice(point));
}

/* The same for phases whose algorithm and own keys are, in whatever order they list them. */
static uint64_t digest_phase(const cs_phase *phase)
{
    uint64_t digest = cube_digest(phase->is_bare, phase->algorithm->name, strlen(phase->algorithm->name));
    for (size_t i = 0; i < phase->keys.count; i++) {
        const cs_value *value = phase->keys.at[i].value;
        const char *text = value->path ? value->path : value->text;
        digest += cube_digest(cs_mix(phase->keys.at[i].key + 1), text, strlen(text));
    }
    return digest >> 1;
}

typedef struct phase_request {
    const cs_scenario *scenario;
    const cs_phase *phase;
    cs_task *task;
} phase_request;

static void resolve_phase(cube_scope *scope, void *context)
{
    const phase_request *request = context;
    const cs_phase *phase = request->phase;
    const cube_point *point = request->scenario->point;
    if (phase->is_bare && !point->values[CS_LIBRARY])
        cube_fail(scope, CUBE_REFUSED,
                  "%s: a bare collective needs a library to choose its algorithm, as in a machine file; "
                  "without one, name "
                  "the algorithm in full, from those that `cubesim list %s` shows",
                  phase->location, cs_get_collective(phase->algorithm->collective)->name);
    request->task->point = cs_make_phase_point(point, phase);
    resolve_communication(request->scenario, request->task, phase->algorithm, phase->is_bare);
}

static void add_phase_tasks(const cs_scenario *scenario, task_array *tasks)
{
    cube_scope *scope = scenario->point->scope;
    const cs_value *phases = scenario->point->values[CS_PHASES];
    cs_map first_with_digest = {};
    for (uint32_t i = 0; i < phases->count; i++) {
        const cs_phase *phase = &phases->phases[i];
        cs_task task = {.location = phase->location, .work = phase->work, .first_equal_task = i};
        if (phase->algorithm) {
            uint64_t *first = cs_map_at(scope, &first_with_digest, digest_phase(phase));
            *first = *first ? *first : i + 1;
            cube_error error;
            if (*first <= tasks->count)
                task = tasks->at[*first - 1];
            else if (!cube_catch(scope, resolve_phase, &(phase_request){scenario, phase, &task}, &error))
                cube_fail(scope, error.status, "phase %s: %s", phase->name, error.message);
        }
        task.name = phase->name;
        task.location = phase->location;
        task.iteration_count = phase->times;
        task.dependencies = phase->after.at;
        task.dependency_count = phase->after.count;
        *CUBE_APPEND(scope, *tasks) = task;
    }
}

/* The keys that stand instead of `algorithm`, and so exclude it and each other. */
static const struct {
    size_t key;
    void (*add_tasks)(const cs_scenario *scenario, task_array *tasks);
} task_sources[] = {{CS_PHASES, add_phase_tasks}};

/* Tasks share one placement. */
static void adopt_common_placement(cs_scenario *scenario)
{
    const cs_task_algorithm *first = nullptr;
    for (const cs_task *task = scenario->tasks.tasks; task < scenario->tasks.tasks + scenario->tasks.count;
         task++) {
        for (size_t i = 0; i < task->algorithm_count; i++) {
            first = first ? first : &task->algorithms[i];
            if (task->algorithms[i].placement != first->placement)
                return;
        }
    }
    if (!first || first->placement == scenario->allocation.policy ||
        cs_check_placement_policy(scenario->platform.graph, first->placement))
        return;
    scenario->allocation.policy = first->placement;
    scenario->allocation.nodes = first->entry->placement->list;
    cs_set_derived_value(scenario->point, CS_PLACEMENT, *first->entry->placement);
}

void cs_resolve_tasks(cs_scenario *scenario, const cube_schedule *schedule)
{
    task_array tasks = {};
    for (size_t i = 0; i < CUBE_COUNT(task_sources); i++)
        if (cs_is_given(scenario->point, task_sources[i].key))
            task_sources[i].add_tasks(scenario, &tasks);
    if (!cs_has_task_source(scenario->point))
        add_plain_task(scenario, schedule, &tasks);
    scenario->tasks = (cs_task_graph){tasks.at, tasks.count};
    adopt_common_placement(scenario);
}

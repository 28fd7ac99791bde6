#include "workload/program.h"
#include "platform/failures.h"
#include "workload/group_plans.h"
#include "workload/task_lanes.h"

#include <inttypes.h>
#include <string.h>

cs_choice cs_make_choice(cube_scope *scope, const cs_task *task, const cs_task_algorithm *algorithm,
                         const cs_protocol *protocol)
{
    return (cs_choice){algorithm, protocol, cs_make_algorithm_point(scope, task->point, algorithm->entry)};
}

cs_choice cs_override_choice(cube_scope *scope, const cs_job *job, size_t key, int64_t value)
{
    cs_choice choice = job->choice;
    cs_value given = cs_make_integer_value(scope, value);
    given.location = "a trial run";
    choice.point = cs_override_parameter(scope, choice.point, key, given);
    return choice;
}

cs_scenario *cs_make_trial_scenario(cube_scope *scope, const cs_scenario *scenario, const cs_task *task)
{
    cs_task *only = memcpy(CUBE_NEW(scope, cs_task, 1), task, sizeof *task);
    only->iteration_count = 1;
    only->dependency_count = 0;
    only->first_equal_task = 0;
    only->values = nullptr;
    cs_scenario *isolated = memcpy(CUBE_NEW(scope, cs_scenario, 1), scenario, sizeof *scenario);
    isolated->tasks = (cs_task_graph){only, 1};
    isolated->verification = CS_VERIFY_NEVER;
    isolated->ignores_late_ranks |= !cs_is_single_task(&scenario->tasks);
    isolated->has_shared_placement |= scenario->tasks.count > 1;
    return isolated;
}

/* Places the ranks on the draw's network. A task that is alone may have its algorithm's own policy. */
static void place_ranks(cube_scope *scope, cs_program *program, cs_placement_policy policy)
{
    const cs_scenario *scenario = program->scenario;
    cs_draw *draw = &program->draw;
    cs_allocation allocation = scenario->allocation;
    allocation.policy = policy;
    draw->placement_policy = policy;
    draw->ranks.network = draw->network;
    draw->ranks.placement =
        cs_place_ranks(scope, draw->network, &allocation, cs_get_repeat_seed(scenario, draw->repeat));
    draw->ranks.is_redrawn = scenario->platform.failed_node_count || policy == CS_RANDOM_PLACEMENT;
    draw->ranks.is_listed = policy == CS_LISTED_PLACEMENT;
    if (!scenario->ignores_late_ranks)
        draw->late_ranks =
            cs_resolve_late_ranks(scope, scenario->point, &draw->ranks, &draw->late_rank_count);
}

static bool has_own_placement(const cs_scenario *scenario)
{
    return scenario->tasks.count == 1 && !scenario->has_shared_placement &&
           scenario->tasks.tasks->kind == CS_COMMUNICATION_TASK;
}

static cs_rejection init_job(cube_scope *scope, cs_program *program, size_t task)
{
    const cs_scenario *scenario = program->scenario;
    const cs_choice *choice = &program->choices[task];
    if (has_own_placement(scenario)) {
        const char *problem =
            cs_check_placement_policy(scenario->platform.graph, choice->algorithm->placement);
        if (problem)
            return (cs_rejection){CS_NOT_APPLICABLE, problem};
        place_ranks(scope, program, choice->algorithm->placement);
    }
    return cs_init_job(scope, scenario, &program->draw, &scenario->tasks.tasks[task], choice,
                       &program->jobs[task]);
}

static void start_program(cube_scope *scope, cs_program *program)
{
    const cs_scenario *scenario = program->scenario;
    program->jobs = program->job = CUBE_NEW(scope, cs_job, scenario->tasks.count);
    if (!has_own_placement(scenario))
        place_ranks(scope, program, scenario->allocation.policy);
}

static void finish_program(cube_scope *scope, cs_program *program)
{
    if (cs_is_single_task(&program->scenario->tasks))
        return;
    program->job = CUBE_NEW(scope, cs_job, 1);
    *program->job = cs_make_world_job(scope, program->scenario, &program->draw);
}

typedef struct task_request {
    cs_program *program;
    size_t task;
    bool is_chosen;
    cs_rejection rejection;
} task_request;

static void prepare_task(cube_scope *scope, void *context)
{
    task_request *request = context;
    cs_program *program = request->program;
    const cs_task *task = &program->scenario->tasks.tasks[request->task];
    for (size_t i = 0; i < (request->is_chosen ? 1 : task->algorithm_count); i++) {
        if (!request->is_chosen)
            program->choices[request->task] =
                cs_make_choice(scope, task, &task->algorithms[i], program->scenario->software.protocols);
        request->rejection = init_job(scope, program, request->task);
        if (!request->rejection.kind)
            request->rejection = cs_check_job(&program->jobs[request->task]);
        if (!request->rejection.kind)
            return;
    }
}

static cs_rejection prepare_tasks(cube_scope *scope, cs_program *program, const cs_choice *choices)
{
    const cs_task_graph *graph = &program->scenario->tasks;
    program->choices = CUBE_NEW(scope, cs_choice, graph->count);
    if (choices)
        memcpy(program->choices, choices, graph->count * sizeof *choices);
    start_program(scope, program);
    for (size_t i = 0; i < graph->count; i++) {
        const char *name = graph->tasks[i].name;
        task_request request = {program, i, choices};
        cube_error error;
        if (!cs_has_own_job(graph, i))
            continue;
        if (!name)
            prepare_task(scope, &request);
        else if (!cube_catch(scope, prepare_task, &request, &error))
            cube_fail(scope, error.status, "phase %s: %s", name, error.message);
        if (request.rejection.kind && name)
            request.rejection.reason = cube_format(scope, "phase %s: %s", name, request.rejection.reason);
        if (request.rejection.kind)
            return request.rejection;
    }
    finish_program(scope, program);
    return (cs_rejection){};
}

cs_rejection cs_prepare_program(cube_scope *scope, const cs_scenario *scenario, const cs_choice *choices,
                                cs_program *program)
{
    *program = (cs_program){scenario, .draw.network = scenario->first_network};
    return prepare_tasks(scope, program, choices);
}

void cs_collect_named_nodes(cube_scope *scope, const cs_scenario *scenario, cs_map *nodes)
{
    cs_program program = {scenario, .draw = {.network = scenario->first_network,
                                             .ranks = {.named_nodes = nodes, .named_nodes_scope = scope}}};
    (void)prepare_tasks(scope, &program, nullptr); /* preparing it in earnest will give any rejection again */
}

static cs_program *draw_program(cube_scope *scope, const cs_program *prepared, uint64_t repeat)
{
    const cs_scenario *scenario = prepared->scenario;
    const cs_platform *platform = &scenario->platform;
    uint64_t seed = cs_get_repeat_seed(scenario, repeat);
    cs_program *program = CUBE_NEW(scope, cs_program, 1);
    *program = (cs_program){scenario, {repeat, scenario->first_network}, prepared->choices};
    program->draw.accepts_estimates = prepared->draw.accepts_estimates;
    program->draw.time_to_beat = prepared->draw.time_to_beat;
    if (cs_is_platform_random(platform))
        program->draw.network = cs_draw_network(scope, platform, seed);
    cs_fail_links(program->draw.network, platform->failed_link_count, seed);
    start_program(scope, program);
    for (size_t i = 0; i < scenario->tasks.count; i++) {
        cs_rejection rejection =
            cs_has_own_job(&scenario->tasks, i) ? init_job(scope, program, i) : (cs_rejection){};
        if (rejection.kind)
            cube_fail(scope, CUBE_SKIPPED, "%s", rejection.reason);
    }
    finish_program(scope, program);
    return program;
}

static cs_planned_job plan_job(cube_scope *scope, const cs_job *prepared)
{
    cs_job *job = memcpy(CUBE_NEW(scope, cs_job, 1), prepared, sizeof *prepared);
    job->job.scope = scope;
    if (job->job.size > (INT64_MAX / 2) / cube_block_count(&job->job.goal))
        cube_fail(scope, CUBE_ERROR,
                  "size=%" PRIu64 " is too large to count: a rank would hold more than 2^62 packets",
                  job->job.size);
    const cube_plan *plan = cs_plan_groups(job);
    return (cs_planned_job){job, plan};
}

cs_job *cs_plan_repeat(cube_scope *scope, const cs_program *prepared, uint64_t repeat, const cube_plan **plan)
{
    const cs_task_graph *graph = &prepared->scenario->tasks;
    const cs_program *program = prepared;
    if (cs_is_scenario_random(prepared->scenario))
        program = draw_program(scope, prepared, repeat);
    else
        cs_fail_links(prepared->draw.network, 0, 0); /* which checks that it is still connected */
    cs_planned_job *planned = CUBE_NEW(scope, cs_planned_job, graph->count);
    for (size_t i = 0; i < graph->count; i++) {
        uint32_t first = graph->tasks[i].first_equal_task;
        if (graph->tasks[i].kind == CS_COMMUNICATION_TASK) /* a plan that keeps state cannot be shared */
            planned[i] = first < i && !planned[first].plan->start ? planned[first]
                                                                  : plan_job(scope, &program->jobs[first]);
    }
    if (cs_is_single_task(graph)) {
        *plan = planned->plan;
        return planned->job;
    }
    cs_job *world = memcpy(CUBE_NEW(scope, cs_job, 1), program->job, sizeof *world);
    world->job.scope = scope;
    *plan = cs_join_tasks(world, planned);
    return world;
}

#include "workload/task_lanes.h"

constexpr uint32_t MAX_LANES = 1 << 20; /* on one rank */

const char *cs_format_instance_name(cube_scope *scope, const cs_task_instance *instance)
{
    const cs_task *task = instance->task;
    return task->iteration_count > 1 ? cube_format(scope, "phase %s (%u of %u)", task->name,
                                                   instance->iteration + 1, task->iteration_count)
                                     : cube_format(scope, "phase %s", task->name);
}

static const char *format_step_name(const cube_naming *naming, cube_scope *scope, cube_rank, uint32_t lane,
                                    uint32_t index)
{
    const cs_task_instance *instance = cs_get_instance((const cs_task_lanes *)naming, lane);
    const char *name = cs_format_instance_name(scope, instance);
    return instance->plan && index >= CS_PROLOGUE_STEPS
               ? cube_format(scope, "step %u of %s", index - CS_PROLOGUE_STEPS, name)
               : name;
}

static void wait_for_instance(cube_step *step, const cs_task_instance *instance)
{
    for (uint32_t lane = 0; lane < instance->lanes.count; lane++)
        cube_wait(step, instance->lanes.first + lane, CUBE_UNTIL_END);
}

static void wait_for_dependencies(const cs_task_lanes *lanes, const cs_task_instance *instance,
                                  cube_step *step)
{
    if (instance->iteration)
        wait_for_instance(step, instance - 1);
    for (size_t i = 0; !instance->iteration && i < instance->task->dependency_count; i++)
        wait_for_instance(step, &lanes->instances.at[lanes->last_instance[instance->task->dependencies[i]]]);
}

/* A compute task waits for the processor in a second lane. Those lanes come last, in the order of the tasks,
 * so that all the tasks that become ready in an instant have done so before any of them takes its turn. */
static void post_compute_step(const cs_task_lanes *lanes, const cs_task_instance *instance, cube_step *step)
{
    bool is_queueing = step->lane != instance->lanes.first;
    if (step->index > 1)
        cube_end(step);
    else if (is_queueing && step->index == 0)
        wait_for_dependencies(lanes, instance, step);
    else if (is_queueing)
        cube_take_turn(step, step->rank, instance->task->work.value);
    else if (step->index == 0)
        cube_wait(step, instance->queueing_lane, CUBE_UNTIL_END);
    else
        cube_compute(step, instance->task->work.value);
}

/* Renumbers an algorithm's lanes and processors. Tags keep the instances' messages apart. */
static void translate_operations(const cs_task_lanes *lanes, const cs_task_instance *instance,
                                 cube_step *step)
{
    uint64_t number = lanes->instance_of_lane.at[step->lane];
    for (cube_op *op = step->ops.at; op < step->ops.at + step->ops.count; op++) {
        if (op->kind == CUBE_WAIT) {
            op->peer += instance->lanes.first;
            op->tag += op->tag < CUBE_UNTIL_END - CS_PROLOGUE_STEPS ? CS_PROLOGUE_STEPS : 0;
        } else if (op->kind == CUBE_TURN) {
            op->peer += instance->plan->ranks;
        } else if (cube_is_message(op->kind)) {
            uint64_t tag = op->tag * lanes->instances.count + number;
            if (tag >= CUBE_ANY)
                cube_fail(step->scope, CUBE_ERROR,
                          "%s uses the tag %u, which is too large for so many phases",
                          cs_format_instance_name(step->scope, instance), op->tag);
            op->tag = (uint32_t)tag;
        }
    }
}

static void post_prologue_step(const cs_task_lanes *lanes, const cs_task_instance *instance, cube_step *step)
{
    bool is_first_lane = step->lane == instance->lanes.first;
    if (is_first_lane && step->index == 0)
        wait_for_dependencies(lanes, instance, step);
    else if (is_first_lane)
        cube_compute(step, instance->job->job.setup);
    else if (step->index == 0)
        cube_wait(step, instance->lanes.first, CS_PROLOGUE_STEPS);
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const cs_task_lanes *lanes = plan->data;
    const cs_task_instance *instance = cs_get_instance(lanes, step->lane);
    const cube_plan *inner = instance->plan;
    uint32_t lane = step->lane - instance->lanes.first;
    uint32_t index = step->index - CS_PROLOGUE_STEPS;
    if (!inner) {
        post_compute_step(lanes, instance, step);
    } else if (step->index < CS_PROLOGUE_STEPS) {
        post_prologue_step(lanes, instance, step);
    } else if (index >= inner->steps || lane >= cube_lanes_of(inner, step->rank)) {
        cube_end(step);
    } else {
        step->lane = lane;
        step->index = index;
        step->cut = instance->cut;
        step->view = instance->view;
        inner->step(inner, step);
        step->index = index + CS_PROLOGUE_STEPS;
        step->lane = lane + instance->lanes.first;
        translate_operations(lanes, instance, step);
    }
}

static void start_plans(const cube_plan *plan)
{
    const cs_task_lanes *lanes = plan->data;
    for (size_t i = 0; i < lanes->instances.count; i++) {
        const cube_plan *inner = lanes->instances.at[i].plan;
        if (inner && inner->start)
            inner->start(inner);
    }
}

static cube_range add_lanes(cube_scope *scope, cs_task_lanes *lanes, size_t instance, uint32_t count)
{
    cube_range added = {(uint32_t)lanes->instance_of_lane.count, count};
    if (count > MAX_LANES - added.first)
        cube_fail(
            scope, CUBE_SKIPPED,
            "the phases, each counted as often as its `times`, need more than the limit of %u lanes a rank",
            MAX_LANES);
    while (count--) {
        *CUBE_APPEND(scope, lanes->instance_of_lane) = (uint32_t)instance;
        *CUBE_APPEND(scope, lanes->task_of_lane) =
            (uint32_t)(lanes->instances.at[instance].task - lanes->graph->tasks);
    }
    return added;
}

static void add_instances(cube_scope *scope, cs_task_lanes *lanes, size_t index, cs_planned_job planned)
{
    const cs_task *task = &lanes->graph->tasks[index];
    const cube_plan *plan = planned.plan;
    uint32_t lane_count = 1;
    for (cube_rank rank = 0; plan && rank < (plan->lanes_of ? plan->ranks : 1); rank++)
        lane_count = CUBE_MAX(lane_count, cube_lanes_of(plan, rank));
    if (plan && (plan->any_tag || (plan->start && task->iteration_count > 1)))
        cube_fail(scope, CUBE_SKIPPED, "%s: %s %s", task->location,
                  planned.job->choice.algorithm->entry->name,
                  plan->any_tag ? "receives with any tag, so it could take other phases' messages"
                                : "keeps state, so it cannot be run several `times`; list it that often");
    cs_task_instance instance = {task, .job = planned.job, .plan = plan};
    if (plan) {
        instance.cut = planned.job->group_plans->cut;
        instance.view = (struct cube_view){.size = planned.job->job.size, .parts = plan->parts};
    }
    for (; instance.iteration < task->iteration_count; instance.iteration++) {
        size_t number = lanes->instances.count;
        *CUBE_APPEND(scope, lanes->instances) = instance;
        lanes->instances.at[number].lanes = add_lanes(scope, lanes, number, lane_count);
    }
    lanes->last_instance[index] = (uint32_t)lanes->instances.count - 1;
}

const cube_plan *cs_join_tasks(cs_job *world, const cs_planned_job *planned)
{
    cube_scope *scope = world->job.scope;
    const cs_task_graph *graph = &world->scenario->tasks;
    cs_task_lanes *lanes = CUBE_NEW(scope, cs_task_lanes, 1);
    *lanes = (cs_task_lanes){.naming = {"rank", "part", format_step_name},
                             .graph = graph,
                             .last_instance = CUBE_NEW(scope, uint32_t, graph->count),
                             .streams = CUBE_NEW(scope, cs_stream, graph->count)};
    cube_plan *joined = CUBE_NEW(scope, cube_plan, 1);
    *joined = cube_plan_for(world->job.shape);
    for (size_t i = 0; i < graph->count; i++) {
        const cs_job *job = planned[i].job;
        add_instances(scope, lanes, i, planned[i]);
        *CUBE_APPEND(scope, lanes->durations) = job ? job->setup : graph->tasks[i].work;
        if (!job)
            continue;
        cube_inherit(joined, planned[i].plan);
        cs_list_plugin_durations(scope, job->job.point, &lanes->durations);
        lanes->streams[i].protocol = job->choice.protocol;
        world->job.size = CUBE_MAX(world->job.size, job->job.size);
    }
    for (size_t i = 0; i < lanes->instances.count; i++)
        if (!lanes->instances.at[i].plan)
            lanes->instances.at[i].queueing_lane = add_lanes(scope, lanes, i, 1).first;
    joined->step = post_step;
    joined->steps = CUBE_UNTIL_END;
    joined->data = lanes;
    joined->lanes = (uint32_t)lanes->instance_of_lane.count;
    joined->processors += joined->ranks; /* one for each rank's compute tasks, and then the algorithms' own */
    joined->start = start_plans;
    joined->naming = &lanes->naming;
    world->task_lanes = lanes;
    return joined;
}

#include "engine/time_step_solver.h"
#include "engine/time_step_length.h"
#include "engine/time_step_rates.h"

#include <math.h>

static void record_event(cs_time_step_solver *solver, double time)
{
    solver->event_time_sum += time;
    solver->event_count++;
}

/* Must precede a change of the resource's total share. */
static void update_virtual_time(cs_time_step_solver *solver, uint32_t id, double time)
{
    solver->resources.at[id].virtual_time = cs_get_virtual_time(solver, id, time);
    solver->resources.at[id].update_time = time;
}

static bool is_resource_busy(const cs_time_step_solver *solver, uint32_t id)
{
    return id < solver->filling.resources.count && solver->filling.resources.at[id].flow_count;
}

static void add_usage(cs_time_step_solver *solver, const cs_resource_usage *usage, double time)
{
    while (solver->resources.count <= usage->resource)
        *CUBE_APPEND(solver->filling.scope, solver->resources) = (cs_stepped_resource){};
    if (is_resource_busy(solver, usage->resource)) {
        update_virtual_time(solver, usage->resource, time);
        if (solver->resources.at[usage->resource].first_addition < 0)
            solver->resources.at[usage->resource].first_addition = time;
    } else {
        double capacity = solver->network->resources.at[usage->resource].capacity;
        solver->resources.at[usage->resource] = (cs_stepped_resource){.capacity = capacity,
                                                                      .busy_since = time,
                                                                      .update_time = time,
                                                                      .residual = capacity,
                                                                      .level_scale = capacity,
                                                                      .first_addition = time,
                                                                      .last_removal = -1};
    }
    float share = (float)usage->share;
    if (share < usage->share) /* rounding up keeps the flows within the capacity */
        share = nextafterf(share, INFINITY);
    cs_add_filling_usage(&solver->filling, (cs_filling_usage){usage->resource, share});
}

void cs_add_stepped_flow(cs_time_step_solver *solver, cs_flow_remainder flow, cs_ticks now)
{
    if (!solver->filling.flow_count) {
        cs_clear_stepped_flows(solver);
        solver->step_start = solver->step_end = now;
    }
    double time = cs_get_step_time(solver, now);
    const cs_flow *definition = &solver->network->flows.at[flow.id];
    *CUBE_APPEND(solver->filling.scope, solver->flows) =
        (cs_stepped_flow){.id = flow.id, .start = flow.start, .entry_time = time};
    record_event(solver, time);
    cs_add_filling_flow(&solver->filling, CUBE_MAX(flow.packets, 0));
    for (uint32_t i = 0; i < definition->usage_count; i++)
        add_usage(solver, &cs_get_usages(solver->network, definition)[i], time);
}

bool cs_meets_stepped_flows(const cs_time_step_solver *solver, uint32_t flow)
{
    const cs_flow *definition = &solver->network->flows.at[flow];
    const cs_resource_usage *usages = cs_get_usages(solver->network, definition);
    for (uint32_t i = 0; i < definition->usage_count; i++)
        if (is_resource_busy(solver, usages[i].resource))
            return true;
    return false;
}

/* Whether the flows added during the step should have delayed a flow by more than its allowed error. */
static bool is_delayed(const cs_time_step_solver *solver, size_t index, double time)
{
    double packets = solver->filling.flows.at[index].rate * time;
    double max_time = time + cs_get_allowed_error(solver, &solver->flows.at[index], time);
    CS_EACH_FILLING_USAGE (usage, &solver->filling, index)
        if (solver->resources.at[usage->resource].level_scale *
                cs_get_virtual_time(solver, usage->resource, max_time) <
            packets)
            return true;
    return false;
}

void cs_finish_stepped_flows(cs_time_step_solver *solver, cs_ticks now, cs_ids *finished)
{
    double time = cs_get_step_time(solver, now);
    for (; solver->next_finish < solver->finishes.count; solver->next_finish++) {
        cs_keyed finish = solver->finishes.at[solver->next_finish];
        if ((cs_ticks)finish.key > now - solver->step_start)
            return;
        if (time > 0 && is_delayed(solver, finish.value, time)) {
            solver->step_end = now; /* the corrector accounts for it */
            continue;
        }
        CS_EACH_FILLING_USAGE (usage, &solver->filling, finish.value) {
            update_virtual_time(solver, usage->resource, time);
            solver->resources.at[usage->resource].last_removal = time;
            solver->resources.at[usage->resource].finished_packets +=
                usage->share * solver->filling.flows.at[finish.value].demand;
        }
        cs_remove_filling_flow(&solver->filling, finish.value);
        record_event(solver, time);
        *CUBE_APPEND(solver->filling.scope, *finished) = solver->flows.at[finish.value].id;
        solver->flows.at[finish.value].id = 0;
    }
}

/* Estimates the bottleneck of a flow that was added now. Returns the latest time for the step's end. */
static double examine_added_flow(cs_time_step_solver *solver, size_t index, double time)
{
    cs_filling_flow *filling_flow = &solver->filling.flows.at[index];
    cs_stepped_flow *flow = &solver->flows.at[index];
    double max_rate = INFINITY;
    double estimated_rate = INFINITY;
    CS_EACH_FILLING_USAGE (usage, &solver->filling, index) {
        const cs_stepped_resource *resource = &solver->resources.at[usage->resource];
        double unused_rate = resource->residual / usage->share;
        double total_share = solver->filling.resources.at[usage->resource].total_share;
        double rate = CUBE_MAX(resource->level_scale / total_share, unused_rate);
        max_rate = CUBE_MIN(max_rate, CUBE_MAX(resource->level, unused_rate));
        if (rate < estimated_rate) {
            estimated_rate = rate;
            filling_flow->bottleneck = usage->resource;
        }
    }
    flow->entry_virtual_time = cs_get_virtual_time(solver, filling_flow->bottleneck, time);
    double remaining_time = filling_flow->demand / max_rate;
    double duration = time + remaining_time - cs_get_step_time(solver, flow->start);
    return time + CUBE_MIN(remaining_time, cs_get_step_fraction(solver->tolerance) * duration);
}

static void delete_finished_flows(cs_time_step_solver *solver)
{
    size_t flow_count = 0;
    for (size_t index = 0; index < solver->flows.count; index++)
        if (solver->flows.at[index].id)
            solver->flows.at[flow_count++] = solver->flows.at[index];
    solver->flows.count = flow_count;
    cs_compact_filling_flows(&solver->filling);
}

bool cs_update_time_step(cs_time_step_solver *solver, cs_ticks now)
{
    double time = cs_get_step_time(solver, now);
    for (; solver->examined_count < solver->flows.count && now < solver->step_end; solver->examined_count++) {
        cs_ticks limit = cs_round_ticks(examine_added_flow(solver, solver->examined_count, time));
        solver->step_end = CUBE_MIN(solver->step_end, CUBE_MAX(solver->step_start + limit, now));
    }
    if (now < solver->step_end)
        return false;
    cs_predict_and_correct(solver, time);
    if (solver->flows.count > solver->filling.flow_count + solver->filling.flow_count / 4)
        delete_finished_flows(solver);
    solver->step_start = now;
    solver->predicted_count = solver->examined_count = solver->flows.count;
    cs_select_step_end(solver);
    return true;
}

cs_ticks cs_get_next_step_event(const cs_time_step_solver *solver)
{
    if (solver->next_finish == solver->finishes.count)
        return solver->step_end;
    return CUBE_MIN(solver->step_end,
                    solver->step_start + (cs_ticks)solver->finishes.at[solver->next_finish].key);
}

cs_flow_remainder cs_get_flow_remainder(const cs_time_step_solver *solver, size_t index)
{
    const cs_stepped_flow *flow = &solver->flows.at[index];
    return (cs_flow_remainder){flow->id, flow->start, solver->filling.flows.at[index].demand};
}

void cs_clear_stepped_flows(cs_time_step_solver *solver)
{
    for (size_t index = 0; index < solver->flows.count; index++)
        if (solver->flows.at[index].id)
            cs_remove_filling_flow(&solver->filling, index);
    cs_compact_filling_flows(&solver->filling);
    solver->flows.count = solver->finishes.count = 0;
    solver->predicted_count = solver->examined_count = solver->next_finish = 0;
}

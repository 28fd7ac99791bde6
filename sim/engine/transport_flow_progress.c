#include "engine/transport_flow_progress.h"

#include <stdlib.h>

void cs_init_flow_tracker(cs_flow_tracker *tracker, cs_event_queue *queue, const cs_clock *clock,
                          double tolerance, bool tracks_bottlenecks)
{
    *tracker = (cs_flow_tracker){
        .queue = queue,
        .exact_unit = (cs_ticks)1 << clock->fraction_bits,
        .tracks_bottlenecks = tracks_bottlenecks,
        .solver.scope = queue->scope,
        .stepper = {.network = &tracker->solver, .tolerance = tolerance, .filling.scope = queue->scope},
        .min_duration = CS_LAST_TICK};
}

/* Finishes that differ only by rounding must coincide, or each would cost a solve. The error grows with the
 * run, but the tolerance stays small beside the flows' own durations, however late they start. */
static cs_ticks get_time_tolerance(const cs_flow_tracker *tracker, cs_ticks time)
{
    constexpr int RUN_BITS = 38;
    constexpr int SHARING_BITS = 24;
    constexpr cs_ticks MIN_TICKS = 8;
    return CUBE_MIN(time >> RUN_BITS, (time - tracker->sharing_start) >> SHARING_BITS) + MIN_TICKS;
}

/* Boyer and Moore's majority vote, weighted by the delay since the flow's last update. */
static void vote_for_bottleneck(cs_flow_tracker *tracker, uint32_t id)
{
    cs_flow_progress *progress = &tracker->progress[id];
    double max_rate = tracker->solver.flows.at[id].max_rate;
    if (progress->rate >= max_rate * (1 - CS_RATE_TOLERANCE))
        return;
    double delay = (double)(tracker->queue->now - progress->update_time) * (1 - progress->rate / max_rate);
    progress->vote_margin += progress->main_bottleneck == progress->bottleneck ? delay : -delay;
    if (progress->vote_margin < 0) {
        progress->main_bottleneck = progress->bottleneck;
        progress->vote_margin = -progress->vote_margin;
    }
}

/* Finishes the flows that a resource limits and that are due by `limit`. Returns the first finish of the
 * others. */
static cs_ticks finish_limited_flows(cs_flow_tracker *tracker, uint32_t resource_id, cs_ticks limit,
                                     cs_ids *finished)
{
    cs_max_min_solver *solver = &tracker->solver;
    const cs_resource *resource = &solver->resources.at[resource_id];
    const cs_resource_member *members = cs_get_members(solver, resource);
    cs_ticks next_finish = INT64_MAX;
    cs_count_work(tracker->queue, resource->member_count);
    for (uint32_t i = resource->member_count;
         i-- > 0;) { /* backwards, as deactivation moves the last member */
        uint32_t id = members[i].flow;
        if (!cs_is_limited_by(&solver->flows.at[id], resource_id))
            continue;
        if (tracker->progress[id].finish > limit) {
            next_finish = CUBE_MIN(next_finish, tracker->progress[id].finish);
            continue;
        }
        if (tracker->tracks_bottlenecks)
            vote_for_bottleneck(tracker, id);
        tracker->min_duration =
            CUBE_MIN(tracker->min_duration, tracker->queue->now - tracker->progress[id].start);
        cs_deactivate_flow(solver, id);
        *CUBE_APPEND(solver->scope, *finished) = id;
    }
    return next_finish;
}

static void finish_stepped_flows(cs_flow_tracker *tracker, cs_ids *finished)
{
    size_t first = finished->count;
    cs_finish_stepped_flows(&tracker->stepper, tracker->queue->now, finished);
    tracker->has_stepped_event |= finished->count > first;
    for (size_t i = first; tracker->tracks_bottlenecks && i < finished->count; i++)
        vote_for_bottleneck(tracker, finished->at[i]);
}

void cs_finish_shared_flows(cs_flow_tracker *tracker, cs_ids *finished)
{
    cs_id_heap *finishes = &tracker->finishes;
    cs_ticks now = tracker->queue->now;
    /* A finish past CS_LAST_TICK is an overflow, and is close to no time. */
    cs_ticks limit = CUBE_MIN(now + get_time_tolerance(tracker, now), CS_LAST_TICK);
    while (finishes->items.count && (cs_ticks)finishes->items.at[0].key <= limit) {
        uint32_t id = (uint32_t)finishes->items.at[0].value;
        const cs_resource *resource = &tracker->solver.resources.at[id];
        cs_ticks next_finish =
            resource->limited_count ? finish_limited_flows(tracker, id, limit, finished) : 0;
        if (resource->limited_count)
            cs_id_heap_set(tracker->solver.scope, finishes, id, (uint64_t)next_finish);
        else
            cs_id_heap_pop(finishes);
    }
    if (tracker->stepper.filling.flow_count)
        finish_stepped_flows(tracker, finished);
}

/* Accounts for the packets drained since the flow's last update. */
CS_INLINE cs_flow_progress *update_progress(cs_flow_tracker *tracker, uint32_t id, cs_ticks now)
{
    cs_flow_progress *progress = &tracker->progress[id];
    if (progress->update_time == CS_UNKNOWN) {
        progress->remaining_packets =
            (double)(progress->finish - now) * tracker->solver.flows.at[id].max_rate;
        progress->vote_margin = 0;
    } else {
        if (tracker->tracks_bottlenecks)
            vote_for_bottleneck(tracker, id);
        progress->remaining_packets -= (double)(now - progress->update_time) * progress->rate;
    }
    progress->update_time = now;
    return progress;
}

/* Returns the flow's finish at its new rate. */
CS_INLINE cs_ticks apply_rate(cs_flow_tracker *tracker, uint32_t id, uint32_t bottleneck, double rate,
                              cs_ticks now)
{
    cs_flow_progress *progress = update_progress(tracker, id, now);
    progress->rate = rate;
    progress->bottleneck = bottleneck;
    return progress->finish = now + cs_round_ticks(CUBE_MAX(progress->remaining_packets, 0) / rate);
}

static cs_ticks find_first_finish(const cs_flow_tracker *tracker, uint32_t resource_id)
{
    const cs_resource *resource = &tracker->solver.resources.at[resource_id];
    const cs_resource_member *members = cs_get_members(&tracker->solver, resource);
    cs_ticks first_finish = INT64_MAX;
    for (uint32_t i = 0; i < resource->member_count; i++)
        if (tracker->solver.flows.at[members[i].flow].bottleneck == resource_id)
            first_finish = CUBE_MIN(first_finish, tracker->progress[members[i].flow].finish);
    return first_finish;
}

static void apply_rates(cs_flow_tracker *tracker)
{
    const cs_max_min_solver *solver = &tracker->solver;
    const cs_ticks now = tracker->queue->now;
    const uint32_t *id = solver->updated_flows.at;
    for (size_t i = 0; i < solver->saturations.count; i++) {
        cs_saturation saturation = solver->saturations.at[i];
        double rate = solver->flows.at[*id].rate;
        cs_ticks first_finish = INT64_MAX;
        for (const uint32_t *end = id + saturation.flow_count; id < end; id++) {
            cs_ticks finish = apply_rate(tracker, *id, saturation.resource, rate, now);
            first_finish = CUBE_MIN(first_finish, finish);
        }
        if (solver->resources.at[saturation.resource].limited_count != saturation.flow_count)
            first_finish = find_first_finish(tracker, saturation.resource);
        cs_id_heap_set(solver->scope, &tracker->finishes, saturation.resource, (uint64_t)first_finish);
    }
}

/* A finish that misses a multiple of `exact_unit` only by rounding moves there, to tie with other events. */
static cs_ticks snap_to_exact_unit(const cs_flow_tracker *tracker, cs_ticks time)
{
    cs_ticks multiple = (time + tracker->exact_unit / 2) & -tracker->exact_unit;
    bool is_close =
        multiple >= tracker->queue->now && llabs(multiple - time) < get_time_tolerance(tracker, multiple);
    return is_close ? multiple : time;
}

static void move_flow_to_stepper(cs_flow_tracker *tracker, uint32_t id)
{
    cs_ticks now = tracker->queue->now;
    const cs_flow_progress *progress = update_progress(tracker, id, now);
    cs_deactivate_flow(&tracker->solver, id);
    cs_add_stepped_flow(&tracker->stepper,
                        (cs_flow_remainder){id, progress->start, progress->remaining_packets}, now);
    *CUBE_APPEND(tracker->queue->scope, tracker->moved_flows) = id;
}

/* Moves the exact solver's flows that are connected to a flow, through shared resources. */
static void move_component_to_stepper(cs_flow_tracker *tracker, uint32_t id)
{
    const cs_max_min_solver *solver = &tracker->solver;
    size_t left_usages = solver->left_usages;
    tracker->moved_flows.count = 0;
    *CUBE_APPEND(solver->scope, tracker->moved_flows) = id;
    for (size_t next = 0; next < tracker->moved_flows.count; next++) {
        const cs_flow *flow = &solver->flows.at[tracker->moved_flows.at[next]];
        for (uint32_t i = 0; i < flow->usage_count; i++) {
            const cs_resource *resource = &solver->resources.at[cs_get_usages(solver, flow)[i].resource];
            if (resource->exclusive_flow)
                move_flow_to_stepper(tracker, resource->exclusive_flow);
            while (resource->member_count)
                move_flow_to_stepper(tracker,
                                     cs_get_members(solver, resource)[resource->member_count - 1].flow);
        }
    }
    tracker->left_usages += solver->left_usages - left_usages; /* they have not finished */
}

bool cs_try_start_stepped_flow(cs_flow_tracker *tracker, uint32_t id, double packets)
{
    if (!cs_meets_stepped_flows(&tracker->stepper, id))
        return false;
    cs_ticks now = tracker->queue->now;
    tracker->progress[id] = (cs_flow_progress){.start = now, .update_time = now};
    cs_add_stepped_flow(&tracker->stepper, (cs_flow_remainder){id, now, packets}, now);
    move_component_to_stepper(tracker, id);
    tracker->has_stepped_event = true;
    return true;
}

/* Moves the flows that the last solve reached to the time-step solver, if that would be faster. */
static void select_solver(cs_flow_tracker *tracker, size_t work)
{
    const cs_max_min_solver *solver = &tracker->solver;
    double step_length = cs_get_step_fraction(tracker->stepper.tolerance) * (double)tracker->min_duration;
    cs_solve_record record = {.work = work,
                              .started_usages = solver->joined_usages - tracker->joined_usages,
                              .finished_usages = solver->left_usages - tracker->left_usages,
                              .active_usages = solver->joined_usages - solver->left_usages,
                              .step_length = (cs_ticks)step_length};
    tracker->joined_usages = solver->joined_usages;
    tracker->left_usages = solver->left_usages;
    tracker->min_duration = CS_LAST_TICK;
    if (!cs_record_exact_solve(&tracker->selection, &record, tracker->queue->now))
        return;
    for (size_t i = 0; i < solver->updated_flows.count; i++)
        if (solver->flows.at[solver->updated_flows.at[i]].state != CS_FLOW_INACTIVE)
            move_component_to_stepper(tracker, solver->updated_flows.at[i]);
    tracker->is_approximate |= tracker->stepper.filling.flow_count > 0;
}

static void solve_exactly(cs_flow_tracker *tracker)
{
    if (!tracker->finishes.items.count)
        tracker->sharing_start = tracker->queue->now;
    size_t work = cs_solve_rates(&tracker->solver);
    cs_count_work(tracker->queue, work);
    apply_rates(tracker);
    if (work && tracker->stepper.tolerance > 0)
        select_solver(tracker, work);
}

/* Votes with the rates of the step that has ended, and stores those of the step that begins. */
static void track_stepped_bottlenecks(cs_flow_tracker *tracker)
{
    for (size_t i = 0; i < tracker->stepper.filling.flows.count; i++) {
        const cs_filling_flow *flow = &tracker->stepper.filling.flows.at[i];
        if (!flow->usage_count)
            continue;
        cs_flow_progress *progress =
            update_progress(tracker, cs_get_flow_remainder(&tracker->stepper, i).id, tracker->queue->now);
        progress->rate = flow->rate;
        progress->bottleneck = flow->bottleneck;
    }
}

static void return_flows_to_exact_solver(cs_flow_tracker *tracker)
{
    for (size_t i = 0; i < tracker->stepper.filling.flows.count; i++) {
        cs_flow_remainder flow = cs_get_flow_remainder(&tracker->stepper, i);
        if (!flow.id)
            continue;
        tracker->progress[flow.id].update_time = tracker->queue->now;
        tracker->progress[flow.id].remaining_packets = flow.packets;
        cs_activate_shared_flow(&tracker->solver, flow.id);
    }
    cs_clear_stepped_flows(&tracker->stepper);
    solve_exactly(tracker);
}

static void update_stepper(cs_flow_tracker *tracker)
{
    cs_time_step_solver *stepper = &tracker->stepper;
    if (tracker->has_stepped_event)
        cs_record_stepped_event(&tracker->selection, stepper->filling.usage_count);
    tracker->has_stepped_event = false;
    if (!cs_update_time_step(stepper, tracker->queue->now))
        return;
    cs_count_work(tracker->queue, stepper->filling.usage_count);
    if (tracker->tracks_bottlenecks)
        track_stepped_bottlenecks(tracker);
    if (cs_record_time_step(&tracker->selection, stepper->filling.usage_count))
        return_flows_to_exact_solver(tracker);
}

cs_ticks cs_update_finish_times(cs_flow_tracker *tracker)
{
    const cs_keyed_array *finishes = &tracker->finishes.items;
    solve_exactly(tracker);
    if (tracker->stepper.filling.flow_count)
        update_stepper(tracker);
    /* The finishes of flows that have moved are stale, and must not report an overflow. */
    while (tracker->is_approximate && finishes->count &&
           !tracker->solver.resources.at[finishes->at[0].value].limited_count)
        cs_id_heap_pop(&tracker->finishes);
    cs_ticks step_event =
        tracker->stepper.filling.flow_count ? cs_get_next_step_event(&tracker->stepper) : INT64_MAX;
    if (!finishes->count || step_event <= (cs_ticks)finishes->at[0].key)
        return tracker->stepper.filling.flow_count ? cs_check_ticks(tracker->queue, step_event) : CS_UNKNOWN;
    /* The range check comes first, or snapping could move an overflow back into range. */
    cs_ticks finish =
        snap_to_exact_unit(tracker, cs_check_ticks(tracker->queue, (cs_ticks)finishes->at[0].key));
    return CUBE_MIN(finish, step_event);
}

#include "engine/time_step_length.h"

#include <float.h>
#include <math.h>

/* Returns the latest time for the step's end. */
static double predict_finishes(cs_time_step_solver *solver)
{
    const cs_filling *filling = &solver->filling;
    double step_fraction = cs_get_step_fraction(solver->tolerance);
    double horizon = DBL_MAX;
    for (size_t index = 0; index < filling->flows.count; index++) {
        const cs_filling_flow *filled = &filling->flows.at[index];
        cs_stepped_flow *flow = &solver->flows.at[index];
        flow->finish = filled->demand / filled->rate; /* NaN if the flow is removed */
        double limit = flow->finish + step_fraction * (flow->finish - cs_get_step_time(solver, flow->start));
        horizon = limit < horizon && filled->demand > 0 ? limit : horizon;
    }
    return horizon;
}

/* Sorts the flows that finish by `horizon`, and lists them for each bottleneck, followed by the first of its
 * other flows. */
static void list_finishes(cs_time_step_solver *solver, double horizon)
{
    cs_filling *filling = &solver->filling;
    cs_stepped_flow *flows = solver->flows.at;
    solver->finishes.count = solver->next_finish = 0;
    for (uint32_t index = 0; index < solver->flows.count; index++) {
        const cs_filling_flow *filled = &filling->flows.at[index];
        double finish = flows[index].finish;
        cs_stepped_resource *bottleneck = &solver->resources.at[filled->bottleneck];
        if (finish <= horizon) {
            *CUBE_APPEND(filling->scope, solver->finishes) =
                (cs_keyed){(uint64_t)cs_round_ticks(finish), index};
        } else if (finish < bottleneck->next_finish) {
            bottleneck->next_finish = finish;
            bottleneck->next_flow = index;
        }
    }
    cs_sort(filling->scope, &solver->finishes, &solver->sort_buffer);
    for (size_t i = solver->finishes.count; i-- > 0;) {
        uint32_t index = (uint32_t)solver->finishes.at[i].value;
        cs_stepped_resource *bottleneck = &solver->resources.at[filling->flows.at[index].bottleneck];
        flows[index].next = bottleneck->next_flow;
        bottleneck->next_flow = index;
    }
}

/* The rate that each flow that a resource limits would gain from its finished flows. The flows that have
 * other bottlenecks may take no part of that, or a part in proportion to their rates; this is the geometric
 * mean. */
static double estimate_extra_rate(const cs_stepped_resource *resource)
{
    double max_share =
        fmax((resource->capacity - resource->freed_rate) / resource->level, resource->limited_share);
    return resource->freed_rate / sqrt(resource->limited_share * max_share);
}

/* Estimates how the rate that a flow frees would speed up the next flow that each of its resources limits.
 * Returns the latest time for the step's end that keeps those flows within their allowed errors. */
static double anticipate_finish(cs_time_step_solver *solver, uint32_t index)
{
    const cs_filling_flow *filled = &solver->filling.flows.at[index];
    const double time = solver->flows.at[index].finish;
    double horizon = INFINITY;
    solver->resources.at[filled->bottleneck].next_flow = solver->flows.at[index].next;
    CS_EACH_FILLING_USAGE (usage, &solver->filling, index) {
        cs_stepped_resource *resource = &solver->resources.at[usage->resource];
        if (resource->next_flow == CS_NO_FLOW)
            continue;
        resource->extra_packets += (time - resource->freed_time) * resource->extra_rate;
        resource->freed_time = time;
        resource->freed_rate += usage->share * filled->rate;
        resource->limited_share -= usage->resource == filled->bottleneck ? usage->share : 0;
        resource->extra_rate = estimate_extra_rate(resource);
        const cs_stepped_flow *next = &solver->flows.at[resource->next_flow];
        double packets = (next->finish - time) * resource->level - resource->extra_packets;
        /* `packets` is negative if that flow should have finished already, when the rate was lower. */
        double finish = time + packets / (resource->level + (packets > 0 ? resource->extra_rate : 0));
        double limit = finish + cs_get_allowed_error(solver, next, finish);
        if (limit < next->finish)
            horizon = CUBE_MIN(horizon, limit);
    }
    return horizon;
}

/* Finishes that differ only by rounding are made to coincide. A step finishes at most half of the flows, so
 * that the last ones, which usually end a run, are corrected. */
void cs_select_step_end(cs_time_step_solver *solver)
{
    constexpr double ROUNDING_ERROR = 0x1p-36;
    double horizon = predict_finishes(solver);
    list_finishes(solver, horizon);
    uint64_t end = 0;
    size_t count = 0;
    for (; count < solver->finishes.count; count++) {
        cs_keyed *finish = &solver->finishes.at[count];
        const cs_stepped_flow *flow = &solver->flows.at[finish->value];
        double duration = flow->finish - cs_get_step_time(solver, flow->start);
        if ((double)(finish->key - end) <= ROUNDING_ERROR * duration)
            finish->key = end;
        else if (flow->finish > horizon || (end && count > solver->filling.flow_count / 2))
            break;
        end = finish->key;
        double limit = anticipate_finish(solver, (uint32_t)finish->value);
        horizon = CUBE_MIN(horizon, limit);
    }
    solver->finishes.count = count;
    solver->step_end = solver->step_start + (cs_ticks)end;
}

#include "engine/time_step_rates.h"

#include <math.h>

/* A resource that has less than this fraction of its capacity unused is saturated. */
constexpr double SATURATION_TOLERANCE = 1e-6;

/* The part of its bottleneck's service in the step that came after a flow was added. */
static float get_added_flow_weight(const cs_time_step_solver *solver, size_t index, double time)
{
    const cs_stepped_flow *flow = &solver->flows.at[index];
    if (flow->entry_time >= time)
        return 0;
    uint32_t bottleneck = solver->filling.flows.at[index].bottleneck;
    double fraction = 1 - flow->entry_virtual_time / cs_get_virtual_time(solver, bottleneck, time);
    return (float)(fraction * (time - solver->resources.at[bottleneck].busy_since) / time);
}

/* Scales down what the added flows were served, so that they take no capacity from before they were added. */
static void limit_added_flows(cs_time_step_solver *solver, double time)
{
    cs_filling *filling = &solver->filling;
    for (size_t index = solver->predicted_count; index < solver->flows.count; index++) {
        double packets = solver->flows.at[index].entry_packets - filling->flows.at[index].demand;
        CS_EACH_FILLING_USAGE (usage, filling, index)
            solver->resources.at[usage->resource].added_packets += usage->share * packets;
    }
    for (size_t index = solver->predicted_count; index < solver->flows.count; index++) {
        cs_filling_flow *flow = &filling->flows.at[index];
        double packets = solver->flows.at[index].entry_packets - flow->demand;
        double active_time = time - solver->flows.at[index].entry_time;
        double scale = 1;
        CS_EACH_FILLING_USAGE (usage, filling, index) {
            cs_stepped_resource *resource = &solver->resources.at[usage->resource];
            if (resource->added_packets * resource->added_scale > resource->capacity * active_time)
                resource->added_scale = resource->capacity * active_time / resource->added_packets;
            resource->added_packets -= usage->share * packets;
            scale = CUBE_MIN(scale, resource->added_scale);
        }
        flow->demand += (1 - scale) * packets;
        flow->weight = 1;
    }
}

/* The packets that a resource can have carried for the unfinished flows in the step that ends at `time`.
 *
 * A resource that is saturated at only one end of the step had unused capacity for a part of it, which the
 * saturated part must not get. The boundary is its own first addition or last removal, or else
 * `mean_event_time`. */
static double get_available_packets(const cs_stepped_resource *resource, double final_residual,
                                    double mean_event_time, double time)
{
    double min_residual = SATURATION_TOLERANCE * resource->capacity;
    double unused = 0;
    if (final_residual < min_residual)
        unused = resource->residual * (resource->first_addition < 0
                                           ? mean_event_time
                                           : resource->first_addition - resource->busy_since);
    else if (resource->residual < min_residual)
        unused =
            final_residual * (time - (resource->last_removal < 0 ? mean_event_time : resource->last_removal));
    return resource->capacity * (time - resource->busy_since) - resource->finished_packets - unused;
}

void cs_predict_and_correct(cs_time_step_solver *solver, double time)
{
    cs_filling *filling = &solver->filling;
    const cs_ids *used = &filling->used_resources;
    for (size_t index = solver->predicted_count; index < solver->flows.count; index++) {
        filling->flows.at[index].weight = get_added_flow_weight(solver, index, time);
        solver->flows.at[index].entry_packets = filling->flows.at[index].demand;
    }
    for (size_t i = 0; i < used->count; i++)
        filling->states.at[used->at[i]].residual = solver->resources.at[used->at[i]].capacity;
    cs_find_rates(filling);
    double mean_event_time =
        solver->event_count ? solver->event_time_sum / (double)solver->event_count : time;
    solver->event_time_sum = 0;
    solver->event_count = 0;
    for (size_t i = 0; i < used->count; i++) {
        const cs_filling_resource *filled = &filling->resources.at[used->at[i]];
        cs_filling_state *state = &filling->states.at[used->at[i]];
        cs_stepped_resource *resource = &solver->resources.at[used->at[i]];
        double residual = CUBE_MAX(state->residual, 0);
        state->residual = get_available_packets(resource, residual, mean_event_time, time);
        *resource = (cs_stepped_resource){.capacity = resource->capacity,
                                          .level = state->level,
                                          .residual = residual,
                                          .level_scale = state->level * filled->total_share + residual,
                                          .first_addition = -1,
                                          .last_removal = -1,
                                          .added_scale = 1,
                                          .next_flow = CS_NO_FLOW,
                                          .next_finish = INFINITY,
                                          .limited_share = filled->limited_share};
    }
    if (time > 0)
        cs_serve_demands(filling, solver->predicted_count);
    limit_added_flows(solver, time);
}

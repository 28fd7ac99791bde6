#include "analysis/overlap.h"
#include "util/sort.h"

typedef struct overlap_meter {
    const cs_trace *trace;
    const cs_task_lanes *lanes;
    cs_overlap overlap;
    /* Of the current rank. A key is a time, and its value twice an instance's number, plus 1 at its end. */
    cs_keyed_array events, scratch;
    cs_ticks *exposed;
} overlap_meter;

static void extend_period(cs_period *period, cs_ticks start, cs_ticks end)
{
    *period = (cs_period){period->start < 0 ? start : CUBE_MIN(period->start, start),
                          cs_max_ticks(period->end, end)};
}

/* Takes the steps of one rank from `next` on, where they lie instance by instance. Returns the index after
 * them. */
static size_t list_events(overlap_meter *self, size_t next)
{
    const cs_trace *trace = self->trace;
    cube_rank rank = trace->steps.at[trace->by_lane[next]].rank;
    self->events.count = 0;
    for (; next < trace->steps.count && trace->steps.at[trace->by_lane[next]].rank == rank; next++) {
        const cs_traced_step *step = &trace->steps.at[trace->by_lane[next]];
        uint64_t instance = self->lanes->instance_of_lane.at[step->lane];
        cs_ticks end = step->end < 0 ? trace->end : step->end;
        if (cs_is_waiting_to_start(self->lanes, step->lane, step->index))
            continue;
        extend_period(&self->overlap.instances[instance], step->start, end);
        extend_period(&self->overlap.tasks[cs_get_task_index(self->lanes, step)], step->start, end);
        if (!self->events.count || self->events.at[self->events.count - 1].value != 2 * instance + 1) {
            *CUBE_APPEND(trace->scope, self->events) = (cs_keyed){UINT64_MAX, 2 * instance};
            *CUBE_APPEND(trace->scope, self->events) = (cs_keyed){0, 2 * instance + 1};
        }
        cs_keyed *bounds = &self->events.at[self->events.count - 2];
        bounds[0].key = CUBE_MIN(bounds[0].key, (uint64_t)step->start);
        bounds[1].key = CUBE_MAX(bounds[1].key, (uint64_t)end);
    }
    return next;
}

static void measure_rank(overlap_meter *self, cube_rank rank)
{
    cs_sort(self->trace->scope, &self->events, &self->scratch);
    int active_work_count = 0;
    int active_collective_count = 0;
    cs_ticks exposed = 0;
    cs_ticks communicating = 0;
    for (size_t i = 0; i < self->events.count; i++) {
        cs_keyed event = self->events.at[i];
        cs_ticks elapsed = active_collective_count ? (cs_ticks)(event.key - self->events.at[i - 1].key) : 0;
        communicating += elapsed;
        exposed += active_work_count ? 0 : elapsed;
        const cs_task_instance *instance = &self->lanes->instances.at[event.value / 2];
        int change = event.value % 2 ? -1 : 1;
        *(instance->plan ? &active_collective_count : &active_work_count) += change;
        if (instance->plan)
            self->exposed[instance->task - self->lanes->graph->tasks] -= change * exposed;
    }
    for (size_t phase = 0; phase < self->lanes->graph->count; phase++) {
        self->overlap.exposed[phase] = cs_max_ticks(self->overlap.exposed[phase], self->exposed[phase]);
        self->exposed[phase] = 0;
    }
    cs_overlap *overlap = &self->overlap;
    if (exposed > overlap->max_exposed ||
        (exposed == overlap->max_exposed && communicating > overlap->communicating)) {
        overlap->max_exposed = exposed;
        overlap->communicating = communicating;
        overlap->rank = rank;
    }
}

static cs_period *create_empty_periods(cube_scope *scope, size_t count)
{
    cs_period *periods = CUBE_NEW(scope, cs_period, count);
    for (size_t i = 0; i < count; i++)
        periods[i] = (cs_period){-1, -1};
    return periods;
}

cs_overlap cs_find_overlap(cs_trace *trace)
{
    cube_scope *scope = trace->scope;
    const cs_task_lanes *lanes = trace->job->task_lanes;
    overlap_meter self = {trace,
                          lanes,
                          {create_empty_periods(scope, lanes->instances.count),
                           create_empty_periods(scope, lanes->graph->count),
                           CUBE_NEW(scope, cs_ticks, lanes->graph->count)},
                          .exposed = CUBE_NEW(scope, cs_ticks, lanes->graph->count)};
    cs_order_steps(trace);
    for (size_t next = 0; next < trace->steps.count;) {
        cube_rank rank = trace->steps.at[trace->by_lane[next]].rank;
        next = list_events(&self, next);
        measure_rank(&self, rank);
    }
    return self.overlap;
}

#include "analysis/trace.h"
#include "util/sort.h"

static void begin_trace(cs_observer *observer, cube_scope *scope, const cs_clock *clock, uint32_t lanes,
                        cube_step *step)
{
    cs_trace *self = (cs_trace *)observer;
    cs_scope_clear(self->scope);
    *self = (cs_trace){*observer, self->scope, self->max_hops,          self->keeps_slices,
                       self->job, self->plan,  .outcome.clock = *clock, .inner = self->inner};
    self->latest = CUBE_NEW(self->scope, uint32_t, lanes);
    self->ops.at = cube_grow(self->scope, nullptr, &self->ops.capacity, 1, sizeof *self->ops.at);
    self->gamma = cs_get_combining_cost(clock, self->job->scenario->software.gamma);
    if (self->inner)
        self->inner->begin(self->inner, scope, clock, lanes, step);
}

static cube_range copy_slices(cs_trace *self, const cube_step *step, const cube_op *op)
{
    cube_range kept = {(uint32_t)self->slices.count, self->keeps_slices ? op->data.slices : 0};
    for (uint32_t i = 0; i < kept.count; i++)
        *CUBE_APPEND(self->scope, self->slices) = step->slices.at[op->data.first + i];
    return kept;
}

static void record_step(cs_observer *observer, uint32_t lane, cube_step *step, cs_ticks now)
{
    cs_trace *self = (cs_trace *)observer;
    if (self->inner)
        self->inner->posted(self->inner, lane, step, now);
    if (!step->ops.count && step->compute == 0)
        return;
    if (self->ops.count + step->ops.count >= CUBE_NONE || self->steps.count + 1 >= CUBE_NONE)
        cs_out_of_memory(self->scope);
    cube_range ops = {(uint32_t)self->ops.count, (uint32_t)step->ops.count};
    uint64_t combined = 0;
    for (cube_op *op = step->ops.at; op < step->ops.at + ops.count; op++) {
        combined += op->kind == CUBE_RECV_COMBINE || op->kind == CUBE_COMBINE ? op->data.packets : 0;
        *CUBE_APPEND(self->scope, self->ops) = (cs_traced_op){op->data.packets,
                                                              op->peer,
                                                              op->tag,
                                                              op->kind,
                                                              (uint32_t)self->steps.count,
                                                              CUBE_NONE,
                                                              CUBE_NONE,
                                                              op->token,
                                                              copy_slices(self, step, op)};
        op->token = (uint32_t)self->ops.count - 1;
    }
    *CUBE_APPEND(self->scope, self->events) = (uint32_t)self->steps.count;
    *CUBE_APPEND(self->scope, self->steps) =
        (cs_traced_step){now,
                         -1,
                         cs_convert_time(&self->outcome.clock, step->compute),
                         cs_get_duration(&self->gamma, combined),
                         step->rank,
                         step->lane,
                         step->index,
                         self->latest[lane] - 1,
                         ops,
                         step->waits_for_sends};
    self->latest[lane] = (uint32_t)self->steps.count;
}

static void record_match(cs_observer *observer, uint32_t send, uint32_t receive)
{
    cs_trace *self = (cs_trace *)observer;
    self->ops.at[send].partner = receive;
    self->ops.at[receive].partner = send;
    if (self->inner)
        self->inner->matched(self->inner, self->ops.at[send].inner_token, self->ops.at[receive].inner_token);
}

static void record_hop(cs_observer *observer, uint32_t send, const cs_hop *hop)
{
    cs_trace *self = (cs_trace *)observer;
    if (self->max_hops && self->hops.count == self->max_hops)
        cube_fail(self->scope, CUBE_REFUSED,
                  "this run has more than the limit of %llu hops to draw; export trace has no limit",
                  (unsigned long long)self->max_hops);
    if (self->hops.count + 1 >= CUBE_NONE)
        cs_out_of_memory(self->scope);
    *CUBE_APPEND(self->scope, self->hops) = (cs_traced_hop){*hop, send, self->ops.at[send].last_hop};
    self->ops.at[send].last_hop = (uint32_t)self->hops.count - 1;
    self->end = cs_max_ticks(self->end, hop->arrival);
}

static void record_step_end(cs_observer *observer, uint32_t lane, cs_ticks now)
{
    cs_trace *self = (cs_trace *)observer;
    if (self->inner)
        self->inner->finished(self->inner, lane, now);
    if (self->latest[lane] && self->steps.at[self->latest[lane] - 1].end < 0) {
        self->steps.at[self->latest[lane] - 1].end = now;
        *CUBE_APPEND(self->scope, self->events) = self->latest[lane] - 1;
        self->end = cs_max_ticks(self->end, now);
    }
}

static void record_lane_end(cs_observer *observer, uint32_t lane)
{
    cs_observer *inner = ((cs_trace *)observer)->inner;
    if (inner && inner->ended)
        inner->ended(inner, lane);
}

static void record_combine(cs_observer *observer, uint32_t lane, cs_ticks start)
{
    cs_trace *self = (cs_trace *)observer;
    self->steps.at[self->latest[lane] - 1].combine_start = start;
}

void cs_record_trace(cs_trace *trace, const cs_job *job, const cube_plan *plan, cs_observer *observer,
                     cube_scope *scope, cs_outcome *outcome)
{
    if (!trace) {
        cs_simulate(job, plan, observer, scope, outcome);
        return;
    }
    bool follows_data = trace->keeps_slices || (observer && observer->follows_data);
    *trace = (cs_trace){{follows_data, begin_trace, record_step, record_match, record_hop, record_step_end,
                         record_lane_end, record_combine},
                        trace->scope,
                        trace->max_hops,
                        trace->keeps_slices,
                        job,
                        plan,
                        .inner = observer};
    cs_simulate(job, plan, &trace->observer, scope, outcome);
    trace->outcome = *outcome;
}

cs_ticks cs_get_arrival_time(const cs_trace *trace, const cs_traced_op *send)
{
    const cs_traced_step *step = &trace->steps.at[send->step];
    if (send->last_hop == CUBE_NONE)
        return send->peer == step->rank ? step->start : -1;
    const cs_hop *last = &trace->hops.at[send->last_hop].hop;
    return last->to == cs_node_of(&trace->job->placement, send->peer) ? last->arrival : -1;
}

void cs_order_steps(cs_trace *trace)
{
    if (trace->by_lane)
        return;
    cs_keyed_array order = {};
    cs_keyed_array scratch = {};
    for (size_t i = 0; i < trace->steps.count; i++)
        *CUBE_APPEND(trace->scope, order) =
            (cs_keyed){cs_pair(trace->steps.at[i].rank, trace->steps.at[i].lane), i};
    cs_sort(trace->scope, &order, &scratch);
    trace->by_lane = CUBE_NEW(trace->scope, uint32_t, order.count);
    for (size_t i = 0; i < order.count; i++)
        trace->by_lane[i] = (uint32_t)order.at[i].value;
    cube_release(trace->scope, order.at);
    cube_release(trace->scope, scratch.at);
}

uint32_t cs_find_step_before(cs_trace *trace, cube_rank rank, uint32_t lane, uint32_t count)
{
    cs_order_steps(trace);
    uint32_t found = CUBE_NONE;
    for (size_t low = 0, high = trace->steps.count; low < high;) {
        size_t middle = (low + high) / 2;
        const cs_traced_step *step = &trace->steps.at[trace->by_lane[middle]];
        bool same_lane = step->rank == rank && step->lane == lane;
        if (same_lane ? step->index < count : cs_pair(step->rank, step->lane) < cs_pair(rank, lane)) {
            found = same_lane ? trace->by_lane[middle] : found;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

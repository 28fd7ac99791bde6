#include "analysis/critical.h"
#include "platform/switching.h"
#include "workload/task_lanes.h"

typedef struct path_builder {
    cs_trace *trace;
    cs_path path;
    cs_ticks setup;
    cs_map computations; /* where ranks take turns to compute: by rank and end, the step plus 1 */
    cs_map combines;     /* where ranks have several lanes: by rank and end of combining, the step plus 1 */
} path_builder;

/* A link's costs on the run's clock. */
static cs_cost get_hop_cost(const cs_trace *trace, const cs_hop *hop)
{
    const cs_network *network = trace->job->draw->network;
    return cs_get_link_cost(&trace->outcome.clock,
                            &network->link_classes.at[cs_get_link_class(network, hop->from, hop->to)],
                            hop->protocol);
}

cs_ticks cs_get_drain_time(const cs_trace *trace, const cs_traced_hop *hop)
{
    cs_cost cost = get_hop_cost(trace, &hop->hop);
    uint64_t packets = trace->ops.at[hop->op].packets;
    /* A whole message may exceed the clock's range where its share does not. */
    if (trace->job->job.switching == CUBE_FLOW && hop->hop.share < 1)
        return cs_round_ticks((double)packets * cost.real_mu * hop->hop.share);
    return cs_get_duration(&cost, packets) - cost.beta;
}

/* Whatever of the leg's time its terms leave over goes to `rest`. */
static void add_leg(path_builder *self, cs_path_segment leg, cs_term remainder_term)
{
    if (!leg.hop && leg.start == leg.end)
        return;
    cs_ticks remainder = leg.end - leg.start;
    for (cs_term term = 0; term < CS_TERMS; term++)
        remainder -= leg.terms[term];
    leg.terms[remainder_term] += remainder;
    for (cs_term term = 0; term < CS_TERMS; term++)
        self->path.terms[term] += leg.terms[term];
    self->path.startups += leg.startups;
    self->path.packets += leg.packets;
    *CUBE_APPEND(self->trace->scope, self->path.legs) = leg;
}

static cs_path_segment make_local_leg(const path_builder *self, const cs_traced_step *step, cs_ticks start,
                                      cs_ticks end)
{
    cube_node node = cs_node_of(&self->trace->job->placement, step->rank);
    return (cs_path_segment){start, end, .step = step, .from = node, .to = node};
}

/* From a step's start: the overhead of the sends among its first `ops` operations, and else waiting. */
static void add_send_overhead(path_builder *self, const cs_traced_step *step, uint32_t ops, cs_ticks end)
{
    cs_path_segment leg = make_local_leg(self, step, step->start, end);
    const cs_job *job = cs_get_lane_job(self->trace->job, step->lane);
    cs_ticks overhead = job ? cs_convert_exact_time(&self->trace->outcome.clock, job->overhead) : 0;
    for (uint32_t i = 0; overhead && i < ops; i++) {
        const cs_traced_op *op = &self->trace->ops.at[step->ops.first + i];
        if (op->kind == CUBE_SEND && op->peer != step->rank)
            leg.terms[CS_OVERHEAD_TERM] = CUBE_MIN(end - step->start, leg.terms[CS_OVERHEAD_TERM] + overhead);
    }
    add_leg(self, leg, CS_WAITING_TERM);
}

/* A hop up to `end`. Its mu counts if `includes_drain`, and its flight if `includes_flight`. */
static void add_hop(path_builder *self, const cs_traced_hop *traced, cs_ticks end, bool includes_drain,
                    bool includes_flight)
{
    const cs_trace *trace = self->trace;
    const cs_traced_op *send = &trace->ops.at[traced->op];
    const cs_hop *hop = &traced->hop;
    cs_cost cost = get_hop_cost(trace, hop);
    cs_path_segment leg = {hop->queued,
                           end,
                           {cost.beta, includes_drain ? cs_get_drain_time(trace, traced) : 0,
                            includes_flight ? cost.flight : 0, [CS_WAITING_TERM] = hop->start - hop->queued},
                           &trace->steps.at[send->step],
                           traced,
                           hop->from,
                           hop->to,
                           1,
                           includes_drain ? send->packets : 0};
    /* The remainder is jitter, or else waiting for the message's own tail. */
    add_leg(self, leg, trace->job->scenario->platform.jitter > 0 ? CS_JITTER_TERM : CS_WAITING_TERM);
}

/* These two walk back along a message, and return when it entered the network. */
static cs_ticks follow_hops(path_builder *self, const cs_traced_op *send)
{
    const cs_trace *trace = self->trace;
    cs_ticks send_time = 0;
    for (uint32_t h = send->last_hop; h != CUBE_NONE; h = trace->hops.at[h].previous) {
        const cs_traced_hop *traced = &trace->hops.at[h];
        bool includes_drain =
            h == send->last_hop || cs_get_switching_traits(trace->job->job.switching).pays_size_on_each_hop;
        add_hop(self, traced, traced->hop.onward, includes_drain, true);
        send_time = traced->hop.queued;
    }
    return send_time;
}

static cs_ticks follow_flow(path_builder *self, const cs_traced_op *send, cs_ticks end)
{
    const cs_trace *trace = self->trace;
    const cs_traced_hop *last = &trace->hops.at[send->last_hop];
    const cs_hop *flow = &last->hop;
    cs_path_segment leg = {flow->queued,
                           end,
                           .step = &trace->steps.at[send->step],
                           last,
                           .to = flow->to,
                           .packets = send->packets};
    for (uint32_t h = send->last_hop; h != CUBE_NONE; h = trace->hops.at[h].previous) {
        const cs_hop *hop = &trace->hops.at[h].hop;
        leg.from = hop->from;
        leg.startups += hop->sets_beta;
        leg.terms[CS_BETA_TERM] += hop->sets_beta ? get_hop_cost(trace, hop).beta : 0;
        leg.terms[CS_MU_TERM] =
            cs_max_ticks(leg.terms[CS_MU_TERM], cs_get_drain_time(trace, &trace->hops.at[h]));
        leg.bottleneck = hop->is_bottleneck ? hop : leg.bottleneck;
    }
    leg.terms[CS_FLIGHT_TERM] = end - flow->finish;
    if (flow->behind != CUBE_NONE)
        leg.terms[CS_WAITING_TERM] = flow->start - flow->queued - leg.terms[CS_BETA_TERM];
    if (leg.bottleneck)
        leg.terms[CS_SHARING_TERM] = flow->finish - flow->start - leg.terms[CS_MU_TERM];
    add_leg(self, leg,
            trace->job->scenario->platform.jitter > 0 ? CS_JITTER_TERM
                                                      : CS_MU_TERM); /* without noise, a tick of rounding */
    return flow->queued;
}

/* Accounts for a message, back to the start of the step that it returns: its sender's, or its receiver's if
 * it could not set out before that. */
static const cs_traced_step *follow_message(path_builder *self, const cs_traced_op *send)
{
    const cs_trace *trace = self->trace;
    const cs_traced_step *step = &trace->steps.at[send->step];
    if (send->last_hop == CUBE_NONE)
        return step;
    cs_ticks send_time = trace->job->job.switching == CUBE_FLOW
                             ? follow_flow(self, send, trace->hops.at[send->last_hop].hop.arrival)
                             : follow_hops(self, send);
    if (send->partner != CUBE_NONE && !cube_is_buffered(&trace->job->job, send->packets) &&
        send_time > step->start) {
        const cs_traced_step *receiver = &trace->steps.at[trace->ops.at[send->partner].step];
        if (receiver->start == send_time)
            return receiver;
    }
    add_send_overhead(self, step, (uint32_t)(send - trace->ops.at) - step->ops.first + 1, send_time);
    return step;
}

static const cs_traced_hop *get_first_hop(const cs_trace *trace, const cs_traced_op *send)
{
    const cs_traced_hop *hop = &trace->hops.at[send->last_hop];
    while (hop->previous != CUBE_NONE)
        hop = &trace->hops.at[hop->previous];
    return hop;
}

/* If a step ended because a buffered send left its node, accounts for the whole step and returns true. */
static bool follow_awaited_send(path_builder *self, const cs_traced_step *step)
{
    const cs_trace *trace = self->trace;
    for (uint32_t i = 0; step->waits_for_sends && i < step->ops.count; i++) {
        const cs_traced_op *send = &trace->ops.at[step->ops.first + i];
        if (send->last_hop == CUBE_NONE || !cube_is_buffered(&trace->job->job, send->packets))
            continue;
        const cs_traced_hop *first = get_first_hop(trace, send);
        if (first->hop.finish != step->end)
            continue;
        if (trace->job->job.switching == CUBE_FLOW)
            follow_flow(self, send, step->end);
        else
            add_hop(self, first, step->end, true, false);
        add_send_overhead(self, step, i + 1, first->hop.queued);
        return true;
    }
    return false;
}

static const cs_traced_step *get_step(const cs_trace *trace, uint32_t index)
{
    return index == CUBE_NONE ? nullptr : &trace->steps.at[index];
}

/* Accounts for the time from a step's start back to the end of the step before, which it returns. */
static const cs_traced_step *follow_step_start(path_builder *self, const cs_traced_step *step)
{
    const cs_traced_step *previous = get_step(self->trace, step->previous);
    cs_path_segment leg = make_local_leg(self, step, previous ? previous->end : 0, step->start);
    leg.terms[CS_SETUP_TERM] = CUBE_MIN(self->setup, leg.end - leg.start);
    add_leg(self, leg, previous ? CS_WAITING_TERM : CS_LATE_TERM);
    return previous;
}

static uint64_t make_rank_key(cube_rank rank, cs_ticks time)
{
    return cs_mix(cs_mix((uint64_t)time) + rank) >> 1;
}

/* The step whose end an operation waited for last, if it waits for a lane or a processor. */
static const cs_traced_step *find_awaited_step(const path_builder *self, const cs_traced_step *step,
                                               const cs_traced_op *op)
{
    uint32_t awaited =
        op->kind == CUBE_WAIT ? cs_find_step_before(self->trace, step->rank, op->peer, op->tag)
        : op->kind == CUBE_TURN
            ? (uint32_t)cs_map_get(&self->computations, make_rank_key(step->rank, step->end)) - 1
            : CUBE_NONE;
    return get_step(self->trace, awaited);
}

/* Each instance of a communication task pays `setup` in a step of its own. */
static bool is_setup(const cs_trace *trace, const cs_traced_step *step)
{
    const cs_task_lanes *lanes = trace->job->task_lanes;
    return lanes && cs_get_instance(lanes, step->lane)->plan && step->index < CS_PROLOGUE_STEPS;
}

/* The send whose message one of a step's receives took at `time`, or null. */
static const cs_traced_op *find_arrival(const cs_trace *trace, const cs_traced_step *step, cs_ticks time)
{
    for (uint32_t i = step->ops.first; i < step->ops.first + step->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        if (cube_is_receive(op->kind) && op->partner != CUBE_NONE &&
            cs_get_arrival_time(trace, &trace->ops.at[op->partner]) == time)
            return &trace->ops.at[op->partner];
    }
    return nullptr;
}

/* Accounts for a step's combining, which started at `combine_start`, and for that of the rank's other lanes
 * that delayed it. Returns the step whose end the first of them waited for. */
static const cs_traced_step *follow_combines(path_builder *self, const cs_traced_step *step)
{
    for (;;) {
        cs_ticks start = step->combine_start;
        add_leg(self, make_local_leg(self, step, start, start + step->combining), CS_COMPUTING_TERM);
        if (start == step->start)
            return follow_step_start(self, step);
        const cs_traced_op *send = find_arrival(self->trace, step, start);
        if (send)
            return follow_step_start(self, follow_message(self, send));
        uint32_t previous = (uint32_t)cs_map_get(&self->combines, make_rank_key(step->rank, start)) - 1;
        if (previous == CUBE_NONE) { /* a wildcard took the message after its arrival */
            add_leg(self, make_local_leg(self, step, step->start, start), CS_WAITING_TERM);
            return follow_step_start(self, step);
        }
        step = &self->trace->steps.at[previous];
    }
}

/* Accounts for the time up to a step's end, back to the end of the step that it returns. */
static const cs_traced_step *follow_step_end(path_builder *self, const cs_traced_step *step)
{
    cs_trace *trace = self->trace;
    if (step->start + cs_max_ticks(step->compute, step->combining) == step->end) {
        add_leg(self, make_local_leg(self, step, step->start, step->end),
                is_setup(trace, step) ? CS_SETUP_TERM : CS_COMPUTING_TERM);
        return follow_step_start(self, step);
    }
    if (step->combine_start && step->combine_start + step->combining == step->end)
        return follow_combines(self, step);
    for (uint32_t i = step->ops.first; i < step->ops.first + step->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        const cs_traced_step *awaited = find_awaited_step(self, step, op);
        if (awaited && awaited->end == step->end)
            return awaited;
        if (op->partner == CUBE_NONE)
            continue;
        const cs_traced_op *send = op->kind == CUBE_SEND ? op : &trace->ops.at[op->partner];
        cs_ticks arrival = cs_get_arrival_time(trace, send);
        bool send_ended_step =
            op == send && !cube_is_buffered(&trace->job->job, op->packets) && arrival == step->end;
        bool receive_ended_step = op != send && arrival + step->combining == step->end;
        if (send_ended_step || receive_ended_step) {
            add_leg(self, make_local_leg(self, step, arrival, step->end), CS_COMPUTING_TERM);
            return follow_step_start(self, follow_message(self, send));
        }
    }
    if (!follow_awaited_send(self, step))
        add_send_overhead(self, step, step->ops.count, step->end);
    return follow_step_start(self, step);
}

cs_path cs_critical_path(cs_trace *trace)
{
    path_builder self = {trace, .setup = cs_convert_exact_time(&trace->outcome.clock, trace->job->setup)};
    const cs_traced_step *step = nullptr;
    bool several_lanes = trace->plan->lanes_of || trace->plan->lanes > 1;
    for (size_t i = 0; i < trace->steps.count; i++) {
        const cs_traced_step *other = &trace->steps.at[i];
        step = !step || other->end > step->end ? other : step;
        if (trace->plan->processors && other->compute && other->start + other->compute == other->end)
            *cs_map_at(trace->scope, &self.computations, make_rank_key(other->rank, other->end)) = i + 1;
        if (other->combining && several_lanes)
            *cs_map_at(trace->scope, &self.combines,
                       make_rank_key(other->rank, other->combine_start + other->combining)) = i + 1;
    }
    const cs_traced_hop *last = nullptr; /* where no rank receives, an arrival may end the run */
    for (size_t i = 0; i < trace->hops.count; i++)
        last = !last || trace->hops.at[i].hop.arrival > last->hop.arrival ? &trace->hops.at[i] : last;
    if (step && last && last->hop.arrival > step->end)
        step = follow_step_start(&self, follow_message(&self, &trace->ops.at[last->op]));
    while (step && step->end > 0)
        step = follow_step_end(&self, step);
    /* A rank that starts late and has nothing to do leaves no step. */
    cs_ticks accounted = self.path.legs.count ? self.path.legs.at->end : 0;
    if (accounted < trace->outcome.time) {
        self.path = (cs_path){0};
        add_leg(&self,
                (cs_path_segment){0,
                                  trace->outcome.time,
                                  {[CS_SETUP_TERM] = CUBE_MIN(self.setup, trace->outcome.time)},
                                  .from = CUBE_NONE},
                CS_LATE_TERM);
    }
    return self.path;
}

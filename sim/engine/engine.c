#include "engine/engine.h"
#include "engine/clock_selection.h"
#include "engine/ranks.h"
#include "engine/transport_factory.h"
#include "platform/quotient.h"
#include "util/random.h"

#include <math.h>

/* The state of one attempt at a simulation, on one clock. */
typedef struct engine {
    const cs_simulation *simulation;
    cs_observer *observer;
    cs_clock clock;
    bool emulates_flows;  /* see can_emulate_flows */
    cube_rank rank_count; /* that are simulated */
    cs_protocol_set protocols;
    uint8_t *protocol_of_stream;
    cs_cost gamma;
    cs_event_queue queue;
    cs_transport *transport;
    cs_ranks *ranks;
    bool past_deadline;
} engine;

cs_cost cs_get_combining_cost(const cs_clock *clock, cube_number gamma)
{
    cube_number zero = {.denominator = 1};
    return cs_make_cost(clock, zero, gamma, zero);
}

static void index_protocols(engine *self, cube_scope *scope)
{
    uint32_t stream_count = cs_count_streams(self->simulation);
    self->protocol_of_stream = CUBE_NEW(scope, uint8_t, stream_count);
    for (uint32_t stream = 0; stream < stream_count; stream++) {
        uint32_t index =
            cs_intern_protocol(&self->protocols, cs_get_stream_protocol(self->simulation, stream));
        if (index == CUBE_NONE)
            cube_fail(scope, CUBE_REFUSED, "the run has more than the limit of %u distinct protocols",
                      CS_MAX_PROTOCOLS);
        self->protocol_of_stream[stream] = (uint8_t)index;
    }
}

static bool is_reduced(const engine *self)
{
    return self->rank_count < self->simulation->plan->ranks;
}

static bool uses_flows(const engine *self)
{
    return self->simulation->switching == CUBE_FLOW && !self->emulates_flows;
}

/* A queueing link that forwards nothing serves one rank, so only flows need the quotient network. But a
 * forwarded message would meet those of ranks that are not simulated. */
static bool needs_one_hop_messages(const engine *self)
{
    return self->emulates_flows || (is_reduced(self) && !uses_flows(self));
}

static cs_transport *create_transport(engine *self, cube_scope *scope)
{
    const cs_simulation *simulation = self->simulation;
    cs_network *network = is_reduced(self) && uses_flows(self)
                              ? cs_make_quotient_network(scope, simulation->network, self->rank_count)
                              : simulation->network;
    size_t class_count = network->link_classes.count;
    cs_cost *costs = CUBE_NEW(scope, cs_cost, self->protocols.count * class_count);
    bool hops_take_time = true;
    for (uint32_t index = 0; index < self->protocols.count; index++) {
        const cs_protocol *protocol = self->protocols.at[index];
        for (size_t i = 0; i < class_count; i++)
            costs[index * class_count + i] =
                cs_get_link_cost(&self->clock, &network->link_classes.at[i], protocol);
        /* Beta and flight are rounded separately, and one of them is at least half of their sum. */
        double min_latency =
            (network->min_costs.beta + network->min_costs.flight) * (protocol ? protocol->latency.value : 1);
        hops_take_time &=
            cs_convert_time(&self->clock, self->clock.exact ? min_latency : min_latency / 2) > 0;
    }
    return cs_create_transport(&(cs_transport_setup){
        .queue = &self->queue,
        .clock = &self->clock,
        .observer = self->observer,
        .network = network,
        .placement = simulation->placement,
        .switching = self->emulates_flows ? CUBE_STORE_AND_FORWARD : simulation->switching,
        .flow_tolerance = simulation->flow_tolerance,
        .one_port = simulation->one_port,
        .is_untimed = simulation->is_untimed,
        .protocols = &self->protocols,
        .protocol_of_stream = self->protocol_of_stream,
        .costs = costs,
        .jitter_random =
            simulation->jitter > 0 ? cs_create_random(scope, simulation->seed, "jitter") : nullptr,
        .jitter = simulation->jitter,
        .seed = simulation->seed,
        .starts_immediately = simulation->send_mode == CUBE_BUFFERED && hops_take_time,
    });
}

/* Indexed by rank; null if all start at 0. */
static const cs_ticks *compute_start_times(const engine *self, cube_scope *scope)
{
    const cs_simulation *simulation = self->simulation;
    cs_ticks start = cs_convert_exact_time(&self->clock, simulation->start_time);
    if (!start && !simulation->late_rank_count)
        return nullptr;
    cs_ticks *starts = CUBE_NEW(scope, cs_ticks, self->rank_count);
    for (cube_rank rank = 0; rank < self->rank_count; rank++)
        starts[rank] = start;
    for (size_t i = 0; i < simulation->late_rank_count; i++)
        starts[simulation->late_ranks[i].rank] =
            start + cs_convert_exact_time(&self->clock, simulation->late_ranks[i].delay);
    return starts;
}

/* Indexed by stream; null if every overhead is 0. */
static const cs_ticks *compute_overheads(const engine *self, cube_scope *scope)
{
    cs_ticks of_protocol[CUBE_COUNT(self->protocols.at)] = {};
    bool has_overhead = false;
    for (uint32_t i = 0; i < self->protocols.count; i++) {
        of_protocol[i] = cs_convert_exact_time(
            &self->clock, cs_scale_latency(self->simulation->overhead, self->protocols.at[i]));
        has_overhead |= of_protocol[i] > 0;
    }
    if (!has_overhead)
        return nullptr;
    uint32_t stream_count = cs_count_streams(self->simulation);
    cs_ticks *overheads = CUBE_NEW(scope, cs_ticks, stream_count);
    for (uint32_t stream = 0; stream < stream_count; stream++)
        overheads[stream] = of_protocol[self->protocol_of_stream[stream]];
    return overheads;
}

static cs_ranks *create_ranks(engine *self, cube_scope *scope)
{
    const cs_simulation *simulation = self->simulation;
    const cube_plan *plan = simulation->plan;
    cube_job step_job = {.scope = scope, .size = simulation->block_size, .gamma = simulation->gamma.value};
    self->gamma = cs_get_combining_cost(&self->clock, simulation->gamma);
    /* Ties go to the lowest node. The order in which ranks run affects only wildcards and random numbers. */
    bool order_matters = plan->any_source || plan->any_tag || simulation->jitter > 0;
    return cs_create_ranks(&(cs_ranks_setup){
        .queue = &self->queue,
        .clock = &self->clock,
        .transport = self->transport,
        .observer = self->observer,
        .plan = plan,
        .rank_count = self->rank_count,
        .step = cube_step_new(&step_job, plan, self->observer && self->observer->follows_data),
        .buffered_below = simulation->buffered_below,
        .ready = simulation->send_mode == CUBE_READY,
        .gamma = simulation->gamma.value > 0 ? &self->gamma : nullptr,
        .stream_of_lane = cs_count_streams(simulation) > 1 ? simulation->stream_of_lane : nullptr,
        .overheads = compute_overheads(self, scope),
        .starts = compute_start_times(self, scope),
        .precedence = order_matters ? simulation->placement.node_of : nullptr,
    });
}

static void run_round(engine *self)
{
    cs_transport *transport = self->transport;
    do { /* all arrivals of this instant precede the ranks' steps */
        if (transport->advance)
            transport->advance(transport);
        cs_advance_ranks(self->ranks);
    } while (cs_has_current_events(&self->queue) && cs_pop_events(&self->queue));
    cs_run_due_lanes(self->ranks);
    transport->serve(transport);
    cs_poll_transport(self->ranks);
    if (!cs_has_current_events(&self->queue))
        cs_end_instant(self->ranks);
}

/* A coarse clock has no deadline, as rounding could carry a run past one that it would meet. */
static cs_ticks get_deadline(const engine *self)
{
    constexpr int MIN_DEADLINE_BITS = 36;
    cs_ticks deadline = cs_round_ticks(self->simulation->deadline * self->clock.per_unit);
    return deadline && (self->clock.exact || deadline >> MIN_DEADLINE_BITS) ? deadline : INT64_MAX;
}

static uint64_t count_steps_and_hops(const engine *self)
{
    return cs_get_ranks_totals(self->ranks).steps + self->transport->hops;
}

/* Only a step or a hop proves that the run has not ended, as a transport may have stale events. */
static void run_round_past_deadline(engine *self, cube_scope *scope)
{
    uint64_t previous_count = count_steps_and_hops(self);
    run_round(self);
    self->past_deadline = count_steps_and_hops(self) > previous_count;
    if (self->past_deadline)
        cube_fail(scope, CUBE_SKIPPED, "it takes longer than %g", self->simulation->deadline);
}

static void run_event_loop(cube_scope *scope, void *context)
{
    engine *self = context;
    cs_init_event_queue(&self->queue, scope);
    index_protocols(self, scope);
    self->transport = create_transport(self, scope);
    self->ranks = create_ranks(self, scope);
    cs_ticks deadline = get_deadline(self);
    do {
        if (self->queue.now > deadline)
            run_round_past_deadline(self, scope);
        else
            run_round(self);
        if (self->transport->forwarded && needs_one_hop_messages(self))
            return;
    } while (cs_pop_events(&self->queue));
    cs_check_completion(self->ranks);
}

/* While every message of a single stream takes one hop, links that queue give the same times as flows, at a
 * tenth of the cost. So a large network without switches is first simulated with those. */
static bool can_emulate_flows(const cs_simulation *simulation, const cs_observer *observer)
{
    constexpr cube_node MIN_NODES = 257;
    const cube_graph *graph = simulation->network->graph;
    return simulation->switching == CUBE_FLOW && graph->nodes >= MIN_NODES && !graph->switches &&
           simulation->jitter == 0 && !(observer && observer->crossed) && cs_count_streams(simulation) == 1;
}

/* Sets every member of `outcome` except `error`. */
static cs_run_scale collect_results(const engine *self, cs_outcome *outcome)
{
    cs_ranks_totals ranks = self->ranks ? cs_get_ranks_totals(self->ranks) : (cs_ranks_totals){};
    cs_transport transport = self->transport ? *self->transport : (cs_transport){};
    outcome->past_deadline = self->past_deadline;
    outcome->clock = self->clock;
    outcome->clock.exact &= !transport.rounded;
    outcome->time = ranks.end;
    outcome->mean_finish_time = ranks.finish_time_sum / self->rank_count * self->clock.tick.value;
    uint32_t copy_count = self->simulation->plan->ranks / self->rank_count;
    outcome->messages = ranks.messages * copy_count;
    outcome->hops = transport.hops * copy_count;
    outcome->volume = transport.volume * copy_count;
    outcome->period = is_reduced(self) ? self->rank_count : 0;
    outcome->forwarded = transport.forwarded;
    outcome->approximate = transport.approximate;
    return (cs_run_scale){.end = ranks.end,
                          .step_count = ranks.steps,
                          .mean_hop_packets = (double)transport.volume / (double)CUBE_MAX(transport.hops, 1),
                          .mean_latency = ranks.latency_sum / (double)CUBE_MAX(ranks.messages, 1),
                          .has_hops = transport.hops > 0};
}

/* Whether a run failed in a way whose message should name the ranks of the whole run. */
static bool needs_diagnosis(const cs_outcome *outcome)
{
    return outcome->error.status == CUBE_DEADLOCK || outcome->error.status == CUBE_ERROR;
}

void cs_run_simulation(const cs_simulation *simulation, cs_observer *observer, cube_scope *scope,
                       cs_outcome *outcome)
{
    constexpr int MAX_ATTEMPTS = 64;
    cs_clock clock = cs_select_initial_clock(simulation);
    bool emulates_flows = can_emulate_flows(simulation, observer);
    cube_rank rank_count = simulation->period ? simulation->period : simulation->plan->ranks;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        cs_scope_clear(scope);
        engine self = {.simulation = simulation,
                       .observer = observer,
                       .clock = clock,
                       .emulates_flows = emulates_flows,
                       .rank_count = rank_count};
        bool completed = cube_catch(scope, run_event_loop, &self, &outcome->error);
        cs_run_scale scale = collect_results(&self, outcome);
        if (emulates_flows && outcome->forwarded) {
            emulates_flows = false;
            continue;
        }
        if (is_reduced(&self) && ((outcome->forwarded && needs_one_hop_messages(&self)) ||
                                  (needs_diagnosis(outcome) && !self.queue.overflowed))) {
            rank_count = simulation->plan->ranks;
            continue;
        }
        int added_bits = 0;
        if (self.queue.overflowed) /* an overflow late in the clock's range needs fewer bits removed */
            added_bits = self.queue.now > CS_LAST_TICK >> 12 ? -9 : -17;
        else if (completed && !isfinite(cs_get_time(&clock, outcome->time)))
            break;
        else if (completed && !outcome->clock.exact && !simulation->is_untimed)
            added_bits = cs_count_missing_bits(simulation, &clock, &scale, &outcome->error);
        if (!added_bits)
            return;
        clock = cs_scale_clock(&clock, added_bits);
    }
    *outcome = (cs_outcome){.clock = outcome->clock};
    cs_set_error(&outcome->error, CUBE_ERROR,
                 "the run's times are out of range: no clock of 2^61 ticks both holds and resolves them");
}

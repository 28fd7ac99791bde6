#include "engine/clock_selection.h"
#include "util/number.h"
#include "util/scope.h"

#include <math.h>

/* Each limit is the base-2 logarithm of a number of ticks. */
constexpr int MIN_RUN_BITS = 38;     /* keeps the run's time within 1e-9 */
constexpr int TARGET_RUN_BITS = 52;  /* for a run below that minimum */
constexpr int MAX_RUN_BITS = 58;     /* leaves a margin below CS_LAST_TICK */
constexpr int MIN_MESSAGE_BITS = 20; /* keeps a chain of short messages from being rounded away */
constexpr int LATENCY_BITS = 30;     /* keeps a measured latency within 1e-9 */

/* Below this tick, a run of 0 ticks takes no time: no parameter accepts a shorter duration. */
constexpr double MIN_TICK = 1e-120;

static void add_protocol_durations(cs_durations *durations, const cs_simulation *simulation,
                                   const cs_protocol *protocol)
{
    for (size_t i = 0; i < simulation->network->link_classes.count; i++) {
        cs_link_class scaled = cs_scale_link_class(&simulation->network->link_classes.at[i], protocol);
        cs_add_duration(durations, scaled.beta, 1);
        cs_add_duration(durations, scaled.flight, 1);
        cs_add_duration(durations, scaled.mu, fmax(1, (double)simulation->block_size));
    }
    cs_add_duration(durations, cs_scale_latency(simulation->overhead, protocol), 1);
}

cs_clock cs_select_initial_clock(const cs_simulation *simulation)
{
    const cube_plan *plan = simulation->plan;
    cs_durations durations = CS_NO_DURATIONS;
    durations.has_divisor = simulation->jitter == 0 && !plan->irregular;
    cs_protocol_set protocols = {};
    for (uint32_t stream = 0; stream < cs_count_streams(simulation); stream++)
        cs_intern_protocol(&protocols, cs_get_stream_protocol(simulation, stream));
    for (uint32_t i = 0; i < protocols.count; i++)
        add_protocol_durations(&durations, simulation, protocols.at[i]);
    cs_add_duration(&durations, simulation->gamma, 1);
    cs_add_duration(&durations, simulation->start_time, 1);
    for (size_t i = 0; i < simulation->late_rank_count; i++)
        cs_add_duration(&durations, simulation->late_ranks[i].delay, 1);
    for (size_t i = 0; i < simulation->duration_count; i++)
        cs_add_duration(&durations, simulation->durations[i], 1);
    if (plan->per_nanosecond)
        cs_add_duration(
            &durations,
            cs_fraction(1, (cube_wide)plan->per_nanosecond * (simulation->seconds ? 1000000000 : 1)), 1);
    return cs_make_clock(&durations, simulation->switching == CUBE_FLOW);
}

/* The duration in ticks of a typical message; 0 if messages take no time. It is taken from the link costs
 * too, as a coarse clock measures a latency of 0. */
static double estimate_message_ticks(const cs_network *network, const cs_clock *clock,
                                     const cs_run_scale *scale)
{
    double min_time = 0;
    for (size_t i = 0; scale->has_hops && i < network->link_classes.count; i++) {
        const cs_link_class *link = &network->link_classes.at[i];
        double time = link->beta.value + link->flight.value + link->mu.value * scale->mean_hop_packets;
        if (time > 0 && (min_time == 0 || time < min_time))
            min_time = time;
    }
    return fmax(min_time * clock->per_unit, scale->mean_latency);
}

int cs_count_missing_bits(const cs_simulation *simulation, const cs_clock *clock, const cs_run_scale *scale,
                          cube_error *error)
{
    /* Each step may have lost up to a tick. */
    int run_bits = ilogb((double)scale->end + 1 + (double)scale->step_count);
    if (!(scale->end >> MIN_RUN_BITS) && (scale->end || clock->tick.value > MIN_TICK))
        return TARGET_RUN_BITS - run_bits;
    bool measures_latency = simulation->plan->arrived != nullptr;
    double message_ticks = estimate_message_ticks(simulation->network, clock, scale);
    if (message_ticks == 0 || ilogb(message_ticks) >= (measures_latency ? LATENCY_BITS : MIN_MESSAGE_BITS))
        return 0;
    if (run_bits < MAX_RUN_BITS)
        return MAX_RUN_BITS - run_bits;
    if (measures_latency && ilogb(message_ticks) < MIN_MESSAGE_BITS)
        cs_set_error(error, CUBE_ERROR,
                     "the clock cannot resolve latencies of about %.3g in a run that ends at %.3g; move the "
                     "start times closer to 0",
                     message_ticks * clock->tick.value, cs_get_time(clock, scale->end));
    return 0;
}

/* The input and the output of one simulation. */
#ifndef CS_SIMULATION_H
#define CS_SIMULATION_H

#include "engine/clock.h"
#include "platform/link_costs.h"
#include "platform/placement.h"

#include <cubesim/plan.h>

/* A rank that starts after the others. */
typedef struct cs_late_rank {
    cube_rank rank;
    cube_number delay;
} cs_late_rank;

/* A group of lanes whose messages have one protocol and, under `flow`, their own connections. */
typedef struct cs_stream {
    const cs_protocol *protocol; /* null for the network's own costs; its `setup` is ignored */
} cs_stream;

/* Everything that one simulation depends on. */
typedef struct cs_simulation {
    const cube_plan *plan;
    uint64_t block_size; /* in packets */
    cs_network *network;
    cs_placement placement;

    /* A message belongs to the stream of the lane that sends it, whose protocol scales the costs of `network`
     * and `overhead`. At most CS_MAX_PROTOCOLS protocols may differ. They must outlive observers' hops. */
    const cs_stream *streams;
    uint32_t stream_count;          /* 0 means one stream without a protocol */
    const uint32_t *stream_of_lane; /* indexed by a rank's own lane number; null: every lane is in stream 0 */

    cube_switching switching;
    double flow_tolerance; /* the relative error allowed where exact rates are slow; 0 for none */
    bool one_port;
    cube_send_mode send_mode;
    uint64_t buffered_below; /* sends shorter than this are complete at once */
    cube_number gamma, overhead;
    double jitter;
    uint64_t seed;

    cube_number start_time; /* of every rank, before its own delay */
    const cs_late_rank *late_ranks;
    size_t late_rank_count;
    /* The plan's computing times are whole multiples of these, unless it is `irregular`. */
    const cube_number *durations;
    size_t duration_count;
    bool seconds;    /* the unit of time is the second */
    double deadline; /* unless 0, the simulation stops once it is known to take longer */

    /* Unless 0, only this many ranks are simulated. Adding it to the ranks must map the plan, the placement
     * and the network onto themselves, and there must be no observer. Queueing links must have all ports.
     * The engine simulates all ranks after all if such links forward a message, or to explain a failure. */
    cube_rank period;
    bool is_untimed; /* every message takes one tick and uses no link, so times mean nothing */
} cs_simulation;

typedef struct cs_outcome {
    cube_error error; /* CUBE_OK, or why the run did not end well */
    cs_clock clock;   /* not `exact` if any time was rounded */
    cs_ticks time;
    double mean_finish_time; /* over the ranks, in the unit of time */
    uint64_t messages, hops;
    cube_wide volume;
    cube_rank period;   /* unless 0, only this many ranks were simulated; the totals still count all */
    bool past_deadline; /* the simulation was stopped there, so the other members are partial */
    bool forwarded;     /* some message took more than one hop */
    bool approximate;   /* some rates were solved only to within `flow_tolerance` */
} cs_outcome;

static inline uint32_t cs_count_streams(const cs_simulation *simulation)
{
    return simulation->stream_of_lane ? CUBE_MAX(simulation->stream_count, 1) : 1;
}

static inline const cs_protocol *cs_get_stream_protocol(const cs_simulation *simulation, uint32_t stream)
{
    return simulation->stream_count ? simulation->streams[stream].protocol : nullptr;
}

#endif

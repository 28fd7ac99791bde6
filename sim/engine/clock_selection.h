/* Chooses a simulation's clock. Its length is unknown beforehand, so a run whose clock proves too coarse is
 * repeated on a finer one. */
#ifndef CS_CLOCK_SELECTION_H
#define CS_CLOCK_SELECTION_H

#include "engine/protocols.h"
#include "engine/simulation.h"

/* The measurements of a completed run that show whether its clock was fine enough. */
typedef struct cs_run_scale {
    cs_ticks end;
    uint64_t step_count;
    double mean_hop_packets;
    double mean_latency; /* of one-sided messages, in ticks; 0 if there are none */
    bool has_hops;
} cs_run_scale;

cs_clock cs_select_initial_clock(const cs_simulation *simulation);

/* For a run whose times were rounded on `clock`: the number of bits to add to the clock before the run is
 * repeated, or 0 to accept it. Sets `error` if no clock can resolve the latencies that the plan measures. */
int cs_count_missing_bits(const cs_simulation *simulation, const cs_clock *clock, const cs_run_scale *scale,
                          cube_error *error);

#endif

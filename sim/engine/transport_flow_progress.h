/* Turns the solver's rates, in packets a tick, into the times at which flows finish. Where that solver is
 * slow, flows move to the time-step solver, together with all that they share resources with. So the flows of
 * one resource are all in one solver. */
#ifndef CS_TRANSPORT_FLOW_PROGRESS_H
#define CS_TRANSPORT_FLOW_PROGRESS_H

#include "engine/max_min_solver.h"
#include "engine/solver_selection.h"
#include "engine/time_step_solver.h"
#include "engine/transport.h"

typedef struct cs_flow_progress {
    cs_ticks start;
    cs_ticks finish;      /* at the current rate; may exceed CS_LAST_TICK, as the rate may yet increase */
    cs_ticks update_time; /* of the next three members; CS_UNKNOWN while the flow is exclusive */
    double remaining_packets;
    double rate;
    uint32_t bottleneck;
    /* The bottleneck that caused most of the flow's delay if one did, else any of them; 0 without delay. */
    uint32_t main_bottleneck;
    double vote_margin;
} cs_flow_progress;

typedef struct cs_flow_tracker {
    cs_event_queue *queue;
    cs_ticks exact_unit;     /* a power of 2 that divides all durations except those of shared flows */
    bool tracks_bottlenecks; /* `main_bottleneck` is needed */
    cs_max_min_solver solver;
    cs_flow_progress *progress; /* indexed by flow */
    size_t progress_capacity;
    cs_id_heap finishes; /* resources, keyed by a lower bound on the finishes of the flows that they limit */
    cs_ticks sharing_start; /* when `finishes` was last empty */
    bool has_shared;        /* some flow has been shared */
    cs_time_step_solver stepper;
    cs_solver_selection selection;
    /* Since the last cs_update_finish_times: */
    size_t joined_usages, left_usages; /* the solver's totals then */
    cs_ticks min_duration;             /* of the flows that finished in the exact solver */
    bool has_stepped_event;            /* a flow started or finished in the time-step solver */
    cs_ids moved_flows;
    bool is_approximate; /* the time-step solver has been used */
} cs_flow_tracker;

/* A `tolerance` of 0 keeps all flows in the exact solver. The tracker must not move afterwards. */
void cs_init_flow_tracker(cs_flow_tracker *tracker, cs_event_queue *queue, const cs_clock *clock,
                          double tolerance, bool tracks_bottlenecks);

/* cs_add_flow, which also allocates the flow's progress. */
static inline uint32_t cs_add_tracked_flow(cs_flow_tracker *tracker, const cs_resource_usage *usages,
                                           uint32_t count)
{
    uint32_t id = cs_add_flow(&tracker->solver, usages, count);
    if (id >= tracker->progress_capacity)
        tracker->progress = cube_grow(tracker->queue->scope, tracker->progress, &tracker->progress_capacity,
                                      (size_t)id + 1, sizeof *tracker->progress);
    return id;
}

/* For cs_start_flow. Returns false, and does nothing, if the flow meets no flow of the time-step solver. */
bool cs_try_start_stepped_flow(cs_flow_tracker *tracker, uint32_t id, double packets);

/* Activates a flow. Returns true if it is exclusive: the caller then sets its `finish`, and calls
 * cs_try_finish_exclusive at that time. */
CS_INLINE bool cs_start_flow(cs_flow_tracker *tracker, uint32_t id, double packets)
{
    if (CS_RARELY(tracker->stepper.filling.flow_count) && cs_try_start_stepped_flow(tracker, id, packets))
        return false;
    bool is_exclusive = cs_activate_flow(&tracker->solver, id);
    cs_flow_progress *progress = &tracker->progress[id];
    cs_ticks now = tracker->queue->now;
    if (is_exclusive) {
        progress->start = now;
        progress->update_time = CS_UNKNOWN;
        progress->main_bottleneck = 0;
        return true;
    }
    *progress = (cs_flow_progress){.start = now, .update_time = now, .remaining_packets = packets};
    tracker->has_shared = true;
    return false;
}

/* Returns false if the event is stale, because the flow has been shared since it was scheduled. */
CS_INLINE bool cs_try_finish_exclusive(cs_flow_tracker *tracker, uint32_t id)
{
    if (tracker->solver.flows.at[id].state != CS_FLOW_EXCLUSIVE ||
        tracker->progress[id].finish != tracker->queue->now)
        return false;
    cs_deactivate_flow(&tracker->solver, id);
    return true;
}

/* Deactivates the shared flows that finish now, and appends them to `finished`. */
void cs_finish_shared_flows(cs_flow_tracker *tracker, cs_ids *finished);

/* Solves for the rates that this instant has changed. Returns a time, within the clock's range, before which
 * no shared flow finishes; CS_UNKNOWN if there is no shared flow. */
cs_ticks cs_update_finish_times(cs_flow_tracker *tracker);

#endif

/* The state of the time-step solver. Times of type double are in ticks from the step's start. A resource's
 * level is the rate of its fastest flows. */
#ifndef CS_TIME_STEP_STATE_H
#define CS_TIME_STEP_STATE_H

#include "engine/clock.h"
#include "engine/max_min_solver.h"
#include "engine/progressive_filling.h"

constexpr uint32_t CS_NO_FLOW = UINT32_MAX;

typedef struct cs_stepped_flow {
    uint32_t id;   /* 0 once it has finished */
    uint32_t next; /* of the flows with the same bottleneck, the next to finish; or CS_NO_FLOW */
    cs_ticks start;
    union {
        double finish;     /* predicted, if it was there at the step's start */
        double entry_time; /* otherwise: when it was added */
    };
    union {
        double entry_virtual_time; /* then, of its estimated bottleneck */
        double entry_packets;      /* its demand then, while the corrector runs */
    };
} cs_stepped_flow;

typedef struct cs_stepped_resource {
    double capacity;
    double busy_since;       /* when it last had no flow, or the step's start */
    double finished_packets; /* the part of the finished flows that it has carried since then */
    /* The integral since then of 1 / its total share, up to `update_time`. */
    double virtual_time, update_time;
    /* Its level at the step's start, and the capacity that was unused. Its later levels are estimated as
     * `level_scale` / its total share. */
    double level, residual, level_scale;
    double first_addition, last_removal; /* the times of those events in the step; negative for none */
    /* In the corrector, for the flows that were added during the step: */
    double added_packets, added_scale;
    /* While the step's end is chosen, for the unfinished flows that it limits: */
    uint32_t next_flow; /* the next to finish, or CS_NO_FLOW */
    double next_finish; /* its finish, until the flows are sorted */
    double limited_share;
    double freed_rate;    /* of the flows that have finished */
    double extra_rate;    /* the part of that which each would gain */
    double extra_packets; /* the integral of that, up to `freed_time` */
    double freed_time;
} cs_stepped_resource;

/* Set the first two members and `filling.scope`, and zero the rest. */
typedef struct cs_time_step_solver {
    const cs_max_min_solver *network; /* defines the flows and the resources */
    double tolerance;
    /* A `demand` is the packets that remained at the
     * step's start. */
    cs_filling filling;

    /* The rest is private. */
    CUBE_ARRAY(cs_stepped_flow) flows;         /* parallel to `filling.flows` */
    CUBE_ARRAY(cs_stepped_resource) resources; /* indexed by id */
    cs_ticks step_start, step_end;
    double event_time_sum; /* of the additions and finishes in this step, from its start */
    size_t event_count;
    size_t predicted_count;               /* later flows were added during this step */
    size_t examined_count;                /* later flows have yet to limit `step_end` */
    cs_keyed_array finishes, sort_buffer; /* indices of flows, sorted by their predicted finishes */
    size_t next_finish;                   /* an index into `finishes` */
} cs_time_step_solver;

/* The maximum length of a step, as a fraction of the duration of a flow that starts or finishes in it: a
 * fifth at a tolerance of 0.01. Below that it falls faster, as fewer errors cancel in a step with fewer
 * events. */
static inline double cs_get_step_fraction(double tolerance)
{
    return 2 * __builtin_sqrt(tolerance) * __builtin_fmin(100 * tolerance, 1);
}

static inline double cs_get_step_time(const cs_time_step_solver *solver, cs_ticks time)
{
    return (double)(time - solver->step_start);
}

/* The error allowed in a flow that finishes at `finish`. The rest of the tolerance is the corrector's. */
static inline double cs_get_allowed_error(const cs_time_step_solver *solver, const cs_stepped_flow *flow,
                                          double finish)
{
    return solver->tolerance / 2 * (finish - cs_get_step_time(solver, flow->start));
}

static inline double cs_get_virtual_time(const cs_time_step_solver *solver, uint32_t id, double time)
{
    const cs_stepped_resource *resource = &solver->resources.at[id];
    return resource->virtual_time +
           (time - resource->update_time) / solver->filling.resources.at[id].total_share;
}

#endif

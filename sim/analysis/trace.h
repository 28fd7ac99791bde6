/* A record of a whole run: every step that does something, its operations, and their hops. */
#ifndef CS_TRACE_H
#define CS_TRACE_H

#include "workload/simulate.h"

/* Records name each other by index; CUBE_NONE is none. */
typedef struct cs_traced_step {
    cs_ticks start, end; /* the end is -1 if the step never ended */
    cs_ticks compute, combining;
    cube_rank rank;
    uint32_t lane, index;
    uint32_t previous; /* in its lane */
    cube_range ops;
    bool waits_for_sends;
    cs_ticks combine_start; /* where ranks have several lanes; otherwise 0 */
} cs_traced_step;

typedef struct cs_traced_op {
    uint64_t packets;
    uint32_t peer, tag;
    uint32_t kind, step;
    uint32_t partner, last_hop;
    uint32_t inner_token;
    cube_range slices; /* none, unless they are kept */
} cs_traced_op;

typedef struct cs_traced_hop {
    cs_hop hop;
    uint32_t op, previous;
} cs_traced_hop;

typedef struct cs_trace {
    cs_observer observer;
    /* Set beforehand: */
    cube_scope *scope; /* which the run clears */
    uint64_t max_hops; /* unless 0, a run with more is refused */
    bool keeps_slices;

    const cs_job *job;
    const cube_plan *plan;
    cs_outcome outcome;
    cs_ticks end; /* the last time on record, even if the run failed */
    CUBE_ARRAY(cs_traced_step) steps;
    CUBE_ARRAY(cs_traced_op) ops;
    CUBE_ARRAY(cs_traced_hop) hops;
    CUBE_ARRAY(cube_slice) slices;
    CUBE_ARRAY(uint32_t) events; /* each step's number when it starts, and again when it ends */
    uint32_t *latest;            /* each lane's step, plus 1 */
    uint32_t *by_lane;           /* the steps by rank, lane and index, once cs_order_steps has been called */
    cs_cost gamma;
    cs_observer *inner; /* the run's own observer, which gets every event too; may be nullptr */
} cs_trace;

/* cs_simulate, which also fills `trace` unless that is nullptr. The trace is valid even if the run failed. */
void cs_record_trace(cs_trace *trace, const cs_job *job, const cube_plan *plan, cs_observer *observer,
                     cube_scope *scope, cs_outcome *outcome);

/* When a send's message reached its receiver; -1 if it never did. */
cs_ticks cs_get_arrival_time(const cs_trace *trace, const cs_traced_op *send);

void cs_order_steps(cs_trace *trace);

/* The last recorded step among the first `count` of a rank's lane. */
uint32_t cs_find_step_before(cs_trace *trace, cube_rank rank, uint32_t lane, uint32_t count);

#endif

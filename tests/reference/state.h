/* The state of a reference run, which its ranks and its links share. */
#ifndef TESTS_REFERENCE_STATE_H
#define TESTS_REFERENCE_STATE_H

#include "reference.h"

#include <math.h>

typedef long double reference_time;
#define NEVER ((reference_time)INFINITY)

/* Times that differ by less than this differ only by rounding. */
#define SAME_INSTANT 1e-13L

typedef struct op_state {
    unsigned serial;        /* of its posting; 0 before that */
    unsigned partner;       /* plus 1 */
    unsigned visible_order; /* when, in order, receives could first see this message; 0 before that */
    reference_time offered; /* when its overhead is spent */
    reference_time send_time, arrival;
    reference_time departure; /* when its last packet leaves the sender */
    unsigned round;           /* in which it started */

    /* On links that queue: */
    unsigned at;
    reference_time link_arrival, tail; /* to its next link; of its tail there */
    unsigned queue_order;              /* its index in that link's queue; 0 if it is in none */
    reference_time waits_since;        /* for the receiver's port */

    /* As a flow: */
    bool draining;
    long double remaining_packets, rate;
} op_state;

/* What a message from one node to another uses, as a flow. */
typedef struct flow_route {
    long double share[MAX_LINKS];
    int beta, largest_beta, flight;
    reference_time last_finish[MAX_LANES]; /* indexed by stream */
} flow_route;

typedef struct reference_state {
    const script_model *model;
    const script *program;
    reference_result *reference_result;
    reference_time now, next;
    unsigned counter, round;
    op_state ops[MAX_OPS];

    unsigned step[MAX_NODES][MAX_LANES];
    reference_time posted[MAX_NODES][MAX_LANES]; /* when the present step was; NEVER if it has not been */
    reference_time combine_end[MAX_NODES][MAX_LANES]; /* of the current step; NEVER until it is scheduled */
    reference_time sender_free[MAX_NODES], combiner_free[MAX_NODES];

    reference_time link_free[MAX_LINKS], out_free[MAX_VERTICES], in_free[MAX_VERTICES];
    flow_route routes[MAX_NODES][MAX_NODES];
} reference_state;

/* Whether a time has come. If it has not, the run will stop there at the latest. */
static inline bool has_reached(reference_state *w, reference_time time)
{
    if (time <= w->now + SAME_INSTANT)
        return true;
    w->next = time < w->next ? time : w->next;
    return false;
}

static inline unsigned get_stream(const reference_state *w, unsigned op)
{
    return w->model->stream_of_lane[w->program->ops[op].lane];
}

static inline script_protocol get_protocol(const reference_state *w, unsigned op)
{
    return w->model->protocols[get_stream(w, op)];
}

static inline reference_time get_later(reference_time a, reference_time b)
{
    return a > b ? a : b;
}

/* Starts the transfers that can start now. */
void move_queues(reference_state *w);

void find_flow_routes(reference_state *w);

/* Begins and finishes the flows that do so now. False if there were none. */
bool move_flows(reference_state *w);

/* Computes every rate, and drains the flows until `next`, or the first finish if that is earlier. */
void drain_flows(reference_state *w);

#endif

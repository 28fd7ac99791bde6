/* Observes a run without changing it. Lanes are numbered through all ranks. Times are on the run's clock. */
#ifndef CS_OBSERVER_H
#define CS_OBSERVER_H

#include "engine/clock.h"
#include "platform/link_costs.h"

#include <cubesim/plan.h>

/* One crossing of a link. A flow's hops are reported together, in order of distance from its source, and all
 * have the same times: `queued` when it entered the network, `start` and `finish` of its draining, and its
 * `arrival`. */
typedef struct cs_hop {
    cube_node from, to;
    cs_ticks queued, start, finish, arrival;
    cs_ticks onward;             /* when the message comes to its next link; its arrival if there is none */
    const cs_protocol *protocol; /* has the factors of the message's stream; may be null */
    /* For a flow only: */
    double share;    /* of the message that crosses this link */
    uint32_t behind; /* the token of the message before it, if that delayed its start; or CUBE_NONE */
    bool sets_beta, sets_flight; /* this link's count towards the message's */
    bool is_bottleneck;          /* sharing slowed the message, and mostly on this link */
} cs_hop;

typedef struct cs_observer cs_observer;
struct cs_observer {
    bool follows_data;
    /* A run starts, perhaps again on another clock. Memory from `scope` lasts as long as the
     * run's outcome. */
    void (*begin)(cs_observer *self, cube_scope *scope, const cs_clock *clock, uint32_t lanes,
                  cube_step *step);
    /* Gives each send and receive of the step a token. */
    void (*posted)(cs_observer *self, uint32_t lane, cube_step *step, cs_ticks now);
    void (*matched)(cs_observer *self, uint32_t send, uint32_t receive);
    void (*crossed)(cs_observer *self, uint32_t send, const cs_hop *hop); /* may be null */
    void (*finished)(cs_observer *self, uint32_t lane, cs_ticks now);
    void (*ended)(cs_observer *self, uint32_t lane_of_rank); /* may be null; the lane has no more steps */
    /* May be null. Where ranks have several lanes: the lane's step combines from `start`, now or later. */
    void (*scheduled_combine)(cs_observer *self, uint32_t lane, cs_ticks start);
    /* May be null. These lanes' steps are about to finish, in this order. */
    void (*prefetch)(cs_observer *self, const uint32_t *lanes, size_t count);
    cube_hint lane_data; /* optional, and set by `begin`: what it keeps for each lane */
};

#endif

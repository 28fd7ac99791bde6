/* A transport carries messages between ranks over a network, and reports when they arrive. The ranks depend
 * on this interface only; transport_model.h describes how to implement it.
 *
 * An instant is processed in rounds. In each, the engine calls `advance`, the ranks call `send`, and the
 * engine calls `serve`. Only a transfer of zero duration gives an instant a further round. */
#ifndef CS_TRANSPORT_H
#define CS_TRANSPORT_H

#include "engine/event_queue.h"

constexpr cs_ticks CS_UNKNOWN = -1;

/* A message to another rank that enters the network now. */
typedef struct cs_send_request {
    cube_rank from, to;
    uint64_t packets;
    uint64_t serial; /* increases with the order of posting */
    uint32_t stream;
    uint32_t waiting_lane; /* needs a cs_send_completion; CUBE_NONE if no lane does */
    uint32_t token;        /* the observer's */
    union {                /* private to the ranks */
        uint32_t tag, message;
    };
    /* Set by the transport: the arrival time, which is after this instant; or CS_UNKNOWN and a handle. */
    cs_ticks arrival;
    uint32_t handle;
} cs_send_request;

/* A message's arrival time, reported no later than that time. Handles are small integers, and this one may be
 * reused from the next `send`. */
typedef struct cs_arrival_notice {
    uint32_t handle;
    cs_ticks arrival;
} cs_arrival_notice;

/* The time at which a message's last packet leaves its sender, reported no later than that time. */
typedef struct cs_send_completion {
    uint32_t waiting_lane;
    cs_ticks time;
} cs_send_completion;

typedef struct cs_transport cs_transport;
struct cs_transport {
    /* Optional: handles the events that are due before the ranks run. */
    void (*advance)(cs_transport *self);
    void (*send)(cs_transport *self, cs_send_request *requests, size_t count);
    /* Handles the events that are due, after all of the round's messages have been sent. */
    void (*serve)(cs_transport *self);

    /* The transport appends to these, and the ranks empty them. */
    CUBE_ARRAY(cs_arrival_notice) arrivals;
    CUBE_ARRAY(cs_send_completion) send_completions;
    bool has_waiting_lanes; /* set by the ranks before the first request that has a `waiting_lane` */
    cube_hint rank_data;    /* optional: what `send` reads for each sender, to be prefetched */

    uint64_t hops;
    cube_wide volume; /* packets times hops */
    bool forwarded;   /* some message has taken more than one hop */
    bool rounded;     /* some time has been rounded, even if the clock is exact */
    bool approximate; /* some rates have been solved only to within `flow_tolerance` */
};

/* For a transport: reports when a message leaves its sender, if its request has a `waiting_lane`. */
CS_INLINE void cs_report_send_completion(cs_transport *transport, cube_scope *scope, uint32_t waiting_lane,
                                         cs_ticks time)
{
    if (waiting_lane != CUBE_NONE)
        *CUBE_APPEND(scope, transport->send_completions) = (cs_send_completion){waiting_lane, time};
}

#endif

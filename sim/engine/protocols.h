/* The distinct protocols of a simulation, and link costs under a protocol. A null protocol scales nothing. */
#ifndef CS_PROTOCOLS_H
#define CS_PROTOCOLS_H

#include "engine/clock.h"
#include "platform/link_costs.h"

constexpr uint32_t CS_MAX_PROTOCOLS = 16;

/* Protocols with equal `latency` and `efficiency` are one item. A zeroed set is empty. */
typedef struct cs_protocol_set {
    const cs_protocol *at[CS_MAX_PROTOCOLS + 1]; /* one more for the null protocol */
    uint32_t count;
} cs_protocol_set;

/* Returns the protocol's index, adding it if it is absent; CUBE_NONE if the set is full. */
uint32_t cs_intern_protocol(cs_protocol_set *set, const cs_protocol *protocol);

cs_link_class cs_scale_link_class(const cs_link_class *link_class, const cs_protocol *protocol);

/* A beta, flight or overhead, multiplied by the protocol's `latency`. */
cube_number cs_scale_latency(cube_number time, const cs_protocol *protocol);

/* The cost in ticks of a link for messages of `protocol`, which for a hop is cs_hop.protocol. */
cs_cost cs_get_link_cost(const cs_clock *clock, const cs_link_class *link_class, const cs_protocol *protocol);

#endif

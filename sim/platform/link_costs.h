/* What links cost, and the rules and protocols that change it. */
#ifndef CS_LINK_COSTS_H
#define CS_LINK_COSTS_H

#include <cubesim/topology.h>

/* The costs that a set of links share. */
typedef struct cs_link_class {
    cube_number beta, mu, flight;
} cs_link_class;

/* Gives one dimension or one cable costs of its own, or fails it. */
typedef struct cs_link_rule {
    bool by_dimension, failed;
    bool optional; /* a network that lacks the dimension ignores the rule */
    int64_t dimension, between[2];
    cube_costs costs;
} cs_link_rule;

/* A way of sending that trades latency for bandwidth, such as NCCL's LL128. */
typedef struct cs_protocol {
    const char *name;
    bool has_setup;
    cube_number setup;
    cube_number latency;    /* multiplies beta, flight and overhead */
    cube_number efficiency; /* multiplies bandwidths */
} cs_protocol;

/* The costs that the protocol's messages pay. */
cube_costs cs_apply_protocol(cube_costs costs, const cs_protocol *protocol);

#endif

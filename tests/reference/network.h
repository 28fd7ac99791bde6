/* The reference engine's network: a grid with a wiring for each dimension, as a table of its links. */
#ifndef TESTS_REFERENCE_NETWORK_H
#define TESTS_REFERENCE_NETWORK_H

enum { MAX_SIDES = 3, MAX_NODES = 16, MAX_VERTICES = 40, MAX_LINKS = 128 };

typedef enum reference_wiring { COMPLETE, RING, LINE, SWITCH } reference_wiring;

typedef struct reference_costs {
    int beta, mu, flight;
} reference_costs;

typedef struct reference_link {
    unsigned from, to;
    reference_costs costs;
} reference_link;

typedef struct reference_network {
    unsigned dimensions, sides[MAX_SIDES];
    reference_wiring wiring[MAX_SIDES];
    reference_costs costs[MAX_SIDES];

    /* wire_network fills in the rest. */
    unsigned nodes, vertices, link_count;
    reference_link links[MAX_LINKS]; /* a cable's two are next to each other, the first at an even index */
    unsigned link_between[MAX_VERTICES][MAX_VERTICES];
    unsigned distance[MAX_VERTICES][MAX_VERTICES];
    unsigned switch_of[MAX_NODES][MAX_SIDES];
    bool has_cable_costs; /* some cable has costs of its own */
} reference_network;

void wire_network(reference_network *network);

/* The next link of the fixed route from a vertex to a node. */
unsigned get_route_link(const reference_network *network, unsigned at, unsigned to);

#endif

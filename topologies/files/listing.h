/* A network as a file lists it, before its vertices are numbered. */
#ifndef CS_LISTING_H
#define CS_LISTING_H

#include "util/string_table.h"

#include <cubesim/topology.h>

/* An edge as the file lists it, which may repeat another. */
typedef struct cs_listed_edge {
    uint32_t ends[2]; /* numbers in `names` */
    uint32_t costs;   /* an index into `costs`, or CUBE_NONE */
    uint32_t line;
} cs_listed_edge;

typedef struct cs_listing {
    cube_scope *scope;
    const char *path;
    cs_string_table *names;
    uint32_t switch_count;    /* the file declares the first `switch_count` names to be switches */
    bool has_parallel_cables; /* a repeated edge is another cable, not a duplicate */
    bool avoids_node_transit; /* see cube_graph */
    uint32_t server_size;     /* likewise */
    CUBE_ARRAY(cs_listed_edge) edges;
    CUBE_ARRAY(cube_costs) costs;
    CUBE_ARRAY(uint32_t) cable_counts; /* for each of `costs`; see cube_graph */
    cs_string_table *known_costs;      /* the bytes of both, for deduplication */
} cs_listing;

uint32_t cs_intern_name(cs_listing *listing, const char *name);
/* The index of these costs; CUBE_NONE if they give none. */
uint32_t cs_intern_costs(cs_listing *listing, const cube_costs *costs);
/* The index of the costs of `count` parallel edges as one: the sum of their bandwidths, and the largest beta
 * and flight. Refuses them unless all give the same kinds of cost. */
uint32_t cs_merge_parallel_costs(cs_listing *listing, const cs_listed_edge *edges, size_t count);

typedef enum cs_cost { CS_COST_BETA, CS_COST_MU, CS_COST_BANDWIDTH, CS_COST_FLIGHT, CS_NO_COST } cs_cost;

/* The cost that a column or attribute of this name gives. */
cs_cost cs_find_cost(const char *name);
/* Reads one cost, whose `unit` serves if the text has none. Returns nullptr, or an error message. */
const char *cs_read_cost(cube_scope *scope, cs_cost cost, const char *text, const char *unit,
                         cube_costs *out);

#endif

/* Lower bounds on the time of messages under any switching and routing, for algorithms' `at_least`. */
#ifndef CS_AT_LEAST_H
#define CS_AT_LEAST_H

#include <cubesim/algorithm.h>

/* A message of p packets takes at least `latency` + p `mu` to arrive. Messages from one rank to another are
 * serialized, and each delays the next by at least `gap` + p `gap_mu`. */
typedef struct cs_cost_bound {
    double latency, mu, gap, gap_mu;
} cs_cost_bound;

/* Whether each rank lies on the same node in every repeat. */
bool cs_has_fixed_placement(const cube_job *job);

/* Whether cube_route_between gives the route between two nodes in every repeat. */
bool cs_has_fixed_routes(const cube_job *job);

/* A bound for a message between any two ranks. */
cs_cost_bound cs_get_min_message_cost(const cube_job *job);

/* A bound for a message between the nodes that ranks `from` and `to` now lie on. */
cs_cost_bound cs_get_route_cost(const cube_job *job, cube_rank from, cube_rank to);

/* The same for a message in either direction. */
cs_cost_bound cs_get_edge_cost(const cube_job *job, cube_rank a, cube_rank b);

/* A bound that holds wherever `a` or `b` does. */
cs_cost_bound cs_get_min_cost(cs_cost_bound a, cs_cost_bound b);

static inline double cs_get_delivery_time(cs_cost_bound cost, double packets)
{
    return cost.latency + packets * cost.mu;
}

static inline double cs_get_gap_time(cs_cost_bound cost, double packets)
{
    return cost.gap + packets * cost.gap_mu;
}

/* For algorithms in which each of k-1 rounds waits for a message of the previous round. */
double cs_bound_rounds(const cube_job *job, double packets);
double cs_bound_block_rounds(const cube_job *job);

/* A pipeline cuts the data into `shares`, each share into the key `segments`, and each segment into `pieces`.
 * `get_time` is a bound that increases with `segments` and with the `packets` in a piece. */
typedef struct cs_pipeline_bound cs_pipeline_bound;
struct cs_pipeline_bound {
    uint64_t shares, pieces;
    double (*get_time)(const cs_pipeline_bound *self, double segments, double packets);
};

/* The bound for the given value of the key `segments`, or else one that holds for any value. */
double cs_bound_pipeline(const cube_job *job, const cs_pipeline_bound *bound);

/* A path that every segment of one of `shares` traverses `passes` times. */
typedef struct cs_path_bound {
    uint64_t shares;
    uint32_t passes;
    CUBE_ARRAY(cs_cost_bound) edges;
    double first_edge_shares; /* the number of shares that use edges[0] */
    double segment_overhead;  /* the software overhead that some rank pays per segment index */
} cs_path_bound;

double cs_bound_pipelined_path(const cube_job *job, const cs_path_bound *path);

/* The same for a path of `edge_count` edges between unknown nodes. path->shares may be an upper bound. */
double cs_bound_unknown_path(const cube_job *job, cs_path_bound *path, uint32_t edge_count);

#endif

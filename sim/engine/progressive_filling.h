/* Weighted max-min fair allocation from scratch, on dense arrays. max_min_solver.h is faster where a change
 * reaches few flows, and this where it reaches most. */
#ifndef CS_PROGRESSIVE_FILLING_H
#define CS_PROGRESSIVE_FILLING_H

#include "util/slab.h"
#include "util/sort.h"

typedef struct cs_filling_usage {
    uint32_t resource;
    float share; /* positive */
} cs_filling_usage;

typedef struct cs_filling_flow {
    uint32_t first_usage, usage_count; /* the count is 0 once the flow is removed */
    float weight;                      /* for cs_serve_demands; may be 0 */
    uint32_t bottleneck;               /* set by cs_find_rates */
    double rate;                       /* likewise */
    double demand;
} cs_filling_flow;

typedef struct cs_filling_resource {
    double total_share; /* of its flows */
    uint32_t flow_count;
    bool is_listed;       /* in `used_resources` */
    double limited_share; /* output: the sum of the shares of the flows whose bottleneck it is */
    cs_ids members;       /* indices of its flows, and of removed ones */
} cs_filling_resource;

/* The part of a resource that filling updates for each of its flows. */
typedef struct cs_filling_state {
    double residual;      /* input: the capacity. Output: what the flows leave of it */
    double rising_weight; /* the sum of share times weight of its rising flows */
    double level;         /* output: the rate of its fastest flow */
    uint32_t rising_count;
    uint32_t next; /* in its bucket; 0 for none */
} cs_filling_state;

/* Set `scope`, and zero the rest. The id of a resource is small, and never 0. */
typedef struct cs_filling {
    cube_scope *scope;
    CUBE_ARRAY(cs_filling_flow) flows;
    CUBE_ARRAY(cs_filling_usage) usages;
    CUBE_ARRAY(cs_filling_resource) resources; /* indexed by id */
    CUBE_ARRAY(cs_filling_state) states;       /* likewise */
    cs_ids used_resources;                     /* all that have flows, and some that had */
    size_t flow_count, usage_count;            /* without the removed flows */

    /* The rest is private. */
    CUBE_ARRAY(bool) is_present, is_rising; /* indexed by flow */
    cs_ids batch;                           /* the rising flows of the resource that is saturating */
    /* Resources wait in buckets, by a lower bound on their saturation levels. Most move to a later bucket or
     * lose their rising flows, and so never enter the heap, which orders the current bucket. */
    cs_ids buckets;
    uint64_t min_key;
    unsigned bucket_shift;
    cs_keyed_array heap;
} cs_filling;

/* Declares `usage`, a pointer to each usage of the flow with that index in turn. */
#define CS_EACH_FILLING_USAGE(usage, filling, index)                                                         \
    for (const cs_filling_usage *usage = (filling)->usages.at + (filling)->flows.at[index].first_usage,      \
                                *usages_end = usage + (filling)->flows.at[index].usage_count;                \
         usage < usages_end; usage++)

/* Appends a flow, of weight 1. Its usages must follow, at least one. */
void cs_add_filling_flow(cs_filling *filling, double demand);

/* For the last flow. */
void cs_add_filling_usage(cs_filling *filling, cs_filling_usage usage);

/* The other flows keep their indices. */
void cs_remove_filling_flow(cs_filling *filling, size_t index);

/* Deletes the removed flows from `flows`, and keeps the order of the others. */
void cs_compact_filling_flows(cs_filling *filling);

/* Divides the capacities of `used_resources` as rates, ignoring weights and demands. */
void cs_find_rates(cs_filling *filling);

/* Divides them as amounts, in proportion to the weights and up to the demands, and subtracts each flow's
 * amount from its demand. The flows before `first_weighted` have weight 1. */
void cs_serve_demands(cs_filling *filling, size_t first_weighted);

#endif

/* An incremental solver of max-min fair rates, for flows that share resources. It has no clock: the caller
 * activates and deactivates flows, calls cs_solve_rates, and turns the new rates into times.
 *
 * A flow at rate r consumes `share` times r of each resource that it uses. For weighted fairness, multiply a
 * flow's shares by its weight, and its rate likewise. Resources and flows have small ids, never 0. */
#ifndef CS_MAX_MIN_SOLVER_H
#define CS_MAX_MIN_SOLVER_H

#include "util/heap.h"
#include "util/pool.h"
#include "util/slab.h"

/* Rates that differ by less than this fraction differ only by rounding. */
constexpr double CS_RATE_TOLERANCE = 1e-12;

typedef struct cs_resource {
    double capacity;
    double residual;                                 /* the capacity that the fixed flows leave */
    double rising_share;                             /* the sum of the rising flows' shares */
    double level;                                    /* the rate of the flows whose bottleneck it is */
    uint32_t members, member_count, member_capacity; /* its shared flows: cs_resource_member in the pool */
    uint32_t rising_count, limited_count; /* the members that are rising, and whose bottleneck it is */
    uint32_t exclusive_flow;              /* or 0 */
    uint32_t reference_count;             /* the flows that use it, inactive ones too */
    bool changed, deferred;               /* it is on those lists of the solver */
} cs_resource;

/* A flow's use of a resource, as the flow stores it and as the resource does. Each is one unit of the pool.
 */
typedef struct cs_resource_usage {
    uint32_t resource;
    uint32_t member_index; /* while the flow is shared */
    double share;
} cs_resource_usage;

typedef struct cs_resource_member {
    uint32_t flow, usage;
    double share;
} cs_resource_member;

typedef enum cs_flow_state : uint32_t {
    CS_FLOW_INACTIVE,
    CS_FLOW_EXCLUSIVE, /* no other active flow has used its resources, so its rate is `max_rate` */
    CS_FLOW_RISING,    /* shared, and its rate awaits cs_solve_rates */
    CS_FLOW_FIXED      /* shared, at `rate` */
} cs_flow_state;

typedef struct cs_flow {
    uint32_t usages, usage_count; /* a block of the pool */
    double max_rate;              /* infinite if it uses no resource */
    double rate;
    uint32_t bottleneck; /* a saturated resource on which no flow is faster */
    cs_flow_state state;
} cs_flow;

/* A resource that became the bottleneck of the next `flow_count` items of `updated_flows`. */
typedef struct cs_saturation {
    uint32_t resource, flow_count;
} cs_saturation;

/* Set `scope`, and zero the rest. */
typedef struct cs_max_min_solver {
    cube_scope *scope;
    CS_SLAB(cs_resource) resources;
    CS_SLAB(cs_flow) flows;

    /* The output of the last cs_solve_rates: the flows whose rates it computed, grouped by bottleneck. */
    cs_ids updated_flows;
    CUBE_ARRAY(cs_saturation) saturations;

    size_t joined_usages, left_usages; /* the totals of the flows that have become shared, and ceased to be */

    /* The rest is private. */
    cs_pool pool;
    cs_ids changed;    /* resources whose flows' rates may have to change */
    cs_id_heap levels; /* those resources, keyed by get_next_level */
    /* Most resources of a large change are resolved through others first, so those whose level is above the
     * horizon stay out of the heap. */
    cs_ids deferred;
    uint64_t horizon;
    double last_level;   /* at which flows were fixed in this solve */
    size_t fixed_usages; /* of those flows */
} cs_max_min_solver;

/* Frees the solver's memory before its scope does. */
void cs_release_solver(cs_max_min_solver *solver);

/* `capacity` is positive and finite. */
uint32_t cs_add_resource(cs_max_min_solver *solver, double capacity);

/* Returns false, and does nothing, if a flow or the next solve still needs the resource. */
bool cs_try_remove_resource(cs_max_min_solver *solver, uint32_t resource);

/* Returns an argument for cs_add_flow, and keeps the resource until that flow is removed. `share` is
 * positive, and a flow uses a resource at most once. */
static inline cs_resource_usage cs_use_resource(cs_max_min_solver *solver, uint32_t resource, double share)
{
    solver->resources.at[resource].reference_count++;
    return (cs_resource_usage){resource, 0, share};
}

/* Adds an inactive flow, which may be activated many times. */
uint32_t cs_add_flow(cs_max_min_solver *solver, const cs_resource_usage *usages, uint32_t count);

/* For an inactive flow. */
void cs_remove_flow(cs_max_min_solver *solver, uint32_t flow);

/* Returns true if the flow is exclusive, and so needs no solve. Otherwise it is rising, as is each exclusive
 * flow that shares a resource with it. */
bool cs_activate_flow(cs_max_min_solver *solver, uint32_t flow);

/* Makes a flow rising even if it could be exclusive, and likewise each exclusive flow that it meets. */
void cs_activate_shared_flow(cs_max_min_solver *solver, uint32_t flow);

/* For any active flow. */
void cs_deactivate_flow(cs_max_min_solver *solver, uint32_t flow);

/* Recomputes the rates that activations and deactivations since the last call can have changed. Returns its
 * work, in units of about one visit to a member of a resource. */
size_t cs_solve_rates(cs_max_min_solver *solver);

/* For an active flow, after cs_solve_rates. */
static inline double cs_get_flow_rate(const cs_max_min_solver *solver, uint32_t id)
{
    const cs_flow *flow = &solver->flows.at[id];
    return flow->state == CS_FLOW_EXCLUSIVE ? flow->max_rate : flow->rate;
}

/* The pointer is valid until a flow is added or activated. */
static inline cs_resource_usage *cs_get_usages(const cs_max_min_solver *solver, const cs_flow *flow)
{
    return cs_pool_at(&solver->pool, flow->usages);
}

/* Deactivating a member moves the last one to its index. The pointer is valid until a flow is added or
 * activated. */
static inline cs_resource_member *cs_get_members(const cs_max_min_solver *solver, const cs_resource *resource)
{
    return cs_pool_at(&solver->pool, resource->members);
}

static inline bool cs_is_limited_by(const cs_flow *flow, uint32_t resource)
{
    return flow->state == CS_FLOW_FIXED && flow->bottleneck == resource;
}

#endif

/* Progressive filling raises all rates together, and a resource that saturates fixes the flows that use it.
 * Here only the flows that a change affects rise again. Changed resources are processed in the order of the
 * level (a rate) at which one of two things happens:
 *
 * - The resource saturates. Fixed flows above that level must slow down, so they rise again too. If there are
 *   none, its rising flows are fixed at that level.
 * - The resource is no longer saturated at its old level. The flows whose bottleneck it was rise again.
 *
 * A flow that rises changes all its resources. At the end every flow has a saturated resource on which no
 * flow is faster, which defines max-min fairness. */
#include "engine/max_min_solver.h"

#include <math.h>
#include <string.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* The work of an operation on the heap, of a changed resource and of an updated flow, beside 1 for a visit to
 * a member or a usage. */
constexpr size_t HEAP_WORK = 8;
constexpr size_t CHANGE_WORK = 2;
constexpr size_t FLOW_WORK = 4;

constexpr uint64_t NO_LEVEL = UINT64_MAX;

static_assert(sizeof(cs_resource_usage) == CS_POOL_UNIT && sizeof(cs_resource_member) == CS_POOL_UNIT);

void cs_release_solver(cs_max_min_solver *solver)
{
    void *blocks[] = {solver->resources.at,    solver->resources.unused.at, solver->flows.at,
                      solver->flows.unused.at, solver->updated_flows.at,    solver->saturations.at,
                      solver->pool.units,      solver->changed.at,          solver->levels.items.at,
                      solver->levels.indices,  solver->deferred.at};
    for (size_t i = 0; i < CUBE_COUNT(blocks); i++)
        cube_release(solver->scope, blocks[i]);
    *solver = (cs_max_min_solver){.scope = solver->scope};
}

uint32_t cs_add_resource(cs_max_min_solver *solver, double capacity)
{
    uint32_t id = CS_SLAB_ALLOCATE(solver->scope, solver->resources);
    solver->resources.at[id] = (cs_resource){.capacity = capacity, .residual = capacity};
    return id;
}

bool cs_try_remove_resource(cs_max_min_solver *solver, uint32_t id)
{
    const cs_resource *resource = &solver->resources.at[id];
    if (resource->reference_count || resource->changed)
        return false;
    if (resource->members)
        cs_pool_free(&solver->pool, resource->members, resource->member_capacity);
    CS_SLAB_FREE(solver->scope, solver->resources, id);
    return true;
}

uint32_t cs_add_flow(cs_max_min_solver *solver, const cs_resource_usage *usages, uint32_t count)
{
    uint32_t id = CS_SLAB_ALLOCATE(solver->scope, solver->flows);
    cs_flow *flow = &solver->flows.at[id];
    *flow = (cs_flow){cs_pool_allocate(solver->scope, &solver->pool, CUBE_MAX(count, 1)), count, INFINITY};
    cs_resource_usage *stored = cs_get_usages(solver, flow);
    for (uint32_t i = 0; i < count; i++) {
        const cs_resource *resource = &solver->resources.at[usages[i].resource];
        stored[i] = usages[i];
        if (resource->capacity < flow->max_rate * usages[i].share)
            flow->max_rate = resource->capacity / usages[i].share;
    }
    return id;
}

void cs_remove_flow(cs_max_min_solver *solver, uint32_t id)
{
    const cs_flow *flow = &solver->flows.at[id];
    const cs_resource_usage *usages = cs_get_usages(solver, flow);
    for (uint32_t i = 0; i < flow->usage_count; i++)
        solver->resources.at[usages[i].resource].reference_count--;
    cs_pool_free(&solver->pool, flow->usages, CUBE_MAX(flow->usage_count, 1));
    CS_SLAB_FREE(solver->scope, solver->flows, id);
}

ALWAYS_INLINE void mark_changed(cs_max_min_solver *solver, uint32_t id)
{
    cs_resource *resource = &solver->resources.at[id];
    if (!resource->changed)
        *CUBE_APPEND(solver->scope, solver->changed) = id;
    resource->changed = true;
}

ALWAYS_INLINE void release_exclusive_use(cs_max_min_solver *solver, const cs_flow *flow)
{
    const cs_resource_usage *usages = cs_get_usages(solver, flow);
    for (const cs_resource_usage *usage = usages, *end = usages + flow->usage_count; usage != end; usage++)
        solver->resources.at[usage->resource].exclusive_flow = 0;
}

static void grow_members(cs_max_min_solver *solver, cs_resource *resource)
{
    uint32_t capacity = CUBE_MAX(2 * resource->member_capacity, resource->reference_count);
    uint32_t members = cs_pool_allocate(solver->scope, &solver->pool, capacity);
    if (resource->members) {
        memcpy(cs_pool_at(&solver->pool, members), cs_get_members(solver, resource),
               resource->member_count * sizeof(cs_resource_member));
        cs_pool_free(&solver->pool, resource->members, resource->member_capacity);
    }
    resource->members = members;
    resource->member_capacity = capacity;
}

[[gnu::noinline]] void cs_activate_shared_flow(cs_max_min_solver *solver, uint32_t id)
{
    cs_flow *flow = &solver->flows.at[id];
    flow->state = CS_FLOW_RISING;
    solver->joined_usages += flow->usage_count;
    for (uint32_t i = 0; i < flow->usage_count; i++) {
        cs_resource_usage usage = cs_get_usages(solver, flow)[i];
        cs_resource *resource = &solver->resources.at[usage.resource];
        uint32_t exclusive = resource->exclusive_flow;
        if (exclusive) {
            release_exclusive_use(solver, &solver->flows.at[exclusive]);
            cs_activate_shared_flow(solver, exclusive);
        }
        if (resource->member_count == resource->member_capacity)
            grow_members(solver, resource);
        cs_get_usages(solver, flow)[i].member_index = resource->member_count;
        cs_get_members(solver, resource)[resource->member_count++] =
            (cs_resource_member){id, flow->usages + i, usage.share};
        resource->rising_share += usage.share;
        resource->rising_count++;
        mark_changed(solver, usage.resource);
    }
}

bool cs_activate_flow(cs_max_min_solver *solver, uint32_t id)
{
    cs_flow *flow = &solver->flows.at[id];
    const cs_resource_usage *usages = cs_get_usages(solver, flow);
    const cs_resource_usage *end = usages + flow->usage_count;
    cs_resource *resources = solver->resources.at;
    /* One pass claims the resources, and a conflict releases those already claimed. */
    for (const cs_resource_usage *usage = usages; usage != end; usage++) {
        cs_resource *resource = &resources[usage->resource];
        if (resource->exclusive_flow | resource->member_count) {
            for (const cs_resource_usage *claimed = usages; claimed != usage; claimed++)
                resources[claimed->resource].exclusive_flow = 0;
            cs_activate_shared_flow(solver, id);
            return false;
        }
        resource->exclusive_flow = id;
    }
    flow->state = CS_FLOW_EXCLUSIVE;
    return true;
}

[[gnu::noinline]] static void leave_resources(cs_max_min_solver *solver, cs_flow *flow)
{
    const cs_resource_usage *usages = cs_get_usages(solver, flow);
    bool is_fixed = flow->state == CS_FLOW_FIXED;
    flow->state = CS_FLOW_INACTIVE;
    solver->left_usages += flow->usage_count;
    if (is_fixed)
        solver->resources.at[flow->bottleneck].limited_count--;
    for (uint32_t i = 0; i < flow->usage_count; i++) {
        cs_resource *resource = &solver->resources.at[usages[i].resource];
        cs_resource_member *members = cs_get_members(solver, resource);
        cs_resource_member last = members[usages[i].member_index] = members[--resource->member_count];
        ((cs_resource_usage *)cs_pool_at(&solver->pool, last.usage))->member_index = usages[i].member_index;
        if (is_fixed)
            resource->residual += usages[i].share * flow->rate;
        else
            resource->rising_share = --resource->rising_count ? resource->rising_share - usages[i].share : 0;
        if (!resource->member_count)
            resource->residual = resource->capacity;
        if (resource->limited_count)
            mark_changed(solver, usages[i].resource);
    }
}

void cs_deactivate_flow(cs_max_min_solver *solver, uint32_t id)
{
    cs_flow *flow = &solver->flows.at[id];
    if (flow->state != CS_FLOW_EXCLUSIVE) {
        leave_resources(solver, flow);
        return;
    }
    flow->state = CS_FLOW_INACTIVE;
    release_exclusive_use(solver, flow);
}

ALWAYS_INLINE void unfix_flow(cs_max_min_solver *solver, cs_flow *flow)
{
    const cs_resource_usage *usages = cs_get_usages(solver, flow);
    solver->resources.at[flow->bottleneck].limited_count--;
    flow->state = CS_FLOW_RISING;
    for (const cs_resource_usage *usage = usages, *end = usages + flow->usage_count; usage < end; usage++) {
        cs_resource *resource = &solver->resources.at[usage->resource];
        resource->residual += usage->share * flow->rate;
        resource->rising_share += usage->share;
        resource->rising_count++;
        mark_changed(solver, usage->resource);
    }
}

ALWAYS_INLINE void fix_flow(cs_max_min_solver *solver, cs_flow *flow, uint32_t bottleneck, double rate)
{
    const cs_resource_usage *usages = cs_get_usages(solver, flow);
    flow->state = CS_FLOW_FIXED;
    flow->bottleneck = bottleneck;
    flow->rate = rate;
    solver->fixed_usages += flow->usage_count;
    for (const cs_resource_usage *usage = usages, *end = usages + flow->usage_count; usage < end; usage++) {
        cs_resource *resource = &solver->resources.at[usage->resource];
        resource->residual -= usage->share * rate;
        resource->rising_share = --resource->rising_count ? resource->rising_share - usage->share : 0;
    }
}

static bool is_unsaturated_at_old_level(const cs_resource *resource)
{
    return resource->limited_count && resource->residual - resource->rising_share * resource->level >
                                          CS_RATE_TOLERANCE * resource->capacity;
}

/* The level at which a resource must next be processed, as a heap key; or NO_LEVEL. */
ALWAYS_INLINE uint64_t get_next_level(const cs_resource *resource)
{
    if (is_unsaturated_at_old_level(resource))
        return cs_real_key(resource->level);
    if (!resource->rising_count)
        return NO_LEVEL;
    return cs_real_key(resource->residual > 0 ? resource->residual / resource->rising_share : 0);
}

static void unfix_limited_flows(cs_max_min_solver *solver, uint32_t id)
{
    const cs_resource *resource = &solver->resources.at[id];
    for (const cs_resource_member *member = cs_get_members(solver, resource); resource->limited_count;
         member++)
        if (cs_is_limited_by(&solver->flows.at[member->flow], id))
            unfix_flow(solver, &solver->flows.at[member->flow]);
}

static void fix_rising_flows(cs_max_min_solver *solver, uint32_t id, double level)
{
    cs_resource *resource = &solver->resources.at[id];
    cs_ids *updated = &solver->updated_flows;
    *CUBE_APPEND(solver->scope, solver->saturations) = (cs_saturation){id, resource->rising_count};
    size_t updated_count = updated->count + resource->rising_count;
    if (updated_count > updated->capacity)
        updated->at =
            cube_grow(solver->scope, updated->at, &updated->capacity, updated_count, sizeof *updated->at);
    uint32_t *next_updated = updated->at + updated->count;
    updated->count = updated_count;
    resource->limited_count += resource->rising_count;
    for (const cs_resource_member *member = cs_get_members(solver, resource); resource->rising_count;
         member++) {
        cs_flow *flow = &solver->flows.at[member->flow];
        if (flow->state == CS_FLOW_RISING) {
            *next_updated++ = member->flow;
            fix_flow(solver, flow, id, level);
        }
    }
    resource->level = solver->last_level = level;
    resource->residual = 0;
}

/* The sums are recomputed, so that no rounding error accumulates in a rate. */
static void saturate_resource(cs_max_min_solver *solver, uint32_t id)
{
    const cs_resource *resource = &solver->resources.at[id];
    const cs_resource_member *members = cs_get_members(solver, resource);
    double used = 0;
    double rising_share = 0;
    double total_share = 0;
    double max_rate = 0;
    for (uint32_t i = 0; i < resource->member_count; i++) {
        const cs_flow *flow = &solver->flows.at[members[i].flow];
        total_share += members[i].share;
        if (flow->state == CS_FLOW_FIXED) {
            used += members[i].share * flow->rate;
            max_rate = CUBE_MAX(max_rate, flow->rate);
        } else {
            rising_share += members[i].share;
        }
    }
    /* The level is at least an equal division of the capacity, and at least `last_level`. So no flow that
     * this solve has fixed rises again, however the sums round. */
    double level = (resource->capacity - used) / rising_share;
    double min_level = CUBE_MAX(resource->capacity / total_share, solver->last_level);
    level = CUBE_MAX(level, min_level);
    double rate_limit = level * (1 + CS_RATE_TOLERANCE);
    if (max_rate <= rate_limit) {
        fix_rising_flows(solver, id, level);
        return;
    }
    for (uint32_t i = 0; i < resource->member_count; i++) {
        cs_flow *flow = &solver->flows.at[members[i].flow];
        if (flow->state == CS_FLOW_FIXED && flow->rate > rate_limit)
            unfix_flow(solver, flow);
    }
}

/* Puts a resource in the heap, or on the deferred list if `level` is above the horizon. */
ALWAYS_INLINE void enqueue_resource(cs_max_min_solver *solver, uint32_t id, uint64_t level)
{
    cs_resource *resource = &solver->resources.at[id];
    if (level <= solver->horizon) {
        cs_id_heap_set(solver->scope, &solver->levels, id, level);
    } else if (level != NO_LEVEL && !resource->deferred) {
        resource->deferred = true;
        *CUBE_APPEND(solver->scope, solver->deferred) = id;
    }
}

static void enqueue_changed(cs_max_min_solver *solver)
{
    for (size_t i = 0; i < solver->changed.count; i++) {
        uint32_t id = solver->changed.at[i];
        solver->resources.at[id].changed = false;
        enqueue_resource(solver, id, get_next_level(&solver->resources.at[id]));
    }
    solver->changed.count = 0;
}

/* Moves the horizon slightly above the minimum level of the deferred resources. */
static void advance_horizon(cs_max_min_solver *solver)
{
    constexpr uint64_t MARGIN = (uint64_t)1 << 49; /* in the bits of a double: about a tenth */
    cs_ids *deferred = &solver->deferred;
    size_t count = deferred->count;
    uint64_t min_level = NO_LEVEL - MARGIN - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t level = get_next_level(&solver->resources.at[deferred->at[i]]);
        min_level = CUBE_MIN(min_level, level);
    }
    solver->horizon = min_level + MARGIN;
    deferred->count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = deferred->at[i];
        solver->resources.at[id].deferred = false;
        enqueue_resource(solver, id, get_next_level(&solver->resources.at[id]));
    }
}

/* Returns its work. */
static size_t process_first_resource(cs_max_min_solver *solver)
{
    cs_keyed first = solver->levels.items.at[0];
    uint32_t id = (uint32_t)first.value;
    const cs_resource *resource = &solver->resources.at[id];
    uint64_t level = get_next_level(resource);
    if (level > first.key) { /* the key is stale, as some of its flows have been fixed elsewhere */
        if (level > solver->horizon)
            cs_id_heap_pop(&solver->levels);
        enqueue_resource(solver, id, level);
        return HEAP_WORK;
    }
    if (is_unsaturated_at_old_level(resource))
        unfix_limited_flows(solver, id);
    else
        saturate_resource(solver, id);
    size_t work = HEAP_WORK + resource->member_count + CHANGE_WORK * solver->changed.count;
    enqueue_changed(solver);
    return work;
}

size_t cs_solve_rates(cs_max_min_solver *solver)
{
    size_t work = 0;
    solver->updated_flows.count = solver->saturations.count = solver->fixed_usages = 0;
    solver->last_level = 0;
    solver->horizon = 0;
    enqueue_changed(solver);
    while (solver->levels.items.count || solver->deferred.count) {
        if (solver->levels.items.count) {
            work += process_first_resource(solver);
        } else {
            work += solver->deferred.count;
            advance_horizon(solver);
        }
    }
    return work + solver->fixed_usages + FLOW_WORK * solver->updated_flows.count;
}

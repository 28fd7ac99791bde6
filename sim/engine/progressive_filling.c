#include "engine/progressive_filling.h"
#include "engine/clock.h"

#include <float.h>

void cs_add_filling_flow(cs_filling *filling, double demand)
{
    *CUBE_APPEND(filling->scope, filling->flows) =
        (cs_filling_flow){(uint32_t)filling->usages.count, .weight = 1, .demand = demand};
    *CUBE_APPEND(filling->scope, filling->is_present) = true;
    filling->flow_count++;
}

void cs_add_filling_usage(cs_filling *filling, cs_filling_usage usage)
{
    cube_scope *scope = filling->scope;
    while (filling->resources.count <= usage.resource) {
        *CUBE_APPEND(scope, filling->resources) = (cs_filling_resource){};
        *CUBE_APPEND(scope, filling->states) = (cs_filling_state){};
    }
    uint32_t index = (uint32_t)filling->flows.count - 1;
    *CUBE_APPEND(scope, filling->usages) = usage;
    filling->flows.at[index].usage_count++;
    filling->usage_count++;
    cs_filling_resource *resource = &filling->resources.at[usage.resource];
    resource->total_share += usage.share;
    resource->flow_count++;
    *CUBE_APPEND(scope, resource->members) = index;
    if (!resource->is_listed)
        *CUBE_APPEND(scope, filling->used_resources) = usage.resource;
    resource->is_listed = true;
}

void cs_remove_filling_flow(cs_filling *filling, size_t index)
{
    CS_EACH_FILLING_USAGE (usage, filling, index) {
        cs_filling_resource *resource = &filling->resources.at[usage->resource];
        resource->total_share = --resource->flow_count ? resource->total_share - usage->share : 0;
    }
    filling->flow_count--;
    filling->usage_count -= filling->flows.at[index].usage_count;
    filling->flows.at[index] = (cs_filling_flow){};
    filling->is_present.at[index] = false;
}

void cs_compact_filling_flows(cs_filling *filling)
{
    cs_ids *used = &filling->used_resources;
    size_t used_count = 0;
    for (size_t i = 0; i < used->count; i++) {
        cs_filling_resource *resource = &filling->resources.at[used->at[i]];
        resource->members.count = 0;
        resource->is_listed = resource->flow_count > 0;
        if (resource->is_listed)
            used->at[used_count++] = used->at[i];
    }
    used->count = used_count;
    uint32_t flow_count = 0;
    uint32_t usage_count = 0;
    for (size_t index = 0; index < filling->flows.count; index++) {
        cs_filling_flow flow = filling->flows.at[index];
        if (!flow.usage_count)
            continue;
        flow.first_usage = usage_count;
        CS_EACH_FILLING_USAGE (usage, filling, index) {
            cs_ids *members = &filling->resources.at[usage->resource].members;
            members->at[members->count++] = flow_count;
            filling->usages.at[usage_count++] = *usage;
        }
        filling->is_present.at[flow_count] = true;
        filling->flows.at[flow_count++] = flow;
    }
    filling->flows.count = filling->is_present.count = flow_count;
    filling->usages.count = usage_count;
}

static void start_rising(cs_filling *filling)
{
    const size_t flow_count = filling->flows.count;
    filling->is_rising.at = cube_grow(filling->scope, filling->is_rising.at, &filling->is_rising.capacity,
                                      flow_count + 1, sizeof(bool));
    filling->batch.at = cube_grow(filling->scope, filling->batch.at, &filling->batch.capacity, flow_count + 1,
                                  sizeof *filling->batch.at);
    for (size_t i = 0; i < filling->used_resources.count; i++) {
        uint32_t id = filling->used_resources.at[i];
        cs_filling_resource *resource = &filling->resources.at[id];
        resource->limited_share = 0;
        filling->states.at[id] = (cs_filling_state){filling->states.at[id].residual, resource->total_share,
                                                    .rising_count = resource->flow_count};
    }
    memcpy(filling->is_rising.at, filling->is_present.at, flow_count);
}

static void apply_weight(cs_filling *filling, size_t index)
{
    double weight = filling->flows.at[index].weight;
    filling->is_rising.at[index] = weight > 0;
    CS_EACH_FILLING_USAGE (usage, filling, index) {
        filling->states.at[usage->resource].rising_weight += usage->share * (weight - 1);
        filling->states.at[usage->resource].rising_count -= weight == 0;
    }
}

/* Rounding may have carried either sum below 0. */
static double get_saturation_level(const cs_filling_state *state)
{
    return CUBE_MAX(state->residual, 0) / CUBE_MAX(state->rising_weight, DBL_MIN);
}

/* Puts a resource in the bucket of its level, or in the heap unless that comes after `current_bucket`. */
CS_INLINE void enqueue_resource(cs_filling *filling, uint32_t id, double level, size_t current_bucket)
{
    uint64_t key = cs_real_key(level);
    size_t bucket = (CUBE_MAX(key, filling->min_key) - filling->min_key) >> filling->bucket_shift;
    bucket = CUBE_MIN(bucket + 1, filling->buckets.count - 1);
    if (bucket <= current_bucket) {
        cs_heap_push(filling->scope, &filling->heap, (cs_keyed){key, id});
        return;
    }
    filling->states.at[id].next = filling->buckets.at[bucket];
    filling->buckets.at[bucket] = id;
}

/* The buckets divide the keys from the minimum level to twice the maximum. Bucket 0 stays empty. */
static void fill_buckets(cs_filling *filling)
{
    constexpr uint64_t DOUBLING = (uint64_t)1 << (DBL_MANT_DIG - 1); /* of a level, as a difference of keys */
    const cs_ids *used = &filling->used_resources;
    uint64_t min_key = UINT64_MAX;
    uint64_t max_key = 0;
    for (size_t i = 0; i < used->count; i++) {
        cs_filling_state *state = &filling->states.at[used->at[i]];
        if (!state->rising_count)
            continue;
        state->level = get_saturation_level(state);
        min_key = CUBE_MIN(min_key, cs_real_key(state->level));
        max_key = CUBE_MAX(max_key, cs_real_key(state->level));
    }
    cs_ids *buckets = &filling->buckets;
    filling->min_key = min_key = CUBE_MIN(min_key, max_key);
    filling->bucket_shift =
        64 - (unsigned)__builtin_clzll((max_key - min_key + DOUBLING) / (used->count + 1));
    buckets->count = ((max_key - min_key + DOUBLING) >> filling->bucket_shift) + 2;
    buckets->at =
        cube_grow(filling->scope, buckets->at, &buckets->capacity, buckets->count, sizeof *buckets->at);
    memset(buckets->at, 0, buckets->count * sizeof *buckets->at);
    for (size_t i = 0; i < used->count; i++)
        if (filling->states.at[used->at[i]].rising_count)
            enqueue_resource(filling, used->at[i], filling->states.at[used->at[i]].level, 0);
}

CS_INLINE void fix_flow(cs_filling *filling, uint32_t index, double level, bool serves_demands)
{
    cs_filling_state *states = filling->states.at;
    cs_filling_flow *flow = &filling->flows.at[index];
    double weight = serves_demands ? flow->weight : 1;
    double amount = serves_demands ? CUBE_MIN(level * weight, flow->demand) : level;
    if (serves_demands)
        flow->demand -= amount;
    else
        flow->rate = level;
    CS_EACH_FILLING_USAGE (usage, filling, index) {
        cs_filling_state *state = &states[usage->resource];
        state->residual -= usage->share * amount;
        state->rising_weight -= usage->share * weight;
        state->rising_count--;
        if (!serves_demands)
            state->level = level;
    }
    filling->is_rising.at[index] = false;
}

static void collect_rising_flows(cs_filling *filling, uint32_t id)
{
    const uint32_t *member = filling->resources.at[id].members.at;
    const bool *is_rising = filling->is_rising.at;
    uint32_t *next = filling->batch.at;
    filling->batch.count = filling->states.at[id].rising_count;
    for (const uint32_t *end = next + filling->batch.count; next < end; member++) {
        *next = *member;
        next += is_rising[*member];
    }
}

/* Fixes the flows of the batch whose demands are met at `level`. Returns false if there is none. */
static bool fix_satisfied_flows(cs_filling *filling, double level)
{
    bool has_fixed = false;
    for (size_t i = 0; i < filling->batch.count; i++) {
        const cs_filling_flow *flow = &filling->flows.at[filling->batch.at[i]];
        if (flow->demand <= level * flow->weight) {
            fix_flow(filling, filling->batch.at[i], level, true);
            has_fixed = true;
        }
    }
    return has_fixed;
}

CS_INLINE void fix_batch(cs_filling *filling, uint32_t bottleneck, double level, bool serves_demands)
{
    constexpr size_t PREFETCH_DISTANCE = 12;
    cs_filling_flow *flows = filling->flows.at;
    const uint32_t *batch = filling->batch.at;
    if (!serves_demands)
        filling->resources.at[bottleneck].limited_share = filling->states.at[bottleneck].rising_weight;
    for (size_t i = 0, count = filling->batch.count; i < count; i++) {
        if (i + 2 * PREFETCH_DISTANCE < count) {
            __builtin_prefetch(&flows[batch[i + 2 * PREFETCH_DISTANCE]]);
            __builtin_prefetch(&filling->usages.at[flows[batch[i + PREFETCH_DISTANCE]].first_usage]);
        }
        if (!serves_demands)
            flows[batch[i]].bottleneck = bottleneck;
        fix_flow(filling, batch[i], level, serves_demands);
    }
}

/* Saturates the resources of the heap, whose levels are at least `min_level`. Returns the last level. */
CS_INLINE double process_heap(cs_filling *filling, size_t bucket, double min_level, bool serves_demands)
{
    while (filling->heap.count) {
        cs_keyed first = cs_heap_pop(&filling->heap);
        uint32_t id = (uint32_t)first.value;
        const cs_filling_state *state = &filling->states.at[id];
        if (!state->rising_count)
            continue;
        double level = get_saturation_level(state);
        if (cs_real_key(level) > first.key) { /* some of its flows have been fixed elsewhere */
            enqueue_resource(filling, id, level, bucket);
            continue;
        }
        min_level = CUBE_MAX(min_level, level);
        collect_rising_flows(filling, id);
        if (serves_demands && fix_satisfied_flows(filling, min_level))
            cs_heap_push(filling->scope, &filling->heap, first);
        else
            fix_batch(filling, id, min_level, serves_demands);
    }
    return min_level;
}

CS_INLINE void fill_resources(cs_filling *filling, bool serves_demands)
{
    fill_buckets(filling);
    double level = 0;
    for (size_t bucket = 0; bucket < filling->buckets.count; bucket++) {
        for (uint32_t id = filling->buckets.at[bucket], next; id; id = next) {
            const cs_filling_state *state = &filling->states.at[id];
            next = state->next;
            if (state->rising_count)
                enqueue_resource(filling, id, get_saturation_level(state), bucket);
        }
        level = process_heap(filling, bucket, level, serves_demands);
    }
}

void cs_find_rates(cs_filling *filling)
{
    start_rising(filling);
    fill_resources(filling, false);
}

void cs_serve_demands(cs_filling *filling, size_t first_weighted)
{
    start_rising(filling);
    for (size_t index = first_weighted; index < filling->flows.count; index++)
        apply_weight(filling, index);
    fill_resources(filling, true);
}

/* NCCL's rings for servers with a network card for each GPU. There is one ring through all ranks for each
 * rail, with a share of the data, and the rings cross from one server to the next on different rails. Where
 * servers differ, there are as many rings as the two consecutive servers with the fewest rails in common
 * have. The reduce-scatter runs them backwards, and the allreduce both ways. */
#include "common/at_least.h"
#include "common/cycle.h"
#include "common/lines.h"
#include "common/rails.h"
#include "common/shares.h"

#include <math.h>

typedef struct ring_set {
    cube_servers servers;
    uint32_t width; /* the minimum number of crossings into a server */
    /* The crossings into each server from the previous one, from servers.offsets[server] on. Ring r uses the
     * r-th. */
    cs_crossing *crossings;
} ring_set;

static uint32_t get_previous_server(const ring_set *self, uint32_t server)
{
    return (server ? server : self->servers.count) - 1;
}

static cs_crossing *get_entries(const ring_set *self, uint32_t server)
{
    return self->crossings + self->servers.offsets[server];
}

static cs_crossing *get_exits(const ring_set *self, uint32_t server)
{
    return get_entries(self, cube_wrap(server, 1, self->servers.count));
}

/* A ring must enter and leave a server on different rails, so consecutive servers alternate between offsets 0
 * and 1, and offset 2 closes a ring of an odd number of servers. */
static uint32_t get_rail_offset(uint32_t server, uint32_t server_count, uint32_t crossing_count)
{
    bool closes_odd_ring = server > 0 && server == server_count - 1 && server_count % 2;
    return closes_odd_ring && crossing_count > 2 ? 2 : server % 2 % crossing_count;
}

/* A conflict is a server of several ranks that `ring` would enter and leave at the same index if it used
 * `crossing` into `server`. One that a later server's crossings may yet resolve weighs half as much. */
static uint32_t weigh_conflicts(const ring_set *self, uint32_t server, uint32_t ring, cs_crossing crossing)
{
    if (ring >= self->width)
        return 0;
    uint32_t previous = get_previous_server(self, server);
    bool in_previous = cs_get_server_size(&self->servers, previous) > 1 &&
                       get_entries(self, previous)[ring].to == crossing.from;
    bool in_current =
        cs_get_server_size(&self->servers, server) > 1 && get_exits(self, server)[ring].from == crossing.to;
    return in_previous * (server > 0 ? 2U : 1U) + in_current * (server + 1 == self->servers.count ? 2U : 1U);
}

/* Swaps crossings into `server` between rings, or for unused ones, wherever that reduces the conflicts. */
static void resolve_conflicts(ring_set *self, uint32_t server)
{
    cs_crossing *entries = get_entries(self, server);
    uint32_t count = cs_list_crossings(&self->servers, get_previous_server(self, server), server, nullptr);
    for (uint32_t ring = 0; ring < self->width; ring++) {
        for (uint32_t i = 1; i < count && weigh_conflicts(self, server, ring, entries[ring]); i++) {
            uint32_t other = cube_wrap(ring, i, count);
            cs_crossing a = entries[ring];
            cs_crossing b = entries[other];
            if (weigh_conflicts(self, server, ring, b) + weigh_conflicts(self, server, other, a) <
                weigh_conflicts(self, server, ring, a) + weigh_conflicts(self, server, other, b)) {
                entries[ring] = b;
                entries[other] = a;
            }
        }
    }
}

static ring_set build_rings(const cube_job *job, cube_rank ranks)
{
    cube_servers servers = cs_get_rail_servers(job, ranks);
    ring_set self = {servers, servers.max_size, CUBE_NEW(job->scope, cs_crossing, ranks)};
    cs_crossing *sorted = CUBE_NEW(job->scope, cs_crossing, servers.max_size);
    for (uint32_t server = 0; server < servers.count; server++) {
        uint32_t count = cs_list_crossings(&servers, get_previous_server(&self, server), server, sorted);
        uint32_t offset = get_rail_offset(server, servers.count, count);
        for (uint32_t i = 0; i < count; i++)
            get_entries(&self, server)[i] = sorted[cube_wrap(i, offset, count)];
        self.width = CUBE_MIN(self.width, count);
    }
    for (uint32_t server = 0; server < servers.count; server++)
        resolve_conflicts(&self, server);
    cube_release(job->scope, sorted);
    return self;
}

/* The index that follows `index` in the path of `ring` through `server`, or CUBE_NONE at its end. The path
 * runs cyclically from the entry, upwards unless the exit is next, and visits the exit last. */
static uint32_t get_next_index(const ring_set *self, uint32_t ring, uint32_t server, uint32_t index)
{
    uint32_t size = cs_get_server_size(&self->servers, server);
    uint32_t first = get_entries(self, server)[ring].to;
    uint32_t last = get_exits(self, server)[ring].from;
    if (last == first) /* an unresolved conflict: the ring changes rails on its way to the next server */
        last = cube_wrap(first, size - 1, size);
    if (index == last)
        return CUBE_NONE;
    uint32_t stride = last == cube_wrap(first, 1, size) ? size - 1 : 1;
    uint32_t next = cube_wrap(index, stride, size);
    next = next == last ? cube_wrap(next, stride, size) : next;
    return next == first ? last : next;
}

static const cube_rank *list_ring_ranks(cube_scope *scope, const ring_set *self, uint32_t ring)
{
    cube_rank *order = CUBE_NEW(scope, cube_rank, self->servers.offsets[self->servers.count]);
    cube_rank *next = order;
    for (uint32_t server = 0; server < self->servers.count; server++)
        for (uint32_t index = get_entries(self, server)[ring].to; index != CUBE_NONE;
             index = get_next_index(self, ring, server, index))
            *next++ = cs_get_server_rank(&self->servers, server, index);
    return order;
}

static void post_round(const cube_plan *plan, cube_step *step)
{
    cs_post_ring_send(plan, step, step->index);
    cs_post_ring_recv(plan, step, step->index);
}

static void plan_exchange(cube_job *job, cube_plan *plan)
{
    ring_set self = build_rings(job, plan->ranks);
    uint32_t ring_count = cs_get_share_count(job, self.width);
    cube_plan *rings = CUBE_NEW(job->scope, cube_plan, ring_count);
    for (uint32_t ring = 0; ring < ring_count; ring++) {
        rings[ring] = cube_plan_for(plan->shape);
        rings[ring].step = post_round;
        rings[ring].steps = plan->ranks - 1;
        cube_declare_period(&rings[ring], 1);
        cube_relabel(job, &rings[ring], list_ring_ranks(job->scope, &self, ring));
    }
    cs_compose_parallel(job, plan, rings, ring_count);
}

static void plan_reduce_scatter(cube_job *job, cube_plan *plan)
{
    plan_exchange(job, plan);
    cube_reverse(job, plan, true);
}

static void plan_allreduce(cube_job *job, cube_plan *plan)
{
    plan_exchange(job, plan);
    cube_allreduce_from(job, plan);
}

/* The number of rings that contain the first edge of ring 0. */
static uint32_t count_first_edge_rings(const ring_set *self, uint32_t ring_count)
{
    uint32_t first = get_entries(self, 0)->to;
    uint32_t count = 0;
    for (uint32_t ring = 0; ring < ring_count; ring++)
        count += get_next_index(self, ring, 0, first) == get_next_index(self, 0, 0, first);
    return count;
}

/* In each pass, a piece traverses all of ring 0's edges but one, and each edge carries k-1 pieces of each
 * ring that contains it. A rank pays the overhead for every ring. */
static double get_lower_bound(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    if (k == 1)
        return 0;
    ring_set self = build_rings(job, k);
    bool is_fixed = cs_has_fixed_servers(job);
    uint32_t ring_count =
        cs_get_share_count(job, is_fixed ? self.width : cs_get_max_rail_count(job, &self.servers));
    double packets = cs_get_min_piece_size(job, cs_get_blocks_per_size(job) * ring_count);
    if (!is_fixed)
        return cs_get_pass_count(job) * cs_bound_rounds(job, packets);
    const cube_rank *order = list_ring_ranks(job->scope, &self, 0);
    double total_delivery = 0;
    double max_delivery = 0;
    double max_gap = ring_count * job->overhead;
    for (cube_rank i = 0; i < k; i++) {
        cs_cost_bound edge = cs_get_edge_cost(job, order[i], order[cube_wrap(i, 1, k)]);
        total_delivery += cs_get_delivery_time(edge, packets);
        max_delivery = fmax(max_delivery, cs_get_delivery_time(edge, packets));
        max_gap = fmax(max_gap, cs_get_gap_time(edge, packets));
    }
    double first_edge_time = (k - 1.0) * count_first_edge_rings(&self, ring_count) *
                             cs_get_gap_time(cs_get_edge_cost(job, order[0], order[1]), packets);
    return fmax(cs_get_pass_count(job) * fmax(total_delivery - max_delivery, (k - 1) * max_gap),
                first_edge_time);
}

#define RAIL_RINGS(collective, plan_function)                                                                \
    {.name = collective "/rail-rings",                                                                       \
     .summary = "NCCL's rings, one for each rail between servers",                                           \
     .keys = cs_rail_keys,                                                                                   \
     .plan = (plan_function),                                                                                \
     .at_least = get_lower_bound}

const cube_algorithm cs_total_exchange_rail_rings = RAIL_RINGS("total-exchange", plan_exchange);
const cube_algorithm cs_reduce_scatter_rail_rings = RAIL_RINGS("reduce-scatter", plan_reduce_scatter);
const cube_algorithm cs_allreduce_rail_rings = RAIL_RINGS("allreduce", plan_allreduce);

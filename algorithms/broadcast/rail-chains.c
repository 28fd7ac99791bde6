/* A broadcast pipelined along chains, as NCCL's is, for servers with a network card for each GPU. Each rail
 * carries a share of the data from server to server, and a chain takes the share round each server. In the
 * root's server every share starts from the root. No link carries more than the whole vector, so it is
 * fastest for long ones. The reduce runs it backwards. */
#include "common/server_tree.h"
#include "common/shares.h"

#include <math.h>

typedef struct rail_chains {
    cs_server_tree path;
    const cs_rank_location *locations;
    uint32_t shares;
} rail_chains;

/* The server at `position` of a path that starts at server `first`. Where equal servers fill a grid, `first`
 * is added digit by digit, so that the servers of one line stay consecutive. */
static uint32_t get_path_server(const cube_shape *grid, const cube_servers *servers, uint32_t first,
                                uint32_t position)
{
    uint32_t size = servers->max_size;
    if (!grid->dimensions || (uint64_t)size * servers->count != grid->nodes ||
        (size > 1 && size != grid->radix[0]))
        return cube_wrap(first, position, servers->count);
    uint32_t label = position * size;
    for (uint32_t d = 0; d < grid->dimensions; d++)
        label = cube_along(grid, label, d, cube_digit(grid, first * size, d));
    return label / size;
}

static rail_chains build_chains(const cube_job *job, cube_rank ranks)
{
    cube_servers servers = cs_get_rail_servers(job, ranks);
    const cs_rank_location *locations = cs_locate_ranks(job->scope, &servers);
    cs_rank_location root = locations[job->goal.root];
    cs_server_vertex *vertices = CUBE_NEW(job->scope, cs_server_vertex, servers.count);
    for (uint32_t position = 0, previous = CUBE_NONE; position < servers.count; position++) {
        uint32_t server = get_path_server(job->grid, &servers, root.server, position);
        vertices[server] = (cs_server_vertex){previous, {CUBE_NONE, CUBE_NONE}};
        if (position)
            vertices[previous].children[0] = server;
        previous = server;
    }
    cs_server_tree path = {.servers = servers, .vertices = vertices, .root = root.server};
    uint32_t shares = cs_get_share_count(job, cs_get_max_width(&path));
    cs_assign_rails(job->scope, &path, shares, root.index);
    return (rail_chains){path, locations, shares};
}

/* Segment j of a share leaves depth h in step j + h. The shares advance in lock-step, so that none
 * monopolizes a link that they have in common. */
static void post_step(const cube_plan *plan, cube_step *step)
{
    const rail_chains *self = plan->data;
    uint32_t segments = plan->parts / self->shares;
    cs_rank_location at = self->locations[step->rank];
    for (uint32_t share = 0; share < self->shares; share++) {
        uint32_t sent = step->index - cs_get_rank_depth(&self->path, share, at); /* wraps while negative */
        uint32_t received = sent + 1;
        if (received > segments)
            continue;
        cs_rank_vertex vertex = cs_get_rank_vertex(&self->path, share, at);
        step->tag = share;
        if (vertex.parent != CUBE_NONE && received < segments)
            cube_recv(step, vertex.parent, cube_parts(step, 0, received * self->shares + share, 1));
        for (size_t i = 0; sent < segments && i < CUBE_COUNT(vertex.children); i++)
            if (vertex.children[i] != CUBE_NONE)
                cube_send(step, vertex.children[i], cube_parts(step, 0, sent * self->shares + share, 1));
    }
}

static void plan_broadcast(cube_job *job, cube_plan *plan)
{
    rail_chains *self = plan->data = CUBE_NEW(job->scope, rail_chains, 1);
    *self = build_chains(job, plan->ranks);
    uint64_t segments = cs_tune_segment_count(job, self->shares, 1);
    if (segments * self->shares > INT32_MAX)
        cube_fail(job->scope, CUBE_SKIPPED, "so many segments would make more than 2^31 pieces");
    plan->step = post_step;
    plan->parts = (uint32_t)segments * self->shares;
    for (uint32_t share = 0; share < self->shares; share++) {
        uint32_t depth = cs_get_rank_depth(&self->path, share, cs_find_deepest_rank(&self->path, share));
        plan->steps = CUBE_MAX(plan->steps, (uint32_t)segments + depth);
    }
}

static void plan_reduce(cube_job *job, cube_plan *plan)
{
    plan_broadcast(job, plan);
    cube_reverse(job, plan, true);
}

static double get_lower_bound(const cube_job *job)
{
    rail_chains self = build_chains(job, job->goal.ranks);
    if (!cs_has_fixed_placement(job)) {
        /* The depth is at least both the server count and the size of a server, less 1. */
        uint32_t min_depth = (uint32_t)ceil(sqrt(job->goal.ranks)) - 1;
        if (cs_has_fixed_servers(job))
            min_depth = CUBE_MAX(min_depth, self.path.servers.count - 1);
        cs_path_bound bound = {cs_get_share_count(job, cs_get_max_rail_count(job, &self.path.servers)),
                               .passes = 1};
        return cs_bound_unknown_path(job, &bound, min_depth);
    }
    cs_path_bound bound = {self.shares, .passes = 1};
    cs_append_deepest_path(job, &self.path, &bound);
    return cs_bound_pipelined_path(job, &bound);
}

const cube_algorithm cs_broadcast_rail_chains = {
    .name = "broadcast/rail-chains",
    .summary = "pipelined along a chain for each rail between servers",
    .keys = cs_rail_pipeline_keys,
    .plan = plan_broadcast,
    .at_least = get_lower_bound,
};

const cube_algorithm cs_reduce_rail_chains = {
    .name = "reduce/rail-chains",
    .summary = "pipelined along a chain for each rail between servers",
    .keys = cs_rail_pipeline_keys,
    .plan = plan_reduce,
    .at_least = get_lower_bound,
};

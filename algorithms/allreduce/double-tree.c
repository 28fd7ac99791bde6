/* NCCL's double binary tree, after Sanders, Speck and Träff. Half of the vector is reduced up one binary tree
 * and broadcast down it, in segments, and the other half uses a second tree. The inner ranks of one are
 * leaves of the other, so each rank sends and receives about twice the vector, as in a ring, but only about
 * 2 log2 k messages follow each other. It is fastest for short and medium vectors on many ranks.
 *
 * `rail-trees` is the form that NCCL gives it on servers of several GPUs. The trees join the servers, and the
 * ranks of each server form a chain. There is a pair of trees for each rail. For `double-tree`, every rank is
 * a server. */
#include "common/pipeline.h"
#include "common/server_tree.h"
#include "common/shares.h"

#include <math.h>

typedef struct forest {
    cs_server_tree pair[2];
    uint32_t tree_count; /* one for each share of the data; those of pair[0] come first */
} forest;

/* In the first tree, a server's height is the position of its lowest 1 bit, so the odd ones are the leaves.
 * Server 0 is the root, and has one child. */
static uint32_t get_parent_server(uint32_t server, uint32_t server_count)
{
    uint32_t bit = server & -server;
    uint32_t parent = (server - bit) | bit << 1;
    return parent < server_count ? parent : server - bit;
}

/* The second tree is the mirror image of the first or, for an odd `server_count`, the first shifted by one.
 */
static uint32_t map_server(uint32_t server, uint32_t server_count, bool is_second)
{
    if (!is_second)
        return server;
    return server_count % 2 ? cube_wrap(server, 1, server_count) : server_count - 1 - server;
}

static cs_server_tree build_server_tree(cube_scope *scope, cube_servers servers, bool is_second)
{
    cs_server_vertex *vertices = CUBE_NEW(scope, cs_server_vertex, servers.count);
    for (uint32_t server = 0; server < servers.count; server++)
        vertices[server] = (cs_server_vertex){CUBE_NONE, {CUBE_NONE, CUBE_NONE}};
    for (uint32_t server = 1; server < servers.count; server++) {
        uint32_t parent = get_parent_server(server, servers.count);
        uint32_t mapped_child = map_server(server, servers.count, is_second);
        uint32_t mapped_parent = map_server(parent, servers.count, is_second);
        vertices[mapped_child].parent = mapped_parent;
        vertices[mapped_parent].children[server > parent] = mapped_child;
    }
    return (cs_server_tree){servers, vertices, .root = map_server(0, servers.count, is_second)};
}

static forest build_forest(const cube_job *job, cube_servers servers)
{
    forest self = {.pair = {build_server_tree(job->scope, servers, false),
                            build_server_tree(job->scope, servers, true)}};
    uint32_t width = CUBE_MIN(cs_get_max_width(&self.pair[0]), cs_get_max_width(&self.pair[1]));
    for (size_t i = 0; i < CUBE_COUNT(self.pair); i++)
        cs_assign_rails(job->scope, &self.pair[i], width, CUBE_NONE);
    self.tree_count = cs_get_share_count(job, (uint64_t)width * (servers.count > 1 ? 2 : 1));
    return self;
}

static cs_rank_vertex get_vertex(const forest *self, uint32_t tree, cs_rank_location at)
{
    uint32_t width = self->pair->width;
    return cs_get_rank_vertex(&self->pair[tree / width], tree % width, at);
}

static void post_broadcast_step(const cube_plan *plan, cube_step *step)
{
    const cs_rank_vertex *vertex = (const cs_rank_vertex *)plan->data + step->rank;
    if (step->index == 0 && vertex->parent != CUBE_NONE)
        cube_recv(step, vertex->parent, cube_block(step, 0));
    for (size_t i = 0; step->index == 1 && i < CUBE_COUNT(vertex->children); i++)
        if (vertex->children[i] != CUBE_NONE)
            cube_send(step, vertex->children[i], cube_block(step, 0));
}

static void plan_trees(cube_job *job, cube_plan *plan, cube_servers servers)
{
    enum { REDUCE, BROADCAST, STAGE_COUNT };
    forest self = build_forest(job, servers);
    const cs_rank_location *locations = cs_locate_ranks(job->scope, &servers);
    uint32_t segments = cs_tune_segment_count(job, self.tree_count, 1);
    cube_plan *trees = CUBE_NEW(job->scope, cube_plan, self.tree_count);
    for (uint32_t tree = 0; tree < self.tree_count; tree++) {
        cs_rank_vertex *vertices = CUBE_NEW(job->scope, cs_rank_vertex, plan->ranks);
        for (cube_rank rank = 0; rank < plan->ranks; rank++)
            vertices[rank] = get_vertex(&self, tree, locations[rank]);
        cube_plan *stages = CUBE_NEW(job->scope, cube_plan, STAGE_COUNT);
        stages[BROADCAST] = trees[tree] = cube_plan_for(plan->shape);
        stages[BROADCAST].step = post_broadcast_step;
        stages[BROADCAST].steps = 2;
        stages[BROADCAST].data = vertices;
        stages[REDUCE] = stages[BROADCAST];
        cube_reverse(job, &stages[REDUCE], true);
        cs_compose_pipeline(job, &trees[tree], stages, STAGE_COUNT, segments);
    }
    cs_compose_parallel(job, plan, trees, self.tree_count);
}

typedef struct link_load {
    cube_node neighbour;
    double time_per_packet; /* of a share */
} link_load;

/* A rank sends each share once to each of its neighbours in that share's tree. Returns the time that its
 * busiest outgoing link needs for this. */
static double bound_link_load(const cube_job *job, const forest *self, cs_rank_location at)
{
    cube_rank rank = cs_get_server_rank(&self->pair->servers, at.server, at.index);
    cube_node node = cube_node_of(job, rank);
    CUBE_ARRAY(link_load) loads = {};
    double max_time_per_packet = 0;
    for (uint32_t tree = 0; tree < self->tree_count; tree++) {
        cs_rank_vertex vertex = get_vertex(self, tree, at);
        for (size_t i = 0; i <= CUBE_COUNT(vertex.children); i++) {
            cube_rank peer = i ? vertex.children[i - 1] : vertex.parent;
            cube_route route = peer == CUBE_NONE ? (cube_route){} : cube_route_between(job, rank, peer);
            for (uint32_t hop = 0; hop < route.count && route.links[hop].from == node; hop++) {
                cube_route_link link = route.links[hop];
                size_t index = 0;
                while (index < loads.count && loads.at[index].neighbour != link.to)
                    index++;
                if (index == loads.count)
                    *CUBE_APPEND(job->scope, loads) = (link_load){link.to, 0};
                loads.at[index].time_per_packet += link.share * cube_vertex_link(job, node, link.to).mu;
                max_time_per_packet = fmax(max_time_per_packet, loads.at[index].time_per_packet);
            }
        }
    }
    return max_time_per_packet * cs_get_min_piece_size(job, self->tree_count);
}

/* `is_fixed`: the servers consist of the same nodes in every repeat. Otherwise, if `has_rails`, even their
 * sizes may change. */
static double bound_trees(const cube_job *job, cube_servers servers, bool is_fixed, bool has_rails)
{
    forest self = build_forest(job, servers);
    cs_path_bound bound = {self.tree_count, .passes = 2};
    if (!is_fixed && has_rails) { /* a rank has at most 3 children */
        bound.shares = cs_get_share_count(job, 2 * (uint64_t)cs_get_max_rail_count(job, &servers));
        return cs_bound_unknown_path(job, &bound, cube_log2_up(job->goal.ranks) / 2);
    }
    bound.segment_overhead = 2 * (job->goal.ranks - 1.0) / job->goal.ranks * self.tree_count * job->overhead;
    cs_rank_location deepest = cs_find_deepest_rank(self.pair, 0);
    if (!is_fixed)
        return cs_bound_unknown_path(job, &bound, cs_get_rank_depth(self.pair, 0, deepest));
    /* An edge of a chain is missing only from the trees whose chain starts at its end: one in each half. */
    bound.first_edge_shares = self.tree_count - 2.0;
    cs_append_deepest_path(job, self.pair, &bound);
    /* Server 2 is the first that can have a parent and two children. */
    uint32_t inner = servers.count > 2 ? 2 : 0;
    cs_rank_location head = {inner, cs_get_chain(self.pair, inner, 0)->head};
    return fmax(cs_bound_pipelined_path(job, &bound),
                cs_has_fixed_routes(job) ? bound_link_load(job, &self, head) : 0);
}

static void plan_double_tree(cube_job *job, cube_plan *plan)
{
    plan_trees(job, plan, cs_make_single_rank_servers(job->scope, plan->ranks));
}

static double bound_double_tree(const cube_job *job)
{
    return bound_trees(job, cs_make_single_rank_servers(job->scope, job->goal.ranks),
                       cs_has_fixed_placement(job), false);
}

/* Within one server NCCL has only the chain, which is always slower than its rings. */
static void check_server_count(const cube_job *job)
{
    if (job->goal.ranks > 2 && cube_get_servers(job).count == 1)
        cube_fail(
            job->scope, CUBE_SKIPPED,
            "allreduce/rail-trees needs several servers, as in shape=8x4; allreduce/double-tree does not");
}

static void plan_rail_trees(cube_job *job, cube_plan *plan)
{
    plan_trees(job, plan, cs_get_rail_servers(job, plan->ranks));
}

static double bound_rail_trees(const cube_job *job)
{
    return bound_trees(job, cs_get_rail_servers(job, job->goal.ranks), cs_has_fixed_servers(job), true);
}

const cube_algorithm cs_allreduce_double_tree = {
    .name = "allreduce/double-tree",
    .summary = "NCCL's two binary trees, pipelined",
    .keys = cs_pipeline_keys,
    .plan = plan_double_tree,
    .at_least = bound_double_tree,
};

const cube_algorithm cs_allreduce_rail_trees = {
    .name = "allreduce/rail-trees",
    .summary = "two trees between servers for each rail, and chains within them",
    .keys = cs_rail_pipeline_keys,
    .check = check_server_count,
    .plan = plan_rail_trees,
    .at_least = bound_rail_trees,
};

#include "analysis/bottleneck.h"
#include "analysis/metric.h"

#include <math.h>

constexpr int MAX_VERTICES = 1 << 13;
constexpr int MAX_EDGES = 1 << 17;

bool cs_can_find_bottleneck(const cs_job *job)
{
    const cube_goal *goal = &job->job.goal;
    if (goal->collective == CUBE_NO_COLLECTIVE || goal->collective == CUBE_BARRIER ||
        goal->collective == CUBE_SHIFT || goal->ranks == 1)
        return false;
    return cube_vertices(job->job.graph) <= MAX_VERTICES &&
           job->job.graph->edges * (job->job.all_ranks / goal->ranks) <= MAX_EDGES;
}

/* Costs are normalized by this, so that networks that differ only in scale share a memo entry. */
static double find_max_mu(const cs_network *network)
{
    double mu = 0;
    for (size_t i = 0; i < network->link_classes.count; i++)
        mu = fmax(mu, network->link_classes.at[i].mu.value);
    return mu;
}

static cube_channels list_links(cube_scope *scope, const cs_job *job, double unit)
{
    const cs_network *network = job->network;
    cube_node vertices = cube_vertices(job->job.graph);
    uint32_t *first = CUBE_NEW(scope, uint32_t, vertices + 1);
    cube_channel *at = CUBE_NEW(scope, cube_channel, 2 * job->job.graph->edges);
    cube_link_use *uses = CUBE_NEW(scope, cube_link_use, 2 * job->job.graph->edges);
    double *block_time = CUBE_NEW(scope, double, 2 * job->job.graph->edges);
    uint32_t link = 0;
    for (cube_node vertex = 0; vertex < vertices; first[++vertex] = link) {
        for (cs_span next = cs_get_neighbours(network, vertex); next.at < next.end; next.at++, link++) {
            at[link] = (cube_channel){*next.at, vertex, link, 1, 1};
            uses[link] = (cube_link_use){link, 1};
            block_time[link] = cube_relative(cs_get_link(network, *next.at, vertex).mu, unit);
        }
    }
    return (cube_channels){vertices, link, first, at, uses, link, block_time};
}

/* Links are symmetric, so a collective has the cuts of its reverse: a scatter those of a gather, and any
 * single-block collective those of a broadcast. */
static cs_bottleneck search_links(cube_scope *scope, const cs_job *job, const cube_channels *network)
{
    const cube_goal *goal = &job->job.goal;
    bool one_source = cube_block_count(goal) == 1;
    bool one_sink = goal->collective == CUBE_SCATTER || goal->collective == CUBE_GATHER;
    uint32_t *blocks = CUBE_NEW(scope, uint32_t, network->vertices);
    uint32_t *sinks = CUBE_NEW(scope, uint32_t, goal->ranks);
    uint32_t sink_count = 0;
    for (cube_rank rank = 0; rank < goal->ranks; rank++) {
        cube_node node = cs_node_of(&job->members, rank);
        blocks[node] = one_source ? rank == goal->root : cube_takes_part(goal, rank);
        if (one_sink ? rank == goal->root : cube_takes_part(goal, rank))
            sinks[sink_count++] = node;
    }
    return goal->collective == CUBE_TRANSPOSITION
               ? cs_find_alltoall_bottleneck(scope, network, blocks)
               : cs_find_tightest_cut(scope, network, blocks, sinks, sink_count);
}

/* The search sees rounded costs. A cut is then timed with the true ones, and lengths allow for the rounding.
 */
static cs_bottleneck find_normalized_bottleneck(cube_scope *scope, const cs_job *job, double unit,
                                                cube_channels *network)
{
    *network = list_links(scope, job, unit);
    cs_bottleneck found = search_links(scope, job, network);
    double *block_time = CUBE_NEW(scope, double, network->links);
    for (uint32_t link = 0; unit > 0 && link < network->links; link++)
        block_time[link] = cs_get_link(job->network, network->at[link].from, network->at[link].to).mu / unit;
    network->block_time = block_time;
    found.time =
        found.lengths ? found.time * (1 - 1e-10) : cs_get_cut_time(network, found.inside, found.blocks);
    return found;
}

cs_bottleneck cs_find_bottleneck(cube_scope *scope, const cs_job *job, cube_channels *network)
{
    double unit = find_max_mu(job->network);
    cs_bottleneck found = find_normalized_bottleneck(scope, job, unit, network);
    found.time *= unit;
    return found;
}

/* Faster than cube_digest; this runs for every point of a sweep. */
static uint64_t hash_word(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U;
    return digest ^ digest >> 32;
}

/* Hashes every input of the search. */
static uint64_t hash_inputs(const cs_job *job, double unit)
{
    const cs_network *network = job->network;
    const cube_goal *goal = &job->job.goal;
    uint64_t digest = hash_word(cs_mix(cs_pair(goal->collective, goal->root)), goal->ranks);
    for (cube_rank rank = 0;
         (job->members.node_of || job->members.first || goal->members) && rank < goal->ranks; rank++)
        digest = hash_word(digest, cs_pair(cs_node_of(&job->members, rank), cube_takes_part(goal, rank)));
    for (size_t i = 0; i < network->link_classes.count; i++) {
        double mu = network->link_classes.at[i].mu.value / unit;
        digest = cube_digest(digest, &mu, sizeof mu);
    }
    for (cube_node vertex = 0; vertex < cube_vertices(job->job.graph); vertex++) {
        digest = hash_word(digest, cs_pair(CUBE_NONE, vertex));
        for (cs_span next = cs_get_neighbours(network, vertex); next.at < next.end; next.at++) {
            bool has_link_class = network->link_classes.count > 1 && *next.at > vertex;
            digest = hash_word(
                digest, cs_pair(has_link_class ? cs_get_link_class(network, vertex, *next.at) : 0, *next.at));
        }
    }
    return digest;
}

double cs_get_bottleneck_time(const cs_job *job)
{
    double unit = find_max_mu(job->network);
    if (unit == 0)
        return 0;
    uint64_t digest = hash_inputs(job, unit);
    double time = cs_memo_get(job->job.point->memo, digest);
    if (isnan(time)) {
        cube_scope *work = cs_scope_child(job->job.scope);
        cube_channels network;
        time = find_normalized_bottleneck(work, job, unit, &network).time;
        cs_scope_clear(work);
        cs_memo_put(job->job.point->memo, job->job.scope, digest, time);
    }
    return time * unit;
}

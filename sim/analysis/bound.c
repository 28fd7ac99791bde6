#include "analysis/bound.h"
#include "analysis/bottleneck.h"
#include "platform/search.h"
#include "platform/switching.h"
#include "plugin/builtin_api.h"

#include <math.h>

/* Above these sizes, a weaker bound that examines fewer links or pairs is used. */
constexpr int MAX_EDGES = 1 << 22;
constexpr int MAX_PAIRS = 1 << 20;
constexpr int SHIFT_SAMPLES = 16;

static bool has_uniform_links(const cs_job *job)
{
    return job->network->link_classes.count == 1 && !job->network->damaged;
}

static bool fills_network(const cs_job *job)
{
    return job->job.goal.ranks == job->job.graph->nodes;
}

/* The number of packet serialization times in the first packet's latency: per hop, and per message. */
typedef struct serialization_count {
    double per_hop, per_message;
} serialization_count;

static serialization_count count_serializations(const cs_job *job)
{
    if (job->job.size == 0 || job->network->routing == CUBE_SPREAD_ROUTING)
        return (serialization_count){0, 0};
    return cs_get_switching_traits(job->job.switching).pays_size_on_each_hop ? (serialization_count){1, 0}
                                                                             : (serialization_count){0, 1};
}

static double get_min_path_time(const cs_job *job, uint32_t hops)
{
    cube_link link = job->network->min_costs;
    serialization_count packets = count_serializations(job);
    return hops * (link.beta + link.flight + packets.per_hop * link.mu) + packets.per_message * link.mu;
}

/* The minimum time for one packet, or an empty message, from `source` to the farthest of `peers`. */
static double get_max_latency(const cs_job *job, cube_rank source, cube_range peers)
{
    const cube_job *public_job = &job->job;
    serialization_count packets = count_serializations(job);
    double *times = nullptr;
    if (!has_uniform_links(job) && job->job.graph->edges <= MAX_EDGES && peers.count > 1)
        times = cs_search_times(job->network, cs_node_of(&job->members, source), packets.per_hop);
    if (!times && peers.count == job->job.graph->nodes && !public_job->goal.members)
        peers = (cube_range){cs_find_farthest_rank(public_job, source), 1};
    double max_latency = 0;
    for (cube_rank rank = peers.first; rank < peers.first + peers.count; rank++) {
        if (rank == source || !cube_takes_part(&public_job->goal, rank))
            continue;
        max_latency =
            fmax(max_latency, times ? times[cs_node_of(&job->members, rank)] + get_min_path_time(job, 0)
                                    : get_min_path_time(job, cube_hops(public_job, source, rank)));
    }
    cube_release(job->network->scope, times);
    return max_latency;
}

static double get_latency_bound(const cs_job *job)
{
    const cube_goal *goal = &job->job.goal;
    cube_range all = {0, goal->ranks};
    double bound = 0;
    switch (goal->collective) {
    case CUBE_SHIFT:
        for (uint32_t i = 1; i <= SHIFT_SAMPLES; i++) {
            cube_rank from = (cube_rank)(((uint64_t)goal->ranks * i - 1) / SHIFT_SAMPLES);
            bound =
                fmax(bound, get_max_latency(job, from,
                                            (cube_range){cube_wrap(from, goal->distance, goal->ranks), 1}));
        }
        return bound;
    case CUBE_ALLREDUCE:
    case CUBE_BARRIER:
    case CUBE_TOTAL_EXCHANGE:
    case CUBE_TRANSPOSITION:
    case CUBE_REDUCE_SCATTER:
        /* Every pair counts, and a node that is farthest from some other is a good end to start from. */
        bound = get_max_latency(job, cs_find_farthest_rank(&job->job, 0), all);
        if (fills_network(job) && job->job.graph->diameter != CUBE_NONE && job->job.graph->diameter > 0)
            bound = fmax(bound, get_min_path_time(job, job->job.graph->diameter));
        return bound;
    default:
        return get_max_latency(job, goal->root, all); /* a prefix sum's rank 0 reaches all, as a root does */
    }
}

/* The rate, in packets per unit of time, at which data can enter or leave `vertex`. */
static double get_vertex_rate(const cs_job *job, cube_node vertex)
{
    const cs_network *network = job->network;
    cs_span next = cs_get_neighbours(network, vertex);
    bool one_port = job->job.one_port && vertex < job->job.graph->nodes;
    if (network->link_classes.count == 1 && next.at < next.end)
        return (double)(one_port ? 1 : next.end - next.at) / network->min_costs.mu;
    double rate = 0;
    for (; next.at < next.end; next.at++) {
        double link = 1 / cs_get_link(network, vertex, *next.at).mu;
        rate = one_port ? fmax(rate, link) : rate + link;
    }
    return rate;
}

/* The blocks that must enter a rank, or leave it, whichever are more. */
static double count_rank_blocks(const cube_goal *goal, cube_rank rank, double peers)
{
    switch (goal->collective) {
    case CUBE_TOTAL_EXCHANGE:
    case CUBE_TRANSPOSITION:
    case CUBE_REDUCE_SCATTER:
        return peers;
    case CUBE_SCATTER:
    case CUBE_GATHER:
        return rank == goal->root ? peers : cube_takes_part(goal, rank);
    case CUBE_SHIFT:
        return goal->distance != 0;
    default:
        return peers > 0 && (rank == goal->root || cube_takes_part(goal, rank));
    }
}

/* The bound from the ranks' injection bandwidth. In an allreduce they also send 2(k-1) blocks in total. */
static double get_injection_bound(const cs_job *job)
{
    const cube_graph *graph = job->job.graph;
    const cube_goal *goal = &job->job.goal;
    double peers = goal->ranks - 1;
    for (cube_rank rank = 0; goal->members && rank < goal->ranks; rank++)
        peers -= rank != goal->root && !goal->members[rank];

    /* If the nodes are symmetric, or there are more than MAX_EDGES edges, only the root is examined. */
    double time = count_rank_blocks(goal, goal->root, peers) /
                  get_vertex_rate(job, cs_node_of(&job->members, goal->root));
    double all_rates = goal->ranks * (job->job.one_port ? 1.0 : graph->degree) / job->network->min_costs.mu;
    bool is_symmetric =
        has_uniform_links(job) &&
        (graph->switches ? graph->degree == 1 : graph->edges * 2 == (uint64_t)graph->nodes * graph->degree);
    if (!is_symmetric && graph->edges <= MAX_EDGES) {
        all_rates = 0;
        for (cube_rank rank = 0; rank < goal->ranks; rank++) {
            double rate = get_vertex_rate(job, cs_node_of(&job->members, rank));
            time = fmax(time, count_rank_blocks(goal, rank, peers) / rate);
            all_rates += rate;
        }
    }
    return goal->collective == CUBE_ALLREDUCE ? fmax(time, 2 * peers / all_rates) : time;
}

/* The hops that a transposition's blocks must make between them, those of the other groups included. */
static double get_distance_sum(const cs_job *job)
{
    const cube_graph *graph = job->job.graph;
    cube_rank ranks = job->job.goal.ranks;
    if (fills_network(job) && graph->distance_sum > 0)
        return graph->distance_sum;
    if (!graph->distance || (double)job->job.all_ranks * ranks > (double)MAX_PAIRS)
        return (ranks - 1.0) * job->job.all_ranks;
    double sum = 0;
    cs_placement group = job->members;
    for (group.first = 0; group.first + ranks <= job->job.all_ranks; group.first += ranks)
        for (cube_rank from = 0; from < ranks; from++)
            for (cube_rank to = 0; to < ranks; to++)
                sum += graph->distance(graph, cs_node_of(&group, from), cs_node_of(&group, to));
    return sum;
}

static double get_total_link_rate(const cs_job *job)
{
    const cube_graph *graph = job->job.graph;
    bool ports = job->job.one_port && !graph->switches;
    if (has_uniform_links(job) || graph->edges > MAX_EDGES)
        return (ports ? graph->nodes : 2 * (double)graph->edges) / job->network->min_costs.mu;
    double rate = 0;
    for (cube_node vertex = 0; vertex < cube_vertices(graph); vertex++)
        rate += get_vertex_rate(job, vertex);
    return rate;
}

/* Whether the network is a whole hypercube, torus or mesh whose links differ at most by dimension. */
static bool is_grid(const cs_job *job)
{
    cube_family family = job->job.graph->family;
    return (family == CUBE_HYPERCUBE || family == CUBE_TORUS || family == CUBE_MESH) &&
           job->job.graph->shape && !job->job.graph->switches && !job->network->damaged &&
           !job->network->edge_classes.count;
}

/* On a grid, an all-to-all is limited by the bisection of some dimension. */
static double get_bisection_bound(const cs_job *job)
{
    const cube_shape *shape = job->job.graph->shape;
    double time = 0;
    for (uint32_t d = 0; d < shape->dimensions; d++) {
        uint32_t side = shape->radix[d];
        uint32_t half = side / 2;
        double pairs = (double)half * (side - half);
        double links = job->job.graph->family == CUBE_HYPERCUBE           ? pairs
                       : job->job.graph->family == CUBE_TORUS && side > 2 ? 2
                                                                          : 1;
        if (side > 1)
            time = fmax(time, (double)shape->nodes / side * pairs / links *
                                  cs_get_link(job->network, 0, shape->stride[d]).mu);
    }
    return time;
}

static bool is_intact_fat_tree(const cs_job *job)
{
    return job->job.graph->family == CUBE_FAT_TREE && !job->network->damaged &&
           !job->network->edge_classes.count;
}

/* On a fat tree, an all-to-all is limited by the uplinks of some subtree. This follows the first parents from
 * node 0. */
static double get_subtree_bound(const cs_job *job)
{
    double time = 0;
    double nodes = 1;
    double links = 1;
    for (cube_node vertex = 0, parent;; vertex = parent) {
        cs_span next = cs_get_neighbours(job->network, vertex);
        double all = (double)(next.end - next.at);
        double parents = 0;
        for (parent = CUBE_NONE; next.at < next.end; next.at++) {
            parents += *next.at > vertex;
            parent = *next.at > vertex ? CUBE_MIN(parent, *next.at) : parent;
        }
        if (parents == 0)
            return time;
        nodes *= fmax(all - parents, 1);
        links *= parents;
        time = fmax(time, nodes * (job->job.graph->nodes - nodes) / links *
                              cs_get_link(job->network, vertex, parent).mu);
    }
}

double cube_bandwidth_bound(const cube_job *public_job)
{
    const cs_job *job = (const cs_job *)public_job;
    if (public_job->goal.ranks == 1 || public_job->size == 0)
        return 0;
    double time = get_injection_bound(job);
    /* In a uniform hypercube or torus, the minimum cut is that around one node. */
    bool is_tight = is_grid(job) && has_uniform_links(job) && job->job.graph->family != CUBE_MESH;
    if (public_job->goal.collective == CUBE_TRANSPOSITION) {
        time = fmax(time, get_distance_sum(job) / get_total_link_rate(job));
        is_tight = (is_grid(job) || is_intact_fat_tree(job)) && fills_network(job);
        if (is_tight)
            time = fmax(time, is_grid(job) ? get_bisection_bound(job) : get_subtree_bound(job));
    }
    double searched = !is_tight && cs_can_find_bottleneck(job) ? cs_get_bottleneck_time(job) : 0;
    return (searched > time * (1 + 1e-12) ? searched : time) * (double)public_job->size;
}

double cs_get_lower_bound(const cs_job *job)
{
    if (job->job.goal.collective == CUBE_NO_COLLECTIVE ||
        !cs_get_switching_traits(job->job.switching).limits_link_rates)
        return NAN;
    return job->job.goal.ranks == 1 ? 0 : fmax(get_latency_bound(job), cube_bandwidth_bound(&job->job));
}

double cube_lower_bound(const cube_job *job)
{
    return cs_get_lower_bound((const cs_job *)job);
}

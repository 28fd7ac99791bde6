#include "common/at_least.h"

#include <cubesim/network.h>
#include <math.h>

bool cs_has_fixed_placement(const cube_job *job)
{
    return !job->has_random_placement;
}

/* Random failures are drawn after a bound is computed, and may move a message to a faster path. */
bool cs_has_fixed_routes(const cube_job *job)
{
    return job->routing != CUBE_VALIANT_ROUTING && !job->has_random_failures;
}

cs_cost_bound cs_get_min_message_cost(const cube_job *job)
{
    cube_link link = cube_cheapest_link(job);
    if (job->routing == CUBE_SPREAD_ROUTING) /* over all of a node's links */
        link.mu /= CUBE_MAX(job->graph->degree, 1);
    if (job->routing == CUBE_VALIANT_ROUTING) /* each message may take a different path */
        return (cs_cost_bound){link.beta + link.flight, link.mu, 0, 0};
    return (cs_cost_bound){link.beta + link.flight, link.mu, link.beta, link.mu};
}

cs_cost_bound cs_get_route_cost(const cube_job *job, cube_rank from, cube_rank to)
{
    if (!cs_has_fixed_routes(job))
        return cs_get_min_message_cost(job);
    cube_route route = cube_route_between(job, from, to);
    cs_cost_bound cost = {route.beta + route.flight, route.mu, 0, route.mu};
    for (const cube_route_link *hop = route.links; hop < route.links + route.count; hop++) {
        cube_link link = cube_vertex_link(job, hop->from, hop->to);
        if (hop->share * link.mu >= route.mu)
            cost.gap = fmax(cost.gap, link.beta);
    }
    /* Start-ups after the slowest link may overlap the transmission on it. */
    if (job->switching == CUBE_CUT_THROUGH)
        cost.latency = cost.gap + route.flight;
    return cost;
}

cs_cost_bound cs_get_edge_cost(const cube_job *job, cube_rank a, cube_rank b)
{
    return cs_get_min_cost(cs_get_route_cost(job, a, b), cs_get_route_cost(job, b, a));
}

cs_cost_bound cs_get_min_cost(cs_cost_bound a, cs_cost_bound b)
{
    return (cs_cost_bound){fmin(a.latency, b.latency), fmin(a.mu, b.mu), fmin(a.gap, b.gap),
                           fmin(a.gap_mu, b.gap_mu)};
}

double cs_bound_rounds(const cube_job *job, double packets)
{
    return (job->goal.ranks - 1) * cs_get_delivery_time(cs_get_min_message_cost(job), packets);
}

double cs_bound_block_rounds(const cube_job *job)
{
    return cs_bound_rounds(job, (double)job->size);
}

/* A bound for every segment count from `min_segments` to `max_segments`. */
static double bound_segment_range(const cube_job *job, const cs_pipeline_bound *bound, uint64_t min_segments,
                                  uint64_t max_segments)
{
    uint64_t min_packets = job->size / bound->shares / bound->pieces / max_segments;
    return bound->get_time(bound, (double)min_segments, (double)min_packets);
}

double cs_bound_pipeline(const cube_job *job, const cs_pipeline_bound *bound)
{
    uint64_t max_segments = CUBE_MAX(job->size / bound->shares, 1);
    if (cube_given(job->point, "segments")) {
        uint64_t segments = CUBE_MIN((uint64_t)cube_integer(job->point, "segments"), max_segments);
        return bound_segment_range(job, bound, segments, segments);
    }
    max_segments = job->max_segments ? CUBE_MIN(max_segments, job->max_segments) : max_segments;
    double min_time = INFINITY;
    for (uint64_t first = 1, last; first <= max_segments; first = last + 1) {
        last = CUBE_MIN(first + first / 64, max_segments);
        min_time = fmin(min_time, bound_segment_range(job, bound, first, last));
    }
    return min_time;
}

/* A path, summarized so that evaluating it takes constant time. */
typedef struct path_summary {
    cs_pipeline_bound pipeline;
    const cs_path_bound *path;
    cs_cost_bound total;        /* `latency` and `mu` summed over the edges */
    cs_cost_bound slowest_edge; /* the one with the largest `gap_mu` */
    double max_gap;
} path_summary;

/* One segment traverses the whole path, and all the others the slowest edge. */
static double get_path_time(const cs_pipeline_bound *pipeline, double segments, double packets)
{
    const path_summary *self = (const path_summary *)pipeline;
    const cs_path_bound *path = self->path;
    double gap = fmax(self->max_gap, cs_get_gap_time(self->slowest_edge, packets));
    double per_segment =
        fmax(path->first_edge_shares * cs_get_gap_time(path->edges.at[0], packets), path->segment_overhead);
    return fmax(path->passes * cs_get_delivery_time(self->total, packets) + (segments - 1) * gap,
                segments * per_segment);
}

double cs_bound_pipelined_path(const cube_job *job, const cs_path_bound *path)
{
    if (!path->edges.count)
        return 0;
    path_summary self = {{path->shares, 1, get_path_time}, path, .slowest_edge = path->edges.at[0]};
    for (const cs_cost_bound *edge = path->edges.at; edge < path->edges.at + path->edges.count; edge++) {
        self.total.latency += edge->latency;
        self.total.mu += edge->mu;
        self.max_gap = fmax(self.max_gap, edge->gap);
        if (edge->gap_mu > self.slowest_edge.gap_mu)
            self.slowest_edge = *edge;
    }
    return cs_bound_pipeline(job, &self.pipeline);
}

double cs_bound_unknown_path(const cube_job *job, cs_path_bound *path, uint32_t edge_count)
{
    cs_cost_bound cost = cs_get_min_message_cost(job);
    for (uint32_t i = 0; i < edge_count; i++)
        *CUBE_APPEND(job->scope, path->edges) = cost;
    return cs_bound_pipelined_path(job, path);
}

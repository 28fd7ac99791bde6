#include "synthesis/connections.h"
#include "synthesis/buckets.h"
#include "synthesis/thinning.h"

#include <cubesim/network.h>
#include <math.h>
#include <stdlib.h>

/* Channels through switches may load so many links in all. */
static constexpr uint32_t MAX_USES = 1 << 24;

typedef struct builder {
    const cube_job *job;
    cs_connections *connections;
    CUBE_ARRAY(cube_channel) channels;
    CUBE_ARRAY(cube_link_use) uses;
    /* Links are numbered as they are met, all of a vertex's at once: its two ports, then by neighbour. */
    cube_range *numbered;
    CUBE_ARRAY(cube_node) neighbours; /* for each link */
    CUBE_ARRAY(double) block_time, startups;
    cube_node *neighbour_buffer;
} builder;

enum { OUT_PORT, IN_PORT, PORTS };

static cube_link normalize_link(cube_link link, double unit)
{
    return (cube_link){cube_relative(link.beta, unit), cube_relative(link.mu, unit),
                       cube_relative(link.flight, unit)};
}

cs_costs cs_get_costs(cube_job *job, double packets)
{
    cube_link link = cube_cheapest_link(job);
    double unit =
        link.mu > 0 ? link.mu : cube_lower_bound(job) + job->mu + job->beta + job->gamma + job->overhead;
    unit = unit > 0 && isfinite(unit) ? unit : 1;
    return (cs_costs){job,
                      unit,
                      packets,
                      normalize_link(link, unit),
                      cube_relative(job->gamma, unit),
                      cube_relative(job->overhead, unit)};
}

static cube_link get_link(const builder *self, cube_node from, cube_node to)
{
    return normalize_link(cube_vertex_link(self->job, from, to), self->connections->costs->unit);
}

static int compare_nodes(const void *a, const void *b)
{
    return CUBE_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static cube_range get_vertex_links(builder *self, cube_node vertex)
{
    cube_scope *scope = self->job->scope;
    if (self->numbered[vertex].count)
        return self->numbered[vertex];
    uint32_t count = cube_vertex_neighbours(self->job, vertex, self->neighbour_buffer);
    qsort(self->neighbour_buffer, count, sizeof *self->neighbour_buffer, compare_nodes);
    self->numbered[vertex] = (cube_range){(uint32_t)self->neighbours.count, PORTS + count};
    for (uint32_t i = 0; i < PORTS + count; i++) {
        cube_node neighbour = i < PORTS ? CUBE_NONE : self->neighbour_buffer[i - PORTS];
        cube_link cost = i < PORTS ? (cube_link){self->connections->costs->min_costs.beta, 1, 0}
                                   : get_link(self, vertex, neighbour);
        *CUBE_APPEND(scope, self->neighbours) = neighbour;
        *CUBE_APPEND(scope, self->block_time) = cost.mu * self->connections->costs->packets;
        *CUBE_APPEND(scope, self->startups) = self->connections->flows ? 0 : cost.beta;
    }
    return self->numbered[vertex];
}

static uint32_t get_link_index(builder *self, const cube_route_link *link)
{
    cube_range links = get_vertex_links(self, link->from);
    const cube_node *found = bsearch(&link->to, self->neighbours.at + links.first + PORTS,
                                     links.count - PORTS, sizeof *found, compare_nodes);
    return (uint32_t)(found - self->neighbours.at);
}

static void append_link_use(builder *self, uint32_t link, double share)
{
    *CUBE_APPEND(self->job->scope, self->uses) = (cube_link_use){link, share};
}

static cs_timing follow_route(builder *self, cube_channel *channel, bool stores)
{
    const cube_job *job = self->job;
    cube_route route = cube_route_between(job, channel->from, channel->to);
    double mu_sum = 0;
    channel->first_use = (uint32_t)self->uses.count;
    for (const cube_route_link *link = route.links; link < route.links + route.count; link++) {
        append_link_use(self, get_link_index(self, link), link->share);
        double mu = stores || job->one_port ? get_link(self, link->from, link->to).mu : 0;
        mu_sum += mu;
        if (job->one_port && !job->graph->switches) { /* a port counts as a link whose mu is 1 */
            append_link_use(self, get_vertex_links(self, link->from).first + OUT_PORT, mu);
            append_link_use(self, get_vertex_links(self, link->to).first + IN_PORT, mu);
        }
    }
    channel->uses = (uint32_t)self->uses.count - channel->first_use;
    self->connections->relayed |= route.hops > 1;
    double unit = self->connections->costs->unit;
    cube_link whole = normalize_link((cube_link){route.beta, route.mu, route.flight}, unit);
    return (cs_timing){whole, cube_relative(route.largest_beta, unit),
                       stores ? fmax(mu_sum - whole.mu, 0) : 0};
}

static void list_channels(builder *self, const bool *kept)
{
    const cube_job *job = self->job;
    cube_rank k = job->goal.ranks;
    uint32_t *first = CUBE_NEW(job->scope, uint32_t, (size_t)k + 1);
    self->channels.at = cube_grow(job->scope, nullptr, &self->channels.capacity, k, sizeof(cube_channel));
    for (cube_rank rank = 0; rank < k; rank++) {
        cube_poll(job->scope, 0);
        uint32_t count = 0;
        const cube_rank *joined = cube_joined_ranks(job, rank, &count);
        for (uint32_t i = 0; i < count; i++)
            if (!kept || kept[(size_t)rank * k + joined[i]] || kept[(size_t)joined[i] * k + rank])
                *CUBE_APPEND(job->scope, self->channels) = (cube_channel){.from = joined[i], .to = rank};
        first[rank + 1] = (uint32_t)self->channels.count;
        self->connections->degree = CUBE_MAX(self->connections->degree, first[rank + 1] - first[rank]);
        self->connections->thinned |= first[rank + 1] - first[rank] < count;
    }
    self->connections->count = first[k];
    self->connections->channels = (cube_channels){.vertices = k, .first = first, .at = self->channels.at};
}

static void pair_channels(cs_connections *connections)
{
    const cube_channels *channels = &connections->channels;
    cs_buckets out =
        CS_BUCKET_BY(connections->scope, channels->at, connections->count, from, channels->vertices);
    uint32_t *channel_from = CUBE_NEW(connections->scope, uint32_t, channels->vertices);
    connections->reverse = CUBE_NEW(connections->scope, uint32_t, connections->count);
    for (cube_rank rank = 0; rank < channels->vertices; rank++) {
        for (uint32_t c = channels->first[rank]; c < channels->first[rank + 1]; c++)
            channel_from[channels->at[c].from] = c;
        for (uint32_t i = out.first[rank]; i < out.first[rank + 1]; i++)
            connections->reverse[out.items[i]] = channel_from[channels->at[out.items[i]].to];
    }
    cs_release_buckets(connections->scope, out);
}

static double estimate_barrier_time(const cs_costs *costs)
{
    double longest = 0;
    for (cube_rank rank = 1; rank < costs->job->goal.ranks; rank++) {
        cube_route route = cube_route_between(costs->job, rank, 0);
        longest = fmax(longest, cube_relative(route.beta + route.flight, costs->unit));
    }
    return 2 * longest + costs->job->goal.ranks * costs->overhead;
}

cs_connections *cs_build_connections(const cs_costs *costs, cs_density density)
{
    const cube_job *job = costs->job;
    cube_scope *scope = job->scope;
    cs_connections *connections = CUBE_NEW(scope, cs_connections, 1);
    *connections = (cs_connections){.scope = scope, .costs = costs, .flows = job->switching == CUBE_FLOW};
    builder self = {.job = job,
                    .connections = connections,
                    .numbered = CUBE_NEW(scope, cube_range, cube_vertices(job->graph)),
                    .neighbour_buffer = CUBE_NEW(scope, cube_node, cube_most_neighbours(job->graph))};
    const bool *kept =
        density == CS_ALL_CHANNELS ? nullptr : cs_choose_pairs(job, density == CS_RING_CHANNELS);
    list_channels(&self, kept);
    connections->forwards = density == CS_RING_CHANNELS ? kept : nullptr;
    connections->timings = CUBE_NEW(scope, cs_timing, connections->count);
    bool stores = job->switching == CUBE_STORE_AND_FORWARD;
    for (size_t c = 0; c < self.channels.count; c++) {
        if (c % 1024 == 0)
            cube_poll(scope, 0);
        connections->timings[c] = follow_route(&self, &self.channels.at[c], stores);
        connections->uneven |= connections->timings[c].whole.mu != connections->timings[0].whole.mu;
        if (self.uses.count > MAX_USES && connections->relayed) {
            cube_release(scope, self.uses.at);
            return nullptr;
        }
    }
    cube_release(scope, self.numbered);
    connections->channels.links = (uint32_t)self.block_time.count;
    connections->channels.block_time = self.block_time.at;
    connections->channels.uses = self.uses.at;
    connections->channels.use_count = self.uses.count;
    connections->startups = self.startups.at;
    connections->contended = connections->flows && connections->relayed;
    connections->barrier_time = connections->contended ? estimate_barrier_time(costs) : 0;
    pair_channels(connections);
    return connections;
}

/* The tightest cut, by Newton's method on maximum flows.
 *
 * A link's capacity is its rate times the current time. If the maximum flow to a sink is below the block
 * count, the vertices that reach it in the residual graph form a cut, and the time rises to that cut's. A
 * satisfied sink becomes an infinite source, as in Hao and Orlin's method: every cut that contains it has
 * been considered, so later searches stop at the nearest such source. */
#include "analysis/cut.h"
#include "util/map.h"

#include <math.h>

/* The link visits after which the search returns the tightest cut so far: about half a second. */
constexpr double MAX_WORK = 2e8;

/* Amounts below this share of all the blocks are rounding errors. */
constexpr double RELATIVE_EPSILON = 1e-12;

typedef struct flow {
    const cube_channels *network;
    double time, epsilon, work;
    double *rate, *link_flow; /* for each link; the negative of its reverse link's */
    uint32_t *reverse_link;
    double *supply;                /* for each vertex, in blocks */
    uint32_t *level, *current_arc; /* the hop distance to the sink plus 1, or 0; and the next link to try */
    uint32_t *queue, reached;
} flow;

uint32_t *cs_find_reverse_links(cube_scope *scope, const cube_channels *network)
{
    uint32_t *reverse_links = CUBE_NEW(scope, uint32_t, network->links);
    cs_map link_indices = {};
    for (uint32_t link = 0; link < network->links; link++) {
        const cube_channel *endpoints = &network->at[link];
        if (endpoints->to < endpoints->from) {
            *cs_map_at(scope, &link_indices, cs_pair(endpoints->to, endpoints->from)) = link;
        } else {
            reverse_links[link] =
                (uint32_t)cs_map_get(&link_indices, cs_pair(endpoints->from, endpoints->to));
            reverse_links[reverse_links[link]] = link;
        }
    }
    return reverse_links;
}

double cs_get_cut_time(const cube_channels *network, const bool *inside, double blocks)
{
    double rate = 0;
    for (uint32_t link = 0; link < network->links; link++)
        if (inside[network->at[link].to] && !inside[network->at[link].from])
            rate += cs_get_link_rate(network, link);
    return rate > 0 && rate < CS_INFINITE_RATE ? blocks / rate : 0;
}

static double get_residual(const flow *self, uint32_t link)
{
    return self->time * self->rate[link] - self->link_flow[link];
}

/* Builds the level graph backwards from `sink` until the visited supply reaches `demand`. Returns that
 * supply. */
static double find_levels(flow *self, uint32_t sink, double demand)
{
    const cube_channels *network = self->network;
    while (self->reached)
        self->level[self->queue[--self->reached]] = 0;
    self->level[self->queue[self->reached++] = sink] = 1;
    self->current_arc[sink] = network->first[sink];
    double found = self->supply[sink];
    for (uint32_t head = 0; head < self->reached && found < demand; head++) {
        uint32_t vertex = self->queue[head];
        for (uint32_t link = network->first[vertex]; link < network->first[vertex + 1]; link++) {
            uint32_t from = network->at[link].from;
            if (self->level[from] || get_residual(self, link) <= self->epsilon)
                continue;
            self->level[self->queue[self->reached++] = from] = self->level[vertex] + 1;
            self->current_arc[from] = network->first[from];
            found += self->supply[from];
        }
        self->work += network->first[vertex + 1] - network->first[vertex];
    }
    return found;
}

/* Dinic's augmentation: moves up to `demand` blocks to `vertex` from its own supply and from higher levels.
 * Recurses once per level. */
static double augment_flow(flow *self, uint32_t vertex, double demand)
{
    const cube_channels *network = self->network;
    double augmented = fmin(self->supply[vertex], demand);
    self->supply[vertex] -= augmented;
    while (augmented < demand && self->current_arc[vertex] < network->first[vertex + 1]) {
        uint32_t link = self->current_arc[vertex];
        uint32_t from = network->at[link].from;
        self->work++;
        if (self->level[from] == self->level[vertex] + 1 && get_residual(self, link) > self->epsilon) {
            double increment = augment_flow(self, from, fmin(demand - augmented, get_residual(self, link)));
            self->link_flow[link] += increment;
            self->link_flow[self->reverse_link[link]] -= increment;
            if (increment >= demand - augmented)
                return demand;
            augmented += increment;
        }
        self->current_arc[vertex]++;
    }
    return augmented;
}

/* Takes the vertices that the last search reached as the cut. False if that is no tighter. */
static bool tighten_cut(flow *self, cs_bottleneck *cut, const uint32_t *blocks, double total)
{
    const cube_channels *network = self->network;
    double rate = 0;
    for (uint32_t i = 0; i < self->reached; i++) {
        uint32_t vertex = self->queue[i];
        total -= blocks[vertex];
        for (uint32_t link = network->first[vertex]; link < network->first[vertex + 1]; link++)
            rate += self->level[network->at[link].from] ? 0 : self->rate[link];
    }
    if (rate == 0 || total / rate <= self->time)
        return false;
    self->time = total / rate;
    cut->blocks = total;
    for (uint32_t vertex = 0; vertex < network->vertices; vertex++)
        cut->inside[vertex] = self->level[vertex];
    self->work += network->vertices;
    return true;
}

/* Makes a satisfied sink an infinite source. If it is a leaf whose link can carry its own `sink_blocks`, no
 * cut that contains its neighbour is tighter than that cut with the leaf added, so the neighbour is satisfied
 * too. Otherwise every leaf of a switch would scan all the switch's links. */
static void mark_satisfied(flow *self, uint32_t sink, uint32_t sink_blocks)
{
    const cube_channels *network = self->network;
    uint32_t link = network->first[sink];
    self->supply[sink] = INFINITY;
    if (network->first[sink + 1] - link == 1 && self->time * self->rate[link] >= sink_blocks)
        self->supply[network->at[link].from] = INFINITY;
}

static flow new_flow(cube_scope *scope, const cube_channels *network)
{
    flow self = {.network = network,
                 .rate = CUBE_NEW(scope, double, network->links),
                 .link_flow = CUBE_NEW(scope, double, network->links),
                 .reverse_link = cs_find_reverse_links(scope, network),
                 .supply = CUBE_NEW(scope, double, network->vertices),
                 .level = CUBE_NEW(scope, uint32_t, network->vertices),
                 .current_arc = CUBE_NEW(scope, uint32_t, network->vertices),
                 .queue = CUBE_NEW(scope, uint32_t, network->vertices)};
    for (uint32_t link = 0; link < network->links; link++)
        self.rate[link] = cs_get_link_rate(network, link);
    return self;
}

cs_bottleneck cs_find_tightest_cut(cube_scope *scope, const cube_channels *network, const uint32_t *blocks,
                                   uint32_t *sinks, uint32_t sink_count)
{
    flow self = new_flow(scope, network);
    double total = 0;
    for (uint32_t vertex = 0; vertex < network->vertices; vertex++)
        total += self.supply[vertex] = blocks[vertex];
    self.epsilon = total * RELATIVE_EPSILON;
    cs_bottleneck cut = {.inside = CUBE_NEW(scope, bool, network->vertices)};
    for (uint32_t i = 0; i < sink_count && self.work < MAX_WORK; i++) {
        /* In a pseudo-random order, satisfied sinks soon lie near all others. */
        uint32_t chosen = i + (uint32_t)(cs_mix(i) % (sink_count - i));
        uint32_t sink = sinks[chosen];
        sinks[chosen] = sinks[i];
        for (double demand = total; demand > total * 1e-9 && self.work < MAX_WORK;) {
            if (find_levels(&self, sink, demand) > 0)
                demand -= augment_flow(&self, sink, demand);
            else if (!tighten_cut(&self, &cut, blocks, total))
                break;
        }
        mark_satisfied(&self, sink, blocks[sink]);
        cube_poll(scope, 0);
    }
    cut.time = self.time;
    return cut;
}

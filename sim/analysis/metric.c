/* The bound on an all-to-all. For any link lengths, the time is at least the sum of the blocks' distances
 * divided by the sum of length times rate. The marginal costs of a balanced flow are lengths that make this
 * tight. A cut is the special case of lengths 0 and 1, and is preferred because it is easier to explain. */
#include "analysis/metric.h"

#include <math.h>
#include <string.h>

/* Above these limits, only a few cuts are tried. Terminals are the vertices that have demands. */
constexpr int MAX_TERMINALS = 512;
constexpr int MAX_TERMINAL_LINK_PAIRS = 1 << 23;
constexpr int SAMPLES = 4;

constexpr int PARTS = 4096;
constexpr int MAX_ITERATIONS = 200;
constexpr int MAX_SHARPNESS = 8;

/* The search ends when a flow is within TIGHT_GAP of the bound, or within LOOSE_GAP after TIGHT_GAP_WORK
 * (tens of milliseconds). MAX_WORK takes seconds. */
constexpr double TIGHT_GAP = 1.01;
constexpr double LOOSE_GAP = 1.04;
constexpr double TIGHT_GAP_WORK = 1e7;
constexpr double MAX_WORK = 1e9;

typedef struct search {
    cube_scope *scope;
    const cube_channels *network;
    uint32_t *ranks; /* at each vertex, with those of its leaves */
    double all_ranks;
    CUBE_ARRAY(uint32_t) terminals;
    cube_search *paths;
    double *lengths;
    bool *inside;
    cs_bottleneck cut, metric;
} search;

/* Returns the neighbour of a leaf, or any other vertex itself. */
static uint32_t get_attachment(const cube_channels *network, uint32_t vertex)
{
    if (network->first[vertex + 1] - network->first[vertex] != 1)
        return vertex;
    uint32_t neighbour = network->at[network->first[vertex]].from;
    return network->first[neighbour + 1] - network->first[neighbour] > 1 ? neighbour : vertex;
}

/* Tries as a cut each prefix of the last search's order. A leaf stays on the side of its neighbour. */
static void try_sweep_cuts(search *self)
{
    const cube_channels *network = self->network;
    memset(self->inside, 0, network->vertices * sizeof *self->inside);
    double ranks = 0;
    double rate = 0;
    double longest = self->cut.time * (1 + 1e-9);
    double blocks = 0;
    uint32_t size = 0;
    for (uint32_t i = 0; i < self->paths->reached; i++) {
        uint32_t vertex = self->paths->order[i];
        if (get_attachment(network, vertex) != vertex)
            continue;
        self->inside[vertex] = true;
        ranks += self->ranks[vertex];
        for (uint32_t link = network->first[vertex]; link < network->first[vertex + 1]; link++) {
            uint32_t from = network->at[link].from;
            if (get_attachment(network, from) == from) /* capped, so that the sum keeps its precision */
                rate += fmin(cs_get_link_rate(network, link), 1e9) * (self->inside[from] ? -1 : 1);
        }
        double crossing = ranks * (self->all_ranks - ranks);
        if (rate > 0 && crossing > longest * rate) {
            longest = crossing / rate;
            blocks = crossing;
            size = i + 1;
        }
    }
    if (!size)
        return;
    for (uint32_t i = size; i < self->paths->reached; i++)
        self->inside[self->paths->order[i]] = false;
    for (uint32_t vertex = 0; vertex < network->vertices; vertex++)
        self->inside[vertex] = self->inside[get_attachment(network, vertex)];
    double time = cs_get_cut_time(network, self->inside, blocks);
    if (time > self->cut.time) {
        bool *spare = self->cut.inside;
        self->cut = (cs_bottleneck){.time = time, .blocks = blocks, .inside = self->inside};
        self->inside = spare;
    }
}

static void try_lengths(search *self)
{
    const cube_channels *network = self->network;
    double distances = 0;
    for (size_t e = 0; e < self->terminals.count; e++) {
        cube_poll(self->scope, 0);
        uint32_t to = self->terminals.at[e];
        cube_search_to(self->paths, to, self->lengths, 0);
        for (uint32_t i = 0; i < self->paths->reached; i++) {
            uint32_t from = self->paths->order[i];
            distances += self->paths->distance[from] * self->ranks[from] * self->ranks[to];
        }
        try_sweep_cuts(self);
    }
    double volume = 0;
    for (uint32_t link = 0; link < network->links; link++)
        volume += self->lengths[link] * cs_get_link_rate(network, link);
    if (volume > 0 && distances / volume > self->metric.time) {
        self->metric.time = distances / volume;
        memcpy(self->metric.lengths, self->lengths, network->links * sizeof *self->lengths);
    }
}

static cube_flow *new_flow(const search *self)
{
    cube_demand *demands = CUBE_NEW(self->scope, cube_demand, self->terminals.count * self->terminals.count);
    size_t count = 0;
    for (size_t e = 0; e < self->terminals.count; e++) {
        for (size_t offset = 1; offset < self->terminals.count; offset++) {
            uint32_t from = self->terminals.at[(e + offset) % self->terminals.count];
            uint32_t to = self->terminals.at[e];
            demands[count++] = (cube_demand){from, to, self->ranks[from] * self->ranks[to]};
        }
    }
    return cube_flow_new(self->scope, self->network, demands, count, PARTS);
}

/* Raises the exponent of the cost function whenever the flow has nearly converged. */
static void optimize_lengths(search *self)
{
    const cube_channels *network = self->network;
    for (uint32_t link = 0; link < network->links;
         link++) /* where all links are alike, hops are the best lengths */
        self->lengths[link] = get_attachment(network, network->at[link].to) == network->at[link].to &&
                              get_attachment(network, network->at[link].from) == network->at[link].from;
    try_lengths(self);
    cube_flow *flow = new_flow(self);
    cube_pricing pricing = {.scale = self->cut.time, .toll = 1e-6};
    cube_flow_improve(flow, pricing);
    for (int iteration = 0; iteration < MAX_ITERATIONS && flow->loads.work < MAX_WORK; iteration++) {
        pricing.scale = cube_congestion(&flow->loads);
        if (pricing.scale <= fmax(self->cut.time, self->metric.time) *
                                 (flow->loads.work < TIGHT_GAP_WORK ? TIGHT_GAP : LOOSE_GAP))
            return;
        double flow_cost = 0;
        double volume = 0;
        for (uint32_t link = 0; link < network->links; link++) {
            self->lengths[link] =
                flow->loads.busy[link] > 0 ? cube_price(&pricing, flow->loads.busy[link]) : 0;
            flow_cost += self->lengths[link] * cs_get_link_rate(network, link) * flow->loads.busy[link];
            volume += self->lengths[link] * cs_get_link_rate(network, link);
        }
        try_lengths(self);
        /* A converged flow would prove flow_cost / volume. The remaining gap is due to a low exponent. */
        double best_bound = fmax(self->cut.time, self->metric.time);
        if (flow_cost / volume - best_bound < pricing.scale - flow_cost / volume &&
            pricing.sharpness < MAX_SHARPNESS)
            pricing.sharpness++;
        cube_flow_improve(flow, pricing);
    }
}

cs_bottleneck cs_find_alltoall_bottleneck(cube_scope *scope, const cube_channels *network,
                                          const uint32_t *ranks)
{
    search self = {.scope = scope,
                   .network = network,
                   .ranks = CUBE_NEW(scope, uint32_t, network->vertices),
                   .paths = cube_search_new(scope, network),
                   .lengths = CUBE_NEW(scope, double, network->links),
                   .inside = CUBE_NEW(scope, bool, network->vertices),
                   .cut.inside = CUBE_NEW(scope, bool, network->vertices),
                   .metric.lengths = CUBE_NEW(scope, double, network->links)};
    uint32_t bottleneck_vertex = 0;
    for (uint32_t vertex = 0; vertex < network->vertices; vertex++) {
        self.ranks[get_attachment(network, vertex)] += ranks[vertex];
        self.all_ranks += ranks[vertex];
    }
    for (uint32_t vertex = 0; vertex < network->vertices; vertex++) {
        if (self.ranks[vertex])
            *CUBE_APPEND(scope, self.terminals) = vertex;
        double rate = 0;
        for (uint32_t link = network->first[vertex]; link < network->first[vertex + 1]; link++)
            rate += cs_get_link_rate(network, link);
        double blocks = ranks[vertex] * (self.all_ranks - ranks[vertex]);
        if (rate > 0 && rate < CS_INFINITE_RATE && blocks / rate > self.cut.time) {
            self.cut.time = blocks / rate;
            self.cut.blocks = blocks;
            bottleneck_vertex = vertex;
        }
    }
    self.cut.inside[bottleneck_vertex] = true;
    bool connected = true;
    for (size_t i = 0; i < SAMPLES && self.terminals.count; i++) {
        cube_search_to(self.paths, self.terminals.at[self.terminals.count * i / SAMPLES], network->block_time,
                       0);
        try_sweep_cuts(&self);
        for (size_t e = 0; e < self.terminals.count; e++)
            connected &= isfinite(self.paths->distance[self.terminals.at[e]]);
    }
    if (connected && self.cut.time > 0 && self.terminals.count <= MAX_TERMINALS &&
        self.terminals.count * network->links <= MAX_TERMINAL_LINK_PAIRS)
        optimize_lengths(&self);
    return self.metric.time > self.cut.time * (1 + 1e-9) ? self.metric : self.cut;
}

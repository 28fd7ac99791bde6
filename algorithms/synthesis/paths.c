/* Turning a concurrent flow into a candidate: each hop of each path gets a step, so that every link has about
 * as much to carry in each. */
#include "synthesis/paths.h"
#include "synthesis/buckets.h"
#include "synthesis/size_limits.h"

#include <math.h>

/* The links looked at while choosing steps; beyond it, each hop has fewer steps to choose from. */
static constexpr double MAX_WORK = 2e8;

typedef struct router {
    cs_balancer balancer; /* first, so that a cs_balancer is a router */
    cs_balancing_task task;
    cube_flow *flow;
} router;

/* Some parts of a block, and their path. */
typedef struct part_route {
    const cube_demand *demand;
    const uint32_t *channels;
    uint32_t length, slack; /* its hops, and how many fewer those are than the longest path's */
    uint16_t part, parts;
} part_route;

typedef struct step_table {
    const cs_balancing_task *task;
    uint32_t steps, max_waits;
    cube_pricing pricing;
    double *busy;     /* for each link and step */
    double *costs;    /* for each hop of a route, and each number of steps waited so far */
    uint32_t *in_use; /* for each rank and part: the scratch blocks that hold it; nullptr in a gather */
    uint32_t max_in_use;
} step_table;

/* Adds to `costs[w]` the cost of carrying `blocks` over a channel in step `first + w`. */
static void add_step_costs(const step_table *self, uint32_t channel, double blocks, uint32_t first,
                           uint32_t waits, double *costs)
{
    const cube_channels *channels = &self->task->view->channels;
    CUBE_EACH_USE (use, channels, channel) {
        const double *busy = self->busy + (size_t)use->link * self->steps + first;
        double time = blocks * use->share * channels->block_time[use->link];
        for (uint32_t w = 0; w <= waits; w++)
            costs[w] += use->share * cube_price(&self->pricing, busy[w] + time);
    }
}

/* Finds the cheapest steps for a route's hops by dynamic programming, and adds their load. */
static void choose_steps(step_table *self, const part_route *route, uint32_t draw, cs_move *moves)
{
    const cube_channels *channels = &self->task->view->channels;
    uint32_t waits = CUBE_MIN(route->slack, self->max_waits);
    uint32_t start = draw % (route->slack - waits + 1);
    double blocks = (double)route->parts / self->task->parts;
    for (uint32_t hop = 0; hop < route->length; hop++) {
        double *costs = self->costs + (size_t)hop * (waits + 1);
        const double *before = hop ? costs - (waits + 1) : nullptr;
        for (uint32_t w = 0; w <= waits; w++)
            costs[w] = !before ? 0 : w && costs[w - 1] < before[w] ? costs[w - 1] : before[w];
        add_step_costs(self, route->channels[hop], blocks, start + hop, waits, costs);
    }
    for (uint32_t hop = route->length, waited = waits; hop-- > 0;) {
        const double *costs = self->costs + (size_t)hop * (waits + 1);
        for (uint32_t w = waited; w-- > 0;)
            waited = costs[w] <= costs[waited] ? w : waited;
        moves[hop] = (cs_move){
            start + hop + waited, route->channels[hop], {route->demand->from, route->part, route->parts}};
        CUBE_EACH_USE (use, channels, route->channels[hop])
            self->busy[(size_t)use->link * self->steps + moves[hop].step] +=
                blocks * use->share * channels->block_time[use->link];
    }
}

/* A path through layers has its steps already. Returns its hops. */
static uint32_t read_steps(const cs_balancing_task *task, const part_route *route, cs_move *moves)
{
    uint32_t hops = 0;
    for (uint32_t step = 0; step < route->length; step++) {
        uint32_t channel = cs_get_real_channel(task->connections, task->view, route->channels[step]);
        if (channel != CUBE_NONE)
            moves[hops++] = (cs_move){step, channel, {route->demand->from, route->part, route->parts}};
    }
    return hops;
}

/* A transposition's input is in the first k scratch blocks, and what passes through a rank is buffered in
 * later ones. */
static void choose_blocks(step_table *self, const part_route *route, cs_move *moves, uint32_t hops)
{
    const cube_channels *channels = &self->task->connections->channels;
    cube_rank k = channels->vertices;
    moves[0].piece.block = k + channels->at[moves[hops - 1].channel].to;
    moves[hops - 1].target_block = route->demand->from;
    for (uint32_t hop = 1; hop < hops; hop++) {
        cube_rank rank = channels->at[moves[hop].channel].from;
        uint32_t *in_use = self->in_use + (size_t)rank * self->task->parts + route->part;
        uint32_t block = 0;
        for (uint32_t part = 0; part < route->parts; part++)
            block = CUBE_MAX(block, in_use[part]);
        for (uint32_t part = 0; part < route->parts; part++)
            in_use[part] = block + 1;
        self->max_in_use = CUBE_MAX(self->max_in_use, block + 1);
        moves[hop - 1].target_block = moves[hop].piece.block = 2 * k + block;
    }
}

static cs_candidate build_candidate(cs_balancer *balancer)
{
    router *self = (router *)balancer;
    const cs_balancing_task *task = &self->task;
    const cube_flow *flow = self->flow;
    cube_scope *scope = task->connections->scope;
    part_route *routes = CUBE_NEW(scope, part_route, flow->paths.count);
    step_table table = {.task = task};
    size_t count = 0;
    size_t hops = 0;
    for (const cube_demand *demand = flow->demands; demand < flow->demands + flow->demand_count; demand++) {
        uint32_t part = 0;
        for (const cube_path *path = &flow->paths.at[demand->path]; path->parts;
             path = &flow->paths.at[path->next]) {
            routes[count++] = (part_route){demand,         flow->steps.at + path->first, path->length, 0,
                                           (uint16_t)part, (uint16_t)path->parts};
            part += path->parts;
            hops += path->length;
            table.steps = CUBE_MAX(table.steps, path->length);
        }
    }
    cs_check_hops(scope, (double)hops);
    for (size_t i = 0; i < count; i++)
        routes[i].slack = table.steps - routes[i].length;
    double uses = (double)hops * (double)task->connections->channels.use_count / task->connections->count;
    table.max_waits = task->view->layers ? 0 : (uint32_t)fmin(table.steps, MAX_WORK / uses);
    table.pricing = (cube_pricing){.scale = flow->loads.pricing.scale / table.steps, .sharpness = 2};
    table.busy =
        CUBE_NEW(scope, double, (size_t)task->view->channels.links *(task->view->layers ? 0 : table.steps));
    table.costs = CUBE_NEW(scope, double, (size_t)table.steps *(table.max_waits + 1));
    if (task->roots.count > 1)
        table.in_use = CUBE_NEW(scope, uint32_t, (size_t)task->connections->channels.vertices * task->parts);

    cs_buckets longest_first = CS_BUCKET_BY(scope, routes, count, slack, table.steps);
    cs_move *moves = CUBE_NEW(task->connections->scope, cs_move, hops);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const part_route *route = &routes[longest_first.items[i]];
        if (i % 4096 == 0)
            cube_poll(scope, 0);
        uint32_t length = task->view->layers ? read_steps(task, route, moves + done) : route->length;
        if (!task->view->layers)
            choose_steps(&table, route, (uint32_t)i, moves + done);
        if (table.in_use)
            choose_blocks(&table, route, moves + done, length);
        done += length;
    }
    balancer->loads->work += uses * (4 + table.max_waits / 4.0);
    cs_release_buckets(scope, longest_first);
    cube_release(scope, routes);
    cube_release(scope, table.busy);
    return cs_build_candidate(task->connections, task->parts, moves, done,
                              table.in_use ? task->connections->channels.vertices + table.max_in_use : 0);
}

static void improve_flow(cs_balancer *balancer, cube_pricing pricing)
{
    cube_flow_improve(((router *)balancer)->flow, pricing);
}

cs_balancer *cs_path_balancer_new(const cs_balancing_task *task)
{
    cube_rank k = task->connections->channels.vertices;
    cube_demand *demands = CUBE_NEW(task->connections->scope, cube_demand, (size_t)task->roots.count * k);
    size_t count = 0;
    for (cube_rank to = task->roots.first; to < task->roots.first + task->roots.count; to++)
        for (cube_rank offset = 1; offset < k; offset++)
            demands[count++] = (cube_demand){cube_wrap(to, offset, k), task->view->layers * k + to, 1};
    router *self = CUBE_NEW(task->connections->scope, router, 1);
    self->task = *task;
    self->flow = cube_flow_new(task->connections->scope, &task->view->channels, demands, count, task->parts);
    self->balancer = (cs_balancer){&self->flow->loads, improve_flow, build_candidate};
    return &self->balancer;
}

cs_candidate cs_build_direct_transposition(const cs_connections *connections)
{
    cube_rank k = connections->channels.vertices;
    cs_move *moves = CUBE_NEW(connections->scope, cs_move, connections->count);
    for (uint32_t c = 0; c < connections->count; c++) {
        const cube_channel *channel = &connections->channels.at[c];
        moves[c] = (cs_move){0, c, {k + channel->to, 0, 1}, channel->from};
    }
    return cs_build_candidate(connections, 1, moves, connections->count, k);
}

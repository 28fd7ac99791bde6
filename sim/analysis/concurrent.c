/* Concurrent flow by path equilibration: each demand keeps a few paths, and moves parts to the cheapest until
 * the marginal costs are equal. */
#include <cubesim/balance.h>

#include <math.h>
#include <string.h>

/* A gather has one destination, so one search per iteration would give all its demands the same last link. */
constexpr int MIN_SEARCHES = 256;
constexpr int SEARCH_WORK_BUDGET = 1 << 22;

/* The minimum relative saving of a move, without which small parts would keep moving for negligible gain. */
constexpr double MIN_SAVING = 0.002;

typedef struct solver {
    cube_flow flow; /* first, so that a cube_flow is a solver */
    cube_scope *scope;
    cube_search *search;

    /* A move from one path to another: the links whose load it changes, and by what share of a message. */
    double *change;
    CUBE_ARRAY(uint32_t) touched;
    CUBE_ARRAY(cube_link_use) move;
    double move_fixed_cost;
} solver;

cube_flow *cube_flow_new(cube_scope *scope, const cube_channels *channels, cube_demand *demands, size_t count,
                         uint32_t parts)
{
    solver *self = CUBE_NEW(scope, solver, 1);
    self->flow = (cube_flow){cube_loads_new(scope, channels, parts), demands, count};
    self->scope = scope;
    self->search = cube_search_new(scope, channels);
    self->change = CUBE_NEW(scope, double, channels->links);
    *CUBE_APPEND(scope, self->flow.paths) = (cube_path){}; /* so that 0 can mean none */
    return &self->flow;
}

static void accumulate_path(solver *self, const cube_path *path, double sign)
{
    const cube_channels *channels = self->flow.loads.channels;
    for (uint32_t i = 0; i < path->length; i++) {
        uint32_t channel = self->flow.steps.at[path->first + i];
        self->move_fixed_cost += sign * self->flow.loads.pricing.toll * channels->at[channel].toll;
        CUBE_EACH_USE (use, channels, channel) {
            *CUBE_APPEND(self->scope, self->touched) = use->link;
            self->change[use->link] += sign * use->share;
        }
    }
}

static void plan_move(solver *self, const cube_path *from, const cube_path *to)
{
    self->touched.count = self->move.count = 0;
    self->move_fixed_cost = 0;
    accumulate_path(self, from, -1);
    accumulate_path(self, to, 1);
    for (size_t i = 0; i < self->touched.count; i++) {
        uint32_t link = self->touched.at[i];
        if (fabs(self->change[link]) > 1e-12)
            *CUBE_APPEND(self->scope, self->move) = (cube_link_use){link, self->change[link]};
        self->change[link] = 0;
    }
    self->flow.loads.work += (double)self->touched.count;
}

/* Whether the last of `parts` parts, each of `blocks`, still gains by the planned move. */
static bool is_move_profitable(solver *self, uint32_t parts, double blocks)
{
    double cost = CUBE_MAX(self->move_fixed_cost, 0);
    double saving = cost - self->move_fixed_cost;
    for (const cube_link_use *use = self->move.at; use < self->move.at + self->move.count; use++) {
        double part = use->share * blocks * self->flow.loads.channels->block_time[use->link];
        double time = self->flow.loads.busy[use->link] + part * (parts - (use->share < 0));
        *(use->share > 0 ? &cost : &saving) += fabs(use->share) * self->flow.loads.weights[use->link] *
                                               cube_price(&self->flow.loads.pricing, time);
    }
    self->flow.loads.work += (double)self->move.count;
    return cost < saving * (1 - MIN_SAVING);
}

/* Returns the largest of parts, parts / 2, parts / 4 ... for which the planned move is profitable. */
static uint32_t count_parts_to_move(solver *self, uint32_t parts, double blocks)
{
    if (!is_move_profitable(self, 1, blocks))
        return 0;
    unsigned low = 0;
    unsigned high = 31 - (unsigned)__builtin_clz(parts);
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (is_move_profitable(self, parts >> middle, blocks))
            high = middle;
        else
            low = middle + 1;
    }
    return parts >> high;
}

static void apply_move(solver *self, double blocks)
{
    for (const cube_link_use *use = self->move.at; use < self->move.at + self->move.count; use++)
        cube_load_link(&self->flow.loads, use->link, use->share * blocks);
}

/* The demand's path that the last search found, added without parts if it is new. */
static uint32_t intern_shortest_path(solver *self, cube_demand *demand)
{
    cube_flow *flow = &self->flow;
    cube_path found = {.first = (uint32_t)flow->steps.count, .next = demand->path};
    for (uint32_t at = demand->from; at != demand->to; found.length++) {
        *CUBE_APPEND(self->scope, flow->steps) = self->search->next[at];
        at = flow->loads.channels->at[self->search->next[at]].to;
    }
    for (uint32_t p = demand->path; p; p = flow->paths.at[p].next) {
        const cube_path *path = &flow->paths.at[p];
        if (path->length == found.length && memcmp(flow->steps.at + path->first, flow->steps.at + found.first,
                                                   found.length * sizeof *flow->steps.at) == 0) {
            flow->steps.count = found.first;
            return p;
        }
    }
    *CUBE_APPEND(self->scope, flow->paths) = found;
    return demand->path = (uint32_t)flow->paths.count - 1;
}

static void drop_empty_paths(cube_flow *flow, cube_demand *demand)
{
    for (uint32_t *slot = &demand->path; *slot;) {
        uint32_t p = *slot;
        cube_path *path = &flow->paths.at[p];
        if (path->parts) {
            slot = &path->next;
            continue;
        }
        *slot = path->next;
        if (p == flow->paths.count - 1) { /* reclaim the memory of the last path */
            flow->steps.count = path->first;
            flow->paths.count--;
        }
    }
}

static void improve_demand(solver *self, cube_demand *demand)
{
    cube_flow *flow = &self->flow;
    bool is_new = !demand->path;
    uint32_t found = intern_shortest_path(self, demand);
    cube_path *cheapest = &flow->paths.at[found];
    if (is_new) {
        plan_move(self, &flow->paths.at[0], cheapest);
        apply_move(self, demand->blocks);
        cheapest->parts = flow->loads.parts;
        return;
    }
    double blocks = (double)demand->blocks / flow->loads.parts;
    for (uint32_t p = demand->path; p; p = flow->paths.at[p].next) {
        cube_path *costlier = &flow->paths.at[p];
        if (p == found)
            continue;
        plan_move(self, costlier, cheapest);
        uint32_t parts = count_parts_to_move(self, costlier->parts, blocks);
        if (parts)
            apply_move(self, parts * blocks);
        costlier->parts -= parts;
        cheapest->parts += parts;
    }
    drop_empty_paths(flow, demand);
}

void cube_flow_improve(cube_flow *flow, cube_pricing pricing)
{
    solver *self = (solver *)flow;
    const cube_channels *channels = flow->loads.channels;
    double search_work = (double)channels->use_count + 8.0 * channels->vertices;
    cube_reprice(&flow->loads, pricing);
    size_t searches = (size_t)fmin(MIN_SEARCHES, 1 + (double)SEARCH_WORK_BUDGET / search_work);
    size_t demands_per_search = flow->demand_count / searches + 1;
    bool one_destination =
        flow->demand_count && flow->demands[0].to == flow->demands[flow->demand_count - 1].to;
    for (size_t d = 0; d < flow->demand_count; d++) {
        cube_demand *demand = &flow->demands[d];
        if (d == 0 || demand->to != demand[-1].to || (one_destination && d % demands_per_search == 0)) {
            cube_poll(self->scope, 0);
            cube_search_to(self->search, demand->to, flow->loads.prices, pricing.toll);
            flow->loads.work += search_work;
        }
        improve_demand(self, demand);
    }
}

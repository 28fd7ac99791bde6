/* Packing spanning trees. Each in turn is taken off the links and replaced by the cheapest tree at the link
 * costs that the others leave. */
#include "synthesis/trees.h"
#include "synthesis/arborescence.h"

typedef struct packing {
    cs_balancer balancer; /* first, so that a cs_balancer is a packing */
    cs_balancing_task task;
    cube_loads loads;
    bool started;
    uint32_t *entries; /* for each tree and rank: the channel from its parent */

    /* For the tree at hand. */
    cs_arborescence *finder;
    cube_search *search; /* the ranks' distances from its root, in fixed channel costs */
    double *costs;       /* for each channel */
    double
        *delays; /* for each rank: the fixed channel costs on its path from the root; negative until known */
    uint32_t *order, *depths, *child, *sibling;
} packing;

static void load_channel(packing *self, uint32_t channel, double sign)
{
    const cube_channels *channels = &self->task.view->channels;
    CUBE_EACH_USE (use, channels, channel)
        cube_load_link(&self->loads, use->link, sign * use->share / self->task.parts);
}

static void load_tree(packing *self, const uint32_t *entries, cube_rank root, double sign)
{
    for (cube_rank rank = 0; rank < self->task.view->channels.vertices; rank++)
        if (rank != root)
            load_channel(self, entries[rank], sign);
}

/* Lists a tree's ranks breadth first, with their depths. */
static void order_tree(packing *self, const uint32_t *entries, cube_rank root)
{
    const cube_channels *channels = &self->task.view->channels;
    for (cube_rank rank = 0; rank < channels->vertices; rank++)
        self->child[rank] = CUBE_NONE;
    for (cube_rank rank = 0; rank < channels->vertices; rank++) {
        if (rank != root) {
            self->sibling[rank] = self->child[channels->at[entries[rank]].from];
            self->child[channels->at[entries[rank]].from] = rank;
        }
    }
    self->depths[self->order[0] = root] = 0;
    for (uint32_t head = 0, count = 1; head < count; head++)
        for (cube_rank rank = self->child[self->order[head]]; rank != CUBE_NONE; rank = self->sibling[rank])
            self->depths[self->order[count++] = rank] = self->depths[self->order[head]] + 1;
}

/* The cheapest tree knows neither its depth, nor that a link to a switch costs more with each child. So each
 * rank, from the root down, chooses its parent again among those before it. */
static void choose_parents(packing *self, uint32_t *entries, cube_rank root)
{
    const cube_channels *channels = &self->task.view->channels;
    order_tree(self, entries, root);
    for (cube_rank rank = 0; rank < channels->vertices; rank++)
        self->delays[rank] = rank == root ? 0 : -1;
    for (uint32_t i = 1; i < channels->vertices; i++) {
        cube_rank rank = self->order[i];
        load_channel(self, entries[rank], -1);
        double min_cost = -1;
        for (uint32_t c = channels->first[rank]; c < channels->first[rank + 1]; c++) {
            if (self->delays[channels->at[c].from] < 0)
                continue;
            double delay = self->delays[channels->at[c].from] + channels->at[c].toll;
            double cost =
                cube_channel_length(channels, c, self->loads.prices) + self->loads.pricing.toll * delay;
            if (min_cost < 0 || cost < min_cost) {
                min_cost = cost;
                entries[rank] = c;
                self->delays[rank] = delay;
            }
        }
        load_channel(self, entries[rank], 1);
    }
}

static void replace_tree(packing *self, uint32_t *entries, cube_rank root)
{
    const cube_channels *channels = &self->task.view->channels;
    const double *distance = self->search->distance;
    if (self->started)
        load_tree(self, entries, root, -1);
    for (uint32_t c = 0; c < channels->first[channels->vertices]; c++) {
        const cube_channel *channel = &channels->at[c];
        double detour = distance[channel->from] + channel->toll - distance[channel->to];
        self->costs[c] =
            cube_channel_length(channels, c, self->loads.prices) + self->loads.pricing.toll * detour;
    }
    cs_find_cheapest_tree(self->finder, root, self->costs, entries);
    load_tree(self, entries, root, 1);
    choose_parents(self, entries, root);
    self->loads.work += 2.0 * (double)channels->use_count + 24.0 * channels->vertices;
}

static uint32_t *get_tree_entries(const packing *self, uint32_t block, uint32_t part)
{
    return self->entries + ((size_t)block * self->task.parts + part) * self->task.view->channels.vertices;
}

static void improve_trees(cs_balancer *balancer, cube_pricing pricing)
{
    packing *self = (packing *)balancer;
    const cs_balancing_task *task = &self->task;
    double *no_lengths = CUBE_NEW(task->connections->scope, double, task->view->channels.links);
    cube_reprice(&self->loads, pricing);
    for (uint32_t block = 0; block < task->roots.count; block++) {
        cube_search_to(self->search, task->roots.first + block, no_lengths, 1);
        for (uint32_t part = 0; part < task->parts; part++) {
            cube_poll(task->connections->scope, 0);
            replace_tree(self, get_tree_entries(self, block, part), task->roots.first + block);
        }
    }
    cube_release(task->connections->scope, no_lengths);
    self->started = true;
}

static cs_candidate build_candidate(cs_balancer *balancer)
{
    packing *self = (packing *)balancer;
    const cs_balancing_task *task = &self->task;
    cube_rank k = task->view->channels.vertices;
    cs_move *moves = CUBE_NEW(task->connections->scope, cs_move, (size_t)task->roots.count * task->parts * k);
    size_t count = 0;
    for (uint32_t block = 0; block < task->roots.count; block++) {
        for (uint32_t part = 0; part < task->parts; part++) {
            const uint32_t *entries = get_tree_entries(self, block, part);
            order_tree(self, entries, task->roots.first + block);
            for (uint32_t i = 1; i < k; i++)
                moves[count++] = (cs_move){
                    self->depths[self->order[i]] - 1, entries[self->order[i]], {block, (uint16_t)part, 1}};
        }
    }
    return cs_build_candidate(task->connections, task->parts, moves, count, 0);
}

cs_balancer *cs_tree_balancer_new(const cs_balancing_task *task)
{
    cube_scope *scope = task->connections->scope;
    size_t k = task->view->channels.vertices;
    packing *self = CUBE_NEW(scope, packing, 1);
    *self = (packing){.balancer = {&self->loads, improve_trees, build_candidate},
                      .task = *task,
                      .loads = cube_loads_new(scope, &task->view->channels, task->parts),
                      .entries = CUBE_NEW(scope, uint32_t, k * task->roots.count * task->parts),
                      .finder = cs_arborescence_new(scope, &task->view->channels),
                      .search = cube_search_new(scope, &task->view->channels),
                      .costs = CUBE_NEW(scope, double, task->connections->count),
                      .delays = CUBE_NEW(scope, double, k),
                      .order = CUBE_NEW(scope, uint32_t, k),
                      .depths = CUBE_NEW(scope, uint32_t, k),
                      .child = CUBE_NEW(scope, uint32_t, k),
                      .sibling = CUBE_NEW(scope, uint32_t, k)};
    return &self->balancer;
}

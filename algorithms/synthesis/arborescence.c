/* Each vertex takes its cheapest incoming edge. Where those close a cycle, the cycle becomes one vertex,
 * whose incoming edges cost what they add over the edges that they would replace. As in Tarjan's version,
 * each such set keeps its vertices in a heap, by the cost of their cheapest incoming edge from outside. */
#include "synthesis/arborescence.h"

#include <math.h>

typedef enum state { UNSEEN, ON_PATH, ROOTED } state;

/* A single vertex, or a cycle of sets. */
typedef struct set {
    uint32_t outer;    /* the cycle that it lies on, or CUBE_NONE */
    uint32_t shortcut; /* towards the outermost set round it */
    uint32_t heap;     /* its cheapest vertex */
    uint32_t entry;    /* the channel that it has taken */
    state state;
    bool replaced; /* the entry of an outer set stands in for its own */
} set;

/* A vertex in a skew heap. */
typedef struct item {
    double cost, pending_cost; /* `pending_cost` has yet to be added to its children's costs */
    uint32_t child[2];
    uint32_t channel;
} item;

struct cs_arborescence {
    const cube_channels *channels;
    const double *costs;
    set *sets;
    uint32_t set_count;
    item *items;
    uint32_t *path;
};

cs_arborescence *cs_arborescence_new(cube_scope *scope, const cube_channels *channels)
{
    cs_arborescence *self = CUBE_NEW(scope, cs_arborescence, 1);
    self->channels = channels;
    self->sets = CUBE_NEW(scope, set, 2 * (size_t)channels->vertices);
    self->items = CUBE_NEW(scope, item, channels->vertices);
    self->path = CUBE_NEW(scope, uint32_t, channels->vertices);
    return self;
}

static uint32_t find_outermost_set(set *sets, uint32_t s)
{
    while (sets[s].shortcut != s)
        s = sets[s].shortcut = sets[sets[s].shortcut].shortcut;
    return s;
}

static void add_to_heap(item *items, uint32_t heap, double cost)
{
    if (heap != CUBE_NONE) {
        items[heap].cost += cost;
        items[heap].pending_cost += cost;
    }
}

static void push_pending_cost(item *items, uint32_t top)
{
    add_to_heap(items, items[top].child[0], items[top].pending_cost);
    add_to_heap(items, items[top].child[1], items[top].pending_cost);
    items[top].pending_cost = 0;
}

static uint32_t merge_heaps(item *items, uint32_t a, uint32_t b)
{
    uint32_t top = CUBE_NONE;
    uint32_t *slot = &top;
    while (a != CUBE_NONE && b != CUBE_NONE) {
        uint32_t min_item = items[a].cost <= items[b].cost ? a : b;
        b = min_item == a ? b : a;
        push_pending_cost(items, min_item);
        a = items[min_item].child[1];
        items[min_item].child[1] = items[min_item].child[0];
        *slot = min_item;
        slot = &items[min_item].child[0];
    }
    *slot = a == CUBE_NONE ? b : a;
    return top;
}

/* A vertex's cheapest channel from outside a set, or CUBE_NONE. */
static uint32_t find_cheapest_entry(cs_arborescence *self, uint32_t vertex, uint32_t within)
{
    const cube_channels *channels = self->channels;
    uint32_t cheapest = CUBE_NONE;
    double min_cost = INFINITY;
    for (uint32_t c = channels->first[vertex]; c < channels->first[vertex + 1]; c++) {
        if (self->costs[c] < min_cost &&
            (within == vertex || find_outermost_set(self->sets, channels->at[c].from) != within)) {
            min_cost = self->costs[c];
            cheapest = c;
        }
    }
    return cheapest;
}

/* Has a set take its cheapest channel from outside, and returns the set that this comes from. */
static uint32_t take_entry(cs_arborescence *self, uint32_t s)
{
    set *own = &self->sets[s];
    for (;;) {
        uint32_t vertex = own->heap;
        item *top = &self->items[vertex];
        uint32_t source = find_outermost_set(self->sets, self->channels->at[top->channel].from);
        if (source != s) {
            own->entry = top->channel;
            add_to_heap(self->items, vertex, -top->cost);
            return source;
        }
        push_pending_cost(self->items, vertex);
        own->heap = merge_heaps(self->items, top->child[0], top->child[1]);
        uint32_t next = find_cheapest_entry(self, vertex, s);
        if (next != CUBE_NONE) {
            *top = (item){
                top->cost + (self->costs[next] - self->costs[top->channel]), 0, {CUBE_NONE, CUBE_NONE}, next};
            own->heap = merge_heaps(self->items, own->heap, vertex);
        }
    }
}

/* Follows the cheapest incoming edges backwards from a vertex, until they meet the root's tree. */
static void join_to_root(cs_arborescence *self, uint32_t vertex)
{
    set *sets = self->sets;
    uint32_t length = 0;
    for (uint32_t s = find_outermost_set(sets, vertex); sets[s].state != ROOTED; s = take_entry(self, s)) {
        if (sets[s].state == ON_PATH) {
            uint32_t cycle = self->set_count++;
            sets[cycle] = (set){.outer = CUBE_NONE, .shortcut = cycle, .heap = CUBE_NONE};
            for (uint32_t member = CUBE_NONE; member != s;) {
                member = self->path[--length];
                sets[member].outer = sets[member].shortcut = cycle;
                sets[cycle].heap = merge_heaps(self->items, sets[cycle].heap, sets[member].heap);
            }
            s = cycle;
        }
        sets[s].state = ON_PATH;
        self->path[length++] = s;
    }
    while (length)
        sets[self->path[--length]].state = ROOTED;
}

void cs_find_cheapest_tree(cs_arborescence *self, uint32_t root, const double *costs, uint32_t *entries)
{
    uint32_t vertices = self->set_count = self->channels->vertices;
    self->costs = costs;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t channel = find_cheapest_entry(self, vertex, vertex);
        self->sets[vertex] = (set){.outer = CUBE_NONE, .shortcut = vertex, .heap = vertex};
        self->items[vertex] = (item){costs[channel], 0, {CUBE_NONE, CUBE_NONE}, channel};
    }
    self->sets[root].state = ROOTED;
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        join_to_root(self, vertex);
    for (uint32_t s = self->set_count; s-- > 0;) { /* outer sets before those in them */
        if (s == root || self->sets[s].replaced)
            continue;
        uint32_t entered = self->channels->at[self->sets[s].entry].to;
        entries[entered] = self->sets[s].entry;
        for (; entered != s; entered = self->sets[entered].outer)
            self->sets[entered].replaced = true;
    }
}

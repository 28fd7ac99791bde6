#include "synthesis/distance.h"

#include <string.h>

static constexpr uint32_t MAX_PASSES = 24;

/* A link by which a block may come, and how many of its parts do. */
typedef struct option {
    uint32_t link, parts;
    uint32_t block;
    uint32_t first_part, next; /* for writing out: `next` chains the options that a link serves */
} option;

/* One rank's choices in one step. */
typedef struct fetch_state {
    const cs_connections *connections;
    const uint16_t *hops; /* between all pairs */
    CUBE_ARRAY(option) options;
    uint32_t *starts; /* where each block's options begin */
    uint32_t blocks;
    double *load, *weight; /* for each link: the time of its parts, and of one part */
    uint32_t *chain, *nearer_links;
} fetch_state;

/* The length of a row of `hops`: an odd number of cache lines, so that a column's cells do not share a cache
 * set. */
static size_t get_row_stride(size_t rank_count)
{
    constexpr size_t CELLS_PER_LINE = 64 / sizeof(uint16_t);
    return ((rank_count + CELLS_PER_LINE - 1) / CELLS_PER_LINE | 1) * CELLS_PER_LINE;
}

/* A breadth-first search from 64 sources at once. A mask has a bit for each source. */
typedef struct batch_search {
    uint64_t *reached, *frontier, *next_frontier; /* a mask for each rank */
    cube_rank *queue, *next_queue;                /* the ranks whose frontier mask is not 0 */
} batch_search;

/* Fills the columns of `hops` from `first_source`, which relies on every channel having a reverse. */
static void search_batch(batch_search search, const cube_channels *channels, cube_rank first_source,
                         uint16_t *hops)
{
    size_t k = channels->vertices;
    size_t count = CUBE_MIN(k - first_source, 64);
    memset(search.reached, 0, k * sizeof *search.reached);
    for (cube_rank i = 0; i < count; i++) {
        search.queue[i] = first_source + i;
        search.reached[first_source + i] = search.frontier[first_source + i] = (uint64_t)1 << i;
    }
    for (uint16_t distance = 0; count; distance++) {
        size_t next_count = 0;
        for (const cube_rank *rank = search.queue; rank < search.queue + count; rank++) {
            uint64_t sources = search.frontier[*rank];
            search.frontier[*rank] = 0;
            for (uint64_t bits = sources; bits; bits &= bits - 1)
                hops[*rank * get_row_stride(k) + first_source + (size_t)__builtin_ctzll(bits)] = distance;
            for (uint32_t c = channels->first[*rank]; c < channels->first[*rank + 1]; c++) {
                cube_rank neighbour = channels->at[c].from;
                uint64_t added = sources & ~search.reached[neighbour];
                if (added && !search.next_frontier[neighbour])
                    search.next_queue[next_count++] = neighbour;
                search.reached[neighbour] |= added;
                search.next_frontier[neighbour] |= added;
            }
        }
        search = (batch_search){search.reached, search.next_frontier, search.frontier, search.next_queue,
                                search.queue};
        count = next_count;
    }
}

static uint16_t *compute_distances(const cs_connections *connections)
{
    size_t k = connections->channels.vertices;
    uint16_t *hops = CUBE_NEW(connections->scope, uint16_t, get_row_stride(k) * k);
    uint64_t *masks = CUBE_NEW(connections->scope, uint64_t, 3 * k);
    cube_rank *queues = CUBE_NEW(connections->scope, cube_rank, 2 * k);
    for (cube_rank source = 0; source < k; source += 64)
        search_batch((batch_search){masks, masks + k, masks + 2 * k, queues, queues + k},
                     &connections->channels, source, hops);
    cube_release(connections->scope, masks);
    cube_release(connections->scope, queues);
    return hops;
}

static void list_options(fetch_state *self, cube_rank rank, const cube_rank *sources, uint32_t distance)
{
    const cs_connections *connections = self->connections;
    const cube_channel *links = connections->channels.at + connections->channels.first[rank];
    uint32_t degree = connections->channels.first[rank + 1] - connections->channels.first[rank];
    size_t stride = get_row_stride(connections->channels.vertices);
    uint32_t *nearer_links = self->nearer_links;
    self->options.count = 0;
    for (uint32_t b = 0; b < self->blocks; b++) {
        self->starts[b] = (uint32_t)self->options.count;
        if (distance == 1) { /* the blocks are the neighbours' own */
            *CUBE_APPEND(connections->scope, self->options) = (option){.link = b, .block = links[b].from};
            continue;
        }
        /* Distances are symmetric, and the neighbours' rows stay in the cache. The loop has no branch. */
        const uint16_t *to_source = self->hops + sources[b];
        uint32_t count = 0;
        for (uint32_t link = 0; link < degree; link++) {
            nearer_links[count] = link;
            count += to_source[links[link].from * stride] == distance - 1;
        }
        for (uint32_t i = 0; i < count; i++)
            *CUBE_APPEND(connections->scope, self->options) =
                (option){.link = nearer_links[i], .block = sources[b]};
    }
    self->starts[self->blocks] = (uint32_t)self->options.count;
}

/* The option whose link would be done soonest with `parts` more. */
static option *find_lightest_option(const fetch_state *self, uint32_t block, uint32_t parts)
{
    option *best = nullptr;
    double min_load = 0;
    for (option *at = self->options.at + self->starts[block]; at < self->options.at + self->starts[block + 1];
         at++) {
        double load = self->load[at->link] + parts * self->weight[at->link];
        best = !best || load < min_load ? at : best;
        min_load = best == at ? load : min_load;
    }
    return best;
}

/* Moves a block's parts from its heavier links to its lightest, as long as that levels them. */
static bool level_block(fetch_state *self, uint32_t block)
{
    bool moved = false;
    option *to = find_lightest_option(self, block, 1);
    for (option *from = self->options.at + self->starts[block];
         from < self->options.at + self->starts[block + 1]; from++) {
        double gap = self->load[from->link] - self->load[to->link];
        if (!from->parts || gap <= self->weight[to->link] * (1 + 1e-9))
            continue;
        double even = gap / (self->weight[from->link] + self->weight[to->link]);
        uint32_t parts = even >= from->parts ? from->parts : even < 1 ? 1 : (uint32_t)even;
        from->parts -= parts;
        to->parts += parts;
        self->load[from->link] -= parts * self->weight[from->link];
        self->load[to->link] += parts * self->weight[to->link];
        moved = true;
    }
    return moved;
}

static void distribute_parts(fetch_state *self, uint32_t parts)
{
    for (uint32_t b = 0; b < self->blocks; b++) {
        option *chosen = find_lightest_option(self, b, parts);
        chosen->parts = parts;
        self->load[chosen->link] += parts * self->weight[chosen->link];
    }
    bool moved = true;
    for (uint32_t pass = 0; moved && pass < MAX_PASSES; pass++) {
        moved = false;
        for (uint32_t b = 0; b < self->blocks; b++)
            moved |= level_block(self, b);
    }
}

static void append_transfers(fetch_state *self, cs_candidate *candidate, cube_rank rank, uint32_t step)
{
    const cs_connections *connections = self->connections;
    option *options = self->options.at;
    for (uint32_t i = 0; i < self->options.count; i++) {
        options[i].first_part = i && options[i - 1].block == options[i].block
                                    ? options[i - 1].first_part + options[i - 1].parts
                                    : 0;
        if (options[i].parts) {
            options[i].next = self->chain[options[i].link];
            self->chain[options[i].link] = i + 1;
        }
    }
    for (uint32_t link = 0; link < connections->channels.first[rank + 1] - connections->channels.first[rank];
         link++) {
        for (uint32_t i = self->chain[link]; i; i = options[i - 1].next)
            cs_add_piece(candidate, step, connections->channels.first[rank] + link,
                         (cs_piece){options[i - 1].block, (uint16_t)options[i - 1].first_part,
                                    (uint16_t)options[i - 1].parts});
        self->chain[link] = 0;
        self->load[link] = 0;
    }
}

/* Sorts the ranks by their distance from one of them. `ends[t]` becomes the end of those t hops away. */
static void sort_by_distance(const uint16_t *hops, cube_rank k, cube_rank *sorted, uint32_t *ends)
{
    memset(ends, 0, ((size_t)k + 1) * sizeof *ends);
    for (cube_rank rank = 0; rank < k; rank++)
        ends[hops[rank] + 1]++;
    for (cube_rank t = 1; t <= k; t++)
        ends[t] += ends[t - 1];
    for (cube_rank rank = 0; rank < k; rank++)
        sorted[ends[hops[rank]]++] = rank;
}

cs_candidate cs_build_by_distance(const cs_connections *connections, uint32_t parts)
{
    cube_scope *scope = connections->scope;
    cube_rank k = connections->channels.vertices;
    uint16_t *hops = compute_distances(connections);
    fetch_state self = {
        .connections = connections, .hops = hops, .starts = CUBE_NEW(scope, uint32_t, (size_t)k + 1)};
    self.options.at = cube_grow(scope, nullptr, &self.options.capacity, k, sizeof(option));
    self.load = CUBE_NEW(scope, double, connections->degree);
    self.weight = CUBE_NEW(scope, double, connections->degree);
    self.chain = CUBE_NEW(scope, uint32_t, connections->degree);
    self.nearer_links = CUBE_NEW(scope, uint32_t, connections->degree);
    cube_rank *sorted = CUBE_NEW(scope, cube_rank, k);
    uint32_t *ends = CUBE_NEW(scope, uint32_t, (size_t)k + 1);
    cs_candidate candidate = {.connections = connections, .parts = parts};
    for (cube_rank rank = 0; rank < k; rank++) {
        cube_poll(scope, 0);
        for (uint32_t a = connections->channels.first[rank]; a < connections->channels.first[rank + 1]; a++)
            self.weight[a - connections->channels.first[rank]] =
                connections->timings[a].whole.mu > 0 ? connections->timings[a].whole.mu : 1e-150;
        sort_by_distance(hops + rank * get_row_stride(k), k, sorted, ends);
        for (uint32_t t = 1; ends[t - 1] < k; t++) {
            self.blocks = ends[t] - ends[t - 1];
            list_options(&self, rank, sorted + ends[t - 1], t);
            distribute_parts(&self, parts);
            append_transfers(&self, &candidate, rank, t - 1);
        }
    }
    cube_release(scope, hops);
    return candidate;
}

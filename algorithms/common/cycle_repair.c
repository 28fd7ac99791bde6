/* The search uses Pósa rotations. A long edge (end, anchor) is removed, which leaves a path. Joining `end` to
 * one of its neighbours and reversing the part between them gives a path with another end, and adds no long
 * edge. */
#include "common/cycle_repair.h"
#include "util/random.h"

#include <cubesim/network.h>

static constexpr uint32_t LONG_EDGE_PENALTY = 16;
/* Limits on rotations: for an edge of more than two hops, for one of two, and in total for each rank. */
static constexpr uint32_t LONG_EDGE_ROTATIONS = 512;
static constexpr uint32_t SHORT_EDGE_ROTATIONS = 32;
static constexpr uint32_t ROTATIONS_PER_RANK = 128;

typedef struct search {
    const cube_job *job;
    cube_rank *cycle;
    uint32_t *positions; /* the inverse of `cycle` */
    cube_node *neighbours;
    cs_random *random;
    uint64_t remaining_rotations;
} search;

static uint32_t get_edge_penalty(const cube_job *job, cube_rank from, cube_rank to)
{
    uint32_t hops = cube_hops(job, from, to);
    if (hops == 2) /* the node in between may be down */
        hops = cube_route_between(job, from, to).hops;
    return hops > 2 ? LONG_EDGE_PENALTY + hops : hops == 2;
}

uint64_t cs_get_cycle_penalty(const cube_job *job, const cube_rank *cycle)
{
    uint64_t penalty = 0;
    for (cube_rank i = 0; i < job->goal.ranks; i++)
        penalty += get_edge_penalty(job, cycle[i], cycle[cube_wrap(i, 1, job->goal.ranks)]);
    return penalty;
}

/* Reverses a range of positions, which may wrap round. */
static void reverse_range(search *self, cube_range range)
{
    cube_rank k = self->job->goal.ranks;
    for (uint32_t i = 0; i < range.count / 2; i++) {
        uint32_t low = cube_wrap(range.first, i, k);
        uint32_t high = cube_wrap(range.first, range.count - 1 - i, k);
        cube_rank rank = self->cycle[low];
        self->cycle[low] = self->cycle[high];
        self->cycle[high] = rank;
        self->positions[self->cycle[low]] = low;
        self->positions[rank] = high;
    }
}

/* A reversal that moves another rank to one end of the edge, and the penalty of the other edge that it
 * removes. */
typedef struct rotation {
    cube_range range;
    uint32_t removed_penalty;
} rotation;

/* Chooses a rotation at one end of the edge from `position` to the next: mostly the one that brings the ends
 * closest, and otherwise any. Its range is empty if there is none. */
static rotation choose_rotation(search *self, uint32_t position, bool moves_first)
{
    const cube_job *job = self->job;
    cube_rank k = job->goal.ranks;
    uint32_t next = cube_wrap(position, 1, k);
    cube_rank end = self->cycle[moves_first ? position : next];
    cube_rank anchor = self->cycle[moves_first ? next : position];
    bool is_greedy = cs_draw_below(self->random, 3) > 0;
    rotation best = {};
    int64_t min_score = INT64_MAX;
    uint32_t count = cube_vertex_neighbours(job, cube_node_of(job, end), self->neighbours);
    for (uint32_t i = 0; i < count; i++) {
        cube_rank pivot = cube_rank_at(job, self->neighbours[i]);
        if (pivot == CUBE_NONE)
            continue;
        uint32_t at = self->positions[pivot];
        uint32_t new_end = cube_wrap(at, moves_first ? 1 : k - 1, k);
        cube_range range = moves_first ? (cube_range){new_end, cube_wrap(position, k - at, k)}
                                       : (cube_range){next, cube_wrap(at, k - next, k)};
        if (range.count < 2)
            continue;
        uint32_t removed_penalty = get_edge_penalty(job, pivot, self->cycle[new_end]);
        int64_t distance = (int64_t)cube_hops(job, self->cycle[new_end], anchor) - removed_penalty;
        int64_t score = (is_greedy ? distance * 256 : 0) + cs_draw_below(self->random, 256);
        if (score < min_score) {
            min_score = score;
            best = (rotation){range, removed_penalty};
        }
    }
    return best;
}

/* Rotates until the edge from `position` takes one hop or `max_rotations` are spent, and then undoes the
 * rotations after the best cycle found. */
static void repair_edge(search *self, uint32_t position, uint32_t max_rotations)
{
    uint32_t next = cube_wrap(position, 1, self->job->goal.ranks);
    cube_range history[LONG_EDGE_ROTATIONS];
    uint32_t count = 0;
    uint32_t best_count = 0;
    int64_t penalty = get_edge_penalty(self->job, self->cycle[position], self->cycle[next]);
    int64_t min_total = penalty;
    int64_t removed = 0;
    for (uint32_t i = 0; i < max_rotations && penalty && self->remaining_rotations; i++) {
        self->remaining_rotations--;
        rotation chosen = choose_rotation(self, position, cs_draw_below(self->random, 2));
        if (!chosen.range.count)
            continue;
        reverse_range(self, history[count++] = chosen.range);
        removed += chosen.removed_penalty;
        penalty = get_edge_penalty(self->job, self->cycle[position], self->cycle[next]);
        if (penalty - removed < min_total) {
            min_total = penalty - removed;
            best_count = count;
        }
    }
    while (count > best_count)
        reverse_range(self, history[--count]);
}

/* Repairs the edges whose penalty is at least `min_penalty`. */
static void repair_edges(search *self, uint32_t min_penalty, uint32_t max_rotations)
{
    cube_rank k = self->job->goal.ranks;
    for (uint32_t i = 0; i < k && self->remaining_rotations; i++) {
        if (get_edge_penalty(self->job, self->cycle[i], self->cycle[cube_wrap(i, 1, k)]) < min_penalty)
            continue;
        repair_edge(self, i, max_rotations);
        cube_poll(self->job->scope, 0);
    }
}

void cs_repair_cycle(const cube_job *job, cube_rank *cycle)
{
    cube_rank k = job->goal.ranks;
    search self = {
        .job = job,
        .cycle = cycle,
        .positions = CUBE_NEW(job->scope, uint32_t, k),
        .neighbours = CUBE_NEW(job->scope, cube_node, cube_most_neighbours(job->graph)),
        .random = cs_create_random(job->scope, 0, "cycle"),
        .remaining_rotations = (uint64_t)ROTATIONS_PER_RANK * k,
    };
    for (uint32_t i = 0; i < k; i++)
        self.positions[cycle[i]] = i;
    /* A reversal may move a long edge behind the scan, so there are several scans. */
    for (int scan = 0; scan < 4; scan++)
        repair_edges(&self, LONG_EDGE_PENALTY, LONG_EDGE_ROTATIONS);
    repair_edges(&self, 1, SHORT_EDGE_ROTATIONS);
    cube_release(job->scope, self.neighbours);
    cube_release(job->scope, self.positions);
}

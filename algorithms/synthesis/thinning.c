#include "synthesis/thinning.h"

#include <cubesim/network.h>
#include <stdlib.h>

/* A set of so many peers is kept whole, except in rings. Among many ranks, larger sets are thinned more. */
static constexpr uint32_t SMALL_SET = 8;
static constexpr uint32_t MANY_RANKS = 64;

/* A rank that another is joined to. Those of a set share the first link and, except in rings, the number of
 * hops. */
typedef struct peer {
    uint64_t set;
    uint32_t offset; /* its position minus the other's, cyclically */
    cube_rank rank;
} peer;

static int compare_peers(const void *left, const void *right)
{
    const peer *a = left;
    const peer *b = right;
    return a->set != b->set ? CUBE_COMPARE(a->set, b->set) : CUBE_COMPARE(a->offset, b->offset);
}

static bool is_power(uint32_t number, uint32_t base)
{
    while (number % base == 0)
        number /= base;
    return number == 1;
}

/* Each rank's position, from 1, on a tour that always goes on to the nearest new rank. On a tree of switches
 * that takes each link once in each direction, however the ranks are numbered. */
static uint32_t *build_tour(const cube_job *job)
{
    uint32_t *positions = CUBE_NEW(job->scope, uint32_t, job->goal.ranks);
    for (cube_rank rank = 0, visited = 0, lowest = 0; (positions[rank] = ++visited) < job->goal.ranks;) {
        cube_poll(job->scope, 0);
        uint32_t count = 0;
        const cube_rank *next = cube_joined_ranks(job, rank, &count);
        for (; count && positions[*next]; count--)
            next++;
        while (positions[lowest])
            lowest++;
        rank = count ? *next : lowest;
    }
    return positions;
}

bool *cs_choose_pairs(const cube_job *job, bool rings)
{
    size_t k = job->goal.ranks;
    bool *kept = CUBE_NEW(job->scope, bool, (k * k));
    peer *peers = CUBE_NEW(job->scope, peer, k);
    const uint32_t *positions = rings && job->graph->degree == 1 ? build_tour(job) : nullptr;
    for (cube_rank rank = 0; rank < k; rank++) {
        cube_poll(job->scope, 0);
        uint32_t count = 0;
        const cube_rank *joined = cube_joined_ranks(job, rank, &count);
        for (uint32_t i = 0; i < count; i++)
            peers[i].rank = joined[i];
        for (peer *other = peers; other < peers + count; other++) {
            cube_route route = cube_route_between(job, rank, other->rank);
            other->set = (uint64_t)(rings ? 0 : route.hops) << 32 | route.links[0].to;
            other->offset = (uint32_t)((positions ? k + positions[other->rank] - positions[rank]
                                                  : k + other->rank - rank) %
                                       k);
        }
        qsort(peers, count, sizeof *peers, compare_peers);
        for (uint32_t i = 0, first = 0; i < count; i++) {
            first = peers[i].set == peers[first].set ? first : i;
            bool is_small = first + SMALL_SET >= count || peers[first + SMALL_SET].set != peers[i].set;
            if (rings ? i == first : is_small || is_power(i - first + 1, k > MANY_RANKS ? 4 : 2))
                kept[rank * k + peers[i].rank] = true;
        }
    }
    return kept;
}

/* The links that limit a collective on large blocks. docs/optimal.md gives the proofs. */
#ifndef CS_CUT_H
#define CS_CUT_H

#include <cubesim/balance.h>

/* The rate used for a link whose time per block is 0. */
constexpr double CS_INFINITE_RATE = 1e100;

typedef struct cs_bottleneck {
    double time; /* a lower bound */
    /* A cut: `blocks` blocks must enter the vertices marked `inside`. */
    double blocks;
    bool *inside;
    /* Or, if this is not nullptr, a length for each link: the blocks' distances take `time` to cover. */
    double *lengths;
} cs_bottleneck;

/* In these networks, channel c is link c, and each link has a reverse link of equal rate. */

static inline double cs_get_link_rate(const cube_channels *network, uint32_t link)
{
    return network->block_time[link] > 0 ? 1 / network->block_time[link] : CS_INFINITE_RATE;
}

uint32_t *cs_find_reverse_links(cube_scope *scope, const cube_channels *network);

/* The time that `blocks` take to enter a set of vertices; 0 if no link leads there. */
double cs_get_cut_time(const cube_channels *network, const bool *inside, double blocks);

/* The tightest cut, when vertex v starts with `blocks[v]` and each of the `sinks` must get them all. */
cs_bottleneck cs_find_tightest_cut(cube_scope *scope, const cube_channels *network, const uint32_t *blocks,
                                   uint32_t *sinks, uint32_t sink_count);

#endif

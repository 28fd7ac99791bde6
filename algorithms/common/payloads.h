/* Payloads and steps that several cube algorithms share. */
#ifndef CS_PAYLOADS_H
#define CS_PAYLOADS_H

#include <cubesim/algorithm.h>

/* The blocks of the ranks that agree with `rank` from dimension d up. */
static inline cube_data cs_get_subcube_blocks(cube_step *step, const cube_shape *shape, cube_rank rank,
                                              uint32_t d)
{
    return cube_blocks(step, rank - cube_below(shape, rank, d), shape->stride[d]);
}

/* One more than the dimension of a rank's highest digit that is not 0. */
static inline uint32_t cs_count_significant_digits(const cube_shape *shape, cube_rank rank)
{
    uint32_t used = shape->dimensions;
    while (used > 0 && rank < shape->stride[used - 1])
        used--;
    return used;
}

/* Walks a rank's neighbours in one dimension, in the order of its digit plus 1, plus 2, ... */
typedef struct cs_peers {
    cube_rank rank;
    uint32_t digit, left, radix, stride;
} cs_peers;

static inline cs_peers cs_get_peers(const cube_shape *shape, cube_rank rank, uint32_t d)
{
    return (cs_peers){rank, cube_digit(shape, rank, d), shape->radix[d] - 1, shape->radix[d],
                      shape->stride[d]};
}

static inline bool cs_next_peer(cs_peers *peer)
{
    uint32_t digit = cube_wrap(peer->digit, 1, peer->radix);
    peer->rank += (digit - peer->digit) * peer->stride;
    peer->digit = digit;
    return peer->left-- > 0;
}

/* Spreads from rank 0, one dimension a step from the highest: the one block, or each subcube's own. The
 * plan's `data` is the job's graph. */
static inline void cs_post_recursive_step(const cube_plan *plan, cube_step *step, bool scatter)
{
    const cube_graph *graph = plan->data;
    if (graph->switches) /* the dimensions may then share a node's link */
        cube_wait_for_sends(step);
    const cube_shape *shape = plan->shape;
    uint32_t d = shape->dimensions - 1 - step->index;
    if (cube_below(shape, step->rank, d))
        return;
    cs_peers peer = cs_get_peers(shape, step->rank, d);
    uint32_t count = scatter ? peer.stride : 1;
    if (peer.digit)
        cube_recv(step, step->rank - peer.digit * peer.stride,
                  cube_blocks(step, scatter ? step->rank : 0, count));
    else
        while (cs_next_peer(&peer))
            cube_send(step, peer.rank, cube_blocks(step, scatter ? peer.rank : 0, count));
}

#endif

/* The parameters of the ranks in one run. */
#ifndef CS_RANK_SETUP_H
#define CS_RANK_SETUP_H

#include "engine/observer.h"
#include "engine/transport.h"

/* All that this points to outlives the ranks. */
typedef struct cs_ranks_setup {
    cs_event_queue *queue;
    const cs_clock *clock;
    cs_transport *transport;
    cs_observer *observer; /* may be null */
    const cube_plan *plan;
    /* The plan's ranks, or a period of theirs. A message from s to t then stands for its copies under that
     * shift: it goes to the transport as it is, and rank t % rank_count receives the copy that is for it. */
    cube_rank rank_count;
    const cube_step *step; /* an empty one, for the plan to fill */

    uint64_t buffered_below;        /* sends of fewer packets complete immediately */
    bool ready;                     /* the others start immediately too, and need their receives posted */
    const cs_cost *gamma;           /* null if combining takes no time */
    const uint32_t *stream_of_lane; /* indexed by a rank's own lane number; null if there is one stream */
    const cs_ticks *overheads;      /* per message, indexed by stream; null if all are 0 */
    const cs_ticks *starts;         /* indexed by rank; null if all start at 0 */
    /* For each rank, a number below 2^26: the lowest runs first within an instant, and wins ties at a
     * wildcard receive. Null for the ranks' own numbers. */
    const uint32_t *precedence;
} cs_ranks_setup;

#endif

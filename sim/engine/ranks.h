/* The ranks: each runs its lanes step by step, and their sends are matched with their receives. They know no
 * nodes or links; a transport reports when each message arrives. */
#ifndef CS_RANKS_H
#define CS_RANKS_H

#include "engine/rank_setup.h"

typedef struct cs_ranks_totals {
    uint64_t steps, messages;
    cs_ticks end;           /* of the last lane, or the last arrival */
    double finish_time_sum; /* over the ranks, in ticks */
    double latency_sum;     /* over the one-sided messages, in ticks */
} cs_ranks_totals;

typedef struct cs_ranks cs_ranks;

/* In the queue's scope. Schedules each lane at its rank's start time. */
cs_ranks *cs_create_ranks(const cs_ranks_setup *setup);

/* Handles the transport's arrival notices and send completions. */
void cs_poll_transport(cs_ranks *ranks);

/* cs_poll_transport, and then handles the messages' events that are due. */
void cs_advance_ranks(cs_ranks *ranks);

/* Finishes the steps of the lanes that are due, posts their next steps, and sends their messages. */
void cs_run_due_lanes(cs_ranks *ranks);

/* After an instant's last round: schedules the combines that have become ready, and fails the run if a ready
 * send has no matching receive. */
void cs_end_instant(cs_ranks *ranks);

/* When no event is left: fails the run if a lane has not ended, or a message has not been received. */
void cs_check_completion(cs_ranks *ranks);

cs_ranks_totals cs_get_ranks_totals(const cs_ranks *ranks);

#endif

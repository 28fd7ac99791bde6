/* The lanes of all ranks, numbered one rank after another: what each one's step still waits for. */
#ifndef CS_RANK_LANES_H
#define CS_RANK_LANES_H

#include "engine/event_queue.h"

/* Values of a lane's `pending`. Each operation whose end is not known yet adds 1 to CS_NOTHING_PENDING. */
enum : uint32_t { CS_NOT_STARTED, CS_NOTHING_PENDING };

/* A lane's `finished`, once it has ended. */
constexpr uint32_t CS_ENDED = UINT32_MAX;

typedef struct cs_lane {
    cs_ticks end_time; /* the latest end known among the step's operations */
    uint32_t pending;
    uint32_t finished; /* steps */
} cs_lane;

/* A lane that waits for another to finish `steps` steps: a node of that lane's skew heap. */
typedef struct cs_waiter {
    uint32_t steps, lane, child[2];
} cs_waiter;

/* A lane's additional state, where ranks have several. */
typedef struct cs_lane_info {
    cube_rank rank;
    uint32_t waiters;           /* the root of their heap, or 0 */
    uint32_t min_awaited_steps; /* the heap's minimum, cached as most steps release no waiter */
} cs_lane_info;

/* The combining of a lane's current step, which follows the step's receives. A rank with several lanes
 * combines for one at a time, so the combine is then a pending operation of its own. */
typedef struct cs_combine {
    cs_ticks duration;
    cs_ticks ready_time; /* the latest arrival so far */
    uint32_t pending_receives;
} cs_combine;

typedef struct cs_lanes {
    cs_event_queue *queue;
    cs_lane *at;
    uint32_t count;
    cs_combine *combines; /* indexed by lane; null if combining takes no time */

    /* These are null or empty if every rank has one lane. */
    uint32_t *first;              /* for each rank, and one more */
    cs_lane_info *info;           /* for each lane */
    cs_ticks *combine_free_times; /* indexed by rank; only with `combines` */
    CS_SLAB(cs_waiter) waiters;
    cube_rank active_rank; /* the rank whose lanes are being run, or CUBE_NONE */
    cs_ids completed;      /* those of its lanes whose steps are over, and which need no event for that */
} cs_lanes;

void cs_init_lanes(cs_lanes *lanes, cs_event_queue *queue, const cube_plan *plan, cube_rank rank_count,
                   bool times_combining);

static inline cube_rank cs_get_lane_rank(const cs_lanes *lanes, uint32_t lane)
{
    return lanes->info ? lanes->info[lane].rank : lane;
}

static inline uint32_t cs_get_first_lane(const cs_lanes *lanes, cube_rank rank)
{
    return lanes->first ? lanes->first[rank] : rank;
}

/* Keeps a lane's step open until another lane has finished `steps` steps, or has ended. */
void cs_wait_for_lane(cs_lanes *lanes, uint32_t lane, uint32_t other, uint32_t steps);

/* Whether a waiter is released once this lane has finished `finished` steps. */
CS_INLINE bool cs_is_awaited(const cs_lanes *lanes, uint32_t lane, uint32_t finished)
{
    return lanes->info[lane].waiters && lanes->info[lane].min_awaited_steps <= finished;
}

/* Completes the waits that a lane's progress has met. */
void cs_release_due_waiters(cs_lanes *lanes, uint32_t lane);

CS_INLINE void cs_release_waiters(cs_lanes *lanes, uint32_t lane)
{
    if (cs_is_awaited(lanes, lane, lanes->at[lane].finished))
        cs_release_due_waiters(lanes, lane);
}

/* Functions that take `plain` are compiled twice, which is worth a tenth of a run. A plain run has one lane
 * on each rank, and no observer, cost of combining or recorded messages. */

/* One of a lane's pending operations will end at `time`. */
CS_INLINE void cs_complete_op(cs_lanes *lanes, uint32_t id, cs_ticks time, bool plain)
{
    cs_lane *lane = &lanes->at[id];
    lane->end_time = cs_max_ticks(lane->end_time, time);
    if (--lane->pending != CS_NOTHING_PENDING)
        return;
    if (!plain && lanes->info && lane->end_time == lanes->queue->now &&
        lanes->info[id].rank == lanes->active_rank)
        *CUBE_APPEND(lanes->queue->scope, lanes->completed) = id;
    else
        cs_schedule_wake(lanes->queue, lane->end_time, id);
}

/* The step that a lane is posting combines for `duration` after its `receive_count` receives. */
void cs_post_combine(cs_lanes *lanes, uint32_t lane, cs_ticks duration, uint32_t receive_count);

/* Where ranks have several lanes: one of the receives that a lane's combine needs arrives at `arrival`. */
void cs_add_combine_input(cs_lanes *lanes, uint32_t lane, cs_ticks arrival);

/* Gives a lane's ready combine the next free interval of its rank. Returns the interval's start. */
cs_ticks cs_schedule_combine(cs_lanes *lanes, uint32_t lane);

CS_INLINE void cs_complete_receive(cs_lanes *lanes, uint32_t id, cs_ticks arrival, bool plain)
{
    if (!plain && lanes->combines) {
        if (!lanes->info) /* nothing can delay the combine, so it needs no event */
            arrival += lanes->combines[id].duration;
        else if (lanes->combines[id].duration)
            cs_add_combine_input(lanes, id, arrival);
    }
    cs_complete_op(lanes, id, arrival, plain);
}

#endif

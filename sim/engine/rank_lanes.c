#include "engine/rank_lanes.h"

#include <stdckdint.h>

static void assign_lane_ids(cs_lanes *lanes, cube_scope *scope, const cube_plan *plan, cube_rank rank_count)
{
    uint32_t *first = lanes->first = CUBE_NEW(scope, uint32_t, (size_t)rank_count + 1);
    for (cube_rank rank = 0; rank < rank_count; rank++) {
        uint32_t count = cube_lanes_of(plan, rank);
        if (ckd_add(&first[rank + 1], first[rank], count))
            cs_out_of_memory(scope);
    }
    lanes->count = first[rank_count];
    lanes->info = CUBE_NEW(scope, cs_lane_info, lanes->count);
    for (cube_rank rank = 0; rank < rank_count; rank++)
        for (uint32_t lane = first[rank]; lane < first[rank + 1]; lane++)
            lanes->info[lane].rank = rank;
}

void cs_init_lanes(cs_lanes *lanes, cs_event_queue *queue, const cube_plan *plan, cube_rank rank_count,
                   bool times_combining)
{
    *lanes = (cs_lanes){.queue = queue, .count = rank_count, .active_rank = CUBE_NONE};
    if (plan->lanes_of || plan->lanes != 1)
        assign_lane_ids(lanes, queue->scope, plan, rank_count);
    lanes->at = CUBE_NEW(queue->scope, cs_lane, lanes->count);
    if (times_combining)
        lanes->combines = CUBE_NEW(queue->scope, cs_combine, lanes->count);
    if (times_combining && lanes->info)
        lanes->combine_free_times = CUBE_NEW(queue->scope, cs_ticks, rank_count);
}

/* Makes two heaps the waiters of a lane. */
static void merge_heaps(cs_waiter *waiters, uint32_t a, uint32_t b, cs_lane_info *lane)
{
    uint32_t *link = &lane->waiters;
    while (a && b) {
        uint32_t first = waiters[a].steps <= waiters[b].steps ? a : b;
        b = first == a ? b : a;
        a = waiters[first].child[1];
        waiters[first].child[1] = waiters[first].child[0];
        *link = first;
        link = &waiters[first].child[0];
    }
    *link = a | b;
    lane->min_awaited_steps = lane->waiters ? waiters[lane->waiters].steps : 0;
}

void cs_wait_for_lane(cs_lanes *lanes, uint32_t lane, uint32_t other, uint32_t steps)
{
    if (lanes->at[other].finished >= steps)
        return;
    uint32_t waiter = CS_SLAB_ALLOCATE(lanes->queue->scope, lanes->waiters);
    lanes->waiters.at[waiter] = (cs_waiter){steps, lane, {0, 0}};
    merge_heaps(lanes->waiters.at, lanes->info[other].waiters, waiter, &lanes->info[other]);
    lanes->at[lane].pending++;
}

void cs_release_due_waiters(cs_lanes *lanes, uint32_t lane)
{
    cs_waiter *waiters = lanes->waiters.at;
    while (cs_is_awaited(lanes, lane, lanes->at[lane].finished)) {
        uint32_t first = lanes->info[lane].waiters;
        merge_heaps(waiters, waiters[first].child[0], waiters[first].child[1], &lanes->info[lane]);
        CS_SLAB_FREE(lanes->queue->scope, lanes->waiters, first);
        cs_complete_op(lanes, waiters[first].lane, lanes->queue->now, false);
    }
}

/* An event for the current instant would add a round to it, so such a lane is made due directly. */
static void mark_combine_ready(cs_event_queue *queue, uint32_t lane, cs_ticks time)
{
    if (time == queue->now)
        *CUBE_APPEND(queue->scope, queue->due[CS_COMBINE_READY]) = lane;
    else
        cs_push_event(queue, (cs_event){time, CS_COMBINE_READY, lane});
}

void cs_post_combine(cs_lanes *lanes, uint32_t id, cs_ticks duration, uint32_t receive_count)
{
    cs_lane *lane = &lanes->at[id];
    cs_ticks now = lanes->queue->now;
    lanes->combines[id] = (cs_combine){duration, now, receive_count};
    if (!lanes->info) {
        lane->end_time = cs_max_ticks(lane->end_time, now + duration);
    } else if (duration) {
        lane->pending++;
        if (!receive_count)
            mark_combine_ready(lanes->queue, id, now);
    }
}

void cs_add_combine_input(cs_lanes *lanes, uint32_t lane, cs_ticks arrival)
{
    cs_combine *combine = &lanes->combines[lane];
    combine->ready_time = cs_max_ticks(combine->ready_time, arrival);
    if (!--combine->pending_receives)
        mark_combine_ready(lanes->queue, lane, combine->ready_time);
}

cs_ticks cs_schedule_combine(cs_lanes *lanes, uint32_t lane)
{
    cs_ticks *free_time = &lanes->combine_free_times[lanes->info[lane].rank];
    cs_ticks start = cs_max_ticks(*free_time, lanes->queue->now);
    *free_time = cs_check_ticks(lanes->queue, start + lanes->combines[lane].duration);
    cs_complete_op(lanes, lane, *free_time, false);
    return start;
}

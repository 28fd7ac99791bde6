/* Running the lanes: within a round, rank after rank, and a rank's lowest lane first. */
#include "engine/ranks.h"
#include "engine/plan_errors.h"
#include "engine/rank_diagnosis.h"
#include "engine/rank_posting.h"
#include "util/map.h"

#include <stdckdint.h>

/* Above this many lanes their state exceeds the cache, and is prefetched PREFETCH_DISTANCE lanes ahead. */
constexpr unsigned CACHED_LANES = 1 << 12;
constexpr unsigned PREFETCH_DISTANCE = 8;

/* A step of at least this many operations prefetches for its receives. */
constexpr unsigned LARGE_STEP_OPS = 32;

struct cs_ranks {
    cs_posting posting;
    cube_step step;
    cs_ticks *processors;    /* when each is free */
    cs_keyed_array runnable; /* a heap of the active rank's lanes */
    uint32_t lanes_ended;
    uint64_t steps;
    cs_ticks end;
    cs_ticks *finish_times; /* of each rank so far; null if every rank has one lane */
    double finish_time_sum;
};

static void start_lanes(cs_lanes *lanes, const cs_ticks *starts)
{
    cs_event_queue *queue = lanes->queue;
    cs_ids *due = &queue->due[CS_WAKE];
    due->at = cube_grow(queue->scope, due->at, &due->capacity, lanes->count, sizeof *due->at);
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        cs_ticks start = starts ? starts[cs_get_lane_rank(lanes, lane)] : 0;
        if (start)
            cs_schedule_wake(queue, start, lane);
        else
            due->at[due->count++] = lane;
    }
}

/* Tells the queue what a lane reads when it wakes. Repeated, as the inbox moves when it grows. */
static void update_prefetch_hints(const cs_messages *messages)
{
    const cs_ranks_setup *setup = &messages->setup;
    const cs_lanes *lanes = &messages->lanes;
    cube_hint *hint = setup->queue->hints;
    *hint++ = CUBE_HINT(lanes->at);
    *hint++ = setup->observer ? setup->observer->lane_data : (cube_hint){};
    if (lanes->info) {
        *hint = CUBE_HINT(lanes->info);
    } else { /* a lane's number is its rank's */
        *hint++ = CUBE_HINT(messages->inbox.items.at);
        *hint++ = setup->transport->rank_data;
        *hint = setup->plan->rank_data;
    }
}

cs_ranks *cs_create_ranks(const cs_ranks_setup *setup)
{
    cube_scope *scope = setup->queue->scope;
    const cube_plan *plan = setup->plan;
    cs_ranks *self = CUBE_NEW(scope, cs_ranks, 1);
    cs_lanes *lanes = &self->posting.messages.lanes;
    cs_init_posting(&self->posting, setup);
    self->step = *setup->step;
    self->step.ops.at = cube_grow(scope, nullptr, &self->step.ops.capacity, 1, sizeof(cube_op));
    if (plan->processors)
        self->processors = CUBE_NEW(scope, cs_ticks, plan->processors);
    if (lanes->info)
        self->finish_times = CUBE_NEW(scope, cs_ticks, setup->rank_count);
    if (plan->start)
        plan->start(plan);
    if (setup->observer)
        setup->observer->begin(setup->observer, scope, setup->clock, lanes->count, &self->step);
    setup->queue->has_hints = lanes->count > CACHED_LANES;
    start_lanes(lanes, setup->starts);
    return self;
}

static void wait_for_lane(cs_lanes *lanes, uint32_t id, cube_rank rank, const cube_op *op)
{
    if (!lanes->first || op->peer >= lanes->first[rank + 1] - lanes->first[rank])
        cube_fail(lanes->queue->scope, CUBE_ERROR,
                  "rank %u waits for its lane %u, but has no such other lane", rank, op->peer);
    cs_wait_for_lane(lanes, id, lanes->first[rank] + op->peer, op->tag);
}

static cs_ticks get_compute_ticks(const cs_ranks *self, double time)
{
    if (!(time >= 0))
        cube_fail(self->step.scope, CUBE_ERROR,
                  "rank %u computes for %g, which is not a duration of at least 0", self->step.rank, time);
    return cs_convert_time(self->posting.messages.setup.clock, time);
}

static void reserve_processor(cs_ranks *self, cs_lane *lane, const cube_op *op)
{
    const cs_ranks_setup *setup = &self->posting.messages.setup;
    if (op->peer >= setup->plan->processors)
        cube_fail(self->step.scope, CUBE_ERROR, "rank %u takes a turn on processor %u, which the plan lacks",
                  self->step.rank, op->peer);
    cs_ticks start = cs_max_ticks(setup->queue->now, self->processors[op->peer]);
    lane->end_time = cs_max_ticks(lane->end_time, start);
    self->processors[op->peer] =
        cs_check_ticks(setup->queue, start + get_compute_ticks(self, self->step.turn));
}

static void post_combine(cs_messages *messages, uint32_t id, const cube_step *step)
{
    uint64_t packets = 0;
    uint32_t receive_count = 0;
    for (const cube_op *op = step->ops.at; op < step->ops.at + step->ops.count; op++) {
        receive_count += cube_is_receive(op->kind);
        if (cube_combines(op->kind) && ckd_add(&packets, packets, op->data.packets))
            cube_fail(step->scope, CUBE_ERROR, "rank %u combines 2^64 or more packets in one step",
                      step->rank);
    }
    cs_post_combine(&messages->lanes, id, cs_get_duration(messages->setup.gamma, packets), receive_count);
}

CS_INLINE void post_op(cs_ranks *self, uint32_t id, cube_rank rank, const cube_op *op, bool waits_for_send,
                       bool plain)
{
    cs_messages *messages = &self->posting.messages;
    const cube_plan *plan = messages->setup.plan;
    if (CS_RARELY(!cube_is_message(op->kind))) {
        if (op->kind == CUBE_WAIT)
            wait_for_lane(&messages->lanes, id, rank, op);
        else if (op->kind == CUBE_TURN)
            reserve_processor(self, &messages->lanes.at[id], op);
        return;
    }
    if (CS_RARELY(op->peer >= messages->inbox.ranks) && op->peer >= plan->ranks &&
        (op->peer != CUBE_ANY || op->kind == CUBE_SEND || !plan->any_source))
        cs_fail_invalid_peer(&self->step, op, plan->ranks);
    if (op->kind == CUBE_SEND)
        cs_post_send(&self->posting, id, rank, op, waits_for_send, plain);
    else
        cs_post_receive(&self->posting, id, rank, op, plain);
}

static void post_ops_generic(cs_ranks *self, uint32_t id, cube_rank rank)
{
    const cube_op *ops = self->step.ops.at;
    for (size_t i = 0, count = self->step.ops.count; i < count; i++) {
        if (i % CS_BATCH_SIZE == 0)
            cs_prefetch_receives(&self->posting.messages.inbox, rank, ops + i,
                                 CUBE_MIN(count - i, CS_BATCH_SIZE));
        post_op(self, id, rank, &ops[i], self->step.waits_for_sends, false);
    }
}

static void end_lane(cs_ranks *self, uint32_t id, uint32_t own_lane)
{
    cs_messages *messages = &self->posting.messages;
    cs_observer *observer = messages->setup.observer;
    messages->lanes.at[id].finished = CS_ENDED;
    self->lanes_ended++;
    if (observer && observer->ended)
        observer->ended(observer, own_lane);
    self->end = messages->setup.queue->now;
    self->finish_time_sum += (double)self->end;
    if (messages->lanes.info) {
        cs_ticks *finish_time = &self->finish_times[messages->lanes.info[id].rank];
        self->finish_time_sum -= (double)*finish_time;
        *finish_time = self->end;
        cs_release_waiters(&messages->lanes, id);
    }
}

/* Posts a lane's next step. Returns true if that completes immediately. */
CS_INLINE bool post_step(cs_ranks *self, uint32_t id, cube_rank rank, uint32_t own_lane, bool plain)
{
    cs_messages *messages = &self->posting.messages;
    const cs_ranks_setup *setup = &messages->setup;
    cs_lane *lane = &messages->lanes.at[id];
    cube_step *step = &self->step;
    if (!cube_ask(setup->plan, step, rank, own_lane, lane->finished)) {
        end_lane(self, id, own_lane);
        return false;
    }
    const cs_ticks now = setup->queue->now;
    if (CS_RARELY(++self->steps % 4096 == 0)) {
        double all = (double)messages->lanes.count * setup->plan->steps + 1;
        setup->queue->progress = setup->plan->steps == CUBE_UNTIL_END ? 0 : (double)self->steps / all;
        cs_count_work(setup->queue, 4096);
    }
    if (!plain && setup->observer)
        setup->observer->posted(setup->observer, id, step, now);
    lane->end_time =
        CS_RARELY(cs_real_key(step->compute)) ? now + get_compute_ticks(self, step->compute) : now;
    lane->pending = CS_NOTHING_PENDING + 1; /* keeps the step open while it is being posted */
    if (!plain && setup->gamma)
        post_combine(messages, id, step);
    if (CS_RARELY(step->ops.count >= LARGE_STEP_OPS || step->waits_for_sends))
        post_ops_generic(self, id, rank);
    else
        for (const cube_op *op = step->ops.at, *end = op + step->ops.count; op != end; op++)
            post_op(self, id, rank, op, false, plain);
    bool is_complete = lane->pending == CS_NOTHING_PENDING + 1 && lane->end_time == now;
    if (!is_complete && lane->pending > CS_NOTHING_PENDING + 1)
        lane->pending--;
    else if (!is_complete)
        cs_complete_op(&messages->lanes, id, now, plain);
    if (messages->outbox.count >= CS_BATCH_SIZE)
        cs_flush_outbox(&self->posting);
    return is_complete;
}

CS_INLINE void finish_step(cs_messages *messages, uint32_t id, bool plain)
{
    cs_observer *observer = messages->setup.observer;
    cs_lane *lane = &messages->lanes.at[id];
    if (lane->pending == CS_NOT_STARTED)
        return;
    if (!plain && observer)
        observer->finished(observer, id, messages->setup.queue->now);
    lane->finished++;
}

CS_INLINE void prefetch_observer(const cs_messages *messages, const uint32_t *ids, size_t count)
{
    cs_observer *observer = messages->setup.observer;
    if (observer && observer->prefetch)
        observer->prefetch(observer, ids, count);
}

CS_INLINE void run_single_lanes(cs_ranks *self, const cs_ids *due, bool prefetch, bool plain)
{
    cs_messages *messages = &self->posting.messages;
    const uint32_t *ids = due->at;
    for (size_t i = 0, count = due->count; i < count; i++) {
        uint32_t id = ids[i];
        if (!plain && i % CS_BATCH_SIZE == 0)
            prefetch_observer(messages, ids + i, CUBE_MIN(count - i, CS_BATCH_SIZE));
        if (prefetch && i + PREFETCH_DISTANCE < count)
            cs_prefetch_lane(messages->setup.queue, ids[i + PREFETCH_DISTANCE]);
        do
            finish_step(messages, id, plain);
        while (post_step(self, id, id, 0, plain));
    }
}

/* All complete steps finish before any lane posts, and the lowest lane posts first, so operations that become
 * ready together start in lane order. `ready` lists runnable lanes in ascending order. */
static void run_rank(cs_ranks *self, cube_rank rank, const uint32_t *ready, size_t count)
{
    cs_messages *messages = &self->posting.messages;
    cs_lanes *lanes = &messages->lanes;
    cs_keyed_array *runnable = &self->runnable;
    for (;;) {
        while (lanes->completed.count) {
            uint32_t id = lanes->completed.at[--lanes->completed.count];
            finish_step(messages, id, false);
            cs_release_waiters(lanes, id);
            cs_heap_push(messages->scope, runnable, (cs_keyed){id, 0});
        }
        if (!count && !runnable->count)
            return;
        bool in_inbox = count && (!runnable->count || *ready < runnable->at[0].key);
        uint32_t id = in_inbox ? *ready++ : (uint32_t)cs_heap_pop(runnable).key;
        count -= in_inbox;
        while (post_step(self, id, rank, id - lanes->first[rank], false)) {
            if (lanes->completed.count ||
                cs_is_awaited(lanes, id, lanes->at[id].finished + 1)) { /* it may no longer be the lowest */
                *CUBE_APPEND(messages->scope, lanes->completed) = id;
                break;
            }
            finish_step(messages, id, false);
        }
    }
}

/* One pass for each level of indirection, so that the cache misses of a batch overlap. */
static void prefetch_lanes(const cs_messages *messages, const uint32_t *ids, size_t count)
{
    const cs_lanes *lanes = &messages->lanes;
    for (size_t i = 0; i < count; i++)
        cs_prefetch_lane(lanes->queue, ids[i]);
    for (size_t i = 0; i < count; i++) {
        const cs_lane_info *info = &lanes->info[ids[i]];
        __builtin_prefetch(&lanes->waiters.at[info->waiters]);
        __builtin_prefetch(&messages->inbox.items.at[info->rank]);
    }
    prefetch_observer(messages, ids, count);
}

static void run_several_lanes(cs_ranks *self, const cs_ids *due, bool prefetch)
{
    cs_messages *messages = &self->posting.messages;
    cs_lanes *lanes = &messages->lanes;
    for (size_t begin = 0, end = 0; begin < due->count; begin = end) {
        cube_rank rank = lanes->active_rank = lanes->info[due->at[begin]].rank;
        for (; end < due->count && lanes->info[due->at[end]].rank == rank; end++) {
            if (prefetch && end % CS_BATCH_SIZE == 0)
                prefetch_lanes(messages, due->at + end, CUBE_MIN(due->count - end, CS_BATCH_SIZE));
            finish_step(messages, due->at[end], false);
            cs_release_waiters(lanes, due->at[end]);
        }
        run_rank(self, rank, due->at + begin, end - begin);
    }
    lanes->active_rank = CUBE_NONE;
}

static uint64_t get_lane_order_key(const void *context, uint32_t id)
{
    const cs_messages *messages = context;
    return cs_pair(messages->setup.precedence[cs_get_lane_rank(&messages->lanes, id)], id);
}

void cs_run_due_lanes(cs_ranks *self)
{
    cs_messages *messages = &self->posting.messages;
    cs_lanes *lanes = &messages->lanes;
    cs_event_queue *queue = lanes->queue;
    cs_ids *due = &queue->due[CS_WAKE];
    if (messages->setup.precedence)
        cs_sort_ids_by_key(&self->posting.sorter, due, get_lane_order_key, messages);
    else if (due->count > 1)
        cs_sort_ids(&self->posting.sorter, due, lanes->count - 1);
    /* The processor itself prefetches where most of the lanes wake together. */
    bool prefetch = queue->has_hints && (lanes->info || due->count < lanes->count / 4);
    if (lanes->info)
        run_several_lanes(self, due, prefetch);
    else if (messages->plain && !prefetch)
        run_single_lanes(self, due, false, true);
    else
        run_single_lanes(self, due, prefetch, false);
    due->count = 0;
    if (messages->outbox.count)
        cs_flush_outbox(&self->posting);
    if (queue->has_hints)
        update_prefetch_hints(messages);
}

void cs_poll_transport(cs_ranks *self)
{
    const cs_transport *transport = self->posting.messages.setup.transport;
    if (transport->arrivals.count || transport->send_completions.count)
        cs_handle_notices(&self->posting);
}

void cs_advance_ranks(cs_ranks *self)
{
    cs_poll_transport(self);
    /* The round's arrivals are put in order together, so this waits until no more of them are to come. */
    if (self->posting.messages.recorded && !cs_has_current_events(self->posting.messages.setup.queue))
        cs_handle_message_events(&self->posting);
}

/* Combines that become ready in the same instant run in the order of their lanes. */
static void schedule_combines(cs_ranks *self, cs_ids *ready)
{
    cs_messages *messages = &self->posting.messages;
    cs_observer *observer = messages->setup.observer;
    cs_sort_ids(&self->posting.sorter, ready, messages->lanes.count - 1);
    for (size_t i = 0; i < ready->count; i++) {
        cs_ticks start = cs_schedule_combine(&messages->lanes, ready->at[i]);
        if (observer && observer->scheduled_combine)
            observer->scheduled_combine(observer, ready->at[i], start);
    }
    ready->count = 0;
}

void cs_end_instant(cs_ranks *self)
{
    cs_ids *ready = &self->posting.messages.setup.queue->due[CS_COMBINE_READY];
    if (ready->count)
        schedule_combines(self, ready);
    if (self->posting.messages.unmatched_ready_sends)
        cs_report_unreceived(&self->posting.messages);
}

void cs_check_completion(cs_ranks *self)
{
    const cs_messages *messages = &self->posting.messages;
    if (self->lanes_ended < messages->lanes.count)
        cs_report_deadlock(messages);
    if (messages->sends > messages->receives)
        cs_report_unreceived(messages);
}

cs_ranks_totals cs_get_ranks_totals(const cs_ranks *self)
{
    const cs_messages *messages = &self->posting.messages;
    return (cs_ranks_totals){self->steps, messages->sends, cs_max_ticks(self->end, messages->last_arrival),
                             self->finish_time_sum, messages->latency_sum};
}

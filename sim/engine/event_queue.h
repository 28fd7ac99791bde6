/* The event queue: a radix heap. An event whose time differs from the present only in its lowest bits is
 * near, and has a bucket for its instant. Any other is stored under the highest base-64 digit that differs.
 * So pushing is constant work, an instant's events come out together, and each event is moved only a few
 * times even if all times differ. Buckets lie in rows of 64, in order of time. */
#ifndef CS_EVENT_QUEUE_H
#define CS_EVENT_QUEUE_H

#include "engine/clock.h"
#include "util/slab.h"

#include <cubesim/plan.h>

typedef enum cs_event_kind : uint32_t {
    CS_WAKE,            /* a lane's step is complete, or its rank starts */
    CS_SEND_READY,      /* a rank has spent its overhead on a message */
    CS_ARRIVAL,         /* a message becomes visible to wildcard receives */
    CS_COMBINE_READY,   /* all receives of a lane's step have arrived, so it can combine */
    CS_TRANSPORT_EVENT, /* the first of four kinds that each transport defines for itself */
    CS_EVENT_KIND_COUNT = CS_TRANSPORT_EVENT + 4
} cs_event_kind;

constexpr unsigned CS_DIGIT_BITS = 6;
constexpr unsigned CS_NEAR_BITS = 11;
constexpr unsigned CS_NEAR_ROWS = 1 << (CS_NEAR_BITS - CS_DIGIT_BITS);
constexpr unsigned CS_ROW_COUNT = CS_NEAR_ROWS + (64 - CS_NEAR_BITS) / CS_DIGIT_BITS + 1;
constexpr size_t CS_CHUNK_EVENTS = 63;
constexpr size_t CS_HINT_COUNT = 5;

typedef struct cs_event {
    cs_ticks time;
    uint32_t kind, subject;
} cs_event;

typedef struct cs_chunk {
    struct cs_chunk *next;
    size_t padding;
    cs_event events[CS_CHUNK_EVENTS];
} cs_chunk;

typedef struct cs_bucket {
    cs_chunk *first, *last; /* all but the last are full */
    size_t count;           /* in the last */
    cs_ticks earliest;
} cs_bucket;

typedef struct cs_event_queue {
    cube_scope *scope;
    cs_ticks now;
    uint64_t filled[CS_ROW_COUNT]; /* a bit for each bucket in use; the others are uninitialised */
    uint64_t filled_rows;          /* and for each row that has any */
    cs_bucket (*buckets)[1 << CS_DIGIT_BITS];
    cs_chunk *spare, *fresh;
    size_t fresh_count, slab_count;
    /* Most lanes wake at one instant. The first such wake is an event, and the others are only listed. */
    cs_ticks common_time; /* -1 for none */
    cs_ids common_wakes;
    /* Arrays with an item for each lane, to be prefetched shortly before it wakes. */
    cube_hint hints[CS_HINT_COUNT];
    bool has_hints;
    cs_ids due[CS_EVENT_KIND_COUNT]; /* the subjects of the events taken, in no set order */
    bool overflowed;                 /* the run needs a coarser clock */
    size_t work;                     /* operations since the last poll */
    double progress;                 /* the share of the run that is done, or 0 if that is unknown */
} cs_event_queue;

void cs_init_event_queue(cs_event_queue *queue, cube_scope *scope);

cs_chunk *cs_allocate_chunk(cs_event_queue *queue);

[[noreturn, gnu::cold]] void cs_report_overflow(cs_event_queue *queue);

/* Returns `time`, or sets `overflowed` and fails the run if it exceeds CS_LAST_TICK. */
CS_INLINE cs_ticks cs_check_ticks(cs_event_queue *queue, cs_ticks time)
{
    if (CS_RARELY(time > CS_LAST_TICK))
        cs_report_overflow(queue);
    return time;
}

/* Counts operations of some nanoseconds each, and periodically polls for cancellation. */
CS_INLINE void cs_count_work(cs_event_queue *queue, size_t operations)
{
    queue->work += operations;
    if (CS_RARELY(queue->work >> 17)) {
        queue->work = 0;
        cube_poll(queue->scope, queue->progress);
    }
}

static inline unsigned cs_get_near_row(cs_ticks time)
{
    return (unsigned)(time >> CS_DIGIT_BITS) % CS_NEAR_ROWS;
}

/* For a time that is not before `now`. */
static inline void cs_push_event(cs_event_queue *queue, cs_event event)
{
    uint64_t differing = (uint64_t)(event.time ^ queue->now);
    unsigned row = cs_get_near_row(event.time);
    unsigned shift = 0;
    if (differing >> CS_NEAR_BITS) {
        unsigned far = (63 - CS_NEAR_BITS - (unsigned)__builtin_clzll(differing)) / CS_DIGIT_BITS;
        row = CS_NEAR_ROWS + far;
        shift = CS_NEAR_BITS + far * CS_DIGIT_BITS;
    }
    unsigned digit = (unsigned)(event.time >> shift) % (1 << CS_DIGIT_BITS);
    cs_bucket *bucket = &queue->buckets[row][digit];
    if (CS_RARELY(!(queue->filled[row] >> digit & 1))) {
        queue->filled[row] |= (uint64_t)1 << digit;
        queue->filled_rows |= (uint64_t)1 << row;
        bucket->first = bucket->last = cs_allocate_chunk(queue);
        bucket->count = 0;
        bucket->earliest = event.time;
    } else if (CS_RARELY(bucket->count == CS_CHUNK_EVENTS)) {
        bucket->last->next = cs_allocate_chunk(queue);
        bucket->last = bucket->last->next;
        bucket->count = 0;
    }
    if (event.time < bucket->earliest)
        bucket->earliest = event.time;
    cs_event *slot = &bucket->last->events[bucket->count++];
    *slot = event;
    __builtin_prefetch((const char *)slot + sizeof event, 1);
}

static inline void cs_schedule_wake(cs_event_queue *queue, cs_ticks time, uint32_t lane)
{
    if (time == queue->common_time) {
        *CUBE_APPEND(queue->scope, queue->common_wakes) = lane;
        return;
    }
    cs_push_event(queue, (cs_event){cs_check_ticks(queue, time), CS_WAKE, lane});
    if (!queue->common_wakes.count)
        queue->common_time = time;
}

CS_INLINE void cs_prefetch_lane(const cs_event_queue *queue, uint32_t lane)
{
    for (size_t i = 0; i < CS_HINT_COUNT; i++)
        if (queue->hints[i].items)
            __builtin_prefetch((const char *)queue->hints[i].items + lane * queue->hints[i].size);
}

static inline bool cs_has_current_events(const cs_event_queue *queue)
{
    return queue->filled[cs_get_near_row(queue->now)] >> queue->now % (1 << CS_DIGIT_BITS) & 1;
}

/* Moves `now` to the earliest events, and adds them to `due`. False if there are none. */
bool cs_pop_events(cs_event_queue *queue);

#endif

#include "engine/event_queue.h"

void cs_init_event_queue(cs_event_queue *queue, cube_scope *scope)
{
    size_t capacity = 0;
    *queue = (cs_event_queue){.scope = scope, .common_time = -1};
    queue->buckets = cube_grow(scope, nullptr, &capacity, CS_ROW_COUNT, sizeof *queue->buckets);
}

void cs_report_overflow(cs_event_queue *queue)
{
    queue->overflowed = true;
    cube_fail(queue->scope, CUBE_ERROR, "the run's time exceeds the clock's range of 2^61 ticks");
}

cs_chunk *cs_allocate_chunk(cs_event_queue *queue)
{
    cs_chunk *chunk = queue->spare;
    if (chunk) {
        queue->spare = chunk->next;
    } else {
        if (!queue->fresh_count) {
            queue->slab_count = queue->slab_count < 8192 ? 4 * queue->slab_count + 8 : queue->slab_count;
            queue->fresh =
                cube_grow(queue->scope, nullptr, &queue->fresh_count, queue->slab_count, sizeof(cs_chunk));
        }
        queue->fresh_count--;
        chunk = queue->fresh++;
    }
    chunk->next = nullptr;
    return chunk;
}

static void redistribute_chunk(cs_event_queue *queue, const cs_chunk *chunk, size_t count)
{
    const cs_ticks now = queue->now;
    for (const cs_event *event = chunk->events, *end = event + count; event < end; event++) {
        if (event->time == now) {
            *CUBE_APPEND(queue->scope, queue->due[event->kind]) = event->subject;
            continue;
        }
        cs_push_event(queue, *event);
        if (queue->has_hints && !chunk->next && event->kind == CS_WAKE)
            cs_prefetch_lane(queue, event->subject);
    }
}

static void take_common_wakes(cs_event_queue *queue)
{
    cs_ids queued_wakes = queue->due[CS_WAKE];
    queue->due[CS_WAKE] = queue->common_wakes;
    while (queued_wakes.count)
        *CUBE_APPEND(queue->scope, queue->due[CS_WAKE]) = queued_wakes.at[--queued_wakes.count];
    queue->common_wakes = queued_wakes;
    queue->common_time = -1;
}

/* Inlined, as GCC drops calls that only prefetch. */
CS_INLINE void prefetch_next_wakes(const cs_event_queue *queue)
{
    constexpr unsigned MAX_PREFETCHES = 8;
    int row = __builtin_ctzll(queue->filled_rows);
    const cs_bucket *next = &queue->buckets[row][__builtin_ctzll(queue->filled[row])];
    for (size_t i = 0; i < CUBE_MIN(next->count, MAX_PREFETCHES); i++)
        if (next->last->events[i].kind == CS_WAKE)
            cs_prefetch_lane(queue, next->last->events[i].subject);
}

bool cs_pop_events(cs_event_queue *queue)
{
    if (!queue->filled_rows)
        return false;
    unsigned row = (unsigned)__builtin_ctzll(queue->filled_rows);
    cs_bucket bucket = queue->buckets[row][__builtin_ctzll(queue->filled[row])];
    queue->filled[row] &= queue->filled[row] - 1;
    if (!queue->filled[row])
        queue->filled_rows &= queue->filled_rows - 1;
    queue->now = bucket.earliest;
    if (queue->now == queue->common_time)
        take_common_wakes(queue);
    for (cs_chunk *chunk = bucket.first, *next; chunk; chunk = next) {
        next = chunk->next;
        for (size_t line = 0; next && line < sizeof *next; line += 64)
            __builtin_prefetch((const char *)next + line);
        redistribute_chunk(queue, chunk, next ? CS_CHUNK_EVENTS : bucket.count);
        chunk->next = queue->spare;
        queue->spare = chunk;
    }
    if (queue->has_hints && queue->filled_rows)
        prefetch_next_wakes(queue);
    cs_count_work(queue, 1);
    return true;
}

/* Sorts the subjects of an instant's events, so that no result depends on the queue's order. */
#ifndef CS_EVENT_ORDER_H
#define CS_EVENT_ORDER_H

#include "util/slab.h"
#include "util/sort.h"

/* Scratch memory. Set `scope`, and zero the rest. */
typedef struct cs_sorter {
    cube_scope *scope;
    cs_keyed_array items, spare;
    uint64_t *bitmap; /* a bit for each id, all 0 between uses */
    size_t bitmap_capacity;
} cs_sorter;

/* Sorts distinct ids of at most `max_id` in ascending order. */
void cs_sort_ids(cs_sorter *sorter, cs_ids *ids, uint32_t max_id);

/* Sorts ids by `key`. Inline, so that `key` is too. */
static inline void cs_sort_ids_by_key(cs_sorter *sorter, cs_ids *ids,
                                      uint64_t (*key)(const void *context, uint32_t id), const void *context)
{
    cs_keyed_array *items = &sorter->items;
    size_t count = ids->count;
    if (count < 2)
        return;
    items->at = cube_grow(sorter->scope, items->at, &items->capacity, count, sizeof *items->at);
    items->count = count;
    for (size_t i = 0; i < count; i++)
        items->at[i] = (cs_keyed){key(context, ids->at[i]), ids->at[i]};
    cs_sort(sorter->scope, items, &sorter->spare);
    for (size_t i = 0; i < count; i++)
        ids->at[i] = (uint32_t)items->at[i].value;
}

/* A key that orders messages by where they came from, which is below 2^26, and then by their posting. */
static inline uint64_t cs_make_order_key(uint32_t origin, uint64_t serial)
{
    constexpr unsigned SERIAL_BITS = 38;
    return (uint64_t)origin << SERIAL_BITS | serial % ((uint64_t)1 << SERIAL_BITS);
}

#endif

/* Each rank's unmatched messages and receives, in a FIFO queue for each source and tag.
 *
 * Item r is rank r's primary item, and is all that most plans need. It is filled only while the rank has no
 * other item, so it is always the oldest. Further items are in a chained hash table for the rank, whose
 * buckets hold the heads of queues. */
#ifndef CS_RANK_INBOX_H
#define CS_RANK_INBOX_H

#include "engine/clock.h"
#include "util/pool.h"
#include "util/slab.h"

#include <cubesim/step.h>

typedef enum cs_inbox_item_kind : uint8_t {
    CS_NO_ITEM,
    CS_RECEIVE,   /* `index` is its lane */
    CS_TIMED,     /* a message whose `arrival` is known */
    CS_IN_FLIGHT, /* a message whose `index` is its handle in the transport */
    CS_RECORDED   /* a message whose `index` is that of its record */
} cs_inbox_item_kind;

typedef struct cs_inbox_item {
    union {
        cs_ticks arrival;
        struct {
            uint32_t index;
            uint32_t serial; /* the low bits of its number in posting order, for wildcards */
        };
    };
    uint64_t packets;
    uint32_t source, tag;
    uint32_t token; /* the observer's */
    cs_inbox_item_kind kind;
    bool has_table; /* in a primary item: the rank's table is not empty */
    bool has_links; /* in any other: its cs_inbox_links are initialised; otherwise they count as 0 */
} cs_inbox_item;

/* Item indices, or 0. They are stored apart, as most items are alone in their bucket and never need them. */
typedef struct cs_inbox_links {
    uint32_t newer;      /* the next item of its queue */
    uint32_t newest;     /* in a head that has `newer`: the queue's tail */
    uint32_t next_queue; /* in a head: the next head in its bucket */
} cs_inbox_links;

typedef struct cs_inbox_table {
    uint32_t buckets;                     /* a handle in the pool, or 0 */
    uint32_t queue_count : 27, order : 5; /* there are 2^order buckets */
} cs_inbox_table;

typedef struct cs_inbox {
    cube_scope *scope;
    cube_rank ranks;
    CS_SLAB(cs_inbox_item) items;
    cs_inbox_links *links; /* indexed by item */
    size_t link_capacity;
    cs_inbox_table *tables; /* indexed by rank */
    cs_pool pool;
} cs_inbox;

void cs_init_inbox(cs_inbox *inbox, cube_scope *scope, cube_rank ranks);

/* The parts of cs_add_item and cs_remove_item for items that are not primary. */
cs_inbox_item *cs_add_table_item(cs_inbox *inbox, cube_rank rank, uint32_t source, uint32_t tag);
void cs_remove_table_item(cs_inbox *inbox, cube_rank rank, const cs_inbox_item *item);

/* The source's low bits offset the hash of the rest, so consecutive sources have consecutive buckets, and the
 * sources of an all-to-all do not collide. For a table that has buckets. */
CS_INLINE uint32_t *cs_get_bucket(const cs_inbox *inbox, cs_inbox_table table, uint32_t source, uint32_t tag)
{
    uint64_t rest = (uint64_t)tag << 32 | source >> table.order;
    uint32_t hash = (uint32_t)(rest * 0x9e3779b97f4a7c15U >> (64 - table.order));
    return (uint32_t *)cs_pool_at(&inbox->pool, table.buckets) +
           ((hash + source) & ((1U << table.order) - 1));
}

/* The bucket or link that holds the index of a queue's head, or the 0 that ends the bucket's chain; null if
 * the chain ends at an item without links. */
CS_INLINE uint32_t *cs_find_queue(const cs_inbox *inbox, uint32_t *link, uint32_t source, uint32_t tag)
{
    while (*link) {
        const cs_inbox_item *head = &inbox->items.at[*link];
        if (head->source == source && head->tag == tag)
            break;
        if (!head->has_links)
            return nullptr;
        link = &inbox->links[*link].next_queue;
    }
    return link;
}

/* The oldest item of a queue, or null. Pointers to items are valid until one is added. */
CS_INLINE cs_inbox_item *cs_find_item(const cs_inbox *inbox, cube_rank rank, uint32_t source, uint32_t tag)
{
    cs_inbox_item *primary = &inbox->items.at[rank];
    if (primary->kind && primary->source == source && primary->tag == tag)
        return primary;
    if (!primary->has_table)
        return nullptr;
    const uint32_t *head =
        cs_find_queue(inbox, cs_get_bucket(inbox, inbox->tables[rank], source, tag), source, tag);
    return head && *head ? &inbox->items.at[*head] : nullptr;
}

/* Appends an item to a queue. The caller sets its `kind` and payload. */
CS_INLINE cs_inbox_item *cs_add_item(cs_inbox *inbox, cube_rank rank, uint32_t source, uint32_t tag)
{
    cs_inbox_item *item = &inbox->items.at[rank];
    if (item->kind || item->has_table)
        return cs_add_table_item(inbox, rank, source, tag);
    item->source = source;
    item->tag = tag;
    return item;
}

CS_INLINE uint32_t cs_get_item_index(const cs_inbox *inbox, const cs_inbox_item *item)
{
    return (uint32_t)(item - inbox->items.at);
}

/* Removes an item that cs_find_item has just returned. */
CS_INLINE void cs_remove_item(cs_inbox *inbox, cube_rank rank, cs_inbox_item *item)
{
    if (item != &inbox->items.at[rank])
        cs_remove_table_item(inbox, rank, item);
    item->kind = CS_NO_ITEM;
}

/* The bucket that cs_find_item would read, for prefetching; null if the rank has no table. */
CS_INLINE const uint32_t *cs_peek_bucket(const cs_inbox *inbox, cube_rank rank, uint32_t source, uint32_t tag)
{
    cs_inbox_table table = inbox->tables[rank];
    return table.buckets ? cs_get_bucket(inbox, table, source, tag) : nullptr;
}

typedef void cs_item_visitor(void *context, cube_rank rank, const cs_inbox_item *item);
void cs_visit_items(const cs_inbox *inbox, cs_item_visitor *visit, void *context);

#endif

#include "engine/rank_inbox.h"

#include <string.h>

/* A table has 2^order buckets, and at most as many queues. It grows fourfold, as rehashing reads every head.
 */
constexpr uint32_t MIN_ORDER = 4;
constexpr uint32_t MAX_ORDER = 26;
constexpr uint32_t ORDER_STEP = 2;

/* A larger table is freed when it becomes empty, for the ranks that post next. */
constexpr uint32_t MAX_RETAINED_ORDER = 8;

void cs_init_inbox(cs_inbox *inbox, cube_scope *scope, cube_rank ranks)
{
    *inbox = (cs_inbox){.scope = scope, .ranks = ranks, .tables = CUBE_NEW(scope, cs_inbox_table, ranks)};
    inbox->items.at = CUBE_NEW(scope, cs_inbox_item, ranks);
    inbox->items.capacity = ranks;
    inbox->items.count = ranks - 1; /* the index of the last primary item */
}

static cs_inbox_links get_links(const cs_inbox *inbox, uint32_t item)
{
    return inbox->items.at[item].has_links ? inbox->links[item] : (cs_inbox_links){};
}

/* An item's links, for writing. Pointers to other items' links become invalid. */
static cs_inbox_links *ensure_links(cs_inbox *inbox, uint32_t item)
{
    if (item >= inbox->link_capacity)
        inbox->links = cube_grow(inbox->scope, inbox->links, &inbox->link_capacity, inbox->items.capacity,
                                 sizeof *inbox->links);
    inbox->links[item] = get_links(inbox, item);
    inbox->items.at[item].has_links = true;
    return &inbox->links[item];
}

CS_INLINE void push_queue(cs_inbox *inbox, uint32_t *bucket, uint32_t head)
{
    if (*bucket || inbox->items.at[head].has_links)
        ensure_links(inbox, head)->next_queue = *bucket;
    *bucket = head;
}

static size_t count_buckets(cs_inbox_table table)
{
    return table.buckets ? (size_t)1 << table.order : 0;
}

static void release_buckets(cs_inbox *inbox, cs_inbox_table table)
{
    if (table.buckets)
        cs_pool_free(&inbox->pool, table.buckets, cs_pool_units(sizeof(uint32_t) << table.order));
}

[[gnu::noinline]] static void grow_table(cs_inbox *inbox, cs_inbox_table *table)
{
    cs_inbox_table old = *table;
    if (old.order == MAX_ORDER)
        cs_out_of_memory(inbox->scope);
    table->order = (old.buckets ? old.order + ORDER_STEP : MIN_ORDER) & 31;
    size_t bytes = sizeof(uint32_t) << table->order;
    table->buckets = cs_pool_allocate(inbox->scope, &inbox->pool, cs_pool_units(bytes));
    memset(cs_pool_at(&inbox->pool, table->buckets), 0, bytes);
    const uint32_t *old_buckets = cs_pool_at(&inbox->pool, old.buckets);
    size_t old_count = count_buckets(old);
    for (size_t i = 0; i < old_count; i++)
        __builtin_prefetch(&inbox->items.at[old_buckets[i]]);
    for (size_t i = 0; i < old_count; i++) {
        for (uint32_t head = old_buckets[i], next; head; head = next) {
            const cs_inbox_item *item = &inbox->items.at[head];
            next = get_links(inbox, head).next_queue;
            push_queue(inbox, cs_get_bucket(inbox, *table, item->source, item->tag), head);
        }
    }
    release_buckets(inbox, old);
}

static void append_to_queue(cs_inbox *inbox, uint32_t head, uint32_t item)
{
    cs_inbox_links *links = ensure_links(inbox, head);
    uint32_t tail = links->newer ? links->newest : head;
    links->newest = item;
    ensure_links(inbox, tail)->newer = item;
}

cs_inbox_item *cs_add_table_item(cs_inbox *inbox, cube_rank rank, uint32_t source, uint32_t tag)
{
    cs_inbox_table *table = &inbox->tables[rank];
    if (CS_RARELY(table->queue_count >= count_buckets(*table)))
        grow_table(inbox, table);
    uint32_t index = CS_SLAB_ALLOCATE(inbox->scope, inbox->items);
    cs_inbox_item *item = &inbox->items.at[index];
    item->source = source;
    item->tag = tag;
    item->has_links = false;
    inbox->items.at[rank].has_table = true;
    uint32_t *bucket = cs_get_bucket(inbox, *table, source, tag);
    const uint32_t *head = cs_find_queue(inbox, bucket, source, tag);
    if (head && *head) {
        append_to_queue(inbox, *head, index);
    } else {
        table->queue_count++;
        push_queue(inbox, bucket, index);
    }
    return item;
}

void cs_remove_table_item(cs_inbox *inbox, cube_rank rank, const cs_inbox_item *item)
{
    cs_inbox_table *table = &inbox->tables[rank];
    uint32_t index = cs_get_item_index(inbox, item);
    cs_inbox_links links = get_links(inbox, index);
    if (links.newer) {
        cs_inbox_links *successor = ensure_links(inbox, links.newer);
        successor->newest = links.newest;
        successor->next_queue = links.next_queue;
    }
    uint32_t *link = cs_get_bucket(inbox, *table, item->source, item->tag);
    while (*link != index)
        link = &inbox->links[*link].next_queue;
    *link = links.newer ? links.newer : links.next_queue;
    if (!links.newer && !--table->queue_count) {
        inbox->items.at[rank].has_table = false;
        if (table->order > MAX_RETAINED_ORDER) {
            release_buckets(inbox, *table);
            *table = (cs_inbox_table){};
        }
    }
    CS_SLAB_FREE(inbox->scope, inbox->items, index);
}

void cs_visit_items(const cs_inbox *inbox, cs_item_visitor *visit, void *context)
{
    const cs_inbox_item *items = inbox->items.at;
    for (cube_rank rank = 0; rank < inbox->ranks; rank++) {
        if (items[rank].kind)
            visit(context, rank, &items[rank]);
        cs_inbox_table table = inbox->tables[rank];
        for (size_t i = 0; i < count_buckets(table); i++) {
            const uint32_t *buckets = cs_pool_at(&inbox->pool, table.buckets);
            for (uint32_t head = buckets[i]; head; head = get_links(inbox, head).next_queue)
                for (uint32_t item = head; item; item = get_links(inbox, item).newer)
                    visit(context, rank, &items[item]);
        }
    }
}

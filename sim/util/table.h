/* Small hash tables, as many as there are ranks or nodes, that share one pool. Each maps 64-bit keys (all but
 * UINT64_MAX) to 64-bit values. A zeroed table is empty. Pointers to slots last until the pool next grows. */
#ifndef CS_TABLE_H
#define CS_TABLE_H

#include "util/pool.h"

typedef struct cs_slot {
    uint64_t key; /* plus 1, so that 0 is free */
    uint64_t value;
} cs_slot;

typedef struct cs_table {
    uint32_t slots;                 /* a handle in the pool, or 0 */
    uint32_t count : 27, order : 5; /* there are 2^order slots */
} cs_table;

static inline size_t cs_table_size(cs_table table)
{
    return table.slots ? (size_t)1 << table.order : 0;
}

static inline cs_slot *cs_table_slots(const cs_pool *pool, cs_table table)
{
    return cs_pool_at(pool, table.slots);
}

/* Where the search for a key starts. Eight keys in a row stay together, as they are often used together. The
 * factor is near the golden ratio, as usual, and its 5-bit windows all differ, so that the powers of 2 do not
 * collide. */
static inline size_t cs_table_hash_index(cs_table table, uint64_t key)
{
    size_t scattered = (key >> 3) * 0x9e2dd4877f4a7c15U >> (64 - table.order);
    return (scattered ^ (key & 7)) & (((size_t)1 << table.order) - 1);
}

/* The slot that holds a key, or would. For a table that has slots. */
static inline cs_slot *cs_table_probe(const cs_pool *pool, cs_table table, uint64_t key)
{
    cs_slot *slots = cs_table_slots(pool, table);
    size_t i = cs_table_hash_index(table, key);
    while (slots[i].key != key + 1 && slots[i].key)
        i = (i + 1) & (((size_t)1 << table.order) - 1);
    return &slots[i];
}

/* nullptr for a key that is not there. */
static inline cs_slot *cs_table_find(const cs_pool *pool, cs_table table, uint64_t key)
{
    cs_slot *slot = table.count ? cs_table_probe(pool, table, key) : nullptr;
    return slot && slot->key ? slot : nullptr;
}

/* A table is at most three quarters full. */
static inline bool cs_table_has_capacity(cs_table table, size_t added_count)
{
    return 4 * (table.count + added_count) <= (size_t)3 << table.order;
}

void cs_table_enlarge(cube_scope *scope, cs_pool *pool, cs_table *table, size_t added_count);

/* The key's value, added as 0 if need be. */
static inline uint64_t *cs_table_at(cube_scope *scope, cs_pool *pool, cs_table *table, uint64_t key)
{
    if (!cs_table_has_capacity(*table, 1))
        cs_table_enlarge(scope, pool, table, 1);
    cs_slot *slot = cs_table_probe(pool, *table, key);
    if (!slot->key) {
        *slot = (cs_slot){key + 1, 0};
        table->count++;
    }
    return &slot->value;
}

/* Empties a table, and returns its memory to the pool. */
static inline void cs_table_release(cs_pool *pool, cs_table *table)
{
    if (table->slots)
        cs_pool_free(pool, table->slots, cs_table_size(*table));
    *table = (cs_table){};
}

void cs_table_remove(cs_pool *pool, cs_table *table, cs_slot *slot);

/* For a table that serves as a cache, and is full: drops the values that `is_stale`, and leaves capacity for
 * half as many again as remain. */
void cs_table_prune(cube_scope *scope, cs_pool *pool, cs_table *table,
                    bool (*is_stale)(void *context, uint64_t value), void *context);

#endif

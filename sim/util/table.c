#include "util/table.h"

#include <string.h>

enum { MIN_ORDER = 2, MAX_ORDER = 27 };

/* Moves the slots that are in use to new memory. */
static void rehash(cube_scope *scope, cs_pool *pool, cs_table *table, size_t added_count)
{
    cs_table old = *table;
    table->order = CUBE_MAX(old.order, MIN_ORDER);
    while (!cs_table_has_capacity(*table, added_count))
        if (table->order++ == MAX_ORDER)
            cs_out_of_memory(scope);
    table->slots = cs_pool_allocate(scope, pool, (size_t)1 << table->order);
    memset(cs_table_slots(pool, *table), 0, sizeof(cs_slot) << table->order);
    const cs_slot *slots = cs_table_slots(pool, old);
    for (size_t i = 0, size = cs_table_size(old); i < size; i++)
        if (slots[i].key)
            *cs_table_probe(pool, *table, slots[i].key - 1) = slots[i];
    cs_table_release(pool, &old);
}

void cs_table_enlarge(cube_scope *scope, cs_pool *pool, cs_table *table, size_t added_count)
{
    if (!cs_table_has_capacity(*table, added_count))
        rehash(scope, pool, table, added_count);
}

/* Later slots of the same run move back, so that no search stops short of them. */
void cs_table_remove(cs_pool *pool, cs_table *table, cs_slot *slot)
{
    cs_slot *slots = cs_table_slots(pool, *table);
    size_t mask = cs_table_size(*table) - 1;
    size_t gap = (size_t)(slot - slots);
    for (size_t i = (gap + 1) & mask; slots[i].key; i = (i + 1) & mask) {
        if (((i - cs_table_hash_index(*table, slots[i].key - 1)) & mask) >= ((i - gap) & mask)) {
            slots[gap] = slots[i];
            gap = i;
        }
    }
    slots[gap].key = 0;
    table->count--;
}

void cs_table_prune(cube_scope *scope, cs_pool *pool, cs_table *table,
                    bool (*is_stale)(void *context, uint64_t value), void *context)
{
    for (size_t i = 0, size = cs_table_size(*table); i < size; i++) {
        cs_slot *slot = &cs_table_slots(pool, *table)[i];
        if (slot->key && is_stale(context, slot->value)) {
            slot->key = 0;
            table->count--;
        }
    }
    if (table->count)
        rehash(scope, pool, table, table->count / 2U + 1);
}

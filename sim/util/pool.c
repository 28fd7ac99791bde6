#include "util/pool.h"

/* Halves a free block of the class `larger` until it is of `class`, and frees the other halves. */
static uint32_t split_block(cs_pool *pool, size_t larger, size_t class, size_t units)
{
    uint32_t handle = cs_pool_pop(pool, larger);
    for (; class < larger; class += CS_POOL_DOUBLING, units *= 2)
        cs_pool_push(pool, class, handle + (uint32_t)units);
    return handle;
}

uint32_t cs_pool_extend(cube_scope *scope, cs_pool *pool, size_t class, size_t units)
{
    for (size_t larger = class; units >= CS_POOL_LARGE && larger < CS_POOL_CLASSES;
         larger += CS_POOL_DOUBLING)
        if (pool->free_lists[larger])
            return split_block(pool, larger, class, units);
    size_t handle = pool->used ? pool->used : 1;
    size_t end = handle + units;
    if (end > UINT32_MAX)
        cs_out_of_memory(scope);
    if (end > pool->capacity)
        pool->units = cube_grow(scope, pool->units, &pool->capacity, end + 64, CS_POOL_UNIT);
    pool->used = end;
    return (uint32_t)handle;
}

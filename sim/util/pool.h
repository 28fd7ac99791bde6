/* Many small blocks of changing sizes, named by 32-bit handles. A zeroed pool is empty. */
#ifndef CS_POOL_H
#define CS_POOL_H

#include "util/scope.h"

enum { CS_POOL_UNIT = 16 };

/* Blocks come in classes by size. Twice a large size is so many classes further on. */
enum { CS_POOL_CLASSES = 128, CS_POOL_DOUBLING = 4 };

typedef struct cs_pool {
    unsigned char *units;
    size_t used, capacity;
    uint32_t free_lists[CS_POOL_CLASSES]; /* a list of free blocks for each class */
} cs_pool;

/* The pointer lasts until the next cs_pool_allocate. */
static inline void *cs_pool_at(const cs_pool *pool, uint32_t handle)
{
    return pool->units + (size_t)handle * CS_POOL_UNIT;
}

static inline size_t cs_pool_units(size_t bytes)
{
    return (bytes + CS_POOL_UNIT - 1) / CS_POOL_UNIT;
}

/* Sizes are rounded up to three significant bits, which wastes at most a fifth. Returns the class. */
static inline size_t cs_pool_round(size_t *units)
{
    if (*units <= 8)
        return *units;
    size_t shift = 61 - (size_t)__builtin_clzll(*units - 1);
    size_t top = ((*units - 1) >> shift) + 1;
    *units = top << shift;
    return CS_POOL_DOUBLING * shift + top;
}

/* Blocks of so many units are joined and split. Tables that all grow together then reuse what they outgrew.
 */
enum { CS_POOL_LARGE = 64 };

static inline uint32_t cs_pool_pop(cs_pool *pool, size_t class)
{
    uint32_t handle = pool->free_lists[class];
    pool->free_lists[class] = *(uint32_t *)cs_pool_at(pool, handle);
    return handle;
}

static inline void cs_pool_push(cs_pool *pool, size_t class, uint32_t handle)
{
    *(uint32_t *)cs_pool_at(pool, handle) = pool->free_lists[class];
    pool->free_lists[class] = handle;
}

/* For rounded `units` of a class that has no free block. */
uint32_t cs_pool_extend(cube_scope *scope, cs_pool *pool, size_t class, size_t units);

/* A block of at least one unit, not zeroed. Its handle is never 0. */
static inline uint32_t cs_pool_allocate(cube_scope *scope, cs_pool *pool, size_t units)
{
    if (units > (size_t)1 << 31)
        cs_out_of_memory(scope);
    size_t class = cs_pool_round(&units);
    return pool->free_lists[class] ? cs_pool_pop(pool, class) : cs_pool_extend(scope, pool, class, units);
}

static inline void cs_pool_free(cs_pool *pool, uint32_t handle, size_t units)
{
    size_t class = cs_pool_round(&units);
    for (; units >= CS_POOL_LARGE && pool->free_lists[class] && pool->free_lists[class] + units == handle;
         units *= 2) {
        handle = cs_pool_pop(pool, class);
        class += CS_POOL_DOUBLING;
    }
    cs_pool_push(pool, class, handle);
}

#endif

/* The ranks' memory while data is tracked: one 64-bit cell for each part of each block. A cell of 0 is
 * empty. What a cell stands for, and how two combine, is up to the store's user. */
#ifndef CS_STORE_H
#define CS_STORE_H

#include "util/table.h"

#include <cubesim/step.h>

typedef enum cs_combiner : uint8_t {
    CS_SUM, /* these four in the order of the key `op`, on cells made by cs_encode_cell */
    CS_MAX,
    CS_MIN,
    CS_PRODUCT,
    CS_ADD_BITS, /* modulo 2^64 */
    CS_OR_BITS
} cs_combiner;

typedef struct cs_store {
    cube_scope *scope;
    cs_combiner combiner;
    uint32_t parts;
    uint64_t blocks, cells; /* of one rank, scratch included */
    uint64_t *dense;        /* nullptr if the store is sparse: only the cells in use are kept, */
    cs_table *tables;       /* in a table for each rank */
    cs_pool pool;
} cs_store;

/* Integers as cells; INT64_MIN is the one that cannot be held. */
static inline uint64_t cs_encode_cell(int64_t value)
{
    return (uint64_t)value ^ (uint64_t)1 << 63;
}

static inline int64_t cs_decode_cell(uint64_t cell)
{
    return (int64_t)(cell ^ (uint64_t)1 << 63);
}

/* For `ranks` ranks, numbered from 0, whose cells are all empty. */
cs_store cs_make_store(cube_scope *scope, uint32_t ranks, uint64_t blocks, uint64_t parts, bool sparse,
                       cs_combiner combiner);
void cs_store_release(cs_store *store);

/* Reserves capacity for `additional_count` more cells of a rank, so that a sparse store grows only once. */
static inline void cs_store_reserve(cs_store *store, cube_rank rank, uint64_t additional_count)
{
    if (!store->dense)
        cs_table_enlarge(store->scope, &store->pool, &store->tables[rank],
                         CUBE_MIN(additional_count, store->cells - store->tables[rank].count));
}

/* A cell to write to. */
static inline uint64_t *cs_store_at(cs_store *store, cube_rank rank, uint64_t cell)
{
    return store->dense ? &store->dense[rank * store->cells + cell]
                        : cs_table_at(store->scope, &store->pool, &store->tables[rank], cell);
}

static inline uint64_t cs_store_get(const cs_store *store, cube_rank rank, uint64_t cell)
{
    if (store->dense)
        return store->dense[rank * store->cells + cell];
    const cs_slot *slot = cs_table_find(&store->pool, store->tables[rank], cell);
    return slot ? slot->value : 0;
}

/* Two of a rank's cells combined, when they hold integers. An overflow is an error. */
uint64_t cs_combine_integers(const cs_store *store, cube_rank rank, uint64_t a, uint64_t b);

#endif

#include "analysis/store.h"
#include "util/scope.h"

#include <inttypes.h>
#include <stdckdint.h>

cs_store cs_make_store(cube_scope *scope, uint32_t ranks, uint64_t blocks, uint64_t parts, bool sparse,
                       cs_combiner combiner)
{
    cs_store store = {.scope = scope, .combiner = combiner, .parts = (uint32_t)parts, .blocks = blocks};
    if (ckd_mul(&store.cells, blocks, parts) || store.cells > UINT32_MAX)
        cs_out_of_memory(scope);
    if (sparse)
        store.tables = CUBE_NEW(scope, cs_table, ranks);
    else
        store.dense = CUBE_NEW(scope, uint64_t, store.cells *ranks);
    return store;
}

void cs_store_release(cs_store *store)
{
    cube_release(store->scope, store->dense);
    cube_release(store->scope, store->tables);
    cube_release(store->scope, store->pool.units);
}

uint64_t cs_combine_integers(const cs_store *store, cube_rank rank, uint64_t a, uint64_t b)
{
    if (!a || !b)
        return a | b;
    int64_t x = cs_decode_cell(a);
    int64_t y = cs_decode_cell(b);
    if (store->combiner == CS_MAX || store->combiner == CS_MIN)
        return cs_encode_cell(store->combiner == CS_MAX ? CUBE_MAX(x, y) : CUBE_MIN(x, y));
    int64_t result = 0;
    bool overflow = store->combiner == CS_SUM ? ckd_add(&result, x, y) : ckd_mul(&result, x, y);
    if (overflow || result == INT64_MIN)
        cube_fail(store->scope, CUBE_ERROR,
                  "overflow: on rank %u the %s of %" PRId64 " and %" PRId64 " does not fit 64 bits", rank,
                  store->combiner == CS_SUM ? "sum" : "product", x, y);
    return cs_encode_cell(result);
}

/* An array of records that are allocated and freed, and named by their index, which is never 0. A zeroed
 * slab is empty. */
#ifndef CS_SLAB_H
#define CS_SLAB_H

#include "util/scope.h"

typedef CUBE_ARRAY(uint32_t) cs_ids;

#define CS_SLAB(type)                                                                                        \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t count, capacity;                                                                              \
        cs_ids unused;                                                                                       \
    }

/* A record that is not zeroed: one that was freed, if there is any. Pointers to others do not survive.
 */
#define CS_SLAB_ALLOCATE(scope, slab)                                                                        \
    ((slab).unused.count                                                                                     \
         ? (slab).unused.at[--(slab).unused.count]                                                           \
         : ((slab).count + 1 >= (slab).capacity                                                              \
                ? (void)((slab).at = cs_slab_grow(scope, (slab).at, &(slab).capacity, sizeof *(slab).at))    \
                : (void)0,                                                                                   \
            (uint32_t)++(slab).count))

#define CS_SLAB_FREE(scope, slab, index) (void)(*CUBE_APPEND(scope, (slab).unused) = (index))

static inline void *cs_slab_grow(cube_scope *scope, void *records, size_t *capacity, size_t size)
{
    if (*capacity > UINT32_MAX / 2)
        cs_out_of_memory(scope);
    return cube_grow(scope, records, capacity, *capacity + 2, size);
}

#endif

/* A binary heap of small ids, the minimum key first, in which an id's key can change. A zeroed heap is empty.
 */
#ifndef CS_HEAP_H
#define CS_HEAP_H

#include "util/sort.h"

typedef struct cs_id_heap {
    cs_keyed_array items; /* each value is an id */
    uint32_t *indices;    /* for each id, its index in `items` plus 1; 0 if it is not there */
    size_t index_capacity;
} cs_id_heap;

/* Adds an id, or changes its key. */
void cs_id_heap_set(cube_scope *scope, cs_id_heap *heap, uint32_t id, uint64_t key);

/* Removes the minimum. */
void cs_id_heap_pop(cs_id_heap *heap);

#endif

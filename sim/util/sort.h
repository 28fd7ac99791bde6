/* Ordering by 64-bit keys, where qsort and its callback would be the run's main cost. */
#ifndef CS_SORT_H
#define CS_SORT_H

#include <cubesim/scope.h>
#include <string.h>

typedef struct cs_keyed {
    uint64_t key, value;
} cs_keyed;

typedef CUBE_ARRAY(cs_keyed) cs_keyed_array;

/* The bits of doubles that are not negative order as the numbers do. */
static inline uint64_t cs_real_key(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* A stable sort. `scratch` is working space, kept for the next call; the two may swap their memory. */
void cs_sort(cube_scope *scope, cs_keyed_array *items, cs_keyed_array *scratch);

/* A binary heap in an array, the minimum key first. */
void cs_heap_push(cube_scope *scope, cs_keyed_array *heap, cs_keyed item);
cs_keyed cs_heap_pop(cs_keyed_array *heap);

#endif

/* Bucketing the items of an array by a small number, with a counting sort. */
#ifndef CS_BUCKETS_H
#define CS_BUCKETS_H

#include <cubesim/scope.h>

/* The items whose key is n are numbers items[first[n] .. first[n+1]-1], in their old order. */
typedef struct cs_buckets {
    uint32_t *first, *items;
} cs_buckets;

/* Each item holds its key, which is less than `keys`, as a uint32_t at `offset`. */
static inline cs_buckets cs_sort_into_buckets(cube_scope *scope, const void *array, size_t count, size_t size,
                                              size_t offset, size_t keys)
{
    cs_buckets buckets = {CUBE_NEW(scope, uint32_t, keys + 2), CUBE_NEW(scope, uint32_t, count)};
    const char *bytes = array;
    for (size_t i = 0; i < count; i++)
        buckets.first[*(const uint32_t *)(bytes + i * size + offset) + 2]++;
    for (size_t key = 0; key < keys; key++)
        buckets.first[key + 2] += buckets.first[key + 1];
    for (size_t i = 0; i < count; i++)
        buckets.items[buckets.first[*(const uint32_t *)(bytes + i * size + offset) + 1]++] = (uint32_t)i;
    return buckets;
}

#define CS_BUCKET_BY(scope, array, count, member, keys)                                                      \
    cs_sort_into_buckets(scope, array, count, sizeof *(array), offsetof(typeof(*(array)), member), keys)

static inline void cs_release_buckets(cube_scope *scope, cs_buckets buckets)
{
    cube_release(scope, buckets.first);
    cube_release(scope, buckets.items);
}

#endif

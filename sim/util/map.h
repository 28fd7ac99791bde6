/* A hash map from 64-bit keys (all but UINT64_MAX) to 64-bit values. A zeroed map is empty. */
#ifndef CS_MAP_H
#define CS_MAP_H

#include <cubesim/scope.h>

typedef struct cs_map {
    struct cs_map_slot {
        uint64_t key, value; /* the key plus 1, so that 0 is free */
    } *slots;
    size_t count, mask;
} cs_map;

/* SplitMix64's finaliser: a bijection that spreads every bit over all the others. */
static inline uint64_t cs_mix(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static inline uint64_t cs_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline struct cs_map_slot *cs_map_probe(const cs_map *map, uint64_t key)
{
    size_t i = cs_mix(key) & map->mask;
    while (map->slots[i].key && map->slots[i].key != key + 1)
        i = (i + 1) & map->mask;
    return &map->slots[i];
}

/* 0 for a key that is not there. */
static inline uint64_t cs_map_get(const cs_map *map, uint64_t key)
{
    return map->slots ? cs_map_probe(map, key)->value : 0;
}

/* The key's value, added as 0 if need be. The pointer lasts until the next addition. */
uint64_t *cs_map_at(cube_scope *scope, cs_map *map, uint64_t key);

/* Empties the map, in time proportional to its entries and not its capacity. */
void cs_map_clear(cube_scope *scope, cs_map *map);

#endif

#include "util/map.h"

#include <string.h>

static void grow_map(cube_scope *scope, cs_map *map)
{
    size_t old_size = map->slots ? map->mask + 1 : 0;
    size_t size = old_size ? 2 * old_size : 64;
    cs_map larger = {CUBE_NEW(scope, struct cs_map_slot, size), map->count, size - 1};
    for (size_t i = 0; i < old_size; i++)
        if (map->slots[i].key)
            *cs_map_probe(&larger, map->slots[i].key - 1) = map->slots[i];
    cube_release(scope, map->slots);
    *map = larger;
}

uint64_t *cs_map_at(cube_scope *scope, cs_map *map, uint64_t key)
{
    if (!map->slots || map->count * 3 > map->mask * 2)
        grow_map(scope, map);
    struct cs_map_slot *slot = cs_map_probe(map, key);
    map->count += !slot->key;
    slot->key = key + 1;
    return &slot->value;
}

void cs_map_clear(cube_scope *scope, cs_map *map)
{
    if (map->count > map->mask / 16) {
        memset(map->slots, 0, (map->mask + 1) * sizeof *map->slots);
        map->count = 0;
    } else {
        cube_release(scope, map->slots);
        *map = (cs_map){};
    }
}

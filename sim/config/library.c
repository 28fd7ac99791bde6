#include "config/library.h"
#include "plugin/collective.h"

#include <string.h>

typedef struct cs_library {
    const cs_value *patterns;
    cs_algorithm_indices algorithms[CUBE_NO_COLLECTIVE]; /* each is empty until first requested */
    const cs_axis *last_requested, *last_applied;        /* an `algorithm` axis, and what it became */
} cs_library;

static bool is_listed(const cs_value *library, const cs_entry *entry)
{
    for (size_t i = 0; i < library->count; i++)
        if (cube_algorithm_matches(entry->algorithm, library->words[i]))
            return true;
    return false;
}

static void check_library(cube_scope *scope, const cube_registry *registry, const cs_axis *axis)
{
    const cs_value *library = axis->values.at;
    cs_site site = {scope, axis->location, "library"};
    if (axis->values.count > 1)
        cs_refuse_value(&site, library->text,
                        "this is one list; give each of several libraries an entry of sweeps");
    for (size_t i = 0; i < library->count; i++) {
        bool known = false;
        for (size_t a = 0; !known && a < registry->algorithms.count; a++)
            known = cube_algorithm_matches(registry->algorithms.at[a]->algorithm, library->words[i]);
        if (!known)
            cs_refuse_value(&site, library->words[i], "no such algorithm; `cubesim list` shows them all");
    }
}

cs_algorithm_indices cs_list_library_algorithms(cube_scope *scope, const cube_registry *registry,
                                                const cs_value *library, cube_collective collective,
                                                const char *location)
{
    cs_algorithm_indices listed = {};
    const cs_entry *example = nullptr;
    for (size_t i = 0; i < registry->algorithms.count; i++) {
        const cs_entry *entry = registry->algorithms.at[i];
        example = !example && entry->collective == collective ? entry : example;
        if (entry->collective == collective && is_listed(library, entry))
            *CUBE_APPEND(scope, listed) = (int64_t)i;
    }
    const char *name = cs_get_collective(collective)->name;
    if (!listed.count)
        cs_refuse_value(&(cs_site){scope, location, "algorithm"}, name,
                        "the library lists no algorithm for this; name one, as in %s, or write %s/* for all",
                        example ? example->name : name, name);
    return listed;
}

static cs_library *intern_library(cube_scope *scope, const cube_registry *registry, cs_library_cache *cache,
                                  const cs_axis *axis)
{
    uint64_t *number = cs_map_at(scope, &cache->indices, (uintptr_t)axis);
    if (!*number) {
        check_library(scope, registry, axis);
        *CUBE_APPEND(scope, cache->libraries) = (cs_library){axis->values.at};
        *number = cache->libraries.count;
    }
    return &cache->libraries.at[*number - 1];
}

/* The value that stands for whichever of the library's algorithms is the fastest for a collective. */
static cs_value make_library_choice(cube_scope *scope, const cube_registry *registry, cs_library *library,
                                    const cs_value *requested)
{
    cube_collective collective = registry->algorithms.at[requested->integer]->collective;
    cs_algorithm_indices *listed = &library->algorithms[collective];
    if (!listed->count)
        *listed =
            cs_list_library_algorithms(scope, registry, library->patterns, collective, requested->location);
    return (cs_value){.text = cs_get_collective(collective)->name,
                      .location = requested->location,
                      .precedence = requested->precedence,
                      .integer = *listed->at,
                      .list = listed->at,
                      .count = listed->count};
}

void cs_apply_library(cube_scope *scope, const cube_registry *registry, cs_library_cache *cache,
                      cs_grid *grid)
{
    const cs_axis *library_axis = cs_find_axis(grid, CS_LIBRARY);
    if (!library_axis)
        return;
    cs_library *library = intern_library(scope, registry, cache, library_axis);
    int axis_index = cs_find_axis_index(grid, CS_ALGORITHM);
    if (axis_index < 0)
        return;
    const cs_axis *requested = grid->axes.at[axis_index];
    if (requested == library->last_requested) {
        grid->axes.at[axis_index] = library->last_applied;
        return;
    }
    cs_axis *axis = CUBE_NEW(scope, cs_axis, 1);
    *axis = (cs_axis){requested->key, requested->location, requested->is_default,
                      .values = {CUBE_NEW(scope, cs_value, 1), 0, 1}};
    bool chosen[CUBE_NO_COLLECTIVE] = {false};
    for (const cs_value *value = requested->values.at; value < requested->values.at + requested->values.count;
         value++) {
        cube_collective collective = registry->algorithms.at[value->integer]->collective;
        if (value->bare && !chosen[collective]) {
            chosen[collective] = true;
            *CUBE_APPEND(scope, axis->values) = make_library_choice(scope, registry, library, value);
        }
        if (!value->bare)
            *CUBE_APPEND(scope, axis->values) = *value;
    }
    library->last_requested = requested;
    grid->axes.at[axis_index] = library->last_applied = axis;
}

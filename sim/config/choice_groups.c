#include "config/choice_groups.h"
#include "config/resolve_platform.h"
#include "util/sort.h"
#include "util/text.h"

#include <string.h>

static size_t count_grids_with(const cs_point_list *list, size_t key)
{
    size_t count = 0;
    for (size_t g = 0; g < list->grids.count; g++)
        count += cs_find_axis_index(&list->grids.at[g], key) >= 0;
    return count;
}

/* Whether a plug-in's key only describes some of the entries of `sweeps`, as `segments` beside
 * one algorithm. */
static bool describes_an_entry(const cs_point_list *list, size_t key)
{
    const cs_axis *only = nullptr;
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++) {
        int axis_index = cs_find_axis_index(grid, key);
        if (axis_index >= 0 && (only || grid->axes.at[axis_index]->values.count > 1))
            return false;
        only = axis_index >= 0 ? grid->axes.at[axis_index] : only;
    }
    return only && list->grids.count > 1;
}

/* Whether the entries of `sweeps` differ in a key, of which none has several values. */
static bool tells_entries_apart(const cs_point_list *list, size_t key)
{
    const char *first = nullptr;
    bool differs = false;
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++) {
        int axis_index = cs_find_axis_index(grid, key);
        if (axis_index >= 0 && grid->axes.at[axis_index]->values.count > 1)
            return false;
        const char *text = axis_index < 0 ? "" : grid->axes.at[axis_index]->values.at->text;
        first = first ? first : text;
        differs |= strcmp(text, first) != 0;
    }
    return differs;
}

void cs_read_over_keys(cs_point_list *list, const char *keys)
{
    cube_scope *scope = list->scope;
    list->chooses = true;
    for (const char *at = keys; *at; at += *at == ',') {
        const char *name = cs_copy_trimmed(scope, at, strcspn(at, ","));
        at += strcspn(at, ",");
        int key = cs_find_key(list->registry, name);
        if (key < 0 || (key != CS_ALGORITHM && !count_grids_with(list, (size_t)key)))
            cube_fail(scope, CUBE_REFUSED,
                      "--over %.80s: the sweep does not set such a key; name those to choose over, as in "
                      "--over base,algorithm",
                      name);
        list->over[key] = true;
    }
    for (size_t key = 0; list->over[CS_LABEL] && key < list->registry->key_count; key++)
        list->over[key] |= key != CS_NODES && tells_entries_apart(list, key);
    list->over[CS_ENDPOINTS] |= list->over[CS_TOPOLOGY];
    list->over[CS_SCHEDULE] |= list->over[CS_ALGORITHM];
    for (size_t key = 0; key < CS_CORE_KEYS; key++)
        list->over[key] |= cs_is_task_source(key) && list->over[CS_ALGORITHM];
    for (size_t key = CS_CORE_KEYS; key < list->registry->key_count; key++)
        list->over[key] |= cs_is_topology_key(list->registry, key)
                               ? list->over[CS_TOPOLOGY]
                               : list->over[CS_ALGORITHM] && describes_an_entry(list, key);
}

static uint64_t digest_value(size_t key, const cs_value *value)
{
    return cube_digest(cs_mix(key + 1), value->text, strlen(value->text));
}

static bool is_default(const cube_key *key, const cs_value *value)
{
    return key->fallback && strcmp(key->fallback, value->text) == 0 &&
           !(key->type == CUBE_KEY_TIME && value->number.has_unit && value->number.value > 0);
}

/* Whether networks are told apart as built, and not as written: nodes=16 then meets dimension=4, and a choice
 * of topology is among those with as many nodes. */
static bool compares_as_built(const cs_point_list *list)
{
    bool chooses_size = list->over[CS_ENDPOINTS];
    for (size_t key = CS_CORE_KEYS; key < list->registry->key_count; key++)
        chooses_size |= list->over[key] && cs_is_topology_key(list->registry, key);
    return !list->over[CS_NODES] && (list->over[CS_TOPOLOGY] || (list->grids.count > 1 && !chooses_size));
}

static void build_graph(cube_scope *, void *context)
{
    const cube_schedule *schedule = cs_load_schedule(context);
    cs_resolve_graph(context, schedule ? schedule->ranks : 0);
}

/* The same for points that agree in all keys but those chosen over, however their grids put it. */
static uint64_t digest_fixed_keys(const cs_point_list *list, cs_address address, cube_point *point,
                                  bool as_built)
{
    const cube_registry *registry = list->registry;
    const cs_grid *grid = &list->grids.at[address.grid];
    const cs_value *values[CS_MAX_KEYS] = {};
    for (size_t i = 0; i < grid->axes.count; i++) {
        size_t key = grid->axes.at[i]->key;
        bool only_filters =
            (key == CS_MAX_DEGREE || key == CS_MAX_PORTS) && grid->axes.at[i]->values.count == 1;
        values[key] = key == CS_LABEL || only_filters ? nullptr : cs_get_axis_value(list, address, i);
    }
    if (as_built) {
        cube_catch(point->scope, build_graph, point, &(cube_error){}); /* its row will show any failure */
        for (size_t key = CS_NODES; key < registry->key_count; key++)
            if (cs_get_value(point, key) &&
                (key == CS_NODES || (key >= CS_CORE_KEYS && cs_find_use(point->topology, key))))
                values[key] = cs_get_value(point, key);
    }
    uint64_t sum = 0;
    for (size_t key = 0; key < registry->key_count; key++)
        if (values[key] && !list->over[key] && !is_default(registry->keys[key], values[key]))
            sum += digest_value(key, values[key]);
    return sum;
}

/* The same for points that do one collective, workload or traffic pattern; 0 where the input does not say, as
 * with phases. */
static uint64_t digest_collective(cube_point *point)
{
    const cube_schedule *schedule = cs_load_schedule(point);
    const cs_entry *algorithm = point->algorithm;
    cube_collective collective = schedule ? schedule->collective : algorithm->collective;
    if (collective != CUBE_NO_COLLECTIVE)
        return cs_mix(collective + 1);
    return schedule || cs_has_task_source(point)
               ? 0
               : cube_digest(0, algorithm->name,
                             algorithm->algorithm->traits & CUBE_MEASURES_LATENCY
                                 ? strlen(algorithm->name)
                                 : strcspn(algorithm->name, "/"));
}

void cs_group_points(cs_point_list *list)
{
    cube_scope *work = cs_scope_child(list->scope);
    cube_scope *trial = cs_scope_child(work);
    size_t count = list->points.count;
    bool as_built = compares_as_built(list);
    uint64_t *digests = CUBE_NEW(work, uint64_t, count);
    uint64_t *collectives = CUBE_NEW(work, uint64_t, count);
    cs_map first_collective = {}; /* that is known, among the points with the same keys */
    for (size_t i = 0; i < count; i++) {
        cs_scope_clear(trial);
        cube_point *point = cs_point_at(list, list->points.at[i], trial);
        digests[i] = digest_fixed_keys(list, list->points.at[i], point, as_built) >> 1;
        collectives[i] = digest_collective(point);
        uint64_t *first = cs_map_at(work, &first_collective, digests[i]);
        *first = *first ? *first : collectives[i];
    }
    cs_map groups = {};
    cs_keyed_array order = {};
    for (size_t i = 0; i < count; i++) {
        uint64_t collective = collectives[i] ? collectives[i] : cs_map_get(&first_collective, digests[i]);
        uint64_t *group = cs_map_at(work, &groups, (digests[i] + collective) >> 1);
        *group = *group ? *group : groups.count;
        *CUBE_APPEND(work, order) = (cs_keyed){*group, i};
    }
    cs_sort(work, &order, &(cs_keyed_array){0});
    const cs_address *points =
        memcpy(CUBE_NEW(work, cs_address, count), list->points.at, count * sizeof *points);
    for (size_t i = 0; i < count; i++) {
        list->points.at[i] = points[order.at[i].value];
        if (i == 0 || order.at[i].key != order.at[i - 1].key)
            *CUBE_APPEND(list->scope, list->groups) = i;
    }
    *CUBE_APPEND(list->scope, list->groups) = count;
    cs_scope_clear(work);
}

const char *cs_format_candidate_name(cube_scope *scope, const cs_point_list *list, const size_t *keys,
                                     size_t key_count, const cube_point *point)
{
    cs_string name = {};
    for (const size_t *key = keys; key < keys + key_count; key++) {
        if (!list->over[*key] || !cs_is_given(point, *key))
            continue;
        cs_add_text(scope, &name, name.count ? " " : "");
        if (*key != CS_ALGORITHM)
            cs_add_format(scope, &name, "%s=", list->registry->keys[*key]->name);
        cs_add_text(scope, &name, point->values[*key]->text);
    }
    return cs_string_text(&name);
}

cube_point *cs_give_radix(const cube_point *point, uint32_t radix)
{
    cs_value value = cs_make_integer_value(point->scope, radix);
    value.location = "best";
    return cs_override_parameter(point->scope, point, CS_RADIX, value);
}

void cs_show_group_keys(const cs_point_list *list, cs_address address, cube_point *winner)
{
    const cs_grid *grid = &list->grids.at[address.grid];
    for (size_t i = 0; i < grid->axes.count; i++) {
        const cs_axis *axis = grid->axes.at[i];
        if (axis->values.count > 1 && !list->over[axis->key] && !cs_is_given(winner, axis->key))
            cs_set_derived_value(winner, axis->key, *cs_get_axis_value(list, address, i));
    }
}

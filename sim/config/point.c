#include "config/point.h"
#include "plugin/builtin_api.h"
#include "util/text.h"

#include <cubesim/shape.h>
#include <string.h>

/* `*values` is the copy's table, to be changed before the copy is used. */
static cube_point *clone_point(cube_scope *scope, const cube_point *point, const cs_value ***values)
{
    size_t count = point->registry->key_count;
    cube_point *copy = cube_alloc(scope, 1, sizeof *copy + 2 * count * sizeof(cs_value *));
    *values = (const cs_value **)(copy + 1);
    *copy = *point;
    copy->scope = scope;
    copy->values = *values;
    copy->derived = *values + count;
    if (point->values) {
        memcpy(*values, point->values, count * sizeof(cs_value *));
        memcpy(copy->derived, point->derived, count * sizeof(cs_value *));
    }
    return copy;
}

static void apply_defaults(const cube_point *point, const cs_value **values, const cs_entry *entry)
{
    for (const cs_use *use = entry->uses.at; use < entry->uses.at + entry->uses.count; use++)
        if (!cs_is_given(point, use->number))
            values[use->number] = use->fallback;
    if (entry->digest)
        *point->digest = cube_digest(*point->digest, &entry->digest, sizeof entry->digest);
}

cube_point *cs_point_new(const cube_point *header, const cs_value *const *given)
{
    const cs_value **values;
    cube_point *point = clone_point(header->scope, header, &values);
    point->digest = CUBE_NEW(point->scope, uint64_t, 1);
    for (size_t key = 0; key < point->registry->key_count; key++)
        values[key] = given[key] || key >= CS_ROOT ? given[key] : point->registry->core[key].fallback;
    apply_defaults(point, values, point->topology);
    apply_defaults(point, values, point->algorithm);
    return point;
}

cube_point *cs_copy_point(cube_scope *scope, const cube_point *point)
{
    return clone_point(scope, point, &(const cs_value **){});
}

static void override_value(cube_point *point, const cs_value **values, size_t key, const cs_value *value)
{
    const cube_registry *registry = point->registry;
    for (size_t rival = 0; rival < registry->key_count; rival++)
        if (cs_is_given(point, rival) && cs_are_rivals(registry, rival, key))
            values[rival] = rival < CS_ROOT ? registry->core[rival].fallback : nullptr;
    values[key] = value;
    point->derived[key] = nullptr;
}

static const cs_value *copy_value(cube_scope *scope, const cs_value *value)
{
    return memcpy(CUBE_NEW(scope, cs_value, 1), value, sizeof *value);
}

cube_point *cs_override_parameter(cube_scope *scope, const cube_point *point, size_t key, cs_value value)
{
    const cs_value **values;
    cube_point *copy = clone_point(scope, point, &values);
    override_value(copy, values, key, copy_value(scope, &value));
    return copy;
}

cube_point *cs_make_algorithm_point(cube_scope *scope, const cube_point *point, const cs_entry *algorithm)
{
    const cs_value **values;
    cube_point *copy = clone_point(scope, point, &values);
    if (algorithm == point->algorithm)
        return copy;
    copy->algorithm = algorithm;
    for (size_t key = CS_ROOT; key < point->registry->key_count; key++)
        if (values[key] && !cs_find_use(algorithm, key) && !cs_find_use(point->topology, key))
            values[key] = copy->derived[key] = nullptr;
    apply_defaults(copy, values, algorithm);
    return copy;
}

cube_point *cs_make_phase_point(const cube_point *point, const cs_phase *phase)
{
    const cs_value **values;
    cube_point *copy = clone_point(point->scope, point, &values);
    for (size_t i = 0; i < phase->keys.count; i++)
        override_value(copy, values, phase->keys.at[i].key, phase->keys.at[i].value);
    return copy;
}

int cs_get_choice_index(const cube_point *point, size_t key)
{
    return cs_find_word(cs_core_keys[key].choices, cs_get_value(point, key)->text);
}

void cs_set_derived_value(cube_point *point, size_t key, cs_value value)
{
    point->derived[key] = copy_value(point->scope, &value);
}

void cs_set_derived_size(cube_point *point, uint64_t packets)
{
    cs_value size = cs_make_integer_value(point->scope, (int64_t)packets);
    size.number.has_unit = point->values[CS_TOTAL_SIZE]->number.has_unit;
    cs_set_derived_value(point, CS_SIZE, size);
}

void cs_adopt_derived_values(cube_point *point, const cube_point *source)
{
    size_t key_count = point->registry->key_count;
    const cs_value **derived = memmove(point->derived, source->derived, key_count * sizeof *derived);
    /* What an algorithm borrows from another that it builds on is no key of the run. */
    for (size_t key = CS_ROOT; key < key_count; key++)
        if (derived[key] && !cs_find_use(source->algorithm, key) && !cs_find_use(source->topology, key))
            derived[key] = nullptr;
}

void cs_borrow_defaults(cube_point *point, const cs_entry *algorithm)
{
    for (const cs_use *use = algorithm->uses.at; use < algorithm->uses.at + algorithm->uses.count; use++)
        if (!cs_get_value(point, use->number) && !use->key->is_tuned)
            point->derived[use->number] = use->fallback;
}

static bool is_same_family(const cs_entry *a, const cs_entry *b)
{
    return strncmp(a->name, b->name, strcspn(a->name, "/") + 1) == 0;
}

/* Groups and computing time bear on every collective. Any other key bears only on the collectives of the
 * algorithms that take it: a `destination` says nothing of a broadcast. */
bool cs_ignores_job_key(const cube_registry *registry, const cs_entry *algorithm, size_t key,
                        const cs_value *value)
{
    const cube_key *declaration = registry->keys[key];
    if (key < CS_ROOT || cs_find_use(algorithm, key))
        return false;
    for (size_t i = 0; i < registry->algorithms.count; i++) {
        const cs_entry *other = registry->algorithms.at[i];
        const cs_use *use = cs_find_use(other, key);
        if (use && use->key->defines_job &&
            !(use->fallback && strcmp(use->fallback->text, value->text) == 0) &&
            (key < CS_CORE_KEYS || declaration->type == CUBE_KEY_TIME || is_same_family(algorithm, other)))
            return true;
    }
    return false;
}

/* A name that a plug-in has taken means its key in the points of that plug-in, and the built-in in all
 * others. */
static int disambiguate_key(const cube_point *point, int plugin_key)
{
    const cube_registry *registry = point->registry;
    size_t hidden = 0;
    while (hidden < registry->built_in_keys &&
           !(registry->hidden[hidden] &&
             cs_is_same_name(registry->keys[hidden]->name, registry->keys[plugin_key]->name)))
        hidden++;
    if (hidden == registry->built_in_keys)
        return plugin_key;
    if (!cs_find_use(point->topology, (size_t)plugin_key) &&
        !cs_find_use(point->algorithm, (size_t)plugin_key))
        return (int)hidden;
    if (hidden >= CS_CORE_KEYS &&
        (cs_find_use(point->topology, hidden) || cs_find_use(point->algorithm, hidden)))
        cube_fail(point->scope, CUBE_SKIPPED, "%s and %s each have a key called %s; rename the plug-in's",
                  point->topology->name, point->algorithm->name, registry->keys[hidden]->name);
    return plugin_key;
}

size_t cs_find_point_key(const cube_point *point, const char *name)
{
    int number = cs_find_key(point->registry, name);
    if (number >= (int)point->registry->built_in_keys)
        number = disambiguate_key(point, number);
    if (number < 0)
        cube_fail(point->scope, CUBE_ERROR,
                  "a plug-in asks for the key '%s', which no table of keys declares", name);
    return (size_t)number;
}

/* What plug-ins call. */

static const cs_value *get_required_value(const cube_point *point, const char *key)
{
    size_t number = cs_find_point_key(point, key);
    if (!cs_get_value(point, number)) {
        const cs_use *use = cs_find_use(point->topology, number);
        const cs_entry *user = use ? point->topology : point->algorithm;
        const char *help = (use ? use->key : point->registry->keys[number])->help;
        cube_fail(point->scope, CUBE_REFUSED, "%s needs the key %s: %s", user->name, key, help ? help : "");
    }
    return cs_get_value(point, number);
}

bool cube_given(const cube_point *point, const char *key)
{
    return cs_is_given(point, cs_find_point_key(point, key));
}

int64_t cube_integer(const cube_point *point, const char *key)
{
    return get_required_value(point, key)->integer;
}

double cube_real(const cube_point *point, const char *key)
{
    return get_required_value(point, key)->number.value;
}

const int64_t *cube_list(const cube_point *point, const char *key, size_t *count)
{
    const cs_value *value = get_required_value(point, key);
    *count = value->count;
    return value->list;
}

const char *const *cube_word_list(const cube_point *point, const char *key, size_t *count)
{
    const cs_value *value = get_required_value(point, key);
    *count = value->count;
    return value->words;
}

const char *cube_string(const cube_point *point, const char *key)
{
    const cs_value *value = get_required_value(point, key);
    return value->path ? value->path : value->text;
}

bool cube_chosen(const cube_point *point, const char *key, const char *choice)
{
    return cs_is_same_name(choice, get_required_value(point, key)->text);
}

void cube_set_derived_value(cube_point *point, const char *key, int64_t value)
{
    size_t number = cs_find_point_key(point, key);
    if (!cs_is_given(point, number))
        cs_set_derived_value(point, number, cs_make_integer_value(point->scope, value));
}

const void *cube_load(cube_point *point, const char *key, cube_reader *read)
{
    return cs_load_with_options(point, key, read, "");
}

const void *cs_load_with_options(cube_point *point, const char *key, cube_reader *read, const char *options)
{
    return cs_load_cached_file(point->files, point->scope, cube_string(point, key), read, options,
                               point->digest);
}

cube_shape *cs_get_given_shape(cube_scope *scope, const cube_point *point)
{
    size_t count = 0;
    const int64_t *sides = cube_list(point, "shape", &count);
    cube_shape *shape = cube_shape_new(scope);
    for (size_t d = 0; d < count; d++)
        cube_shape_extend(scope, shape, sides[d]);
    return shape;
}

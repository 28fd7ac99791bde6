/* A point: one value for each parameter of a run.
 *
 * The values that were given, and the defaults, never change; a variant of a point is another point. What is
 * worked out from them, such as `mu` from `bandwidth` or a rank from a name, is a *derived* value, kept
 * beside them for plug-ins and for the row. */
#ifndef CS_POINT_H
#define CS_POINT_H

#include "config/file_cache.h"
#include "plugin/registry.h"
#include "util/memo.h"

struct cube_point {
    cube_scope *scope;
    const cube_registry *registry;
    cs_file_cache *files;
    cs_memo *memo;
    const cs_entry *topology, *algorithm;
    uint64_t *digest; /* of the plug-ins and files used, or 0; shared with the points made from this one */
    /* By key. NULL for a key that is unused or has no default, and for one that nothing was derived for. */
    const cs_value *const *values;
    const cs_value **derived;
};

/* A point whose keys have the values in `given`, where those are not NULL, and else the defaults of its
 * topology and algorithm. `header` has the members before `digest`. */
cube_point *cs_point_new(const cube_point *header, const cs_value *const *given);

/* A copy in `scope`, with derived values of its own. */
cube_point *cs_copy_point(cube_scope *scope, const cube_point *point);

/* A copy in which the key, and no rival of it, has `value`. That counts as given if it has a location. */
cube_point *cs_override_parameter(cube_scope *scope, const cube_point *point, size_t key, cs_value value);

/* A copy for another algorithm: with that one's defaults, and without the keys that only others take. */
cube_point *cs_make_algorithm_point(cube_scope *scope, const cube_point *point, const cs_entry *algorithm);

/* A copy in which a phase's own keys override the others. */
cube_point *cs_make_phase_point(const cube_point *point, const cs_phase *phase);

static inline bool cs_has_task_source(const cube_point *point)
{
    return point->algorithm == &point->registry->phases;
}

/* Whether the algorithm is a bare collective beside the key `library`. */
static inline bool cs_is_library_choice(const cube_point *point)
{
    return point->values[CS_ALGORITHM] && point->values[CS_ALGORITHM]->list;
}

static inline bool cs_is_given(const cube_point *point, size_t key)
{
    return point->values[key] && point->values[key]->location;
}

/* The derived value if there is one, else the given one or the default; may be NULL. */
static inline const cs_value *cs_get_value(const cube_point *point, size_t key)
{
    return point->derived[key] ? point->derived[key] : point->values[key];
}

/* The same without a default. */
static inline const cs_value *cs_get_fixed_value(const cube_point *point, size_t key)
{
    return cs_is_given(point, key) ? cs_get_value(point, key) : point->derived[key];
}

/* The index of a core key's value among its choices. */
int cs_get_choice_index(const cube_point *point, size_t key);

/* The number of a key that a plug-in asks for by name. */
size_t cs_find_point_key(const cube_point *point, const char *name);

void cs_set_derived_value(cube_point *point, size_t key, cs_value value);

/* Derives `size` for a point that gives `total_size`. */
void cs_set_derived_size(cube_point *point, uint64_t packets);

/* Gives `point` the values that were derived for a point made from it, which must live as long. */
void cs_adopt_derived_values(cube_point *point, const cube_point *source);

/* Derives the defaults of the keys that another algorithm takes, for an algorithm that builds on it. */
void cs_borrow_defaults(cube_point *point, const cs_entry *algorithm);

/* Whether the value of a key that `defines_job` asks for something that `algorithm` would ignore. */
bool cs_ignores_job_key(const cube_registry *registry, const cs_entry *algorithm, size_t key,
                        const cs_value *value);

#endif

#include "config/factors.h"
#include "config/range.h"
#include "plugin/registry.h"
#include "util/text.h"

#include <string.h>

typedef struct factorisation {
    cube_scope *scope;
    cs_axis *axis;
    int64_t sides[CUBE_MAX_DIMENSIONS];
    CUBE_ARRAY(int64_t) divisors; /* in descending order */
    uint32_t ordered_sides;       /* as in cube_key */
    uint32_t precedence;          /* of the `*` */
    size_t *value_count;          /* for all the numbers of nodes so far */
} factorisation;

static void add_expanded_value(const factorisation *self, cs_value value)
{
    if (++*self->value_count > CS_MAX_AXIS_LENGTH)
        cube_fail(self->scope, CUBE_REFUSED, "%s: * gives more than the limit of %d shapes or bases",
                  self->axis->location, CS_MAX_AXIS_LENGTH);
    value.location = self->axis->location;
    value.precedence = self->precedence;
    value.wildcard = true;
    *CUBE_APPEND(self->scope, self->axis->values) = value;
}

/* Unless their order matters, sides never increase, so that each factorisation comes once. */
static void add_shapes(factorisation *self, int64_t quotient, size_t depth, size_t first_divisor)
{
    if (quotient == 1 && depth) {
        int64_t *sides = memcpy(CUBE_NEW(self->scope, int64_t, depth), self->sides, depth * sizeof *sides);
        add_expanded_value(self, cs_make_list_value(self->scope, sides, depth, "x"));
        return;
    }
    bool is_last = depth + 1 == self->ordered_sides;
    for (size_t i = first_divisor; i < self->divisors.count; i++) {
        self->sides[depth] = self->divisors.at[i];
        if (is_last ? quotient == self->sides[depth] : quotient % self->sides[depth] == 0)
            add_shapes(self, quotient / self->sides[depth], depth + 1, self->ordered_sides ? 0 : i);
    }
}

static void find_divisors(factorisation *self, int64_t nodes)
{
    int64_t divisor = 1;
    for (; divisor * divisor <= nodes; divisor++)
        if (nodes % divisor == 0)
            *CUBE_APPEND(self->scope, self->divisors) = nodes / divisor;
    while (--divisor > 1)
        if (nodes % divisor == 0 && divisor * divisor != nodes)
            *CUBE_APPEND(self->scope, self->divisors) = divisor;
}

/* Adds each base below `nodes` of which it is a power, or else `nodes` itself. */
static void add_bases(const factorisation *self, int64_t nodes)
{
    size_t before = self->axis->values.count;
    for (size_t i = self->divisors.count; i-- > 1;) {
        int64_t power = self->divisors.at[i];
        while (power < nodes)
            power *= self->divisors.at[i];
        if (power == nodes)
            add_expanded_value(self, cs_make_integer_value(self->scope, self->divisors.at[i]));
    }
    if (self->axis->values.count == before)
        add_expanded_value(self, cs_make_integer_value(self->scope, nodes < 2 ? 2 : nodes));
}

static bool has_wildcard(const cs_axis *axis)
{
    bool found = false;
    for (size_t i = 0; axis->key >= CS_CORE_KEYS && i < axis->values.count; i++)
        found |= axis->values.at[i].wildcard;
    return found;
}

/* The state of expanding one grid's wildcards. */
typedef struct expansion {
    cube_scope *scope;
    const cube_registry *registry;
    cs_grids *grids;
    size_t value_count;
} expansion;

static const cs_entry *get_topology(const expansion *self, const cs_grid *grid, size_t index)
{
    return self->registry->topologies.at[cs_find_axis(grid, CS_TOPOLOGY)->values.at[index].integer];
}

static uint32_t ordered_sides(const cs_entry *topology, size_t key)
{
    const cs_use *use = cs_find_use(topology, key);
    return use ? use->key->ordered_sides : 0;
}

static const cs_axis *find_endpoints_axis(const expansion *self, const cs_grid *grid)
{
    return cs_takes_endpoints(get_topology(self, grid, 0)) ? cs_find_axis(grid, CS_ENDPOINTS) : nullptr;
}

/* For a grid whose first topology, number of nodes and endpoints stand for all. */
static const cs_axis *expand_axis(expansion *context, const cs_grid *grid, const cs_axis *axis)
{
    cube_scope *scope = context->scope;
    int64_t nodes = cs_find_axis(grid, CS_NODES)->values.at->integer;
    const cs_axis *endpoints = find_endpoints_axis(context, grid);
    if (endpoints)
        nodes = (nodes + endpoints->values.at->integer - 1) / endpoints->values.at->integer;
    factorisation self = {.scope = scope,
                          .axis = CUBE_NEW(scope, cs_axis, 1),
                          .ordered_sides = ordered_sides(get_topology(context, grid, 0), axis->key),
                          .precedence = axis->values.at->precedence,
                          .value_count = &context->value_count};
    *self.axis = (cs_axis){.key = axis->key, .location = axis->location, .is_default = axis->is_default};
    find_divisors(&self, nodes);
    for (size_t i = 0; i < axis->values.count; i++) {
        if (!axis->values.at[i].wildcard)
            *CUBE_APPEND(scope, self.axis->values) = axis->values.at[i];
        else if (context->registry->keys[axis->key]->type == CUBE_KEY_SHAPE)
            add_shapes(&self, nodes, 0, 0);
        else
            add_bases(&self, nodes);
    }
    cube_release(scope, self.divisors.at);
    return self.axis;
}

static bool do_topologies_differ(const expansion *self, const cs_grid *grid)
{
    bool differ = false;
    const cs_entry *first = get_topology(self, grid, 0);
    for (size_t t = 1; t < cs_find_axis(grid, CS_TOPOLOGY)->values.count; t++) {
        const cs_entry *other = get_topology(self, grid, t);
        differ |= cs_find_axis(grid, CS_ENDPOINTS) && cs_takes_endpoints(other) != cs_takes_endpoints(first);
        for (size_t i = 0; i < grid->axes.count; i++) {
            size_t key = grid->axes.at[i]->key;
            differ |=
                has_wildcard(grid->axes.at[i]) && ordered_sides(other, key) != ordered_sides(first, key);
        }
    }
    return differ;
}

/* An axis along which the wildcards expand differently; NULL if there is none. */
static const cs_axis *find_axis_to_split(const expansion *self, const cs_grid *grid)
{
    if (cs_find_axis(grid, CS_NODES)->values.count > 1)
        return cs_find_axis(grid, CS_NODES);
    if (do_topologies_differ(self, grid))
        return cs_find_axis(grid, CS_TOPOLOGY);
    const cs_axis *endpoints = find_endpoints_axis(self, grid);
    return endpoints && endpoints->values.count > 1 ? endpoints : nullptr;
}

static void expand_grid(expansion *self, const cs_grid *grid)
{
    const cs_axis *split = find_axis_to_split(self, grid);
    for (size_t v = 0; v < (split ? split->values.count : 1); v++) {
        cs_grid part = {};
        for (size_t i = 0; i < grid->axes.count; i++) {
            const cs_axis *axis = grid->axes.at[i];
            if (split && axis == split) {
                cs_axis *one = CUBE_NEW(self->scope, cs_axis, 1);
                *one = (cs_axis){axis->key, axis->location, axis->is_default, {&axis->values.at[v], 1, 1}};
                axis = one;
            } else if (!split && has_wildcard(axis)) {
                axis = expand_axis(self, grid, axis);
            }
            *CUBE_APPEND(self->scope, part.axes) = axis;
        }
        if (split)
            expand_grid(self, &part);
        else
            *CUBE_APPEND(self->scope, *self->grids) = part;
    }
}

static void check_counts(cube_scope *scope, const cs_axis *axis)
{
    for (size_t i = 0; axis && i < axis->values.count; i++)
        cs_check_value(scope, &cs_core_keys[axis->key], &axis->values.at[i]);
}

void cs_add_expanded(cube_scope *scope, const cube_registry *registry, const cs_grid *grid, cs_grids *grids)
{
    const cs_axis *wildcard_axis = nullptr;
    for (size_t i = 0; i < grid->axes.count; i++)
        wildcard_axis = has_wildcard(grid->axes.at[i]) ? grid->axes.at[i] : wildcard_axis;
    if (!wildcard_axis) {
        *CUBE_APPEND(scope, *grids) = *grid;
        return;
    }
    const char *name = registry->keys[wildcard_axis->key]->name;
    if (cs_is_same_name(name, "uplinks"))
        cube_fail(scope, CUBE_REFUSED, "%s: uplinks takes no *; list them, as in uplinks=4,8,16",
                  wildcard_axis->location);
    if (!cs_find_axis(grid, CS_NODES))
        cube_fail(scope, CUBE_REFUSED, "%s: %s=* needs nodes, the number to factorise",
                  wildcard_axis->location, name);
    check_counts(scope, cs_find_axis(grid, CS_NODES));
    check_counts(scope, cs_find_axis(grid, CS_ENDPOINTS));
    expand_grid(&(expansion){scope, registry, grids, 0}, grid);
}

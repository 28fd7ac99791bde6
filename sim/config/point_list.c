/* From grids to points. Which axes a point has depends on its topology, algorithm and send mode. */
#include "config/point_list.h"
#include "config/phases.h"
#include "util/map.h"
#include "util/sort.h"

#include <string.h>

/* The points of a grid that share those three. */
typedef struct family {
    const cs_grid *grid;
    size_t at[CS_MAX_KEYS]; /* a value for each axis */
    const cs_entry *topology, *algorithm;
    const cs_value *phases;
    const cs_value *named; /* the algorithm, which may be a library's choice among several */
    bool standard, any_shape, wildcard;
} family;

typedef struct lister {
    cs_point_list *list;
    bool used[CS_MAX_KEYS];
    cs_map checked; /* pairs of an axis and a key's description */
    cs_map directories;
    double total;
    cs_keyed_array found, spare;
} lister;

static bool is_selector(size_t key)
{
    return key == CS_TOPOLOGY || key == CS_ALGORITHM || key == CS_SCHEDULE || cs_is_task_source(key) ||
           key == CS_SEND_MODE;
}

static void identify_family(const cube_registry *registry, family *self)
{
    self->standard = self->any_shape = false;
    self->algorithm = registry->algorithms.at[0]; /* until its axis comes */
    for (size_t i = 0; i < self->grid->axes.count; i++) {
        const cs_axis *axis = self->grid->axes.at[i];
        const cs_value *value = &axis->values.at[self->at[i]];
        if (axis->key == CS_TOPOLOGY) {
            self->topology = registry->topologies.at[value->integer];
        } else if (axis->key == CS_ALGORITHM || axis->key == CS_SCHEDULE) {
            self->algorithm = registry->algorithms.at[value->integer];
            self->wildcard = value->wildcard;
            self->named = value;
        } else if (cs_is_task_source(axis->key)) {
            self->algorithm = &registry->phases;
            self->phases = axis->key == CS_PHASES ? value : nullptr;
        } else if (axis->key == CS_SEND_MODE) {
            self->standard = strcmp(value->text, "standard") == 0;
        } else if (axis->key >= CS_CORE_KEYS) {
            self->any_shape |= value->wildcard;
        }
    }
}

/* The description of a key by the first phase that takes it from the sweep, or NULL. */
static const cube_key *get_phases_declaration(const cube_registry *registry, const cs_value *phases,
                                              size_t key)
{
    for (const cs_phase *phase = phases->phases; phase < phases->phases + phases->count; phase++)
        if (cs_get_phase_declaration(registry, phase, key) && !cs_get_phase_value(registry, phase, key))
            return cs_get_phase_declaration(registry, phase, key);
    return nullptr;
}

/* The family's description of a key, or NULL if it does not use the key. */
static const cube_key *get_declaration(const cs_point_list *list, const family *self, size_t key)
{
    const cs_use *use = cs_find_use(self->topology, key);
    use = use ? use : cs_find_use(self->algorithm, key);
    for (size_t i = 0; !use && self->named && self->named->list && i < self->named->count; i++)
        use = cs_find_use(list->registry->algorithms.at[self->named->list[i]], key);
    bool is_size = key == CS_SIZE || key == CS_TOTAL_SIZE;
    if (!use && self->phases && (key >= CS_ROOT || is_size))
        return get_phases_declaration(list->registry, self->phases, key);
    if (use || key >= CS_ROOT)
        return use ? use->key : nullptr;
    bool used = true;
    /* Where `nodes` does not size the network, it is still checked unless it is there for another's sake. */
    if (key == CS_NODES)
        used = !list->nodes_declared || self->any_shape || self->algorithm->algorithm->read;
    else if (is_size)
        used = !(self->algorithm->algorithm->traits & CUBE_UNSIZED);
    else if (key == CS_ENDPOINTS)
        used = cs_takes_endpoints(self->topology);
    else if (key == CS_EAGER_LIMIT)
        used = self->standard;
    return used ? &cs_core_keys[key] : nullptr;
}

/* Moves on to the next combination of the chosen axes. False after the last. */
static bool advance_indices(const cs_grid *grid, size_t *at, const bool *chosen)
{
    for (size_t i = grid->axes.count; i-- > 0;) {
        if (!chosen[i])
            continue;
        if (++at[i] < grid->axes.at[i]->values.count)
            return true;
        at[i] = 0;
    }
    return false;
}

static bool lacks_required_key(const family *self)
{
    bool lacks = false;
    for (size_t i = 0; self->wildcard && i < self->algorithm->uses.count; i++) {
        const cs_use *use = &self->algorithm->uses.at[i];
        lacks |= use->key->required && cs_find_axis_index(self->grid, use->number) < 0;
    }
    return lacks;
}

static void check_values(lister *self, const cs_axis *axis, const cube_key *key)
{
    cube_scope *scope = self->list->scope;
    uint64_t *done = cs_map_at(scope, &self->checked, (cs_mix((uintptr_t)axis) ^ (uintptr_t)key) >> 1);
    for (size_t i = 0; !*done && i < axis->values.count; i++)
        cs_check_value(scope, key, &axis->values.at[i]);
    *done = self->used[axis->key] = true;
}

/* Whether a value could be refused for a reason that none before it on its axis could. */
static bool is_new_kind(const cube_key *key, const cs_axis *axis, size_t at)
{
    const cs_value *value = &axis->values.at[at];
    if (at == 0 || key->type == CUBE_KEY_FILE || key->type == CUBE_KEY_FOLDER ||
        key->type == CUBE_KEY_LINKS || key->type == CUBE_KEY_LATE || key->type == CUBE_KEY_PROTOCOLS ||
        key->type == CUBE_KEY_LAYOUT || key->type == CUBE_KEY_ALONG || cs_names_nodes(key))
        return true;
    if (key->type == CUBE_KEY_NAME || (key->type == CUBE_KEY_SHAPE && value->count != value[-1].count))
        return true;
    return key->type == CUBE_KEY_TIME &&
           (value->number.has_unit != value[-1].number.has_unit || value[-1].number.value == 0);
}

static void claim_directory(lister *self, const cube_key *key, const cs_value *value)
{
    cube_scope *scope = self->list->scope;
    if ((*cs_map_at(scope, &self->directories, cube_digest(0, value->path, strlen(value->path)) >> 1))++)
        cs_refuse_value(&(cs_site){scope, value->location, key->name}, value->text,
                        "several points would overwrite each other there; give each its own directory");
}

/* A key that defines the job and that the family's algorithm would ignore, so that it is no answer; else 0.
 */
static size_t find_ignored_key(const cs_point_list *list, const family *members, const bool *varies)
{
    for (size_t i = 0; i < members->grid->axes.count; i++) {
        const cs_axis *axis = members->grid->axes.at[i];
        if (axis->key < CS_ROOT || get_declaration(list, members, axis->key))
            continue;
        bool is_ignored = true;
        for (size_t v = varies[i] ? members->at[i] : 0;
             v < (varies[i] ? members->at[i] + 1 : axis->values.count); v++)
            is_ignored &=
                cs_ignores_job_key(list->registry, members->algorithm, axis->key, &axis->values.at[v]);
        if (is_ignored)
            return axis->key;
    }
    return 0;
}

static void list_family(lister *self, family *members, const bool *varies)
{
    const cs_grid *grid = members->grid;
    do {
        size_t ignored = find_ignored_key(self->list, members, varies);
        if (ignored && members->wildcard)
            continue;
        uint64_t index = 0;
        bool probe = true;
        for (size_t i = 0; i < grid->axes.count; i++) {
            const cs_axis *axis = grid->axes.at[i];
            const cube_key *key = self->list->registry->keys[axis->key];
            index = index * axis->values.count + members->at[i];
            probe &= !varies[i] || is_new_kind(key, axis, members->at[i]);
            if (varies[i] && key->type == CUBE_KEY_FOLDER)
                claim_directory(self, key, &axis->values.at[members->at[i]]);
        }
        *CUBE_APPEND(self->list->scope, self->found) = (cs_keyed){index, ignored << 1 | probe};
    } while (advance_indices(grid, members->at, varies));
}

/* With `listing` false, only checks and counts. A sweep that chooses repeats a point along the axes that the
 * other candidates have, so that it meets each of them. */
static void visit_families(lister *self, const cs_grid *grid, bool listing)
{
    const cs_point_list *list = self->list;
    family members = {.grid = grid};
    bool selects[CS_MAX_KEYS] = {false};
    for (size_t i = 0; i < grid->axes.count; i++)
        selects[i] = is_selector(grid->axes.at[i]->key);
    do {
        identify_family(list->registry, &members);
        if (lacks_required_key(&members))
            continue;
        bool varies[CS_MAX_KEYS] = {false};
        double count = 1;
        for (size_t i = 0; i < grid->axes.count; i++) {
            const cs_axis *axis = grid->axes.at[i];
            const cube_key *key = get_declaration(list, &members, axis->key);
            if (key)
                check_values(self, axis, key);
            varies[i] =
                !selects[i] && (key || (list->chooses && !list->over[axis->key] && self->used[axis->key]));
            count *= varies[i] ? (double)axis->values.count : 1;
        }
        self->total += count;
        if (self->total > (double)CS_MAX_POINTS)
            cube_fail(self->list->scope, CUBE_REFUSED,
                      "the sweep has more than the limit of %zu points; split it", CS_MAX_POINTS);
        if (listing)
            list_family(self, &members, varies);
    } while (advance_indices(grid, members.at, selects));
}

static const char *describe_user(cs_point_list *list, size_t key)
{
    const cs_entries *lists[] = {&list->registry->topologies, &list->registry->algorithms};
    for (size_t l = 0; l < CUBE_COUNT(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            if (cs_find_use(lists[l]->at[i], key))
                return cube_format(list->scope, "%s=%s", l ? "algorithm" : "topology", lists[l]->at[i]->name);
    return key == CS_ENDPOINTS ? "topology=hypercube, which has no switches of its own"
                               : "send_mode=standard";
}

static bool a_phase_has_a_size(const cube_registry *registry, const cs_axis *phases)
{
    bool found = false;
    for (const cs_value *list = phases->values.at; list < phases->values.at + phases->values.count; list++)
        for (size_t i = 0; i < list->count; i++)
            found |= cs_get_phase_value(registry, &list->phases[i], CS_SIZE) != nullptr;
    return found;
}

static void refuse_unused(cs_point_list *list, const cs_grid *grid, const cs_axis *axis)
{
    cs_site site = {list->scope, axis->location, list->registry->keys[axis->key]->name};
    const char *text = axis->values.at->text;
    bool is_size = axis->key == CS_SIZE || axis->key == CS_TOTAL_SIZE;
    int flows = cs_find_key(list->registry, "flows");
    int phases = cs_find_axis_index(grid, CS_PHASES);
    bool of_algorithms = axis->key >= CS_ROOT && !cs_is_topology_key(list->registry, axis->key);
    if (phases >= 0 && (is_size ? a_phase_has_a_size(list->registry, grid->axes.at[phases]) : of_algorithms))
        cs_refuse_value(&site, text,
                        "no point uses this key: each phase has its own, or takes none from here");
    if (is_size && flows >= 0 && cs_find_axis_index(grid, (size_t)flows) >= 0)
        cs_refuse_value(&site, text, "no point uses this key: the table of flows has the sizes");
    if (!is_size) /* a barrier, say, may stand in for any collective */
        cs_refuse_value(&site, text, "no point uses this key; it goes with, for instance, %s",
                        describe_user(list, axis->key));
}

static void check_grid(lister *self, const cs_grid *grid)
{
    cs_point_list *list = self->list;
    uint64_t product = 1;
    for (size_t i = 0; i < grid->axes.count; i++) {
        const cs_axis *axis = grid->axes.at[i];
        if (__builtin_mul_overflow(product, axis->values.count, &product))
            cube_fail(list->scope, CUBE_REFUSED, "the sweep has more than the limit of %zu points; split it",
                      CS_MAX_POINTS);
        if (self->total > 0 && !self->used[axis->key] && !axis->is_default)
            refuse_unused(list, grid, axis);
    }
}

void cs_list_points(cs_point_list *list)
{
    lister self = {.list = list};
    const cs_grid *end = list->grids.at + list->grids.count;
    for (const cs_grid *grid = list->grids.at; grid < end; grid++) {
        const cs_axis *topologies = grid->axes.at[cs_find_axis_index(grid, CS_TOPOLOGY)];
        for (size_t i = 0; i < topologies->values.count; i++)
            list->nodes_declared |=
                cs_find_use(list->registry->topologies.at[topologies->values.at[i].integer], CS_NODES) !=
                nullptr;
    }
    for (const cs_grid *grid = list->grids.at; grid < end; grid++)
        visit_families(&self, grid, false);
    for (const cs_grid *grid = list->grids.at; grid < end; grid++)
        check_grid(&self, grid);
    self.total = 0;
    for (uint32_t g = 0; g < list->grids.count; g++) {
        self.found.count = 0;
        visit_families(&self, &list->grids.at[g], true);
        cs_sort(list->scope, &self.found, &self.spare);
        for (size_t i = 0; i < self.found.count; i++)
            *CUBE_APPEND(list->scope, list->points) = (cs_address){
                self.found.at[i].key, g, (uint8_t)(self.found.at[i].value >> 1), self.found.at[i].value & 1};
    }
    cube_release(list->scope, self.found.at);
    cube_release(list->scope, self.spare.at);
}

const cs_value *cs_get_axis_value(const cs_point_list *list, cs_address address, size_t axis)
{
    const cs_grid *grid = &list->grids.at[address.grid];
    for (size_t i = grid->axes.count - 1; i > axis; i--)
        address.index /= grid->axes.at[i]->values.count;
    return &grid->axes.at[axis]->values.at[address.index % grid->axes.at[axis]->values.count];
}

cube_point *cs_point_at(const cs_point_list *list, cs_address address, cube_scope *scope)
{
    family members = {.grid = &list->grids.at[address.grid]};
    const cs_grid *grid = members.grid;
    for (size_t i = grid->axes.count; i-- > 0; address.index /= grid->axes.at[i]->values.count)
        members.at[i] = address.index % grid->axes.at[i]->values.count;
    identify_family(list->registry, &members);

    const cs_value *given[CS_MAX_KEYS];
    memset(given, 0, list->registry->key_count * sizeof *given);
    for (size_t i = 0; i < grid->axes.count; i++)
        if (get_declaration(list, &members, grid->axes.at[i]->key))
            given[grid->axes.at[i]->key] = &grid->axes.at[i]->values.at[members.at[i]];
    return cs_point_new(
        &(cube_point){scope, list->registry, list->files, list->memo, members.topology, members.algorithm},
        given);
}

#include "config/key_columns.h"
#include "config/resolve_platform.h"
#include "util/map.h"
#include "util/text.h"

#include <string.h>

static bool has_axis_of_networks(const cs_point_list *list)
{
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++) {
        for (size_t i = 0; i < grid->axes.count; i++) {
            size_t key = grid->axes.at[i]->key;
            if (grid->axes.at[i]->values.count > 1 &&
                (key == CS_NODES || key == CS_ENDPOINTS || cs_is_topology_key(list->registry, key)))
                return true;
        }
    }
    return false;
}

static bool is_choice(const cube_point *point, size_t key, const char *choice)
{
    return strcmp(cs_get_value(point, key)->text, choice) == 0;
}

static bool has_axis_with_flows(const cs_point_list *list)
{
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++) {
        const cs_axis *axis = cs_find_axis(grid, CS_SWITCHING);
        for (size_t i = 0; axis && i < axis->values.count; i++)
            if (strcmp(axis->values.at[i].text, "flow") == 0)
                return true;
    }
    return false;
}

void cs_mark_shown_keys(cs_shown_keys *shown, const cs_point_list *list, const cube_point *point,
                        const cube_graph *graph)
{
    bool *is_shown = shown->is_shown;
    const cs_entry *algorithm = point->algorithm;
    for (size_t key = CS_ROOT; key < list->registry->key_count; key++)
        is_shown[key] |= cs_get_value(point, key) && (key != CS_OP || point->values[CS_VALUES]);
    const cs_value *library_choice = cs_is_library_choice(point) ? point->values[CS_ALGORITHM] : nullptr;
    for (size_t a = 0; a < (library_choice ? library_choice->count : 1); a++) {
        const cs_entry *entry =
            library_choice ? list->registry->algorithms.at[library_choice->list[a]] : algorithm;
        for (size_t i = 0; i < entry->uses.count; i++)
            is_shown[entry->uses.at[i].number] |= entry->uses.at[i].key->is_tuned;
    }
    is_shown[CS_PLACEMENT] |= !is_choice(point, CS_PLACEMENT, "identity");
    is_shown[CS_SWITCHING] |= graph && graph->switches;
    shown->has_flows |= is_choice(point, CS_SWITCHING, "flow");
    is_shown[CS_ROUTING] |= (graph && graph->switches) || !is_choice(point, CS_ROUTING, "fixed");
    is_shown[CS_SEED] |= cs_find_use(algorithm, CS_SEED) || cs_is_given(point, CS_JITTER) ||
                         cs_is_given(point, CS_FAILED_LINKS) || cs_is_given(point, CS_FAILED_NODES) ||
                         is_choice(point, CS_PLACEMENT, "random") || is_choice(point, CS_ROUTING, "hash") ||
                         is_choice(point, CS_ROUTING, "valiant");
    /* `ranks` is shown if it may differ from `nodes`. */
    const cs_value *ranks = cs_get_value(point, CS_RANKS);
    bool fixes_rank_count = algorithm->algorithm->read || point->values[CS_PLACEMENT]->list;
    is_shown[CS_RANKS] = is_shown[CS_RANKS] || point->values[CS_DOWN] ||
                         cs_is_given(point, CS_FAILED_NODES) ||
                         (graph && ranks && ranks->integer != graph->nodes) ||
                         (fixes_rank_count && has_axis_of_networks(list));
}

static cube_column_kind get_column_kind(const cube_key *key)
{
    switch (key->type) {
    case CUBE_KEY_INTEGER:
    case CUBE_KEY_REAL:
    case CUBE_KEY_SIZE:
        return CUBE_COLUMN_NUMBER;
    case CUBE_KEY_TIME:
        return CUBE_COLUMN_TIME;
    case CUBE_KEY_BANDWIDTH:
        return CUBE_COLUMN_BANDWIDTH;
    case CUBE_KEY_TEXT:
    case CUBE_KEY_FILE:
    case CUBE_KEY_FOLDER:
    case CUBE_KEY_WORDS:
    case CUBE_KEY_LAYOUT:
    case CUBE_KEY_ALONG:
    case CUBE_KEY_PHASES:
    case CUBE_KEY_PROTOCOLS:
        return CUBE_COLUMN_TEXT;
    default:
        return cs_names_nodes(key) ? CUBE_COLUMN_TEXT : CUBE_COLUMN_WORD;
    }
}

static cube_column describe_column(const cs_point_list *list, size_t key)
{
    const cube_key *declaration = list->registry->keys[key];
    cube_column column = {
        .name = declaration->name, .kind = get_column_kind(declaration), .chosen = list->over[key]};
    cs_map seen = {};
    const cs_axis *previous = nullptr;
    bool is_absent_somewhere = false;
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++) {
        const cs_axis *axis = cs_find_axis(grid, key);
        is_absent_somewhere |= !axis;
        for (size_t i = 0; axis && axis != previous && i < axis->values.count; i++) {
            const cs_value *value = &axis->values.at[i];
            cs_map_at(list->scope, &seen, cube_digest(0, value->text, strlen(value->text)) >> 1);
            column.width = CUBE_MAX(column.width, (uint32_t)cs_text_width(value->text));
            if (declaration->type == CUBE_KEY_SIZE && value->number.has_unit)
                column.kind = CUBE_COLUMN_BYTES;
        }
        previous = axis ? axis : previous;
    }
    column.given = previous != nullptr;
    column.values = (uint32_t)seen.count + (column.given && is_absent_somewhere);
    cube_release(list->scope, seen.slots);
    return column;
}

size_t cs_list_key_columns(const cs_point_list *list, cs_shown_keys *shown, cube_column *columns,
                           size_t *keys)
{
    const cube_registry *registry = list->registry;
    size_t order[CS_MAX_KEYS];
    size_t key_count = 0;
    for (size_t key = 0; key < registry->key_count; key++) {
        if (!cs_is_topology_key(registry, key))
            order[key_count++] = key;
        for (size_t own = CS_CORE_KEYS; key == CS_TOPOLOGY && own < registry->key_count; own++)
            if (cs_is_topology_key(registry, own))
                order[key_count++] = own;
    }
    size_t count = 0;
    bool *is_shown = shown->is_shown;
    for (size_t i = 0; i < key_count; i++) {
        size_t key = order[i];
        cube_column column = describe_column(list, key);
        if (key == CS_SIZE && describe_column(list, CS_TOTAL_SIZE).kind == CUBE_COLUMN_BYTES)
            column.kind = CUBE_COLUMN_BYTES;
        is_shown[key] |= column.given || key == CS_NODES || key == CS_ALGORITHM || key == CS_SIZE ||
                         key == CS_BETA || key == CS_MU;
        if (is_shown[key] && !registry->hidden[key]) {
            keys[count] = key;
            columns[count++] = column;
        }
    }
    shown->limits_cabling = is_shown[CS_TOTAL_BANDWIDTH] || is_shown[CS_MAX_PORTS];
    shown->has_flows |= has_axis_with_flows(list);
    shown->has_library = is_shown[CS_LIBRARY] || is_shown[CS_PROTOCOLS];
    shown->has_values = is_shown[CS_VALUES];
    shown->has_repeats = is_shown[CS_REPEATS];
    return count;
}

const char *cs_get_key_cell(const cube_point *point, const cube_graph *graph, size_t key)
{
    const cs_value *value = cs_get_value(point, key);
    if (key == CS_ALGORITHM)
        return cs_is_library_choice(point) ? value->text : point->algorithm->name;
    bool is_unused_size =
        key == CS_SIZE && point->algorithm->algorithm->traits & CUBE_UNSIZED && !cs_is_given(point, key);
    if (!value || is_unused_size || cs_is_overridden_by_graph(point->registry, graph, key))
        return "";
    return value->path ? value->path : value->text;
}

/* Which point of a group wins cannot be told without running, nor can a value that a run derives. */
bool cs_is_cell_predictable(const cs_point_list *list, const cube_column *column, size_t key,
                            const char *saved, const char *prepared)
{
    if (list->registry->keys[key]->is_tuned || (!column->given && key >= CS_CORE_KEYS && !*prepared))
        return false;
    return !list->chooses || (column->given && !list->over[key] && *saved && *prepared && key != CS_LABEL);
}

static uint64_t digest_axis(uint64_t digest, const cs_axis *axis, size_t value_count)
{
    digest = cs_mix(digest + axis->key + 1);
    for (const cs_value *value = axis->values.at; value < axis->values.at + value_count; value++) {
        bool has_unit = value->number.has_unit || (value->time_count && value->times->has_unit);
        digest = cube_digest(digest + has_unit, value->text, strlen(value->text));
    }
    return digest;
}

/* Those are a key that a run may have found by itself, and in a sweep that chooses, all that the losers had.
 * There, only an axis that tells the rows apart is in every row. */
uint64_t cs_digest_unshown_keys(const cs_point_list *list, uint64_t digest)
{
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++) {
        uint64_t sum = 0; /* in whatever order the keys were given */
        for (size_t i = 0; i < grid->axes.count; i++) {
            const cs_axis *axis = grid->axes.at[i];
            bool is_tuned = list->registry->keys[axis->key]->is_tuned;
            bool is_in_rows =
                !is_tuned && !list->over[axis->key] && (axis->values.count > 1 || axis->key == CS_SIZE);
            if (is_tuned || list->chooses)
                sum += digest_axis(0, axis, is_in_rows ? 0 : axis->values.count);
        }
        digest = sum ? cs_mix(digest ^ sum) : digest;
    }
    return digest;
}

uint64_t cs_digest_axes(const cs_point_list *list, uint64_t digest)
{
    for (const cs_grid *grid = list->grids.at; grid < list->grids.at + list->grids.count; grid++)
        for (size_t i = 0; i < grid->axes.count; i++)
            digest = digest_axis(digest, grid->axes.at[i], grid->axes.at[i]->values.count);
    return digest;
}

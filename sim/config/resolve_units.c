#include "config/resolve_units.h"
#include "util/number.h"

/* One example of each way in which the point's times are written. */
typedef struct unit_usage {
    const char *key_with_unit, *key_without_unit;
    const cs_value *value_without_unit;
} unit_usage;

static void record_time(unit_usage *usage, const char *key, const cs_value *value, cube_number time)
{
    if (time.has_unit) {
        usage->key_with_unit = key;
    } else if (time.value != 0) {
        usage->key_without_unit = key;
        usage->value_without_unit = value;
    }
}

const char *cs_find_key_with_unit(const cube_point *point, const cube_graph *graph)
{
    unit_usage usage = {};
    for (size_t key = 0; key < point->registry->key_count; key++) {
        if (!cs_is_given(point, key))
            continue;
        const cube_key *declaration = point->registry->keys[key];
        const cs_value *value = point->values[key];
        if (declaration->type == CUBE_KEY_TIME || declaration->type == CUBE_KEY_BANDWIDTH)
            record_time(&usage, declaration->name, value, value->number);
        for (size_t i = 0; i < value->time_count; i++)
            record_time(&usage, declaration->name, value, value->times[i]);
    }
    if (!graph)
        return usage.key_with_unit;
    cs_value network = {.location = "the network's own link costs", .text = point->topology->name};
    for (size_t i = 0; i < graph->cost_count; i++) {
        record_time(&usage, "topology", &network, graph->costs[i].beta);
        record_time(&usage, "topology", &network, graph->costs[i].mu);
        record_time(&usage, "topology", &network, graph->costs[i].flight);
    }
    if (usage.key_with_unit && usage.key_without_unit)
        cs_refuse_value(
            &(cs_site){point->scope, usage.value_without_unit->location, usage.key_without_unit},
            usage.value_without_unit->text,
            "a time without a unit cannot stand beside %s, which has one; add s, ms, us, ns or ps",
            usage.key_with_unit);
    return usage.key_with_unit;
}

/* Whether every edge of the graph has a value of its own, so that the run's is not needed. A flight will do
 * for beta. */
static bool is_given_for_all_edges(const cube_graph *graph, size_t key)
{
    bool is_given = graph->edge_cost_count && graph->edge_cost_count == graph->edges;
    for (size_t i = 0; is_given && i < graph->cost_count; i++)
        is_given = key == CS_BETA ? graph->costs[i].has_beta || graph->costs[i].has_flight
                                  : key == CS_MU && graph->costs[i].has_mu;
    return is_given;
}

static bool is_unitless_default(const cube_point *point, size_t key)
{
    const cs_value *value = cs_get_value(point, key);
    return value && !value->location && point->registry->keys[key]->type == CUBE_KEY_TIME &&
           !value->number.has_unit && value->number.value != 0;
}

void cs_hide_unitless_defaults(cube_point *point)
{
    for (size_t key = 0; key < point->registry->key_count; key++)
        if (is_unitless_default(point, key))
            cs_set_derived_value(point, key, (cs_value){.text = "", .number = point->values[key]->number});
}

void cs_drop_unitless_defaults(cube_point *point, const cube_graph *graph, const char *key_with_unit)
{
    for (size_t key = 0; key < point->registry->key_count; key++) {
        if (!is_unitless_default(point, key))
            continue;
        const char *name = point->registry->keys[key]->name;
        if (!is_given_for_all_edges(graph, key) && !(key == CS_BETA && cs_is_given(point, CS_FLIGHT)))
            cube_fail(point->scope, CUBE_REFUSED, "%s has a unit, but the default of %s has none; give %s",
                      key_with_unit, name,
                      key == CS_MU ? "mu or bandwidth, as in bandwidth=50GB/s"
                                   : cube_format(point->scope, "it, as in %s=2us", name));
        cs_set_derived_value(point, key, (cs_value){.text = "0", .number = cs_fraction(0, 1)});
    }
    if (!cs_is_given(point, CS_SIZE) && !cs_is_given(point, CS_TOTAL_SIZE) &&
        !(point->algorithm->algorithm->traits & CUBE_UNSIZED))
        cube_fail(point->scope, CUBE_REFUSED,
                  "%s has a unit, but the default of size has none; give it, as in size=1MiB", key_with_unit);
}

void cs_list_plugin_durations(cube_scope *scope, const cube_point *point, cs_durations_array *durations)
{
    for (size_t key = CS_CORE_KEYS; key < point->registry->key_count; key++)
        if (point->values[key] && point->registry->keys[key]->type == CUBE_KEY_TIME)
            *CUBE_APPEND(scope, *durations) = cs_get_value(point, key)->number;
}

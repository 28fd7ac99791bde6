#include "config/key_usage.h"
#include "config/resolve_platform.h"

#include <string.h>

void cs_record_key_usage(cs_key_usage *usage, const cube_point *point, const cube_graph *graph,
                         bool has_network_cube)
{
    for (size_t key = 0; graph && key < CS_ROOT; key++) {
        /* A config's costs, such as a machine file's, yield to those of a network's file without a word. */
        if (!cs_is_given(point, key) ||
            (key != CS_LAYOUT && point->values[key]->precedence != CS_ARGUMENT_PRECEDENCE))
            continue;
        usage->locations[key] = point->values[key]->location;
        /* Without `along`, a layout only lends its sides to ranks that the network gives no cube. */
        usage->has_effect[key] |=
            key == CS_LAYOUT ? point->values[CS_ALONG] || cs_has_task_source(point) || !has_network_cube
                             : !cs_is_overridden_by_graph(point->registry, graph, key);
    }
}

void cs_refuse_ineffective_keys(cube_scope *scope, const cs_key_usage *usage)
{
    if (usage->locations[CS_LAYOUT] && !usage->has_effect[CS_LAYOUT])
        cube_fail(scope, CUBE_REFUSED,
                  "%s: layout would change nothing; add along, to say which of its sides make up a group",
                  usage->locations[CS_LAYOUT]);
    for (size_t key = 0; key < CS_ROOT; key++)
        if (usage->locations[key] && !usage->has_effect[key])
            cube_fail(scope, CUBE_REFUSED,
                      "%s: %s would change nothing, as the network's file gives every link its own; leave it "
                      "out, or change single links with the key links",
                      usage->locations[key], cs_core_keys[key].name);
}

bool cs_repeats_earlier_point(const cs_point_list *list, cs_address address, const cube_graph *graph)
{
    const cs_grid *grid = &list->grids.at[address.grid];
    for (size_t i = 0; i < grid->axes.count; i++)
        if (cs_is_overridden_by_graph(list->registry, graph, grid->axes.at[i]->key) &&
            cs_get_axis_value(list, address, i) != grid->axes.at[i]->values.at)
            return true;
    return false;
}

cs_wildcards cs_get_wildcards(const cube_point *point)
{
    cs_wildcards wildcards = {.algorithm =
                                  point->values[CS_ALGORITHM] && point->values[CS_ALGORITHM]->wildcard};
    for (size_t key = CS_CORE_KEYS; key < point->registry->key_count; key++) {
        if (point->values[key] && point->values[key]->wildcard) {
            wildcards.shape_or_base = true;
            wildcards.shape |= point->registry->keys[key]->type == CUBE_KEY_SHAPE;
        }
    }
    return wildcards;
}

bool cs_expects_skip(const cube_point *point)
{
    return point->values[CS_EXPECT] && strcmp(point->values[CS_EXPECT]->text, "skipped") == 0;
}

#include "config/layer.h"
#include "config/links.h"
#include "util/text.h"

void cs_add_to_layer(cube_scope *scope, const cube_registry *registry, cs_layer *layer, cs_axis *axis,
                     const cs_setting *setting)
{
    for (size_t i = 0; i < layer->axes.count; i++)
        if (cs_are_rivals(registry, layer->axes.at[i]->key, axis->key))
            cube_fail(scope, CUBE_REFUSED, "%s: %s and %s contradict each other; give one", axis->location,
                      registry->keys[layer->axes.at[i]->key]->name, registry->keys[axis->key]->name);
    *CUBE_APPEND(scope, layer->axes) = axis;
    if (axis->key == CS_LINKS)
        layer->links = setting;
}

cs_layer cs_read_layer(cube_scope *scope, const cube_registry *registry, const cs_setting *object,
                       bool is_top_level)
{
    cs_layer layer = {.axes = {CUBE_NEW(scope, cs_axis *, object->count), 0, object->count}};
    for (size_t i = 0; i < object->count; i++) {
        const cs_setting *member = &object->items[i];
        if (!cs_is_same_name(member->key, "sweeps"))
            cs_add_to_layer(scope, registry, &layer, cs_axis_new(scope, registry, member), member);
        else if (!is_top_level)
            cube_fail(scope, CUBE_REFUSED, "%s: sweeps belongs at the top of a config only",
                      member->location);
    }
    return layer;
}

size_t cs_find_rival(const cube_registry *registry, const cs_grid *grid, size_t key)
{
    size_t index = 0;
    while (index < grid->axes.count && !cs_are_rivals(registry, grid->axes.at[index]->key, key))
        index++;
    return index;
}

static void merge_links(cube_scope *scope, const cube_registry *registry, const cs_layer *layers,
                        size_t count, cs_grid *grid)
{
    cs_setting merged = {};
    size_t source_count = 0;
    for (size_t i = count; i-- > 0;)
        if (layers[i].links)
            merged = source_count++ ? cs_inherit_optional_links(scope, layers[i].links, &merged)
                                    : *layers[i].links;
    for (size_t i = 0; source_count > 1 && i < grid->axes.count; i++)
        if (grid->axes.at[i]->key == CS_LINKS)
            grid->axes.at[i] = cs_axis_new(scope, registry, &merged);
}

cs_grid cs_merge_layers(cube_scope *scope, const cube_registry *registry, const cs_layer *layers,
                        size_t count)
{
    cs_grid grid = {};
    for (const cs_layer *layer = layers; layer < layers + count; layer++) {
        for (size_t i = 0; i < layer->axes.count; i++) {
            size_t index = cs_find_rival(registry, &grid, layer->axes.at[i]->key);
            if (index < grid.axes.count)
                grid.axes.at[index] = layer->axes.at[i];
            else
                *CUBE_APPEND(scope, grid.axes) = layer->axes.at[i];
        }
    }
    merge_links(scope, registry, layers, count, &grid);
    return grid;
}

/* A layer: the axes from one source, such as a config's top level, an entry of `sweeps`, or the arguments. */
#ifndef CS_LAYER_H
#define CS_LAYER_H

#include "config/grid.h"

typedef struct cs_layer {
    CUBE_ARRAY(cs_axis *) axes;
    const cs_setting *links; /* the setting of `links`, or nullptr */
} cs_layer;

/* Adds the axis that was read from `setting`. Refuses one that is a rival of another in the layer. */
void cs_add_to_layer(cube_scope *scope, const cube_registry *registry, cs_layer *layer, cs_axis *axis,
                     const cs_setting *setting);

/* Reads every member of `object` but `sweeps`, which only a config's top level may have. */
cs_layer cs_read_layer(cube_scope *scope, const cube_registry *registry, const cs_setting *object,
                       bool is_top_level);

/* Merges layers that are in ascending precedence. A key replaces itself and its rivals in earlier layers, and
 * keeps their position among the axes. */
cs_grid cs_merge_layers(cube_scope *scope, const cube_registry *registry, const cs_layer *layers,
                        size_t count);

/* The index of the axis of `key` or of a rival; the number of axes if there is none. */
size_t cs_find_rival(const cube_registry *registry, const cs_grid *grid, size_t key);

#endif

/* One config: its top level, and the entries of its `sweeps`. */
#ifndef CS_CONFIG_FILE_H
#define CS_CONFIG_FILE_H

#include "config/layer.h"
#include "util/string_table.h"

typedef struct cs_config_file {
    cube_scope *scope;
    const cube_registry *registry;
    const char *path;
    cs_setting root;
    cs_layer top_level;
    cs_setting *entries;    /* each is an object */
    cs_layer *entry_layers; /* each is read on first use */
    size_t entry_count;     /* 0 without `sweeps` */
    cs_string_table *labels;
    CUBE_ARRAY(size_t) first_entry_of_label; /* indexed by a label's number in `labels` */
} cs_config_file;

/* The top level takes `precedence`, and the entries the next higher one. */
cs_config_file cs_load_config_file(cube_scope *scope, const cube_registry *registry, const char *path,
                                   uint32_t precedence);

const cs_layer *cs_get_entry_layer(cs_config_file *config, size_t index);

/* An entry's label, or nullptr. */
const char *cs_get_entry_label(const cs_config_file *config, size_t index);

/* The index of the first entry with `label`, which may be nullptr; `entry_count` if there is none. */
size_t cs_find_labelled_entry(const cs_config_file *config, const char *label);

/* Refuses the input at `location` for not naming an entry of `configs`, and lists their labels. */
[[noreturn]] void cs_refuse_label(const cs_config_file *configs, size_t count, const char *location);

#endif

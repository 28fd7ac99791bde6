/* The files that a request names, which no output may overwrite. */
#ifndef CS_INPUT_FILES_H
#define CS_INPUT_FILES_H

#include "config/setting.h"
#include "plugin/registry.h"
#include "util/string_table.h"

typedef CUBE_ARRAY(const char *) cs_paths;

typedef struct cs_input_files {
    cube_scope *scope;
    const cube_registry *registry;
    cs_string_table *seen;
    cs_paths paths; /* without duplicates */
} cs_input_files;

/* Copies `path`. */
void cs_add_input_file(cs_input_files *inputs, const char *path);

/* Adds the value of every file key in `setting`, at any depth. It validates nothing, so it also serves for
 * entries of `sweeps` that will not run. */
void cs_collect_input_files(cs_input_files *inputs, const cs_setting *setting);

#endif

#include "config/input_files.h"
#include "util/string_table.h"
#include "util/text.h"

#include <string.h>

void cs_add_input_file(cs_input_files *inputs, const char *path)
{
    if (cs_intern_string(inputs->seen, path, strlen(path)) == inputs->paths.count)
        *CUBE_APPEND(inputs->scope, inputs->paths) = cube_format(inputs->scope, "%s", path);
}

void cs_collect_input_files(cs_input_files *inputs, const cs_setting *setting)
{
    for (size_t i = 0; i < setting->count; i++)
        cs_collect_input_files(inputs, &setting->items[i]);
    int key = cs_is_scalar(setting) ? cs_find_key(inputs->registry, setting->key) : -1;
    if (key < 0 || inputs->registry->keys[key]->type != CUBE_KEY_FILE)
        return;
    const char *separators = cs_is_path_list(setting) ? "," : "";
    for (const char *at = setting->text; *at; at += strspn(at, separators)) {
        size_t length = strcspn(at, separators);
        cs_add_input_file(
            inputs, cs_resolve_path(inputs->scope, setting, cs_copy_trimmed(inputs->scope, at, length)));
        at += length;
    }
}

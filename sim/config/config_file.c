#include "config/config_file.h"
#include "config/json.h"
#include "config/row_input.h"
#include "util/string_table.h"
#include "util/text.h"

constexpr size_t MAX_LABEL_LIST_LENGTH = 200;

static void find_entries(cs_config_file *config)
{
    for (size_t i = 0; i < config->root.count; i++) {
        cs_setting *sweeps = &config->root.items[i];
        if (!cs_is_same_name(sweeps->key, "sweeps"))
            continue;
        bool is_list = sweeps->kind == CS_LIST && sweeps->count;
        config->entries = is_list ? sweeps->items : sweeps;
        config->entry_count = is_list ? sweeps->count : 1;
    }
}

cs_config_file cs_load_config_file(cube_scope *scope, const cube_registry *registry, const char *path,
                                   uint32_t precedence)
{
    cs_config_file config = {scope, registry, path, cs_read_config(scope, path),
                             .labels = cs_create_string_table(scope)};
    bool in_seconds = cs_decode_object(scope, registry, &config.root, false);
    cs_set_precedence(&config.root, precedence);
    config.top_level = cs_read_layer(scope, registry, &config.root, true);
    find_entries(&config);
    config.entry_layers = CUBE_NEW(scope, cs_layer, config.entry_count);
    for (size_t i = 0; i < config.entry_count; i++) {
        cs_setting *entry = &config.entries[i];
        if (entry->kind != CS_OBJECT)
            cube_fail(scope, CUBE_REFUSED, "%s: sweeps is a list of at least one object", entry->location);
        cs_decode_object(scope, registry, entry, in_seconds);
        cs_set_precedence(entry, precedence + 1);
        const char *label = cs_get_entry_label(&config, i);
        if (label &&
            cs_intern_string(config.labels, label, strlen(label)) == config.first_entry_of_label.count)
            *CUBE_APPEND(scope, config.first_entry_of_label) = i;
    }
    return config;
}

const cs_layer *cs_get_entry_layer(cs_config_file *config, size_t index)
{
    cs_layer *layer = &config->entry_layers[index];
    if (!layer->axes.at)
        *layer = cs_read_layer(config->scope, config->registry, &config->entries[index], false);
    return layer;
}

const char *cs_get_entry_label(const cs_config_file *config, size_t index)
{
    const cs_setting *label = cs_find_member(&config->entries[index], "label");
    return label && cs_is_scalar(label) ? label->text : nullptr;
}

size_t cs_find_labelled_entry(const cs_config_file *config, const char *label)
{
    uint32_t number = label ? cs_find_string(config->labels, label, strlen(label)) : CUBE_NONE;
    return number == CUBE_NONE ? config->entry_count : config->first_entry_of_label.at[number];
}

void cs_refuse_label(const cs_config_file *configs, size_t count, const char *location)
{
    cube_scope *scope = configs->scope;
    cs_string labels = {};
    for (const cs_config_file *config = configs; config < configs + count; config++)
        for (uint32_t i = 0; i < cs_count_strings(config->labels) && labels.count < MAX_LABEL_LIST_LENGTH;
             i++)
            cs_add_format(scope, &labels, "%s'%.40s'", labels.count ? ", " : ": ",
                          cs_get_string(config->labels, i));
    cube_fail(scope, CUBE_REFUSED, "%s: the config has sweeps, so this needs the label of one of them%s",
              location, cs_string_text(&labels));
}

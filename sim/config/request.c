#include "config/request.h"
#include "config/config_file.h"
#include "config/factors.h"
#include "config/library.h"
#include "config/row_input.h"
#include "util/string_table.h"

constexpr size_t MAX_ENTRY_COUNT = 1'000'000;
constexpr uint32_t PROGRAM_ENTRY_PRECEDENCE = CS_ARGUMENT_PRECEDENCE - 1;

/* One "key=value" of a program's entry. */
typedef struct entry_item {
    cs_setting setting;
    cs_axis *axis;
} entry_item;

typedef struct request_reader {
    cube_scope *scope;
    const cube_registry *registry;
    cs_file_cache *files;
    cs_input_files inputs;
    CUBE_ARRAY(cs_config_file) configs;
    const char *machine_path; /* of a config that has `library`, or nullptr */
    cs_layer arguments, defaults;
    CUBE_ARRAY(cs_layer) layers;    /* of the grid that is being built, in ascending precedence */
    cs_axis *default_topologies[2]; /* indexed by whether it is for a schedule */
    /* A program's entries may be many thousands and are much alike, so each distinct item is read once. */
    cs_string_table *item_texts;
    CUBE_ARRAY(entry_item *) items;
    cs_library_cache libraries;
    cs_grids grids;
} request_reader;

static bool has_key(const request_reader *self, const cs_grid *grid, const char *name)
{
    int key = cs_find_key(self->registry, name);
    return key >= 0 && cs_find_axis(grid, (size_t)key);
}

/* A default yields to the same key or a rival, and does not size a network that already has a size. */
static void apply_defaults(const request_reader *self, cs_grid *grid)
{
    for (size_t i = 0; i < self->defaults.axes.count; i++) {
        const cs_axis *axis = self->defaults.axes.at[i];
        bool sizes_network =
            axis->key == CS_NODES || (axis->values.at->wildcard && axis->key != CS_ALGORITHM);
        if (sizes_network && (has_key(self, grid, "dimension") || has_key(self, grid, "shape")))
            continue;
        if (cs_find_rival(self->registry, grid, axis->key) == grid->axes.count)
            *CUBE_APPEND(self->scope, grid->axes) = axis;
    }
}

/* Finds the format of each schedule file, trying the newest plug-in first. */
static void detect_schedule_formats(const request_reader *self, const cs_axis *axis)
{
    const cs_entries *formats = &self->registry->algorithms;
    for (cs_value *file = axis->values.at; file < axis->values.at + axis->values.count; file++) {
        uint64_t digest = 0;
        for (file->integer = (int64_t)formats->count - 1; file->integer >= 0; file->integer--) {
            cube_reader *read = formats->at[file->integer]->algorithm->read;
            if (read && cs_load_cached_file(self->files, self->scope, file->path, read, "", &digest))
                break;
        }
        if (file->integer < 0)
            cube_fail(self->scope, CUBE_REFUSED, "%s: not a schedule in any known format", file->path);
    }
}

static void add_default_topology(request_reader *self, cs_grid *grid)
{
    bool is_complete = cs_find_axis(grid, CS_SCHEDULE) && !has_key(self, grid, "base") &&
                       !has_key(self, grid, "dimension") && !has_key(self, grid, "shape");
    cs_axis **axis = &self->default_topologies[is_complete];
    if (!*axis) {
        cs_setting topology = {.kind = CS_STRING,
                               .precedence = CS_DEFAULT_PRECEDENCE,
                               .key = "topology",
                               .text = is_complete ? "complete" : "hypercube",
                               .location = "default"};
        *axis = cs_axis_new(self->scope, self->registry, &topology);
        (*axis)->is_default = true;
    }
    *CUBE_APPEND(self->scope, grid->axes) = *axis;
}

/* A measurement or a machine file stands for a real network, for which the default topology would be a guess.
 */
static void require_network(const request_reader *self, const cs_grid *grid, const char *location)
{
    if (!has_key(self, grid, "topology") && !has_key(self, grid, "dimension") &&
        !has_key(self, grid, "base") && !has_key(self, grid, "schedule"))
        cube_fail(self->scope, CUBE_REFUSED,
                  "%s: the network is not given; add it, as in topology=switch nodes=8, or topology=product "
                  "shape=8x4 wiring=switch for 4 servers of 8",
                  location);
}

static void require_single_point(const request_reader *self, const cs_grid *grid, const char *location)
{
    for (size_t i = 0; i < grid->axes.count; i++)
        if (grid->axes.at[i]->values.count > 1 || grid->axes.at[i]->values.at->wildcard)
            cube_fail(self->scope, CUBE_REFUSED, "%s: this is one run, so %s needs a single value", location,
                      self->registry->keys[grid->axes.at[i]->key]->name);
}

static void push_layer(request_reader *self, const cs_layer *layer)
{
    *CUBE_APPEND(self->scope, self->layers) = *layer;
}

static bool has_task_source(const cs_grid *grid)
{
    for (size_t i = 0; i < grid->axes.count; i++)
        if (cs_is_task_source(grid->axes.at[i]->key))
            return true;
    return false;
}

/* Builds a grid from the pushed layers, the arguments and the defaults, and empties the stack of layers. */
static void add_grid(request_reader *self, const char *location, bool is_program_entry)
{
    push_layer(self, &self->arguments);
    cs_grid grid = cs_merge_layers(self->scope, self->registry, self->layers.at, self->layers.count);
    self->layers.count = 0;
    apply_defaults(self, &grid);
    if (is_program_entry || self->machine_path)
        require_network(self, &grid, location);
    if (cs_find_axis(&grid, CS_SCHEDULE))
        detect_schedule_formats(self, cs_find_axis(&grid, CS_SCHEDULE));
    else if (!cs_find_axis(&grid, CS_ALGORITHM) && !has_task_source(&grid))
        cube_fail(self->scope, CUBE_REFUSED,
                  "%s%sno algorithm is given; add one, as in algorithm=allreduce, or see `cubesim list`",
                  location, *location ? ": " : "");
    if (!cs_find_axis(&grid, CS_TOPOLOGY))
        add_default_topology(self, &grid);
    cs_apply_library(self->scope, self->registry, &self->libraries, &grid);
    if (is_program_entry)
        require_single_point(self, &grid, location);
    cs_add_expanded(self->scope, self->registry, &grid, &self->grids);
}

static const char *find_label(const cs_layer *layer)
{
    for (size_t i = 0; i < layer->axes.count; i++)
        if (layer->axes.at[i]->key == CS_LABEL)
            return layer->axes.at[i]->values.at->text;
    return nullptr;
}

/* `member` lives in the scope `temporary`. */
static entry_item *intern_entry_item(request_reader *self, cube_scope *temporary, const cs_setting *member,
                                     bool in_seconds)
{
    cube_scope *scope = self->scope;
    const char *text = cube_format(temporary, "%d%s=%s", in_seconds, member->key, member->text);
    uint32_t number = cs_intern_string(self->item_texts, text, strlen(text));
    if (number < self->items.count)
        return self->items.at[number];
    entry_item *item = CUBE_NEW(scope, entry_item, 1);
    item->setting = *member;
    item->setting.key = cube_format(scope, "%s", member->key);
    item->setting.text = cube_format(scope, "%s", member->text);
    item->setting.location = cube_format(scope, "%s", member->location);
    cs_decode_member(scope, self->registry, &item->setting, in_seconds);
    cs_set_precedence(&item->setting, PROGRAM_ENTRY_PRECEDENCE);
    cs_collect_input_files(&self->inputs, &item->setting);
    item->axis = cs_axis_new(scope, self->registry, &item->setting);
    *CUBE_APPEND(scope, self->items) = item;
    return item;
}

static void add_program_entries(request_reader *self, const cube_request *request)
{
    cube_scope *temporary = cs_scope_child(self->scope);
    self->item_texts = cs_create_string_table(self->scope);
    for (const cube_entry *entry = request->entries; entry < request->entries + request->entry_count;
         entry++) {
        cs_setting object = cs_read_arguments(temporary, entry->keys, entry->location);
        bool in_seconds = cs_remove_output_columns(temporary, self->registry, &object, false);
        cs_layer layer = {};
        for (size_t i = 0; i < object.count; i++) {
            entry_item *item = intern_entry_item(self, temporary, &object.items[i], in_seconds);
            item->axis->is_default = request->allow_unused;
            cs_add_to_layer(temporary, self->registry, &layer, item->axis, &item->setting);
        }
        for (size_t i = 0; i < self->configs.count; i++) {
            cs_config_file *config = &self->configs.at[i];
            push_layer(self, &config->top_level);
            if (!config->entry_count)
                continue;
            size_t index = cs_find_labelled_entry(config, find_label(&layer));
            if (index == config->entry_count)
                cs_refuse_label(config, 1, entry->location);
            push_layer(self, cs_get_entry_layer(config, index));
        }
        push_layer(self, &layer);
        add_grid(self, entry->location, true);
        cs_scope_clear(temporary);
    }
}

/* The entries of one config that run, and the current one among them. */
typedef struct entry_selection {
    CUBE_ARRAY(size_t) indices;
    size_t cursor;
} entry_selection;

/* The argument `label` selects entries in each config that has it. Other configs keep all their entries. */
static entry_selection select_entries(cs_config_file *config, const char *label)
{
    bool has_label = cs_find_labelled_entry(config, label) < config->entry_count;
    entry_selection selection = {};
    for (size_t i = 0; i < config->entry_count; i++) {
        const char *entry_label = cs_get_entry_label(config, i);
        if (!has_label || (entry_label && strcmp(entry_label, label) == 0))
            *CUBE_APPEND(config->scope, selection.indices) = i;
    }
    return selection;
}

/* Refuses an argument `label` that no entry has, unless no entry has any. */
static void check_label_argument(const request_reader *self, const char *label)
{
    bool has_labels = false;
    bool is_found = false;
    for (size_t i = 0; i < self->configs.count; i++) {
        const cs_config_file *config = &self->configs.at[i];
        has_labels |= config->first_entry_of_label.count > 0;
        is_found |= cs_find_labelled_entry(config, label) < config->entry_count;
    }
    if (has_labels && !is_found)
        cs_refuse_label(self->configs.at, self->configs.count, "argument");
    /* A key at a top level may be there for the entries that are not selected. */
    for (size_t i = 0; is_found && i < self->configs.count; i++)
        for (size_t a = 0; a < self->configs.at[i].top_level.axes.count; a++)
            self->configs.at[i].top_level.axes.at[a]->is_default = true;
}

/* Moves to the next combination; the last config varies fastest. False after the last. */
static bool advance_selections(entry_selection *selections, size_t count)
{
    for (size_t i = count; i-- > 0; selections[i].cursor = 0)
        if (++selections[i].cursor < selections[i].indices.count)
            return true;
    return false;
}

static void add_config_entries(request_reader *self)
{
    size_t config_count = self->configs.count;
    entry_selection *selections = CUBE_NEW(self->scope, entry_selection, config_count);
    size_t combination_count = 1;
    for (size_t i = 0; i < config_count; i++) {
        selections[i] = select_entries(&self->configs.at[i], find_label(&self->arguments));
        combination_count *= CUBE_MAX(selections[i].indices.count, 1);
        if (combination_count > MAX_ENTRY_COUNT)
            cube_fail(self->scope, CUBE_REFUSED,
                      "%s: sweeps gives more than the limit of %zu entries, or combinations of entries",
                      self->configs.at[i].path, MAX_ENTRY_COUNT);
    }
    do {
        const char *location = self->machine_path ? self->machine_path
                               : config_count     ? self->configs.at[config_count - 1].path
                                                  : "";
        for (size_t i = 0; i < config_count; i++) {
            cs_config_file *config = &self->configs.at[i];
            push_layer(self, &config->top_level);
            if (!selections[i].indices.count)
                continue;
            size_t index = selections[i].indices.at[selections[i].cursor];
            push_layer(self, cs_get_entry_layer(config, index));
            location = config->entries[index].location;
        }
        add_grid(self, location, false);
    } while (advance_selections(selections, config_count));
}

static void add_config(request_reader *self, const char *path)
{
    uint32_t precedence = CS_DEFAULT_PRECEDENCE + 1 + 2 * (uint32_t)self->configs.count;
    cs_config_file config = cs_load_config_file(self->scope, self->registry, path, precedence);
    *CUBE_APPEND(self->scope, self->configs) = config;
    cs_add_input_file(&self->inputs, path);
    cs_collect_input_files(&self->inputs, &config.root);
    if (cs_find_member(&config.root, "library"))
        self->machine_path = path;
}

static cs_layer read_argument_layer(request_reader *self, const char *const *arguments, const char *location,
                                    uint32_t precedence)
{
    cs_setting object = cs_read_arguments(self->scope, arguments, location);
    cs_decode_object(self->scope, self->registry, &object, false);
    cs_set_precedence(&object, precedence);
    cs_collect_input_files(&self->inputs, &object);
    return cs_read_layer(self->scope, self->registry, &object, false);
}

cs_grids cs_read_grids(cube_scope *scope, const cube_registry *registry, cs_file_cache *files,
                       const cube_request *request)
{
    request_reader self = {scope, registry, files,
                           .inputs = {scope, registry, cs_create_string_table(scope)}};
    if (request->config)
        add_config(&self, request->config);
    for (const char *const *path = request->configs; path && *path; path++)
        add_config(&self, *path);
    self.arguments = read_argument_layer(&self, request->arguments, "argument", CS_ARGUMENT_PRECEDENCE);
    self.defaults = read_argument_layer(&self, request->defaults, "default", CS_DEFAULT_PRECEDENCE);
    for (size_t i = 0; i < self.defaults.axes.count; i++)
        self.defaults.axes.at[i]->is_default = true;
    if (find_label(&self.arguments))
        check_label_argument(&self, find_label(&self.arguments));
    if (request->entry_count)
        add_program_entries(&self, request);
    else
        add_config_entries(&self);
    self.grids.inputs = self.inputs.paths;
    return self.grids;
}

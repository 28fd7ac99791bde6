#include "config/axis_parser.h"
#include "config/links.h"
#include "config/phases.h"
#include "config/protocols.h"
#include "config/range.h"
#include "plugin/collective.h"
#include "util/text.h"

#include <string.h>

typedef struct axis_builder {
    cube_scope *scope;
    const cube_registry *registry;
    const cube_key *key;
    cs_axis *axis;
} axis_builder;

static cs_site get_site(const axis_builder *self, const cs_setting *setting)
{
    return (cs_site){self->scope, setting->location, self->key->name};
}

static bool is_numeric(cube_key_type type)
{
    return type <= CUBE_KEY_BANDWIDTH;
}

static void add_entry(const axis_builder *self, const cs_site *site, const cs_entries *entries, size_t index,
                      bool wildcard, bool bare)
{
    for (size_t i = 0; i < self->axis->values.count; i++) {
        if (self->axis->values.at[i].integer == (int64_t)index) {
            self->axis->values.at[i].wildcard &= wildcard;
            self->axis->values.at[i].bare &= bare;
            return;
        }
    }
    *CUBE_APPEND(self->scope, self->axis->values) = (cs_value){.text = entries->at[index]->name,
                                                               .location = site->location,
                                                               .integer = (int64_t)index,
                                                               .wildcard = wildcard,
                                                               .bare = bare};
}

/* `ring` or `allreduce/tree` is a substring of a technique, so names that contain it rank above those that
 * only have a small edit distance. */
static const char *find_nearest_name(cube_scope *scope, const cs_entries *entries, const char *name)
{
    cube_collective collective = cs_parse_collective(name);
    const char *slash = strchr(name, '/');
    cs_nearest by_spelling = {.word = name};
    if (collective != CUBE_NO_COLLECTIVE && slash)
        by_spelling.word = cube_format(scope, "%s%s", cs_get_collective(collective)->name, slash);
    cs_nearest by_substring = by_spelling;
    for (size_t i = 0; i < entries->count; i++) {
        const char *known = entries->at[i]->name;
        size_t before_slash = strcspn(known, "/");
        cs_update_nearest(&by_spelling, slash ? known : cube_format(scope, "%.*s", (int)before_slash, known));
        if (known[before_slash] && (!slash || entries->at[i]->collective == collective) &&
            strstr(known + before_slash, slash ? slash + 1 : name))
            cs_update_nearest(&by_substring, known);
    }
    return by_substring.best ? by_substring.best : by_spelling.best ? by_spelling.best : "none";
}

static void add_name(const axis_builder *self, const cs_site *site, const char *name)
{
    bool is_algorithm = self->axis->key == CS_ALGORITHM;
    const cs_entries *entries = is_algorithm ? &self->registry->algorithms : &self->registry->topologies;
    cube_collective collective = cs_parse_collective(name);
    bool is_bare = collective != CUBE_NO_COLLECTIVE && !strchr(name, '/');
    bool found = false;
    for (size_t i = 0; i < entries->count; i++) {
        const cs_entry *entry = entries->at[i];
        /* Matching parses both names, so the entries of other collectives are rejected before it. */
        if (is_algorithm &&
            (entry->algorithm->read || (collective != CUBE_NO_COLLECTIVE && entry->collective != collective)))
            continue;
        if (is_algorithm ? is_bare || cube_algorithm_matches(entry->algorithm, name)
                         : cs_is_same_name(name, entry->name)) {
            add_entry(self, site, entries, i, is_algorithm && (!strchr(name, '/') || strchr(name, '*')),
                      is_bare);
            found = true;
        }
    }
    if (!found)
        cs_refuse_value(
            site, name,
            "no such %s; the nearest is %s, `cubesim list` shows them all, and --plugin adds your own",
            site->key, find_nearest_name(self->scope, entries, name));
}

static void add_text(const axis_builder *self, const cs_setting *setting, const char *text)
{
    cs_site site = get_site(self, setting);
    cube_key_type type = self->key->type;
    if (self->axis->key == CS_ALGORITHM || self->axis->key == CS_TOPOLOGY) {
        add_name(self, &site, text);
    } else if (is_numeric(type) && *text != '@' && strstr(text, "..")) {
        cs_add_range(self->scope, &self->axis->values, self->key, setting, text);
    } else {
        cs_value value = cs_parse_value(&site, self->key, text);
        if (type == CUBE_KEY_FILE || type == CUBE_KEY_FOLDER)
            value.path = cs_resolve_path(self->scope, setting, text);
        *CUBE_APPEND(self->scope, self->axis->values) = value;
    }
}

static bool is_comma_separated(const axis_builder *self, const cs_setting *setting)
{
    switch (self->key->type) {
    case CUBE_KEY_TEXT:
    case CUBE_KEY_WORDS:
        return false;
    case CUBE_KEY_FILE:
    case CUBE_KEY_FOLDER:
        return cs_is_path_list(setting);
    case CUBE_KEY_INTEGERS:
        return cs_is_letter(*setting->text) && self->key->choices;
    default:
        return setting->kind == CS_ARGUMENT_TEXT ||
               !is_numeric(self->key->type); /* "1,5" in a config may be a decimal */
    }
}

/* Whether the comma before `at` was meant to lie in a number, as in 1,024 or 1,5us. */
static bool is_comma_inside_number(const axis_builder *self, const char *text, const char *at)
{
    cube_key_type type = self->key->type;
    if (!is_numeric(type) || !cs_is_digit(*at) || cs_names_nodes(self->key))
        return false;
    bool follows_bare_number = text + strspn(text, "0123456789") == at - 1 && *text != '0';
    bool has_unit = cs_is_letter(at[strcspn(at, ",") - 1]);
    return (at[0] == '0' && cs_is_digit(at[1])) || (type == CUBE_KEY_TIME && follows_bare_number && has_unit);
}

/* 1,5MB could be one and a half megabytes, or 1MB and 5MB, as well as a byte and 5MB. */
static void refuse_mixed_sizes(const axis_builder *self, const cs_setting *setting, size_t first)
{
    const cs_value *values = self->axis->values.at;
    cs_site site = get_site(self, setting);
    for (size_t i = first + 1; i < self->axis->values.count; i++)
        if (values[i - 1].integer && values[i].integer &&
            values[i - 1].number.has_unit != values[i].number.has_unit)
            cs_refuse_value(
                &site, setting->text,
                "a comma makes a list here, whose sizes need a unit each, or none, as in 1MB,5MB; "
                "write a fraction as 1.5MB");
}

static void add_scalar(const axis_builder *self, const cs_setting *setting)
{
    if (!is_comma_separated(self, setting)) {
        add_text(self, setting, setting->text);
        return;
    }
    size_t first = self->axis->values.count;
    for (const char *at = setting->text;; at++) {
        size_t length = strcspn(at, ",");
        if (at > setting->text && is_comma_inside_number(self, setting->text, at)) {
            cs_site site = get_site(self, setting);
            cs_refuse_value(&site, setting->text,
                            "a comma makes a list here; write a decimal point, and no thousands separator");
        }
        add_text(self, setting, cs_copy_trimmed(self->scope, at, length));
        at += length;
        if (!at[0] || !at[1])
            break;
    }
    if (self->key->type == CUBE_KEY_SIZE)
        refuse_mixed_sizes(self, setting, first);
}

/* Whether a JSON list is one value of a key whose values are lists. */
static bool is_single_list_value(const axis_builder *self, const cs_setting *list)
{
    for (const cs_setting *item = list->items; item < list->items + list->count; item++) {
        if (item->kind == CS_LIST || item->kind == CS_OBJECT)
            return false;
        bool is_name = self->key->type == CUBE_KEY_WORDS || *item->text == '@';
        if (!is_name && (cs_is_letter(*item->text) || strpbrk(item->text, "xX\xC3, ")))
            return false;
    }
    return true;
}

static void add_list(const axis_builder *self, const cs_setting *list)
{
    cs_site site = get_site(self, list);
    const char **items = CUBE_NEW(self->scope, const char *, list->count);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i].text;
    cs_value value = cs_parse_items(&site, self->key, items, list->count);
    *CUBE_APPEND(self->scope, self->axis->values) = value;
}

static void add_setting(const axis_builder *self, const cs_setting *setting, bool is_nested)
{
    cube_key_type type = self->key->type;
    if (setting->kind == CS_OBJECT && is_numeric(type)) {
        cs_add_range(self->scope, &self->axis->values, self->key, setting, nullptr);
    } else if (setting->kind != CS_LIST) {
        cs_get_scalar_text(self->scope, setting);
        add_scalar(self, setting);
    } else if (!setting->count && !cs_allows_empty_list(self->key)) {
        cube_fail(self->scope, CUBE_REFUSED, "%s: %s is an empty list; give it a value, or leave it out",
                  setting->location, self->key->name);
    } else if (type == CUBE_KEY_SHAPE && !is_nested && setting->count > 1 &&
               setting->items[0].kind == CS_NUMBER && is_single_list_value(self, setting)) {
        cube_fail(self->scope, CUBE_REFUSED,
                  "%s: a list of numbers could be one shape or several; write one as \"8x4x4\", and several "
                  "as [\"8\", \"4x4\"]",
                  setting->location);
    } else if ((type == CUBE_KEY_INTEGERS || type == CUBE_KEY_WORDS ||
                (type == CUBE_KEY_SHAPE && is_nested)) &&
               is_single_list_value(self, setting)) {
        add_list(self, setting);
    } else {
        for (size_t i = 0; i < setting->count; i++)
            add_setting(self, &setting->items[i], true);
    }
}

typedef struct object_kind {
    cube_key_type type;
    void (*read)(cs_object_list_reader *objects);
    const char *example;
} object_kind;

static const object_kind object_kinds[] = {
    {CUBE_KEY_LINKS, cs_read_links, "{\"dimension\": 0, \"mu\": 2}"},
    {CUBE_KEY_LATE, cs_read_late, "{\"rank\": 3, \"by\": \"20us\"}"},
    {CUBE_KEY_PHASES, cs_read_phases, "{\"work\": 50}, {\"algorithm\": \"allreduce/ring\"}"},
    {CUBE_KEY_PROTOCOLS, cs_read_protocols, "{\"name\": \"eager\", \"latency\": 0.3, \"efficiency\": 0.5}"},
    {0},
};

/* A list of objects is one value, and only a list of such lists is an axis. */
static void add_objects(const axis_builder *self, const object_kind *kind, const cs_setting *setting)
{
    bool is_list = setting->kind == CS_LIST;
    if (is_list && setting->count && setting->items[0].kind == CS_LIST) {
        for (size_t i = 0; i < setting->count; i++)
            add_objects(self, kind, &setting->items[i]);
        return;
    }
    cs_object_list_reader objects = {
        .scope = self->scope,
        .registry = self->registry,
        .read_axis = cs_axis_new,
        .items = is_list ? setting->items : setting,
        .value = {.location = setting->location, .count = is_list ? setting->count : 1}};
    for (size_t i = 0; i < objects.value.count; i++)
        if (objects.items[i].kind != CS_OBJECT)
            cube_fail(self->scope, CUBE_REFUSED, "%s: %s is a list of objects, such as [%s]",
                      objects.items[i].location, self->key->name, kind->example);
    kind->read(&objects);
    objects.value.text = objects.value.count ? objects.text.at : "none";
    objects.value.times = objects.times.at;
    objects.value.time_count = objects.times.count;
    *CUBE_APPEND(self->scope, self->axis->values) = objects.value;
}

static const char *find_nearest_key(const cube_registry *registry, const char *name)
{
    /* What other tools and textbooks call our keys. By spelling alone, `latency` would lead to `late`. */
    static const struct {
        const char *synonym, *key;
    } synonyms[] = {{"latency", "flight, or beta if it holds the link"},
                    {"alpha", "beta"},
                    {"gpus", "nodes"},
                    {"processes", "nodes"},
                    {"collective", "algorithm"},
                    {"network", "topology"},
                    {"bytes", "size"}};
    size_t synonym = CS_FIND_NAME(synonyms, name);
    if (synonym < CUBE_COUNT(synonyms))
        return synonyms[synonym].key;
    cs_nearest nearest = {.word = name};
    for (size_t i = 0; i < registry->key_count; i++)
        cs_update_nearest(&nearest, registry->keys[i]->name);
    cs_update_nearest(&nearest, "sweeps");
    return nearest.best;
}

cs_axis *cs_axis_new(cube_scope *scope, const cube_registry *registry, const cs_setting *setting)
{
    int number = cs_find_key(registry, setting->key);
    if (number < 0)
        cube_fail(scope, CUBE_REFUSED,
                  "%s: unknown key '%.80s'; the nearest is %s, and `cubesim list` shows them all",
                  setting->location, setting->key, find_nearest_key(registry, setting->key));
    cs_axis *axis = CUBE_NEW(scope, cs_axis, 1);
    *axis = (cs_axis){.key = (size_t)number, .location = setting->location};
    /* Most axes have one value, and a config may have a million axes. */
    axis->values = (cs_values){CUBE_NEW(scope, cs_value, 1), .capacity = 1};
    axis_builder self = {scope, registry, registry->keys[number], axis};
    const object_kind *kind = object_kinds;
    while (kind->read && kind->type != self.key->type)
        kind++;
    if (kind->read)
        add_objects(&self, kind, setting);
    else
        add_setting(&self, setting, false);
    for (size_t i = 0; i < axis->values.count; i++)
        axis->values.at[i].precedence = setting->precedence;
    return axis;
}

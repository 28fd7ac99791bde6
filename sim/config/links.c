#include "config/links.h"
#include "config/column_text.h"
#include "util/text.h"

/* Reads a dimension or, if `spelling` is not null, a node or rank. */
static int64_t read_index(cs_object_list_reader *self, const cs_setting *setting, const char **spelling)
{
    cs_site site = {self->scope, setting->location, setting->key};
    const char *text = cs_get_scalar_text(self->scope, setting);
    int64_t index = spelling ? cs_parse_node(&site, text) : cs_parse_integer(&site, text);
    if (index < 0)
        cs_refuse_value(&site, text, "it cannot be negative");
    if (spelling)
        *spelling = text = cs_parse_utf8(&site, text);
    if (*text == '@')
        cs_add_text(self->scope, &self->text, cs_quote_column_name(self->scope, text));
    else
        cs_add_integer(self->scope, &self->text, (uint64_t)index);
    return index;
}

static void read_target(cs_object_list_reader *self, const cs_setting *object, cs_link_rule *rule,
                        const char **spellings)
{
    const cs_setting *dimension = cs_find_member(object, "dimension");
    const cs_setting *between = cs_find_member(object, "between");
    if (!dimension == !between || (between && (between->kind != CS_LIST || between->count != 2)))
        cube_fail(self->scope, CUBE_REFUSED,
                  "%s: each item of links needs either \"dimension\": d or \"between\": [u, v]",
                  object->location);
    rule->by_dimension = dimension != nullptr;
    cs_add_text(self->scope, &self->text, dimension ? "dimension=" : "between=");
    if (dimension) {
        rule->dimension = read_index(self, dimension, nullptr);
    } else {
        rule->between[0] = read_index(self, &between->items[0], &spellings[0]);
        cs_add_text(self->scope, &self->text, "-");
        rule->between[1] = read_index(self, &between->items[1], &spellings[1]);
    }
}

static bool read_boolean(cs_object_list_reader *self, const cs_setting *object, const char *key)
{
    const cs_setting *member = cs_find_member(object, key);
    int boolean = member ? cs_find_word("false true", cs_get_scalar_text(self->scope, member)) : 0;
    if (boolean < 0)
        cs_refuse_value(&(cs_site){self->scope, member->location, key}, member->text,
                        "expected true or false");
    if (boolean)
        cs_add_format(self->scope, &self->text, " %s", key);
    return boolean;
}

static void read_costs(cs_object_list_reader *self, const cs_setting *object, cs_link_rule *rule)
{
    cube_scope *scope = self->scope;
    cube_costs *costs = &rule->costs;
    if (cs_find_member(object, "mu") && cs_find_member(object, "bandwidth"))
        cube_fail(scope, CUBE_REFUSED, "%s: an item of links has both mu and bandwidth; give one",
                  object->location);
    costs->has_beta = cs_read_time(self, object, "beta", CUBE_SECONDS, &costs->beta);
    costs->has_mu = cs_read_time(self, object, "mu", CUBE_SECONDS, &costs->mu);
    costs->has_flight = cs_read_time(self, object, "flight", CUBE_SECONDS, &costs->flight);
    costs->has_mu |= cs_read_time(self, object, "bandwidth", CUBE_BYTES_PER_SECOND, &costs->mu);
    bool has_costs = costs->has_beta || costs->has_mu || costs->has_flight;
    if (!cs_find_member(object, "failed") && !has_costs)
        cube_fail(scope, CUBE_REFUSED, "%s: an item of links needs beta, mu, bandwidth, flight or failed",
                  object->location);
    rule->failed = read_boolean(self, object, "failed");
    if (!rule->failed && !has_costs)
        cs_add_text(scope, &self->text, " failed=false");
    rule->optional = read_boolean(self, object, "optional");
    if (rule->optional && !rule->by_dimension)
        cube_fail(scope, CUBE_REFUSED, "%s: only an item of links with a dimension can be optional",
                  object->location);
}

void cs_read_links(cs_object_list_reader *objects)
{
    cs_link_rule *rules = CUBE_NEW(objects->scope, cs_link_rule, objects->value.count);
    const char **spellings = CUBE_NEW(objects->scope, const char *, 2 * objects->value.count);
    uint32_t *precedences = CUBE_NEW(objects->scope, uint32_t, objects->value.count);
    for (size_t i = 0; i < objects->value.count; i++) {
        const cs_setting *object = &objects->items[i];
        precedences[i] = object->precedence;
        cs_allow_members(objects->scope, object,
                         "dimension between beta mu bandwidth flight failed optional");
        cs_add_text(objects->scope, &objects->text, i ? "; " : "");
        read_target(objects, object, &rules[i], &spellings[2 * i]);
        read_costs(objects, object, &rules[i]);
    }
    objects->value.rules = rules;
    objects->value.rule_precedences = precedences;
    objects->value.spellings = spellings;
}

static bool is_list_of_lists(const cs_setting *setting)
{
    return setting->kind == CS_LIST && setting->count && setting->items->kind == CS_LIST;
}

typedef CUBE_ARRAY(cs_setting) setting_array;

/* Appends the items of a list, or a lone object. */
static void append_items(cube_scope *scope, setting_array *items, const cs_setting *list, bool optional_only)
{
    bool is_list = list->kind == CS_LIST;
    for (size_t i = 0; i < (is_list ? list->count : 1); i++) {
        const cs_setting *item = is_list ? &list->items[i] : list;
        const cs_setting *optional = cs_find_member(item, "optional");
        if (!optional_only || (optional && cs_is_same_name(optional->text, "true")))
            *CUBE_APPEND(scope, *items) = *item;
    }
}

cs_setting cs_inherit_optional_links(cube_scope *scope, const cs_setting *earlier, const cs_setting *later)
{
    if (is_list_of_lists(earlier)) /* several lists are a sweep, which `later` replaces as a whole */
        return earlier->count == 1 ? cs_inherit_optional_links(scope, earlier->items, later) : *later;
    setting_array items = {};
    if (is_list_of_lists(later)) {
        for (size_t i = 0; i < later->count; i++)
            *CUBE_APPEND(scope, items) = cs_inherit_optional_links(scope, earlier, &later->items[i]);
    } else {
        append_items(scope, &items, earlier, true);
        append_items(scope, &items, later, false);
    }
    cs_setting merged = *later;
    merged.kind = CS_LIST;
    merged.items = items.at;
    merged.count = items.count;
    return merged;
}

void cs_read_late(cs_object_list_reader *objects)
{
    int64_t *ranks = CUBE_NEW(objects->scope, int64_t, objects->value.count);
    const char **spellings = CUBE_NEW(objects->scope, const char *, objects->value.count);
    for (size_t i = 0; i < objects->value.count; i++) {
        const cs_setting *object = &objects->items[i];
        cs_allow_members(objects->scope, object, "rank by");
        if (object->count != 2)
            cube_fail(objects->scope, CUBE_REFUSED, "%s: each item of late needs \"rank\" and \"by\"",
                      object->location);
        cs_add_text(objects->scope, &objects->text, i ? "; rank=" : "rank=");
        ranks[i] = read_index(objects, cs_find_member(object, "rank"), &spellings[i]);
        cs_read_time(objects, object, "by", CUBE_SECONDS, &(cube_number){0});
    }
    objects->value.list = ranks;
    objects->value.spellings = spellings;
}

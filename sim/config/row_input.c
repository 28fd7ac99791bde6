#include "config/row_input.h"
#include "config/column_text.h"
#include "config/json.h"
#include "plugin/collective.h"
#include "plugin/result_columns.h"
#include "util/text.h"

#include <math.h>

/* The text of a member; "" if it is absent or no scalar. */
static const char *get_text(const cs_setting *object, const char *key)
{
    const cs_setting *member = cs_find_member(object, key);
    return member && cs_is_scalar(member) ? member->text : "";
}

/* The value of a member that is one number without a unit, as in a row; otherwise NaN. */
static double get_bare_number(const cs_setting *object, const char *key)
{
    cube_number number;
    return cube_parse_number(get_text(object, key), CUBE_PLAIN, &number) ? NAN : number.value;
}

static void remove_member(cs_setting *object, const char *key)
{
    const cs_setting *member = cs_find_member(object, key);
    if (!member)
        return;
    size_t index = (size_t)(member - object->items);
    memmove(&object->items[index], member + 1, (--object->count - index) * sizeof *member);
}

/* mu x bandwidth is the number of links that share the bandwidth, up to the 15 digits that a row shows. */
static bool is_mu_derived(const cs_setting *object)
{
    static const char *const keys[] = {"bandwidth", "node_bandwidth", "total_bandwidth"};
    double mu = get_bare_number(object, "mu");
    for (size_t i = 0; i < CUBE_COUNT(keys); i++) {
        double link_count = mu * get_bare_number(object, keys[i]);
        if (fabs(link_count - (i == 0 ? 1 : round(link_count))) < 1e-13 * link_count)
            return true;
    }
    return false;
}

/* size is total_size over the number of blocks, rounded down. */
static bool is_size_derived(const cs_setting *object)
{
    if (!cs_find_member(object, "nodes") || !cs_find_member(object, "algorithm"))
        return false;
    double size = get_bare_number(object, "size");
    double total_size = get_bare_number(object, "total_size");
    cube_collective collective = cs_parse_collective(get_text(object, "algorithm"));
    double block_count = 1;
    if (collective == CUBE_NO_COLLECTIVE || cs_get_collective(collective)->per_rank) {
        const char *group_key = cs_find_member(object, "window")  ? "window"
                                : cs_find_member(object, "ranks") ? "ranks"
                                                                  : "nodes";
        block_count = get_bare_number(object, group_key);
        if (collective == CUBE_NO_COLLECTIVE || cs_find_member(object, "along")) /* any count may be right */
            block_count = size > 0 ? floor(total_size / size) : total_size + 1;
    }
    return floor(total_size / block_count) == size;
}

static bool is_algorithm_derived(const cube_registry *registry, const cs_setting *object)
{
    const char *name = get_text(object, "algorithm");
    if (cs_find_member(object, "phases"))
        return cs_is_same_name(name, "phases");
    const cs_entry *format =
        cs_find_member(object, "schedule") ? cs_find_entry(&registry->algorithms, name) : nullptr;
    return format && format->algorithm->read;
}

static void remove_result_column(const cube_registry *registry, cs_setting *object, const char *name)
{
    if (cs_find_key(registry, name) < 0) /* a plug-in's key may have taken the name */
        remove_member(object, name);
}

bool cs_remove_output_columns(cube_scope *scope, const cube_registry *registry, cs_setting *object,
                              bool in_seconds)
{
    const cs_setting *unit = cs_find_member(object, "unit");
    if (unit && *cs_get_scalar_text(scope, unit)) {
        if (strcmp(unit->text, "s") != 0)
            cs_refuse_value(&(cs_site){scope, unit->location, "unit"}, unit->text,
                            "the only unit of a row is s; write any other on each time, as in beta=2us");
        in_seconds = true;
    }
    remove_member(object, "unit");
    if (cs_find_member(object, "status") && cs_find_member(object, "version")) {
        for (size_t i = 0; i < CS_RESULT_COLUMN_COUNT; i++)
            remove_result_column(registry, object, cs_result_columns[i].name);
        remove_result_column(registry, object, "measured");
        remove_result_column(registry, object, "error");
    }
    if (in_seconds && is_mu_derived(object))
        remove_member(object, "mu");
    if (is_size_derived(object))
        remove_member(object, "size");
    if (is_algorithm_derived(registry, object))
        remove_member(object, "algorithm");
    return in_seconds;
}

/* Appends `unit` to each bare number of a list or range, such as 1,2 or 1..9:2. A factor, x4, is no number.
 */
static const char *append_unit(cube_scope *scope, const char *text, const char *unit)
{
    cs_string result = {};
    for (const char *at = text; *at;) {
        size_t length = 0;
        while (at[length] && !strchr(",:", at[length]) && strncmp(at + length, "..", 2) != 0)
            length++;
        const char *token = cs_copy_trimmed(scope, at, length);
        bool is_bare = !cube_parse_number(token, CUBE_PLAIN, &(cube_number){});
        int delimiter_length = at[length] == '.' ? 2 : at[length] != '\0';
        cs_add_format(scope, &result, "%s%s%.*s", token, is_bare ? unit : "", delimiter_length, at + length);
        at += length + (size_t)delimiter_length;
    }
    return cs_string_text(&result);
}

/* The unit of a key's numbers in a row with unit=s; nullptr for other than a time or a bandwidth. */
static const char *get_unit_of_key(const cube_registry *registry, const char *name)
{
    int key = cs_find_key(registry, name);
    if (key < 0)
        return nullptr;
    cube_key_type type = registry->keys[key]->type;
    return type == CUBE_KEY_TIME ? "s" : type == CUBE_KEY_BANDWIDTH ? "B/s" : nullptr;
}

static void add_units(cube_scope *scope, const cube_registry *registry, cs_setting *setting, const char *unit)
{
    if (unit && cs_is_scalar(setting))
        setting->text = append_unit(scope, setting->text, unit);
    for (size_t i = 0; i < setting->count; i++) {
        cs_setting *item = &setting->items[i];
        const char *item_unit = get_unit_of_key(registry, item->key);
        if (setting->kind == CS_LIST || cs_find_word("from to step", item->key) >= 0)
            item_unit = unit;
        else if (cs_find_word("by work setup", item->key) >= 0) /* of late, phases and protocols */
            item_unit = "s";
        add_units(scope, registry, item, item_unit);
    }
}

/* CSV puts an apostrophe before a cell that a spreadsheet would evaluate as a formula. */
static const char *strip_formula_guard(const char *text)
{
    const char *first = text + strspn(text, "'");
    return text + (first > text && *first && strchr("=+-@", *first));
}

void cs_decode_member(cube_scope *scope, const cube_registry *registry, cs_setting *member, bool in_seconds)
{
    int number = cs_find_key(registry, member->key);
    if (number < 0)
        return;
    const cube_key *key = registry->keys[number];
    if (member->kind == CS_ARGUMENT_TEXT) {
        member->text = strip_formula_guard(member->text);
        if ((*member->text == '[' || *member->text == '{') && number != CS_TITLE && number != CS_LABEL)
            *member = cs_parse_json_argument(scope, member);
    }
    bool has_objects = cs_is_object_list(key->type);
    if (cs_is_scalar(member) && (has_objects || cs_allows_empty_list(key)) &&
        strcmp(member->text, "none") == 0)
        member->kind = CS_LIST;
    /* A lone word is left for the key's reader to refuse: protocols=LL is more likely a typo for protocol=LL.
     */
    if (cs_is_scalar(member) && has_objects && strpbrk(member->text, "=:;"))
        *member = cs_parse_column_text(scope, member, key->type);
    if (in_seconds)
        add_units(scope, registry, member, get_unit_of_key(registry, member->key));
}

bool cs_decode_object(cube_scope *scope, const cube_registry *registry, cs_setting *object, bool in_seconds)
{
    in_seconds = cs_remove_output_columns(scope, registry, object, in_seconds);
    for (size_t i = 0; i < object->count; i++)
        cs_decode_member(scope, registry, &object->items[i], in_seconds);
    return in_seconds;
}

#include "plugin/value.h"
#include "plugin/keys.h"
#include "plugin/quoting.h"
#include "util/number.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cs_refuse_value(const cs_site *site, const char *text, const char *format, ...)
{
    char problem[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    cube_fail(site->scope, CUBE_REFUSED, "%s: %s=%.80s%s: %s", site->location ? site->location : "default",
              site->key, text, strlen(text) > 80 ? "..." : "", problem);
}

cube_measure cs_get_measure(cube_key_type type)
{
    return type == CUBE_KEY_TIME        ? CUBE_SECONDS
           : type == CUBE_KEY_SIZE      ? CUBE_BYTES
           : type == CUBE_KEY_BANDWIDTH ? CUBE_BYTES_PER_SECOND
                                        : CUBE_PLAIN;
}

cube_number cs_parse_number(const cs_site *site, const char *text, cube_measure measure)
{
    cube_number number;
    const char *problem = cube_parse_number(text, measure, &number);
    if (problem)
        cs_refuse_value(site, text, "%s", problem);
    return number;
}

static int64_t require_integer(const cs_site *site, cube_number number, const char *text)
{
    if (number.denominator == 1 ? number.numerator > INT64_MAX : number.value > 9.2e18)
        cs_refuse_value(site, text, "too large; the limit is %" PRId64, INT64_MAX);
    if (number.denominator != 1)
        cs_refuse_value(site, text, "a whole number%s is needed", number.has_unit ? " of bytes" : "");
    return (int64_t)number.numerator;
}

int64_t cs_parse_integer(const cs_site *site, const char *text)
{
    bool negative = *text == '-';
    cube_number number;
    const char *problem = cube_parse_number(text + negative, CUBE_PLAIN, &number);
    if (problem)
        cs_refuse_value(site, text, "%s", strchr(text, ',') ? problem : "a whole number is needed");
    return negative ? -require_integer(site, number, text) : require_integer(site, number, text);
}

cs_value cs_make_integer_value(cube_scope *scope, int64_t integer)
{
    return (cs_value){
        .text = cube_format(scope, "%" PRId64, integer), .integer = integer, .number.value = (double)integer};
}

cs_value cs_make_list_value(cube_scope *scope, const int64_t *list, size_t count, const char *separator)
{
    cs_string text = {};
    for (size_t i = 0; i < count; i++)
        cs_add_format(scope, &text, "%s%" PRId64, i ? separator : "", list[i]);
    return (cs_value){.text = cs_string_text(&text), .list = list, .count = count};
}

cs_value cs_make_number_value(const cs_site *site, cube_key_type type, cube_number number, const char *text)
{
    char digits[CS_NUMBER_SIZE];
    cs_value value = {.location = site->location, .number = number};
    if (type == CUBE_KEY_SIZE || type == CUBE_KEY_INTEGER)
        value.integer = require_integer(site, number, text);
    value.text = cube_format(site->scope, "%s", cs_multiple_text(1, number, digits));
    return value;
}

int64_t cs_parse_node(const cs_site *site, const char *text)
{
    if (text[0] == '@' && text[1])
        return 0;
    size_t zeros = strspn(text, "0");
    if (zeros && cs_is_digit(text[1]))
        cs_refuse_value(
            site, text,
            "a leading zero is ambiguous; write @%.40s for the node that explain prints so, or the "
            "number without its zeros",
            text);
    cube_number number;
    if (cube_parse_number(text + (*text == '-'), CUBE_PLAIN, &number) && !strchr(text, ','))
        cs_refuse_value(site, text, "a whole number is needed, or @ and a node's name as explain prints it");
    return cs_parse_integer(site, text);
}

const char *cs_parse_utf8(const cs_site *site, const char *text)
{
    char *copy = cube_format(site->scope, "%s", text);
    if (!cs_sanitize_utf8(copy))
        cs_refuse_value(site, copy, "this is not UTF-8; save the text as UTF-8");
    return copy;
}

/* The characters that separate the items of a list; the first is the one that its column shows. Algorithms'
 * names contain no blanks, but other words, such as the names of switches, may. */
static const char *get_separators(const cube_key *key)
{
    if (key->type == CUBE_KEY_SHAPE)
        return "xX\xC3\x97 "; /* and the multiplication sign */
    return key->type == CUBE_KEY_WORDS && key != &cs_core_keys[CS_LIBRARY] ? "," : " \t,";
}

static const char *quote_item(const cs_site *site, const cube_key *key, const char *item)
{
    bool resembles_json = *item == '[' || *item == '{';
    return cs_quote_name(site->scope, cs_parse_utf8(site, item), resembles_json ? "[{" : get_separators(key));
}

cs_value cs_parse_items(const cs_site *site, const cube_key *key, const char *const *items, size_t count)
{
    bool are_words = key->type == CUBE_KEY_WORDS;
    int64_t *list = are_words ? nullptr : CUBE_NEW(site->scope, int64_t, count);
    cs_string text = {};
    for (size_t i = 0; i < count; i++) {
        if (list)
            list[i] = cs_names_nodes(key) ? cs_parse_node(site, items[i]) : cs_parse_integer(site, items[i]);
        cs_add(site->scope, &text, get_separators(key), i > 0);
        if (!list || *items[i] == '@')
            cs_add_text(site->scope, &text, quote_item(site, key, items[i]));
        else
            cs_add_format(site->scope, &text, "%" PRId64, list[i]);
    }
    return (cs_value){.text = count ? text.at : "none",
                      .location = site->location,
                      .list = list,
                      .words = are_words ? items : nullptr,
                      .spellings = cs_names_nodes(key) ? items : nullptr,
                      .count = count};
}

typedef CUBE_ARRAY(const char *) item_list;

static item_list split_items(const cs_site *site, const char *text, const char *separators)
{
    item_list items = {};
    for (const char *at = text + strspn(text, separators); *at; at += strspn(at, separators)) {
        at += strspn(at, " \t");
        const char *item = cs_read_name(site->scope, &at, separators);
        if (!item)
            cs_refuse_value(site, text, "a double quote is not closed");
        *CUBE_APPEND(site->scope, items) = item;
    }
    if (!items.count)
        cs_refuse_value(site, text, "at least one item is needed");
    return items;
}

static cs_value parse_list(const cs_site *site, const cube_key *key, const char *text)
{
    item_list items = split_items(site, text, get_separators(key));
    return cs_parse_items(site, key, items.at, items.count);
}

static cs_value parse_shape(const cs_site *site, const cube_key *key, const char *text)
{
    if (!cs_is_digit(text[0]) || !cs_is_digit(text[strlen(text) - 1]) || strchr(text, ','))
        cs_refuse_value(site, text, "a shape is written like 8x4x4");
    return parse_list(site, key, text);
}

static cs_value parse_integer(const cs_site *site, const cube_key *key, const char *text)
{
    if (!cs_names_nodes(key))
        return cs_make_integer_value(site->scope, cs_parse_integer(site, text));
    cs_value value = cs_make_integer_value(site->scope, cs_parse_node(site, text));
    const char **spelling = CUBE_NEW(site->scope, const char *, 1);
    *spelling = cs_parse_utf8(site, text);
    value.spellings = spelling;
    value.text = *text == '@' ? *spelling : value.text;
    return value;
}

/* The sides of a grid of ranks: tensor:8+data:16 if they have lengths, else tensor+data. */
static cs_value parse_sides(const cs_site *site, const char *text, bool with_lengths)
{
    const char *usage = with_lengths ? "a layout is written like tensor:8+data:16"
                                     : "name sides of the layout, as in data, tensor+data or 0+2";
    item_list sides = split_items(site, cs_parse_utf8(site, text), "+");
    if (sides.count > CUBE_MAX_DIMENSIONS)
        cs_refuse_value(site, text, "more than the limit of %d sides", CUBE_MAX_DIMENSIONS);
    int64_t *lengths = with_lengths ? CUBE_NEW(site->scope, int64_t, sides.count) : nullptr;
    cs_string column_text = {};
    for (size_t i = 0; i < sides.count; i++) {
        const char *side = sides.at[i];
        size_t colon = strcspn(side, ":");
        const char *name = sides.at[i] = cs_copy_trimmed(site->scope, side, colon);
        if (!*name || strpbrk(name, " \t,") || (side[colon] == ':') != with_lengths)
            cs_refuse_value(site, text, "%s", usage);
        if (cs_find_name(sides.at, i, sizeof *sides.at, name) < i)
            cs_refuse_value(site, text, "the side %.40s is named twice", name);
        cs_add_format(site->scope, &column_text, "%s%s", i ? "+" : "", name);
        if (!lengths)
            continue;
        lengths[i] =
            cs_parse_integer(site, cs_copy_trimmed(site->scope, side + colon + 1, strlen(side + colon + 1)));
        if (lengths[i] < 1 || lengths[i] > CUBE_MAX_NODES)
            cs_refuse_value(site, text, "a side's length must lie between 1 and %d", CUBE_MAX_NODES);
        cs_add_format(site->scope, &column_text, ":%" PRId64, lengths[i]);
    }
    return (cs_value){.text = column_text.at, .words = sides.at, .list = lengths, .count = sides.count};
}

static cs_value parse_word(cube_scope *scope, const char *text)
{
    char *word = cube_format(scope, "%s", text);
    for (char *c = word; *c; c++)
        *c = cs_fold_case(*c);
    return (cs_value){.text = word};
}

static cs_value parse_text(const cs_site *site, const char *text)
{
    const char *copy = cs_parse_utf8(site, text);
    return (cs_value){.text = copy, .path = copy};
}

static cs_value parse_by_type(const cs_site *site, const cube_key *key, const char *text)
{
    cube_key_type type = key->type;
    if (!*text && type != CUBE_KEY_TEXT)
        cs_refuse_value(site, text, "a value is needed");
    if (strcmp(text, "*") == 0 && (type == CUBE_KEY_SHAPE || strcmp(site->key, "base") == 0))
        return (cs_value){.text = "*", .wildcard = true};
    switch (type) {
    case CUBE_KEY_INTEGER:
        return parse_integer(site, key, text);
    case CUBE_KEY_REAL:
    case CUBE_KEY_TIME:
    case CUBE_KEY_SIZE:
    case CUBE_KEY_BANDWIDTH:
        return cs_make_number_value(site, type, cs_parse_number(site, text, cs_get_measure(type)), text);
    case CUBE_KEY_CHOICE:
    case CUBE_KEY_NAME:
        return parse_word(site->scope, text);
    case CUBE_KEY_INTEGERS:
        return *text >= 'A' ? parse_word(site->scope, text) : parse_list(site, key, text);
    case CUBE_KEY_SHAPE:
        return parse_shape(site, key, text);
    case CUBE_KEY_WORDS:
        return parse_list(site, key, text);
    case CUBE_KEY_LAYOUT:
    case CUBE_KEY_ALONG:
        return parse_sides(site, text, type == CUBE_KEY_LAYOUT);
    default:
        return parse_text(site, text);
    }
}

cs_value cs_parse_value(const cs_site *site, const cube_key *key, const char *text)
{
    cs_value value = parse_by_type(site, key, text);
    value.location = site->location;
    return value;
}

static void check_range(const cs_site *site, const cube_key *key, const char *text, double number)
{
    if (key->most && (number < (double)key->least || number > (double)key->most))
        cs_refuse_value(site, text, "it must lie between %" PRId64 " and %" PRId64, key->least, key->most);
    if (number < (double)key->least)
        cs_refuse_value(site, text, "it must be at least %" PRId64, key->least);
}

void cs_check_value(cube_scope *scope, const cube_key *key, const cs_value *value)
{
    cs_site site = {scope, value->location, key->name};
    bool is_word = key->type == CUBE_KEY_CHOICE || (key->type == CUBE_KEY_INTEGERS && !value->list);
    if (is_word && !key->choices)
        cs_refuse_value(&site, value->text, "a list of whole numbers%s is needed",
                        cs_names_nodes(key) ? " or @names" : "");
    if (is_word && cs_find_word(key->choices, value->text) < 0)
        cs_refuse_value(&site, value->text, "the choices are: %s", key->choices);
    if (value->spellings && strchr(value->text, '@'))
        return; /* names are resolved against the network */
    if (!value->wildcard &&
        (key->type == CUBE_KEY_INTEGER || key->type == CUBE_KEY_REAL || key->type == CUBE_KEY_SIZE))
        check_range(&site, key, value->text, value->number.value);
    for (size_t i = 0; value->list && i < value->count; i++)
        check_range(&site, key, value->text, (double)value->list[i]);
}

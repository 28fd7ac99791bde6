#include "config/column_text.h"
#include "plugin/quoting.h"
#include "plugin/value.h"
#include "util/text.h"

#include <string.h>

typedef CUBE_ARRAY(cs_setting) setting_array;

/* How the items of one key depart from a sequence of member=value and bare flags. */
typedef struct item_syntax {
    cube_key_type type;
    const char *prefix_member;     /* its value begins the item, followed by a colon */
    const char *positional_member; /* its value comes next, without a key */
    const char *pair_member;       /* its value is two nodes, joined by a hyphen */
    bool members_are_keys;         /* a value may then contain blanks, and runs up to the next member */
} item_syntax;

static const item_syntax syntaxes[] = {
    {CUBE_KEY_LINKS, .pair_member = "between"},
    {CUBE_KEY_LATE},
    {CUBE_KEY_PROTOCOLS, .positional_member = "name"},
    {CUBE_KEY_PHASES, .prefix_member = "name", .positional_member = "algorithm", .members_are_keys = true},
};

typedef struct parser {
    cube_scope *scope;
    const item_syntax *syntax;
    const cs_setting *source;
    const char *cursor;
} parser;

static const item_syntax *find_syntax(cube_key_type type)
{
    for (size_t i = 0; i < CUBE_COUNT(syntaxes); i++)
        if (syntaxes[i].type == type)
            return &syntaxes[i];
    return nullptr;
}

bool cs_is_object_list(cube_key_type type)
{
    return find_syntax(type) != nullptr;
}

const char *cs_quote_column_name(cube_scope *scope, const char *name)
{
    /* In a pair of nodes, "-@" begins the second. */
    return cs_quote_name(scope, name, strstr(name, "-@") ? "-" : " \t;:=[]{");
}

[[noreturn]] static void refuse_syntax(const parser *self, const char *expected)
{
    cs_refuse_value(
        &(cs_site){self->scope, self->source->location, self->source->key}, self->source->text,
        "expected %s at character %td; %s is a list of objects, in JSON or as its column shows it", expected,
        self->cursor - self->source->text + 1, self->source->key);
}

static char skip_blanks(parser *self)
{
    self->cursor += strspn(self->cursor, " \t");
    return *self->cursor;
}

static bool accept_character(parser *self, char expected)
{
    bool matches = *self->cursor == expected;
    self->cursor += matches;
    return matches;
}

static bool is_end_of_item(parser *self)
{
    char next = skip_blanks(self);
    return next == ';' || next == '\0';
}

static const char *read_name(parser *self, const char *delimiters)
{
    const char *start = self->cursor;
    const char *name = cs_read_name(self->scope, &self->cursor, delimiters);
    if (!name || self->cursor == start)
        refuse_syntax(self, name ? "a name or a value" : "a closing quote for the name");
    return name;
}

static cs_setting make_string(const parser *self, const char *key, const char *text)
{
    cs_setting string = *self->source;
    string.kind = CS_STRING;
    string.key = key;
    string.text = text;
    return string;
}

static cs_setting make_container(const parser *self, cs_setting_kind kind, const char *key,
                                 setting_array items)
{
    cs_setting container = make_string(self, key, nullptr);
    container.kind = kind;
    container.items = items.at;
    container.count = items.count;
    return container;
}

static void append_string(const parser *self, setting_array *items, const char *key, const char *text)
{
    *CUBE_APPEND(self->scope, *items) = make_string(self, key, text);
}

/* Whether the next token is member=value. */
static bool is_at_member(const parser *self)
{
    return self->cursor[strcspn(self->cursor, " \t;=\"")] == '=';
}

/* Reads the tokens up to the next member or item as one text. */
static const char *read_tokens(parser *self)
{
    const char *start = self->cursor;
    const char *first = read_name(self, " \t;");
    bool is_single = true;
    for (; !is_end_of_item(self) && !is_at_member(self); is_single = false)
        read_name(self, " \t;");
    return is_single ? first : cs_copy_trimmed(self->scope, start, (size_t)(self->cursor - start));
}

static cs_setting parse_list(parser *self, const char *key)
{
    setting_array items = {};
    for (skip_blanks(self); !accept_character(self, ']'); skip_blanks(self)) {
        if (is_end_of_item(self))
            refuse_syntax(self, "']'");
        append_string(self, &items, key, read_name(self, " \t;]"));
    }
    return make_container(self, CS_LIST, key, items);
}

/* The length of the unquoted first node in `text`. Names may contain hyphens, but the second node is a name,
 * which begins with '@' or a quote, or a number. */
static size_t measure_first_node(const char *text)
{
    size_t length = 0;
    for (size_t i = 0; text[i] && !strchr(" \t;", text[i]); i++) {
        if (text[i] == '-' && (text[i + 1] == '@' || text[i + 1] == '"'))
            return i;
        length = text[i] == '-' ? i : length;
    }
    return length;
}

static cs_setting parse_pair(parser *self, const char *key)
{
    setting_array nodes = {};
    if (*self->cursor == '"') {
        append_string(self, &nodes, key, read_name(self, ""));
    } else {
        size_t length = measure_first_node(self->cursor);
        append_string(self, &nodes, key, cs_copy_trimmed(self->scope, self->cursor, length));
        self->cursor += length;
    }
    if (!accept_character(self, '-'))
        refuse_syntax(self, "two nodes joined by '-'");
    append_string(self, &nodes, key, read_name(self, " \t;"));
    return make_container(self, CS_LIST, key, nodes);
}

static cs_setting parse_member(parser *self)
{
    const item_syntax *syntax = self->syntax;
    const char *key = read_name(self, " \t;=");
    if (!accept_character(self, '='))
        return make_string(self, key, "true");
    if (accept_character(self, '['))
        return parse_list(self, key);
    if (syntax->pair_member && cs_is_same_name(key, syntax->pair_member))
        return parse_pair(self, key);
    if (!syntax->members_are_keys)
        return make_string(self, key, read_name(self, " \t;"));
    const char *start = self->cursor;
    const char *text = read_tokens(self);
    if (*start != '"' || *text != '@')
        return make_string(self, key, text);
    setting_array node = {}; /* as an item of a list, a node's name is not split at its blanks */
    append_string(self, &node, key, text);
    return make_container(self, CS_LIST, key, node);
}

static cs_setting parse_item(parser *self)
{
    const item_syntax *syntax = self->syntax;
    setting_array members = {};
    skip_blanks(self);
    if (syntax->prefix_member) {
        append_string(self, &members, syntax->prefix_member, read_name(self, ":;"));
        if (!accept_character(self, ':'))
            refuse_syntax(self, "':' after the item's name");
    }
    if (syntax->positional_member && !is_end_of_item(self) && !is_at_member(self))
        append_string(self, &members, syntax->positional_member, read_tokens(self));
    while (!is_end_of_item(self)) {
        cs_setting member = parse_member(self);
        if (cs_find_member(&(cs_setting){.items = members.at, .count = members.count}, member.key))
            refuse_syntax(self, cube_format(self->scope, "only one %.40s in the item", member.key));
        *CUBE_APPEND(self->scope, members) = member;
    }
    return make_container(self, CS_OBJECT, self->source->key, members);
}

cs_setting cs_parse_column_text(cube_scope *scope, const cs_setting *setting, cube_key_type type)
{
    parser self = {scope, find_syntax(type), setting, setting->text};
    setting_array items = {};
    do
        *CUBE_APPEND(scope, items) = parse_item(&self);
    while (accept_character(&self, ';') && skip_blanks(&self));
    return make_container(&self, CS_LIST, setting->key, items);
}

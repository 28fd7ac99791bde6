/* json-c parses the text after its comments have been blanked out. A scanner finds what json-c accepts
 * silently (a duplicate key, text after the document) and each key's line. */
#include "config/json.h"
#include "util/fields.h"
#include "util/file.h"
#include "util/scope.h"
#include "util/string_table.h"
#include "util/text.h"

#include <json_object.h>
#include <json_object_iterator.h>
#include <json_tokener.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_DEPTH = 16;
constexpr size_t MAX_MEMBER_COUNT = 256;
constexpr size_t MAX_CONFIG_SIZE = (size_t)16 << 20;

typedef struct reader {
    cube_scope *scope;     /* of the settings */
    cube_scope *temporary; /* of everything else */
    const char *original;
    char *text; /* `original`, with blanks for its comments */
    const char *path, *key, *directory;
    const char *location; /* of `location_line`; for an argument, of every line */
    size_t location_line;
    cs_string_table
        *string_numbers; /* entries of `sweeps` repeat their keys and values, so these are interned */
    CUBE_ARRAY(const char *) strings;
    CUBE_ARRAY(size_t) key_lines; /* in the order of the text, which json-c keeps */
    size_t next_key;
    CUBE_ARRAY(const char *) integers; /* their positions in the text, as json-c drops leading zeros */
    size_t next_integer;
    CUBE_ARRAY(const char *) open_keys; /* those of the objects that the scan is inside */
    size_t first_key[MAX_DEPTH + 1];
    bool in_object[MAX_DEPTH + 1];
    size_t depth, line;
} reader;

static const char *get_location(reader *self, size_t line)
{
    if (self->path && line != self->location_line)
        self->location = cube_format(self->scope, "%s:%zu", self->path, line);
    self->location_line = line;
    return self->location;
}

/* Returns a trimmed copy of `text`, which equal texts share. */
static const char *intern_string(reader *self, const char *text)
{
    uint32_t number = cs_intern_string(self->string_numbers, text, strlen(text));
    if (number == self->strings.count)
        *CUBE_APPEND(self->temporary, self->strings) = cs_copy_trimmed(self->scope, text, strlen(text));
    return self->strings.at[number];
}

[[noreturn]] static void refuse_at(reader *self, const char *position, const char *problem)
{
    const char *at = self->original + (position - self->text);
    size_t line = 1;
    const char *start = self->original;
    for (const char *c = self->original; c < at; c++) {
        line += *c == '\n';
        start = *c == '\n' ? c + 1 : start;
    }
    start = at - start > 40 ? at - 40 : start + strspn(start, " \t");
    int length = (int)strcspn(start, "\r\n");
    cube_fail(self->scope, CUBE_REFUSED, "%s: %s%s%s, at: %.*s", get_location(self, line), self->key,
              *self->key ? ": " : "", problem, length > 70 ? 70 : length, start);
}

/* The offset of the closing quote of the string at `start`, or of the terminating NUL. */
static size_t find_string_end(const char *start)
{
    size_t end = 1;
    while (start[end] && start[end] != *start)
        end += start[end] == '\\' && start[end + 1] ? 2 : 1;
    return end;
}

/* The length of the comment at `at`; 0 if none starts there. */
static size_t measure_comment(reader *self, const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\r\n");
    if (at[0] != '/' || at[1] != '*')
        return 0;
    const char *end = strstr(at + 2, "*/");
    if (!end)
        refuse_at(self, at, "malformed JSON: this comment is not closed");
    return (size_t)(end + 2 - at);
}

/* json-c 0.16 misses the end of some comments, so it is given none. Offsets and lines stay as they are. */
static void blank_comments(reader *self)
{
    for (char *at = self->text; *at;) {
        size_t length = measure_comment(self, at);
        if (!length) {
            at += *at == '"' || *at == '\'' ? find_string_end(at) : 0;
            at += *at != '\0';
        }
        for (; length; length--, at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

static const char *skip_blanks(reader *self, const char *at)
{
    for (const char *end = at + strspn(at, " \t\r\n"); at < end; at++)
        self->line += *at == '\n';
    return at;
}

static const char *scan_string(reader *self, const char *start)
{
    const char *end = start + find_string_end(start);
    if (!*end)
        return end;
    size_t line = self->line;
    const char *after = skip_blanks(self, end + 1);
    if (*after != ':')
        return after;
    const char *key = cs_copy_trimmed(self->temporary, start + 1, (size_t)(end - start - 1));
    for (size_t i = self->first_key[self->depth]; i < self->open_keys.count; i++)
        if (cs_is_same_name(self->open_keys.at[i], key))
            refuse_at(self, start, cube_format(self->scope, "the key %.80s is given twice", key));
    if (self->open_keys.count - self->first_key[self->depth] == MAX_MEMBER_COUNT)
        refuse_at(self, start, "an object has more than the limit of 256 members");
    *CUBE_APPEND(self->temporary, self->open_keys) = key;
    *CUBE_APPEND(self->temporary, self->key_lines) = line;
    return after;
}

static const char *scan_token(reader *self, const char *at)
{
    if (*at == '"' || *at == '\'')
        return scan_string(self, at);
    size_t digits = at > self->text && strchr("[,: \t\r\n", at[-1]) ? strspn(at, "0123456789") : 0;
    if (digits && at[digits] != '.' && cs_fold_case(at[digits]) != 'e')
        *CUBE_APPEND(self->temporary, self->integers) = at;
    if (*at == '{' || *at == '[') {
        if (++self->depth > MAX_DEPTH)
            refuse_at(self, at, "nested deeper than the limit of 16");
        self->first_key[self->depth] = self->open_keys.count;
        self->in_object[self->depth] = *at == '{';
    } else if ((*at == '}' || *at == ']') && self->depth) {
        self->open_keys.count = self->first_key[self->depth--];
    } else if (cs_is_digit(at[0]) && at[1] == ',' && cs_is_digit(at[2])) {
        /* In a list, 1,5 is two numbers, but 1,024 is not. */
        if (self->in_object[self->depth] || (at[2] == '0' && cs_is_digit(at[3])))
            refuse_at(
                self, at,
                "a comma inside a number is ambiguous; write a decimal point, and no thousands separator");
    } else if (cs_is_digit(at[0]) && cs_fold_case(at[1]) == 'e' && !cs_starts_number(at + 2)) {
        refuse_at(self, at, "malformed JSON: an exponent needs digits");
    } else if (strncmp(at, "\xE2\x80\x9C", 3) == 0) {
        refuse_at(self, at, "curly quotes are not JSON; use straight ones");
    }
    return at + 1;
}

static void scan_document(reader *self)
{
    const char *at = skip_blanks(self, self->text);
    if (!*at)
        refuse_at(self, at, "there is no JSON here");
    if (*at != '{' && *at != '[')
        refuse_at(self, at, "malformed JSON: it must begin with {");
    do
        at = skip_blanks(self, scan_token(self, at));
    while (*at && self->depth);
    if (*at)
        refuse_at(self, at, "there is text after the end of the JSON");
}

static cs_setting convert_value(reader *self, json_object *json, const char *key, const char *location);

static void convert_members(reader *self, json_object *json, cs_setting *object)
{
    object->kind = CS_OBJECT;
    object->items = CUBE_NEW(self->scope, cs_setting, (size_t)json_object_object_length(json));
    size_t first_key = self->next_key;
    struct json_object_iterator end = json_object_iter_end(json);
    for (struct json_object_iterator at = json_object_iter_begin(json); !json_object_iter_equal(&at, &end);
         json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        const char *key = intern_string(self, name);
        const char *location = self->next_key < self->key_lines.count
                                   ? get_location(self, self->key_lines.at[self->next_key++])
                                   : object->location;
        object->items[object->count++] = convert_value(self, json_object_iter_peek_value(&at), key, location);
    }
    if (self->next_key > first_key) /* so that a message names the item of a list, and not the list */
        object->location = object->items->location;
}

/* An integer as it was written, with any leading zeros. */
static const char *get_integer_spelling(reader *self, json_object *json, const char *text)
{
    if (*text == '-' || self->next_integer == self->integers.count)
        return text;
    const char *written = self->integers.at[self->next_integer];
    if (strtoull(written, nullptr, 10) != json_object_get_uint64(json))
        return text;
    self->next_integer++;
    return *written == '0' ? cs_copy_trimmed(self->scope, written, strspn(written, "0123456789")) : text;
}

static cs_setting convert_value(reader *self, json_object *json, const char *key, const char *location)
{
    cs_setting setting = {.kind = CS_STRING, .key = key, .location = location, .directory = self->directory};
    json_type type = json_object_get_type(json);
    if (type == json_type_object) {
        convert_members(self, json, &setting);
    } else if (type == json_type_array) {
        setting.kind = CS_LIST;
        setting.items = CUBE_NEW(self->scope, cs_setting, json_object_array_length(json));
        for (; setting.count < json_object_array_length(json); setting.count++)
            setting.items[setting.count] =
                convert_value(self, json_object_array_get_idx(json, setting.count), key, location);
    } else if (type == json_type_null) {
        cube_fail(self->scope, CUBE_REFUSED, "%s: %.80s is null; give it a value, or leave it out", location,
                  key);
    } else {
        const char *text = json_object_get_string(json);
        bool clamped = type == json_type_int && (json_object_get_uint64(json) == UINT64_MAX ||
                                                 json_object_get_int64(json) == INT64_MIN);
        if (clamped || (type == json_type_string && strlen(text) != (size_t)json_object_get_string_len(json)))
            cube_fail(self->scope, CUBE_REFUSED, "%s: %.80s holds %s", location, key,
                      clamped ? "a whole number that is too large for 64 bits" : "a NUL character");
        setting.kind = type == json_type_int || type == json_type_double ? CS_NUMBER : CS_STRING;
        text = type == json_type_int ? get_integer_spelling(self, json, text) : text;
        setting.text = intern_string(self, text);
    }
    return setting;
}

static void free_json(void *json)
{
    json_object_put(json);
}

static cs_setting parse_json(reader *self)
{
    self->line = 1;
    self->text = cube_format(self->temporary, "%s", self->original);
    self->string_numbers = cs_create_string_table(self->temporary);
    blank_comments(self);
    scan_document(self);

    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        cs_out_of_memory(self->scope);
    json_object *json = json_tokener_parse_ex(tokener, self->text, (int)strlen(self->text) + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    const char *end = self->text + strnlen(self->text, json_tokener_get_parse_end(tokener));
    json_tokener_free(tokener);
    cube_defer(self->temporary, free_json, json);
    if (error != json_tokener_success || self->depth)
        refuse_at(self, end,
                  cube_format(self->scope, "malformed JSON: %s",
                              error ? json_tokener_error_desc(error) : "it ends too soon"));
    cs_setting setting = convert_value(self, json, self->key, get_location(self, 1));
    if (self->next_key < self->key_lines.count) /* json-c merged two keys that differ only in their escapes */
        cube_fail(self->scope, CUBE_REFUSED, "%s: a key is given twice", setting.location);
    cs_scope_clear(self->temporary);
    return setting;
}

cs_setting cs_parse_json_argument(cube_scope *scope, const cs_setting *argument)
{
    return parse_json(&(reader){scope, cs_scope_child(scope), argument->text, .key = argument->key,
                                .directory = argument->directory, .location = argument->location});
}

cs_setting cs_read_config(cube_scope *scope, const char *path)
{
    const char *slash = strrchr(path, '/');
    reader self = {scope, cs_scope_child(scope), .path = path, .key = ""};
    self.original = cs_read_text_file(self.temporary, path, MAX_CONFIG_SIZE).bytes;
    self.directory = slash ? cube_format(scope, "%.*s", (int)(slash + 1 - path), path) : "";
    cs_setting config = parse_json(&self);
    if (config.kind != CS_OBJECT)
        cube_fail(scope, CUBE_REFUSED,
                  "%s: a config is a JSON object, such as {\"dimension\": 3, \"algorithm\": \"scatter\"}",
                  path);
    return config;
}

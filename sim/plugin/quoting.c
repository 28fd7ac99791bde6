#include "plugin/quoting.h"
#include "util/text.h"

const char *cs_quote_name(cube_scope *scope, const char *name, const char *delimiters)
{
    if (*name && !strpbrk(name, delimiters) && !strchr(name, '"'))
        return name;
    cs_string quoted = {};
    cs_add_text(scope, &quoted, "\"");
    for (const char *at = name; *at; at++) {
        if (*at == '"')
            cs_add_text(scope, &quoted, "\"");
        cs_add(scope, &quoted, at, 1);
    }
    cs_add_text(scope, &quoted, "\"");
    return quoted.at;
}

const char *cs_read_name(cube_scope *scope, const char **cursor, const char *delimiters)
{
    const char *start = *cursor;
    if (*start == '"') {
        cs_string name = {};
        for (const char *at = start + 1; *at; at++) {
            if (at[0] == '"' && at[1] != '"') {
                *cursor = at + 1;
                return cs_string_text(&name);
            }
            at += *at == '"';
            cs_add(scope, &name, at, 1);
        }
        return nullptr;
    }
    *cursor += strcspn(start, delimiters);
    return cs_copy_trimmed(scope, start, (size_t)(*cursor - start));
}

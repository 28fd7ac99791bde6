/* The syntax tree of a config or of arguments, before any key is interpreted. */
#ifndef CS_SETTING_H
#define CS_SETTING_H

#include <cubesim/text.h>

typedef enum cs_setting_kind : uint8_t {
    CS_ARGUMENT_TEXT, /* in which commas make a list */
    CS_STRING,
    CS_NUMBER,
    CS_LIST,
    CS_OBJECT
} cs_setting_kind;

typedef struct cs_setting {
    cs_setting_kind kind;
    uint32_t precedence;   /* of every value that is read from it */
    const char *key;       /* of the object's member that this is, or is part of */
    const char *text;      /* for the first three kinds */
    const char *location;  /* "file:line" or "argument" */
    const char *directory; /* what paths are relative to, ending in '/', or "" */
    struct cs_setting *items;
    size_t count;
} cs_setting;

/* Converts a null-terminated list of "key=value", which may itself be null, to an object. */
cs_setting cs_read_arguments(cube_scope *scope, const char *const *arguments, const char *location);

/* Sets `precedence` on a setting and on everything nested in it. */
void cs_set_precedence(cs_setting *setting, uint32_t precedence);

/* An object's member, or nullptr. */
const cs_setting *cs_find_member(const cs_setting *object, const char *key);

/* Refuses an object that has a member whose key is not among the space-separated `keys`. */
void cs_allow_members(cube_scope *scope, const cs_setting *object, const char *keys);

static inline bool cs_is_scalar(const cs_setting *setting)
{
    return setting->kind != CS_LIST && setting->kind != CS_OBJECT;
}

/* The text of a setting. Refuses a list or an object. */
const char *cs_get_scalar_text(cube_scope *scope, const cs_setting *setting);

/* Whether commas in a scalar separate paths: it is an argument, and no file has the whole text as its name.
 */
bool cs_is_path_list(const cs_setting *setting);

/* The path by which to open a `path` that `setting` gives. */
const char *cs_resolve_path(cube_scope *scope, const cs_setting *setting, const char *path);

#endif

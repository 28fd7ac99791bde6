#include "config/setting.h"
#include "util/text.h"

#include <string.h>
#include <unistd.h>

cs_setting cs_read_arguments(cube_scope *scope, const char *const *arguments, const char *location)
{
    size_t count = 0;
    while (arguments && arguments[count])
        count++;
    cs_setting object = {
        .kind = CS_OBJECT, .key = "", .location = location, .items = CUBE_NEW(scope, cs_setting, count)};
    for (; object.count < count; object.count++) {
        const char *argument = arguments[object.count];
        const char *equals = strchr(argument, '=');
        if (!equals)
            cube_fail(scope, CUBE_REFUSED, "%s: '%.80s' is not of the form key=value", location, argument);
        const char *key = cs_copy_trimmed(scope, argument, (size_t)(equals - argument));
        const char *text = cs_copy_trimmed(scope, equals + 1, strlen(equals + 1));
        if (cs_find_member(&object, key))
            cube_fail(scope, CUBE_REFUSED,
                      "%s: %.80s is given twice; for several values write a list, as in size=1,2,4", location,
                      key);
        object.items[object.count] = (cs_setting){
            .kind = CS_ARGUMENT_TEXT, .key = key, .text = text, .location = location, .directory = ""};
    }
    return object;
}

void cs_set_precedence(cs_setting *setting, uint32_t precedence)
{
    setting->precedence = precedence;
    for (size_t i = 0; i < setting->count; i++)
        cs_set_precedence(&setting->items[i], precedence);
}

const cs_setting *cs_find_member(const cs_setting *object, const char *key)
{
    for (size_t i = 0; i < object->count; i++)
        if (cs_is_same_name(object->items[i].key, key))
            return &object->items[i];
    return nullptr;
}

void cs_allow_members(cube_scope *scope, const cs_setting *object, const char *keys)
{
    for (size_t i = 0; i < object->count; i++)
        if (cs_find_word(keys, object->items[i].key) < 0)
            cube_fail(scope, CUBE_REFUSED, "%s: %s has no member '%.80s'; it may have: %s",
                      object->items[i].location, object->key, object->items[i].key, keys);
}

const char *cs_get_scalar_text(cube_scope *scope, const cs_setting *setting)
{
    if (!cs_is_scalar(setting))
        cube_fail(scope, CUBE_REFUSED, "%s: %s needs a single value here, not %s", setting->location,
                  setting->key, setting->kind == CS_LIST ? "a list" : "an object");
    return setting->text;
}

bool cs_is_path_list(const cs_setting *setting)
{
    return setting->kind == CS_ARGUMENT_TEXT && access(setting->text, F_OK) != 0;
}

const char *cs_resolve_path(cube_scope *scope, const cs_setting *setting, const char *path)
{
    return cube_format(scope, "%s%s", *path == '/' ? "" : setting->directory, path);
}

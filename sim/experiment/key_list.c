#include "experiment/key_list.h"
#include "util/text.h"

#include <stdio.h>

const char *cs_get_item_value(const char *item, const char *key)
{
    size_t length = strcspn(item, "=");
    return item[length] && cs_has_same_prefix(item, length, key) ? item + length + 1 : nullptr;
}

const char *cs_find_key_value(const char *const *list, const char *key)
{
    const char *value = nullptr;
    for (; !value && list && *list; list++)
        value = cs_get_item_value(*list, key);
    return value;
}

bool cs_add_key(cube_scope *scope, cs_key_list *list, const char *item)
{
    char key[64];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(item, "="), item);
    if (cs_find_key_value(list->at, key))
        return false;
    list->at = cube_grow(scope, list->at, &list->capacity, list->count + 2, sizeof *list->at);
    list->at[list->count++] = item;
    list->at[list->count] = nullptr;
    return true;
}

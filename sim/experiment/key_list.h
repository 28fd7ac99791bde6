/* Lists of "key=value" that end with a null pointer, as arguments and entries have them. */
#ifndef CS_KEY_LIST_H
#define CS_KEY_LIST_H

#include <cubesim/scope.h>

typedef CUBE_ARRAY(const char *) cs_key_list;

/* The value of one "key=value" if it has this key, or else null. */
const char *cs_get_item_value(const char *item, const char *key);

/* The value of `key`, or null if it is absent. `list` may be null. */
const char *cs_find_key_value(const char *const *list, const char *key);

/* Appends `item` unless the list has its key. Returns whether it did. */
bool cs_add_key(cube_scope *scope, cs_key_list *list, const char *item);

#endif

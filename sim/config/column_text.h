/* The text in which a row shows a list of objects, such as
 *
 *     dimension=1 mu=2 optional; between=0-@leaf1 failed
 *     forward: work=50; gradients: allreduce/ring size=8 after=[forward]
 *
 * Semicolons separate items, blanks separate members, and names are quoted as in plugin/quoting.h. */
#ifndef CS_COLUMN_TEXT_H
#define CS_COLUMN_TEXT_H

#include "config/setting.h"

#include <cubesim/key.h>

/* Returns `name` as such text must show it: in quotes, if it contains a delimiter. */
const char *cs_quote_column_name(cube_scope *scope, const char *name);

/* Whether the values of a key of this type are lists of objects. */
bool cs_is_object_list(cube_key_type type);

/* Converts the scalar `setting` of such a key to the list of objects that its JSON would give. */
cs_setting cs_parse_column_text(cube_scope *scope, const cs_setting *setting, cube_key_type type);

#endif

/* Accepts the columns of a result row as input: rewrites settings into the form that the keys' readers take.
 */
#ifndef CS_ROW_INPUT_H
#define CS_ROW_INPUT_H

#include "config/setting.h"
#include "plugin/registry.h"

/* Removes the members of `object` that are outputs of a run: `unit`, a key that was derived from a rival
 * beside it, and the result columns of a whole row. Returns whether the object's bare times are seconds: it
 * has unit=s, or inherits `in_seconds`. */
bool cs_remove_output_columns(cube_scope *scope, const cube_registry *registry, cs_setting *object,
                              bool in_seconds);

/* Parses an argument's JSON or a column's text in place. With `in_seconds`, adds their units to bare times
 * and bandwidths. */
void cs_decode_member(cube_scope *scope, const cube_registry *registry, cs_setting *member, bool in_seconds);

/* Does both, for every member. */
bool cs_decode_object(cube_scope *scope, const cube_registry *registry, cs_setting *object, bool in_seconds);

#endif

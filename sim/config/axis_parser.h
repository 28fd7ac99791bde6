/* From a setting to its axis. */
#ifndef CS_AXIS_PARSER_H
#define CS_AXIS_PARSER_H

#include "config/object_list.h"

/* Refuses an unknown key, and a value that is not of the key's type. Names become registry entries: the
 * value's `integer` is the entry's index. Every value takes the setting's precedence. */
cs_axis *cs_axis_new(cube_scope *scope, const cube_registry *registry, const cs_setting *setting);

#endif

/* Deciding between seconds and the user's own unit of time. Nothing is guessed: the two never mix. */
#ifndef CS_RESOLVE_UNITS_H
#define CS_RESOLVE_UNITS_H

#include "config/point.h"

/* A key whose value has a unit of time; NULL if there is none. Refuses a mixture. Before the graph is built,
 * `graph` is NULL. Afterwards its own costs count too, under the key `topology`. */
const char *cs_find_key_with_unit(const cube_point *point, const cube_graph *graph);

/* For a point in seconds, on account of `key_with_unit`: a default without a unit would silently count as
 * seconds, so it becomes 0 where the run does not need it, and is refused elsewhere. */
void cs_drop_unitless_defaults(cube_point *point, const cube_graph *graph, const char *key_with_unit);

/* Until then, keeps those defaults out of the row. */
void cs_hide_unitless_defaults(cube_point *point);

typedef CUBE_ARRAY(cube_number) cs_durations_array;

/* Adds the values of plug-ins' keys that are times, of which a plan's computing times are multiples. */
void cs_list_plugin_durations(cube_scope *scope, const cube_point *point, cs_durations_array *durations);

#endif

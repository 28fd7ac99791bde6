/* Telling the registry's cube_point_observer, if it has one, which point this thread works on. Call these
 * before anything that may run a plug-in's code; they run none themselves. */
#ifndef CS_POINT_OBSERVER_H
#define CS_POINT_OBSERVER_H

#include "config/point_list.h"

/* Where the task chooses among several points, the observer gets the values of all the candidates, with
 * commas between. */
void cs_notify_task_started(cube_scope *scope, const cs_point_list *list, size_t task);

/* For one point, before the list is grouped into tasks. */
void cs_notify_probe_started(cube_scope *scope, const cs_point_list *list, size_t point_index);

/* For a public function that is about to return. */
void cs_notify_points_finished(const cube_registry *registry);

#endif

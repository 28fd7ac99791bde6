/* From a point's parameters to a platform, and to the allocation of ranks on it. */
#ifndef CS_RESOLVE_PLATFORM_H
#define CS_RESOLVE_PLATFORM_H

#include "config/point.h"
#include "platform/placement.h"
#include "platform/platform.h"

/* The schedule file that the point replays; NULL if there is none. */
const cube_schedule *cs_load_schedule(cube_point *point);

/* Builds the topology, with its `endpoints`, and derives `nodes`. Unless it is 0, a schedule's rank count
 * sizes a network that no key does. */
const cube_graph *cs_resolve_graph(cube_point *point, uint32_t schedule_rank_count);

/* Why the graph breaks `max_degree` or `max_ports`; NULL if it does not. */
const char *cs_check_port_limits(const cube_point *point, const cube_graph *graph);

/* Skips the point if its keys do not fit the graph. Sets `*key_with_unit` as cs_find_key_with_unit does. */
cs_platform cs_resolve_platform(cube_point *point, const cube_graph *graph, const char **key_with_unit);

/* Whether a key sets a cost for which every edge of the graph has a value of its own. */
bool cs_is_overridden_by_graph(const cube_registry *registry, const cube_graph *graph, size_t key);

/* A copy of the point in which `switching` defaults to flow, as it does with switches. */
cube_point *cs_make_flow_default(const cube_point *point);

/* Derives `ranks`. Skips the point if that, `placement` and a schedule's rank count, which is 0 if there is
 * none, disagree or do not fit the living nodes. */
cs_allocation cs_resolve_allocation(cube_point *point, const cs_network *network,
                                    uint32_t schedule_rank_count);

/* The policy that a value of `placement` asks for. */
cs_placement_policy cs_get_placement_policy(const cs_value *placement);

#endif

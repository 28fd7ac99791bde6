/* The quotient of a network by a shift of its nodes. The shift divides the links into *orbits*. If every flow
 * has all its shifted copies, the links of an orbit carry equal loads, so one of them can stand for all. */
#ifndef CS_QUOTIENT_H
#define CS_QUOTIENT_H

#include "platform/network.h"

#include <cubesim/network.h>

typedef struct cs_quotient cs_quotient;

/* The least shift that maps the network's links, costs and routes onto themselves; 0 if none is known. */
cube_node cs_get_network_period(const cs_network *network);

/* A view of `network`, allocated in `scope`, in which cs_list_route_links gives the load of a flow together
 * with its copies under the shift by `period`. Only the links of such a route are meaningful, not its `mu`.
 */
cs_network *cs_make_quotient_network(cube_scope *scope, const cs_network *network, cube_node period);

/* Replaces each link by its orbit's representative. The first link of each orbit gets the share of all copies
 * on it. The others get a link class with the same beta and flight but a mu of 0, so they only add latency.
 */
void cs_map_to_quotient(cs_quotient *quotient, cube_route_link *links, uint32_t link_count);

#endif

/* A whole route as a list of links, as flows and algorithms need it. */
#ifndef CS_ROUTE_H
#define CS_ROUTE_H

#include "platform/forwarding.h"

#include <cubesim/network.h>

/* The links that all messages between two nodes take: under `spread`, those of all shortest paths, and under
 * `valiant`, those of the fixed route. They are valid until the next call. A link's `price` is an index into
 * the network's `link_classes`. */
cube_route cs_list_route_links(cs_network *network, cube_node from, cube_node to);

#endif

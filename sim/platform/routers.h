/* The built-in routers: fixed, hash, spread and valiant. */
#ifndef CS_ROUTERS_H
#define CS_ROUTERS_H

#include "platform/router.h"

#include <cubesim/job.h>

/* Indexed by cube_routing. */
extern const cs_router cs_builtin_routers[];

static inline const cs_router *cs_get_router(const cs_network *network)
{
    return network->router ? network->router : &cs_builtin_routers[network->routing];
}

/* A router that splits messages has no single path, and is replaced by that of `hash`. */
static inline const cs_router *cs_get_single_path_router(const cs_network *network)
{
    const cs_router *router = cs_get_router(network);
    return router->select_next_hop ? router : &cs_builtin_routers[CUBE_HASH_ROUTING];
}

/* Takes one hop with that router. Returns the next vertex, and advances `route` to it. */
cube_node cs_call_router(cs_network *network, cube_node at, cube_node destination, cs_route *route);

/* The routing of a run that gives none. */
cube_routing cs_get_default_routing(const cube_graph *graph, cube_switching switching);

#endif

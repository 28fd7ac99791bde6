/* The time at which each link is free. Only busy links are stored: one inline in each vertex, and more in a
 * table. */
#ifndef CS_TRANSPORT_BUSY_LINKS_H
#define CS_TRANSPORT_BUSY_LINKS_H

#include "engine/clock.h"
#include "util/table.h"

#include <cubesim/topology.h>

typedef struct cs_busy_vertex {
    union {
        uint64_t free_time; /* of the link to `to`, in ticks */
        cs_table table;     /* from the XOR of a link's ends to when it is free */
    };
    uint32_t to; /* the far end plus 1; 0 for none */
    bool has_table;
} cs_busy_vertex;

typedef struct cs_busy_links {
    cube_scope *scope;
    cs_busy_vertex *vertices;
    cs_pool pool;
} cs_busy_links;

cs_busy_links cs_make_busy_links(cube_scope *scope, cube_node vertices);

/* For a link that is not stored. */
uint64_t *cs_add_busy_link(cs_busy_links *busy, cube_node from, cube_node to, cs_ticks now);

/* The link's free time, which the caller reads and then updates. It may be in the past. */
CS_INLINE cs_ticks *cs_get_link_free_time(cs_busy_links *busy, cube_node from, cube_node to, cs_ticks now)
{
    cs_busy_vertex *own = &busy->vertices[from];
    if (own->to == to + 1 || (!own->has_table && (cs_ticks)own->free_time <= now)) {
        own->to = to + 1;
        return (cs_ticks *)&own->free_time;
    }
    cs_slot *slot = own->has_table ? cs_table_probe(&busy->pool, own->table, from ^ to) : nullptr;
    return (cs_ticks *)(slot && slot->key ? &slot->value : cs_add_busy_link(busy, from, to, now));
}

#endif

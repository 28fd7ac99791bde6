#include "engine/transport_busy_links.h"

cs_busy_links cs_make_busy_links(cube_scope *scope, cube_node vertices)
{
    return (cs_busy_links){scope, CUBE_NEW(scope, cs_busy_vertex, vertices)};
}

static bool is_past(void *now, uint64_t free_time)
{
    return (cs_ticks)free_time <= *(const cs_ticks *)now;
}

uint64_t *cs_add_busy_link(cs_busy_links *busy, cube_node from, cube_node to, cs_ticks now)
{
    cs_busy_vertex *own = &busy->vertices[from];
    cs_table *table = &own->table;
    if (own->has_table && !cs_table_has_capacity(*table, 1)) {
        cs_table_prune(busy->scope, &busy->pool, table, is_past, &now);
        if (!table->count) { /* the inline entry suffices again, and saves a cache miss */
            cs_table_release(&busy->pool, table);
            *own = (cs_busy_vertex){.to = to + 1};
            return &own->free_time;
        }
    }
    /* With a table, all links are in it, which spares a lookup an unpredictable branch. */
    if (!own->has_table) {
        cs_busy_vertex only = *own;
        *own = (cs_busy_vertex){.has_table = true};
        *cs_table_at(busy->scope, &busy->pool, table, from ^ (only.to - 1)) = only.free_time;
    }
    return cs_table_at(busy->scope, &busy->pool, table, from ^ to);
}

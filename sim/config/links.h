/* The keys `links`, a list of rules for dimensions and cables, and `late`, a list of stragglers. */
#ifndef CS_LINKS_H
#define CS_LINKS_H

#include "config/object_list.h"

void cs_read_links(cs_object_list_reader *objects);
void cs_read_late(cs_object_list_reader *objects);

/* Returns `later` with the optional items of `earlier` in front of each of its lists; both must be valid
 * settings of `links`. Optional items are a machine's costs: failing one cable must not make the links
 * between servers as fast as those within. */
cs_setting cs_inherit_optional_links(cube_scope *scope, const cs_setting *earlier, const cs_setting *later);

#endif

/* The key `protocols`. */
#ifndef CS_CONFIG_PROTOCOLS_H
#define CS_CONFIG_PROTOCOLS_H

#include "config/object_list.h"

void cs_read_protocols(cs_object_list_reader *objects);

/* The value as a row must show it where the run's `setup` overrides those of the protocols. */
cs_value cs_remove_protocol_setups(cube_scope *scope, const cs_value *protocols);

#endif

/* Reading a table of flows, with the columns from, to, size and perhaps start. */
#ifndef CS_FLOW_TABLE_H
#define CS_FLOW_TABLE_H

#include "plugin/builtin_api.h"

#include <cubesim/algorithm.h>

typedef struct cs_table_flow {
    uint32_t from, to; /* indices into the table's `endpoints` */
    uint64_t packets;
    double start; /* in seconds or bare units; from the earliest start if the table has timestamps */
} cs_table_flow;

typedef struct cs_flow_table {
    CUBE_ARRAY(cs_table_flow) flows;
    CUBE_ARRAY(cs_rank_reference) endpoints; /* the distinct ranks as written, each with its first line */
    /* The source locations of the first nonzero start with a unit, and of the first without; or null. */
    const char *unit_start_location, *bare_start_location;
    /* The ticks in a nanosecond or bare unit that make every start an integer; 0 if too many are needed. */
    uint64_t tick_count;
} cs_flow_table;

/* For cube_load. Returns a cs_flow_table. */
const void *cs_read_flow_table(cube_scope *scope, cube_text text, uint64_t *digest);

#endif

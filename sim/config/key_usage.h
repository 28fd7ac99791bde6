/* What became of the keys that the user gave, once the points' networks are built. */
#ifndef CS_KEY_USAGE_H
#define CS_KEY_USAGE_H

#include "config/point_list.h"

/* Start with a zeroed one. */
typedef struct cs_key_usage {
    const char *locations[CS_ROOT]; /* of the keys that must have an effect */
    bool has_effect[CS_ROOT];       /* on some point */
} cs_key_usage;

/* `has_network_cube` says that the point can run, and its ranks fill the cube of the network's digits. */
void cs_record_key_usage(cs_key_usage *usage, const cube_point *point, const cube_graph *graph,
                         bool has_network_cube);

void cs_refuse_ineffective_keys(cube_scope *scope, const cs_key_usage *usage);

/* Whether the point differs from an earlier one only in keys that its graph overrides, and so adds no row. */
bool cs_repeats_earlier_point(const cs_point_list *list, cs_address address, const cube_graph *graph);

/* Which of a point's values a wildcard gave. Such a point gives no row if that value does not fit. */
typedef struct cs_wildcards {
    bool algorithm, shape, shape_or_base;
} cs_wildcards;

cs_wildcards cs_get_wildcards(const cube_point *point);

/* Whether the user expects the point to be skipped. */
bool cs_expects_skip(const cube_point *point);

#endif

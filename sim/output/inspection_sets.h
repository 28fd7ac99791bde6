/* Interned sets of integers: each distinct set is stored once, sorted, and identified by an index. */
#ifndef CS_INSPECTION_SETS_H
#define CS_INSPECTION_SETS_H

#include "util/map.h"

#include <cubesim/collective.h>

/* 0 is the empty set. */
typedef uint32_t cs_set;

typedef struct cs_sets {
    cube_scope *scope;
    CUBE_ARRAY(uint32_t) members;
    CUBE_ARRAY(cube_range) ranges; /* of `members`, for each set */
    cs_map by_digest, unions;
} cs_sets;

/* Members must be below `limit`. */
cs_sets cs_sets_new(cube_scope *scope, uint32_t limit);

static inline cs_set cs_make_singleton(uint32_t member)
{
    return member + 1;
}

static inline uint32_t cs_set_size(const cs_sets *sets, cs_set set)
{
    return sets->ranges.at[set].count;
}

/* The pointer is valid until the next set is created. */
static inline const uint32_t *cs_set_members(const cs_sets *sets, cs_set set)
{
    return sets->members.at + sets->ranges.at[set].first;
}

/* To create a set, add its members in ascending order and call cs_set_intern. */
static inline void cs_set_add(cs_sets *sets, uint32_t member)
{
    *CUBE_APPEND(sets->scope, sets->members) = member;
}
cs_set cs_set_intern(cs_sets *sets);

cs_set cs_set_union(cs_sets *sets, cs_set a, cs_set b);

#endif

/* The collectives' names and kinds. */
#ifndef CS_COLLECTIVE_H
#define CS_COLLECTIVE_H

#include "util/text.h"

#include <cubesim/collective.h>

typedef struct cs_collective {
    const char *name;
    const char *aliases; /* separated by spaces */
    bool rooted, reduces;
    bool per_rank; /* it has a block for each rank */
} cs_collective;

const cs_collective *cs_get_collective(cube_collective collective);

/* The collective that a name has before any '/'; CUBE_NO_COLLECTIVE if none. */
cube_collective cs_parse_collective(const char *name);

/* The collective's name or alias with the smallest edit distance from `word`. The result lives in `scope`. */
cs_nearest cs_find_nearest_collective(cube_scope *scope, const char *word);

/* An output block is the combination of block `*source` of these ranks, as far as they start with it. */
cube_range cs_get_contributors(const cube_goal *goal, cube_rank rank, uint32_t block, uint32_t *source);

#endif

/* A GOAL file compiled to lanes of steps, which goal.c replays. */
#ifndef CS_GOAL_LANES_H
#define CS_GOAL_LANES_H

#include "schedule/goal_parser.h"

constexpr int CS_GOAL_MAX_RESOLUTION = 1000000;

/* A whole file. */
typedef struct cs_goal_file {
    cube_schedule schedule;
    cube_range *lanes;                /* for each rank */
    CUBE_ARRAY(uint32_t) lane_starts; /* in `steps`; a lane ends where the next starts */
    cs_goal_ops steps, members;
    uint32_t processors;
    uint32_t per_nanosecond; /* the power of 10 that makes every calc an integer; above CS_GOAL_MAX_RESOLUTION
                                if none does */
    bool any_source, any_tag;
} cs_goal_file;

/* A cube_reader that makes a cs_goal_file. */
const void *cs_read_goal(cube_scope *scope, cube_text text, uint64_t *digest);

#endif

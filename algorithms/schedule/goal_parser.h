/* Parses a GOAL file into one dependency graph per rank. */
#ifndef CS_GOAL_PARSER_H
#define CS_GOAL_PARSER_H

#include <cubesim/algorithm.h>

typedef enum cs_goal_kind {
    CS_GOAL_SEND,
    CS_GOAL_RECV,
    CS_GOAL_CALC,
    CS_GOAL_TURN, /* for the processor of the calc that follows */
    CS_GOAL_WAIT, /* for lane `peer` to finish `tag` steps */
    CS_GOAL_BATCH /* `tag` members from `first`, posted together */
} cs_goal_kind;

/* The largest `peer`, and also its mask. As a receive's source it means any. */
#define CS_GOAL_ANY ((1U << 29) - 1)

/* An operation of the file, and also a step of a lane. Large files are bound by memory, hence the packing. */
typedef struct cs_goal_op {
    union {
        uint64_t bytes;
        double nanoseconds;
        uint64_t first;
    };
    uint32_t tag;
    uint32_t peer : 29; /* a rank; for computing, a processor */
    uint32_t kind : 3;
} cs_goal_op;

typedef CUBE_ARRAY(cs_goal_op) cs_goal_ops;

typedef struct cs_goal_dependency {
    uint32_t op, on;
    uint32_t offset; /* in bytes from the start of the file */
    bool on_start;   /* irequires */
} cs_goal_dependency;

/* One rank's block of the file. */
typedef struct cs_goal_rank {
    cube_rank rank;
    uint32_t cpus; /* `peer` of a calc counts the rank's own from 0 */
    cs_goal_ops ops;
    CUBE_ARRAY(cs_goal_dependency) dependencies;
} cs_goal_rank;

typedef struct cs_goal_parser cs_goal_parser;

/* Reads as far as the number of ranks. */
cs_goal_parser *cs_goal_open(cube_scope *scope, cube_text text, cube_rank *ranks);

/* Parses the next rank's block. The result is valid until the next call; nullptr at the end of the file. */
const cs_goal_rank *cs_goal_parse_rank(cs_goal_parser *parser);

/* Refuses the file, as one of that rank's dependencies closes a cycle. */
[[noreturn]] void cs_goal_refuse_cycle(const cs_goal_parser *parser, const cs_goal_dependency *dependency);

#endif

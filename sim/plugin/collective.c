#include "plugin/collective.h"
#include "util/text.h"

#include <cubesim/plugin.h>
#include <stdio.h>
#include <string.h>

static const cs_collective collectives[] = {
    [CUBE_POINT_TO_POINT] = {"send", "", .rooted = true},
    [CUBE_MULTICAST] = {"multicast", "", .rooted = true},
    [CUBE_BROADCAST] = {"broadcast", "bcast", .rooted = true},
    [CUBE_REDUCE] = {"reduce", "data-sum", .rooted = true, .reduces = true},
    [CUBE_ALLREDUCE] = {"allreduce", "all-sum all-reduce", .reduces = true},
    [CUBE_PREFIX_SUM] = {"prefix-sum", "scan", .reduces = true},
    [CUBE_SHIFT] = {"shift", "", .rooted = false},
    [CUBE_BARRIER] = {"barrier", "", .rooted = false},
    [CUBE_SCATTER] = {"scatter", "", .rooted = true, .per_rank = true},
    [CUBE_GATHER] = {"gather", "", .rooted = true, .per_rank = true},
    [CUBE_TOTAL_EXCHANGE] = {"total-exchange", "allgather all-gather", .per_rank = true},
    [CUBE_TRANSPOSITION] = {"transposition", "alltoall all-to-all", .per_rank = true},
    [CUBE_REDUCE_SCATTER] = {"reduce-scatter", "reducescatter", .reduces = true, .per_rank = true},
    [CUBE_NO_COLLECTIVE] = {"", "", .rooted = false},
};

const cs_collective *cs_get_collective(cube_collective collective)
{
    return &collectives[collective];
}

cube_collective cs_parse_collective(const char *name)
{
    char word[32] = {};
    memcpy(word, name, CUBE_MIN(strcspn(name, "/"), sizeof word - 1));
    cube_collective found = 0;
    while (found < CUBE_NO_COLLECTIVE && !cs_is_same_name(word, collectives[found].name) &&
           cs_find_word(collectives[found].aliases, word) < 0)
        found++;
    return found;
}

cs_nearest cs_find_nearest_collective(cube_scope *scope, const char *word)
{
    cs_nearest nearest = {.word = word};
    for (size_t i = 0; i < CUBE_NO_COLLECTIVE; i++) {
        cs_update_nearest(&nearest, collectives[i].name);
        for (const char *at = collectives[i].aliases; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            cs_update_nearest(&nearest, cs_copy_trimmed(scope, at, length));
            at += length;
        }
    }
    return nearest;
}

bool cube_algorithm_matches(const cube_algorithm *algorithm, const char *pattern)
{
    size_t head = strcspn(pattern, "/");
    const char *technique = strchr(algorithm->name, '/') + 1;
    if (pattern[head] && strcmp(pattern + head, "/*") != 0 && !cs_is_same_name(pattern + head + 1, technique))
        return false;
    if (head == 1 && *pattern == '*')
        return !algorithm->read;
    cube_collective collective = cs_parse_collective(pattern);
    if (collective != CUBE_NO_COLLECTIVE)
        return collective == cs_parse_collective(algorithm->name);
    char family[64];
    snprintf(family, sizeof family, "%.*s", (int)(technique - 1 - algorithm->name), algorithm->name);
    return cs_has_same_prefix(pattern, head, family);
}

uint32_t cube_block_count(const cube_goal *goal)
{
    return collectives[goal->collective].per_rank ? goal->ranks : 1;
}

static cube_range make_range_if(bool present, uint32_t first, uint32_t count)
{
    return (cube_range){first, present ? count : 0};
}

cube_range cube_inputs(const cube_goal *goal, cube_rank rank)
{
    switch (goal->collective) {
    case CUBE_POINT_TO_POINT:
    case CUBE_MULTICAST:
    case CUBE_BROADCAST:
    case CUBE_SCATTER:
        return make_range_if(rank == goal->root, 0, cube_block_count(goal));
    case CUBE_GATHER:
    case CUBE_TOTAL_EXCHANGE:
        return make_range_if(cube_takes_part(goal, rank), rank, 1);
    case CUBE_NO_COLLECTIVE:
        return (cube_range){0, 0};
    default:
        return make_range_if(cube_takes_part(goal, rank), 0, cube_block_count(goal));
    }
}

cube_range cube_outputs(const cube_goal *goal, cube_rank rank)
{
    switch (goal->collective) {
    case CUBE_REDUCE:
    case CUBE_GATHER:
        return make_range_if(rank == goal->root, 0, cube_block_count(goal));
    case CUBE_SCATTER:
    case CUBE_REDUCE_SCATTER:
        return make_range_if(cube_takes_part(goal, rank), rank, 1);
    case CUBE_NO_COLLECTIVE:
        return (cube_range){0, 0};
    default:
        return make_range_if(cube_takes_part(goal, rank), 0, cube_block_count(goal));
    }
}

cube_range cs_get_contributors(const cube_goal *goal, cube_rank rank, uint32_t block, uint32_t *source)
{
    *source = goal->collective == CUBE_TRANSPOSITION ? rank : block;
    switch (goal->collective) {
    case CUBE_POINT_TO_POINT:
    case CUBE_MULTICAST:
    case CUBE_BROADCAST:
    case CUBE_SCATTER:
        return (cube_range){goal->root, 1};
    case CUBE_GATHER:
    case CUBE_TOTAL_EXCHANGE:
    case CUBE_TRANSPOSITION:
        return (cube_range){block, 1};
    case CUBE_SHIFT:
        return (cube_range){cube_wrap(rank, goal->ranks - goal->distance, goal->ranks), 1};
    case CUBE_PREFIX_SUM:
        return (cube_range){0, rank + 1};
    default:
        return (cube_range){0, goal->ranks};
    }
}

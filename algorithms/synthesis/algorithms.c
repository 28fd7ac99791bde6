/* The synthesized algorithms differ only in their collective. */
#include "synthesis/size_limits.h"
#include "synthesis/synthesis.h"

#include <cubesim/balance.h>

static const cube_key keys[] = {
    {"chunks", CUBE_KEY_INTEGER, .help = "the most equal parts that a block may be cut into", .least = 1},
    {},
};

#define SYNTHESIZED(collective)                                                                              \
    {.name = collective "/synthesized",                                                                      \
     .summary = "a schedule built for any connected network",                                                \
     .keys = keys,                                                                                           \
     .traits = CUBE_SEARCHES,                                                                                \
     .check = cs_check_synthesis_size,                                                                       \
     .plan = cs_synthesize,                                                                                  \
     .at_least = cube_lower_bound}

const cube_algorithm cs_broadcast_synthesized = SYNTHESIZED("broadcast");
const cube_algorithm cs_reduce_synthesized = SYNTHESIZED("reduce");
const cube_algorithm cs_scatter_synthesized = SYNTHESIZED("scatter");
const cube_algorithm cs_gather_synthesized = SYNTHESIZED("gather");
const cube_algorithm cs_total_exchange_synthesized = SYNTHESIZED("total-exchange");
const cube_algorithm cs_reduce_scatter_synthesized = SYNTHESIZED("reduce-scatter");
const cube_algorithm cs_transposition_synthesized = SYNTHESIZED("transposition");
const cube_algorithm cs_allreduce_synthesized = SYNTHESIZED("allreduce");

/* What the layers above the engine may assume of each way of switching. */
#ifndef CS_SWITCHING_H
#define CS_SWITCHING_H

#include <cubesim/job.h>

typedef struct cs_switching_traits {
    bool limits_link_rates;         /* no link carries more than 1/mu, so lower bounds hold */
    bool is_paper_model_on_one_hop; /* closed forms hold if every message goes straight to a neighbour */
    bool pays_size_on_each_hop;
} cs_switching_traits;

/* A new way has none of these until it is listed here: its runs show no closed form or bound. */
static inline cs_switching_traits cs_get_switching_traits(cube_switching switching)
{
    static const cs_switching_traits traits[] = {
        [CUBE_STORE_AND_FORWARD] = {true, true, true},
        [CUBE_CUT_THROUGH] = {true, true, false},
        [CUBE_FLOW] = {true, true, false},
    };
    return switching < CUBE_COUNT(traits) ? traits[switching] : (cs_switching_traits){};
}

#endif

/* The channels as a balancer sees them. */
#ifndef CS_VIEW_H
#define CS_VIEW_H

#include "synthesis/connections.h"

typedef struct cs_view {
    cube_channels channels;
    double *block_time; /* that of the channels, to write to */
    uint32_t layers;    /* 0 unless it is layered */
} cs_view;

/* Each channel has the loads that it causes in these directions, and a fixed cost (`toll`) for messages of
 * `blocks`. If they are contended, each also has a link of its own, numbered after the real ones, whose time
 * cs_apply_fair_sharing sets. */
cs_view *cs_build_view(const cs_connections *connections, unsigned directions, double blocks);

/* A copy of the ranks and links for each step, so that balancing levels the load of every step by itself. */
cs_view *cs_build_layered_view(const cs_connections *connections, const cs_view *view, uint32_t steps);

/* The real channel behind one of a layered view; CUBE_NONE for one that stays on its rank. */
uint32_t cs_get_real_channel(const cs_connections *connections, const cs_view *view, uint32_t channel);

#endif

/* The cheapest spanning tree that leads away from a root in a directed graph: Edmonds' algorithm. */
#ifndef CS_ARBORESCENCE_H
#define CS_ARBORESCENCE_H

#include <cubesim/balance.h>

/* Working memory, for one graph. */
typedef struct cs_arborescence cs_arborescence;
cs_arborescence *cs_arborescence_new(cube_scope *scope, const cube_channels *channels);

/* Given each channel's cost, fills in the channel by which each vertex but the root is entered. */
void cs_find_cheapest_tree(cs_arborescence *self, uint32_t root, const double *costs, uint32_t *entries);

#endif

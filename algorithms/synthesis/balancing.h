/* The search among the results of balancers. */
#ifndef CS_SYNTHESIS_BALANCING_H
#define CS_SYNTHESIS_BALANCING_H

#include "synthesis/search.h"

/* Trees or paths, for ever more parts. */
void cs_try_balancing(cs_synthesis *self, const cs_connections *connections);

#endif

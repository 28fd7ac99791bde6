/* The search among total exchanges that are built step by step. */
#ifndef CS_SYNTHESIS_EXCHANGES_H
#define CS_SYNTHESIS_EXCHANGES_H

#include "synthesis/search.h"

/* Total exchanges that are made step by step, and so need no pipeline. */
void cs_try_exchanges(cs_synthesis *self, const cs_connections *connections);

#endif

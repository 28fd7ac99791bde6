/* A total exchange that fetches the rarest parts first. */
#ifndef CS_SYNTHESIS_RARITY_H
#define CS_SYNTHESIS_RARITY_H

#include "synthesis/candidate.h"

/* In each round, each link fetches as many of the rarest parts that its rank lacks as `capacity` gives it.
 * More steps, but it keeps the weakest nodes' links busy on uneven networks. No steps if it fails. */
cs_candidate cs_build_by_rarity(const cs_connections *connections, uint32_t parts, const uint32_t *capacity);

#endif

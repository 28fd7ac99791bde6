/* A total exchange that fetches blocks in order of distance. */
#ifndef CS_SYNTHESIS_DISTANCE_H
#define CS_SYNTHESIS_DISTANCE_H

#include "synthesis/candidate.h"

/* In step t each rank fetches the blocks of the ranks t+1 hops away, splitting them so as to level the load
 * on its links. The fewest steps possible, and on cubes and tori the least bandwidth too. */
cs_candidate cs_build_by_distance(const cs_connections *connections, uint32_t parts);

#endif

/* The topologies of ASTRA-sim's and SimAI's ns-3 back ends. */
#ifndef CS_NS3_H
#define CS_NS3_H

#include "listing.h"

/* Whether the text starts as such a topology does, and as no edge list can. */
bool cs_is_ns3(cube_text text);

void cs_read_ns3(cs_listing *listing, cube_text text);

#endif

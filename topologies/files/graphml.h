/* GraphML, as networkx, igraph, yEd and the Internet Topology Zoo write it. */
#ifndef CS_GRAPHML_H
#define CS_GRAPHML_H

#include "listing.h"

void cs_read_graphml(cs_listing *listing, cube_text text);

#endif

/* Conversion of directed edges to cables, which carry traffic both ways. */
#ifndef CS_DIRECTED_EDGES_H
#define CS_DIRECTED_EDGES_H

#include "listing.h"

/* Adds `count` directed edges to the undirected ones of the listing, and reorders them. Two opposite edges
 * are one cable. So is an edge without an opposite, as drawing tools mark all edges directed. But if the
 * graph is strongly connected, its directions are taken to be meant, and such an edge is refused. */
void cs_add_directed_edges(cs_listing *listing, cs_listed_edge *edges, size_t count);

#endif

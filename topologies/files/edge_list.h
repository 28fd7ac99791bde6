/* Edge lists, as delimited text. */
#ifndef CS_EDGE_LIST_H
#define CS_EDGE_LIST_H

#include "listing.h"

void cs_read_edge_list(cs_listing *listing, cube_text text);

#endif

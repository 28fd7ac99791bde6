/* The lower bound section of an explanation. */
#ifndef CS_EXPLAIN_BOUND_H
#define CS_EXPLAIN_BOUND_H

#include "output/inspection.h"

void cs_write_bound(const cs_inspection *run);

#endif

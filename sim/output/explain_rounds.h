/* The per-round sections of an explanation. */
#ifndef CS_EXPLAIN_ROUNDS_H
#define CS_EXPLAIN_ROUNDS_H

#include "output/inspection.h"

void cs_write_messages(const cs_inspection *run);
void cs_write_node_contents(const cs_inspection *run);

#endif

/* The critical path section of an explanation. */
#ifndef CS_EXPLAIN_PATH_H
#define CS_EXPLAIN_PATH_H

#include "output/inspection.h"

void cs_write_critical_path(cs_inspection *run);

#endif

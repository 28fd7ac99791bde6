/* The output of `cubesim explain`. */
#ifndef CS_EXPLAIN_H
#define CS_EXPLAIN_H

#include "output/inspection.h"

void cs_write_explanation(cs_inspection *run);

#endif

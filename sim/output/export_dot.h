/* Export as a Graphviz graph. */
#ifndef CS_EXPORT_DOT_H
#define CS_EXPORT_DOT_H

#include "output/inspection.h"

void cs_write_dot(cs_inspection *run);

#endif

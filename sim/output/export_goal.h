/* Export as a GOAL schedule. */
#ifndef CS_EXPORT_GOAL_H
#define CS_EXPORT_GOAL_H

#include "output/inspection.h"

void cs_write_goal(cs_inspection *run);

#endif

/* Validation of a topology's graph. cube_survey is declared in the public header. */
#ifndef CS_SURVEY_H
#define CS_SURVEY_H

#include <cubesim/topology.h>

/* Fails if the lists of neighbours are invalid, as cube_survey would. Of a large graph it reads only the
 * first two million entries. Routes are checked when they are used: see route_check.h. */
void cs_check_graph(cube_scope *scope, const cube_graph *graph, const char *name);

#endif

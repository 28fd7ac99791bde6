/* Building a schedule for the job's collective on the network at hand. docs/optimal.md describes the methods.
 */
#ifndef CS_SYNTHESIS_H
#define CS_SYNTHESIS_H

#include <cubesim/algorithm.h>

void cs_synthesize(cube_job *job, cube_plan *plan);

#endif

/* GSL reports a failed allocation to its global error handler, which aborts by default, and some of its
 * functions do not check theirs at all. That handler belongs to the embedding program, so the library leaves
 * it alone, and instead makes sure that the memory is available before each GSL call that allocates. */
#ifndef CS_GSL_MEMORY_H
#define CS_GSL_MEMORY_H

#include <cubesim/scope.h>

/* Fails `scope` with CUBE_NO_MEMORY unless the workspace of a least-squares problem with a Jacobian of this
 * size can be allocated now. Call it while no other thread of the library is running. */
void cs_check_gsl_memory(cube_scope *scope, size_t row_count, size_t column_count);

#endif

/* Order statistics of a prediction's relative errors. */
#ifndef CS_ERROR_SUMMARY_H
#define CS_ERROR_SUMMARY_H

#include <cubesim/machine.h>

cube_errors cs_summarise_errors(cube_scope *scope, const double *errors, size_t count);

#endif

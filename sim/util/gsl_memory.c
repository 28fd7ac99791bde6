#include "util/gsl_memory.h"

void cs_check_gsl_memory(cube_scope *scope, size_t row_count, size_t column_count)
{
    /* Upper bounds for the solver and its QR factorization, and for malloc's growth of the heap. */
    constexpr size_t MATRIX_COUNT = 3;
    constexpr size_t VECTOR_COUNT = 32;
    constexpr size_t MARGIN_BYTES = 2 << 20;
    size_t row_bytes = (MATRIX_COUNT * column_count + VECTOR_COUNT) * sizeof(double);
    cube_release(scope, cube_alloc(scope, row_count + MARGIN_BYTES / row_bytes, row_bytes));
}

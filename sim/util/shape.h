/* Shapes, beyond the public header. */
#ifndef CS_SHAPE_H
#define CS_SHAPE_H

#include <cubesim/shape.h>

/* base x base x ... with `nodes` nodes, or nullptr if that is no power of the base. */
cube_shape *cs_create_power_shape(cube_scope *scope, int64_t base, int64_t nodes);

/* The number of digits in which two labels differ. */
uint32_t cs_count_differing_digits(const cube_shape *shape, uint32_t x, uint32_t y);

#endif

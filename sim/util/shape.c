#include "util/shape.h"

cube_shape *cube_shape_new(cube_scope *scope)
{
    cube_shape *shape = CUBE_NEW(scope, cube_shape, 1);
    shape->nodes = shape->stride[0] = 1;
    shape->inverse[0] = (uint64_t)1 << 63;
    shape->base = 2;
    return shape;
}

void cube_shape_extend(cube_scope *scope, cube_shape *shape, int64_t radix)
{
    if (radix < 1 || radix > CUBE_MAX_NODES / shape->nodes)
        cube_fail(scope, CUBE_SKIPPED, "this network would have more than the limit of %d nodes",
                  CUBE_MAX_NODES);
    if (shape->dimensions == CUBE_MAX_DIMENSIONS)
        cube_fail(scope, CUBE_SKIPPED, "a shape has at most %d dimensions", CUBE_MAX_DIMENSIONS);
    uint32_t d = shape->dimensions++;
    shape->radix[d] = (uint32_t)radix;
    shape->base = d == 0 || shape->base == radix ? (uint32_t)radix : 0;
    shape->degree += (uint32_t)radix - 1;
    shape->nodes *= (uint32_t)radix;
    shape->stride[d + 1] = shape->nodes;
    shape->inverse[d + 1] = (((uint64_t)1 << 63) + shape->nodes - 1) / shape->nodes;
}

cube_shape *cs_create_power_shape(cube_scope *scope, int64_t base, int64_t nodes)
{
    cube_shape *shape = cube_shape_new(scope);
    for (; nodes > 1 && base > 1 && nodes % base == 0; nodes /= base)
        cube_shape_extend(scope, shape, base);
    return nodes == 1 ? shape : nullptr;
}

uint32_t cs_count_differing_digits(const cube_shape *shape, uint32_t x, uint32_t y)
{
    if (shape->base == 2)
        return (uint32_t)__builtin_popcount(x ^ y);
    uint32_t differing = 0;
    for (uint32_t d = 0; d < shape->dimensions; d++)
        differing += cube_digit(shape, x, d) != cube_digit(shape, y, d);
    return differing;
}

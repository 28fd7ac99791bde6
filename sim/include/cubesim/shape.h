/* Mixed-radix numbering. Dimension 0 is the least significant digit. */
#ifndef CUBESIM_SHAPE_H
#define CUBESIM_SHAPE_H

#include <cubesim/key.h>

#define CUBE_MAX_NODES (1 << 26)
#define CUBE_MAX_DIMENSIONS 32
#define CUBE_NONE UINT32_MAX

typedef struct cube_shape {
    uint32_t dimensions, nodes;
    uint32_t radix[CUBE_MAX_DIMENSIONS];
    uint32_t stride[CUBE_MAX_DIMENSIONS + 1];  /* the product of the radices below */
    uint64_t inverse[CUBE_MAX_DIMENSIONS + 1]; /* 2^63 / stride, rounded up: division is too slow */
    uint32_t base;                             /* the common radix, or 0 if they differ */
    uint32_t degree;                           /* of the hypercube of this shape */
} cube_shape;

/* The shape of one node. */
CUBE_API cube_shape *cube_shape_new(cube_scope *scope);

/* Adds a highest dimension. Skips the point if that makes too many nodes or dimensions. */
CUBE_API void cube_shape_extend(cube_scope *scope, cube_shape *shape, int64_t radix);

/* x without its digits below dimension d, which may equal the number of dimensions. */
static inline uint32_t cube_above(const cube_shape *shape, uint32_t x, uint32_t d)
{
    return (uint32_t)((cube_wide)((uint64_t)x * 2) * shape->inverse[d] >> 64);
}

/* The digits of x below dimension d. */
static inline uint32_t cube_below(const cube_shape *shape, uint32_t x, uint32_t d)
{
    return x - cube_above(shape, x, d) * shape->stride[d];
}

static inline uint32_t cube_digit(const cube_shape *shape, uint32_t x, uint32_t d)
{
    return cube_above(shape, x, d) - cube_above(shape, x, d + 1) * shape->radix[d];
}

static inline uint32_t cube_with_digit(const cube_shape *shape, uint32_t x, uint32_t d, uint32_t digit)
{
    return x + (digit - cube_digit(shape, x, d)) * shape->stride[d];
}

/* (a + b) mod n, for a sum below 2n. */
static inline uint32_t cube_wrap(uint32_t a, uint32_t b, uint32_t n)
{
    return a + b >= n ? a + b - n : a + b;
}

/* x with digit d raised cyclically by `offset`, which is at most the radix. */
static inline uint32_t cube_along(const cube_shape *shape, uint32_t x, uint32_t d, uint32_t offset)
{
    return cube_with_digit(shape, x, d, cube_wrap(cube_digit(shape, x, d), offset, shape->radix[d]));
}

/* The lowest dimension in which two different labels differ. */
static inline uint32_t cube_first_difference(const cube_shape *shape, uint32_t x, uint32_t y)
{
    uint32_t gap = x > y ? x - y : y - x;
    if (shape->base == 2)
        return (uint32_t)__builtin_ctz(gap);
    uint32_t d = 0;
    while (cube_below(shape, gap, d + 1) == 0)
        d++;
    return d;
}

/* The highest dimension whose radix is above 1; 0 if there is none. */
static inline uint32_t cube_get_outermost_dimension(const cube_shape *shape)
{
    uint32_t d = 0;
    while (d + 1 < shape->dimensions && shape->stride[d + 1] < shape->nodes)
        d++;
    return d;
}

/* The smallest n with 2^n >= x. */
static inline uint32_t cube_log2_up(uint32_t x)
{
    return x > 1 ? 32 - (uint32_t)__builtin_clz(x - 1) : 0;
}

#endif

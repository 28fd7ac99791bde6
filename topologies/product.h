/* Cartesian products: what hypercubes, tori, meshes and `product` share. The nodes that differ in one digit
 * only form a line, and all lines of a dimension are wired alike. */
#ifndef CS_PRODUCT_H
#define CS_PRODUCT_H

#include <cubesim/topology.h>

typedef enum cs_wiring { CS_WIRED_COMPLETE, CS_WIRED_RING, CS_WIRED_LINE, CS_WIRED_SWITCH } cs_wiring;

/* Fills in the product whose dimensions have these wirings. If `count` is 1, that wiring applies to all
 * dimensions. */
void cs_describe_product(cube_scope *scope, cube_graph *graph, const cube_shape *shape,
                         const cs_wiring *wirings, size_t count);

#endif

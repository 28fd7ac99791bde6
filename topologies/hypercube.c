/* Hypercubes of any base, or of mixed radix: labels that differ in one digit are joined. These are also
 * called Hamming graphs and, when their vertices are switches, HyperX. */
#include "plugin/builtin_api.h"
#include "product.h"
#include "util/shape.h"

#include <inttypes.h>

static void describe_hypercube(cube_scope *scope, cube_graph *graph, const cube_shape *shape)
{
    cs_describe_product(scope, graph, shape, &(cs_wiring){CS_WIRED_COMPLETE}, 1);
}

static const cube_shape *build_uniform_shape(cube_scope *scope, cube_point *point, int64_t base)
{
    if (cube_given(point, "dimension")) {
        cube_shape *shape = cube_shape_new(scope);
        for (int64_t d = cube_integer(point, "dimension"); d > 0; d--)
            cube_shape_extend(scope, shape, base);
        return shape;
    }
    if (!cube_given(point, "nodes"))
        cube_fail(scope, CUBE_REFUSED, "the network has no size; give nodes or dimension, as in dimension=3");
    int64_t nodes = cube_integer(point, "nodes");
    const cube_shape *shape = cs_create_power_shape(scope, base, nodes);
    int64_t nearest_power = base;
    while (nearest_power <= nodes / base)
        nearest_power *= base;
    if (!shape)
        cube_fail(scope, CUBE_SKIPPED,
                  "nodes=%" PRId64 " is no power of base %" PRId64 "; %" PRId64 " would do", nodes, base,
                  nearest_power);
    cube_set_derived_value(point, "dimension", shape->dimensions);
    return shape;
}

static void build_hypercube(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    if (!cube_given(point, "shape")) {
        cube_set_derived_value(point, "base", 2);
        describe_hypercube(scope, graph, build_uniform_shape(scope, point, cube_integer(point, "base")));
        return;
    }
    const cube_shape *shape = cs_get_given_shape(scope, point);
    if ((cube_given(point, "base") && cube_integer(point, "base") != shape->base) ||
        (cube_given(point, "dimension") && cube_integer(point, "dimension") != shape->dimensions))
        cube_fail(scope, CUBE_SKIPPED, "shape=%s contradicts base or dimension; give shape alone",
                  cube_string(point, "shape"));
    describe_hypercube(scope, graph, shape);
}

static void build_binary(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    describe_hypercube(scope, graph, build_uniform_shape(scope, point, 2));
}

static void build_complete(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    int64_t nodes = cube_integer(point, "nodes");
    describe_hypercube(scope, graph, cs_create_power_shape(scope, nodes, nodes));
}

static const cube_key keys[] = {
    {"base", CUBE_KEY_INTEGER, .help = "values of a digit, 2 unless given; * is every base that fits nodes",
     .least = 2},
    {"shape", CUBE_KEY_SHAPE,
     .help = "each dimension's radix, as in 8x4x4; * is every factorisation of nodes", .least = 1},
    {"dimension", CUBE_KEY_INTEGER, .help = "digits in a node's label"},
    {"nodes", .type = CUBE_KEY_INTEGER},
    {0},
};

const cube_topology cs_hypercube = {"hypercube",
                                    "labels that differ in one digit are joined; with endpoints, a HyperX",
                                    keys, build_hypercube};
const cube_topology cs_binary = {"binary", "the hypercube of base 2", keys + 2, build_binary};
const cube_topology cs_complete = {"complete", "every two nodes are joined", keys + 3, build_complete};

/* The ring, tori, meshes, and products whose dimensions are wired in different ways. */
#include "plugin/builtin_api.h"
#include "product.h"
#include "util/shape.h"
#include "util/text.h"

#include <string.h>

#define WIRINGS "complete ring line switch" /* in the order of cs_wiring */

static void build_torus(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    cs_describe_product(scope, graph, cs_get_given_shape(scope, point), &(cs_wiring){CS_WIRED_RING}, 1);
}

static void build_mesh(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    cs_describe_product(scope, graph, cs_get_given_shape(scope, point), &(cs_wiring){CS_WIRED_LINE}, 1);
}

static void build_ring(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    int64_t nodes = cube_integer(point, "nodes");
    cs_describe_product(scope, graph, cs_create_power_shape(scope, nodes, nodes), &(cs_wiring){CS_WIRED_RING},
                        1);
    graph->shape = nullptr; /* a ring gives no cube of ranks */
}

static cs_wiring read_wiring(cube_scope *scope, const char *text, const char *word)
{
    int wiring = cs_find_word(WIRINGS, word);
    if (wiring < 0)
        cube_fail(scope, CUBE_REFUSED,
                  "wiring=%s: '%s' is not complete, ring, line or switch; join them with +, as in "
                  "wiring=ring+switch",
                  text, word);
    return (cs_wiring)wiring;
}

static void build_product(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    const cube_shape *shape = cs_get_given_shape(scope, point);
    const char *text = cube_string(point, "wiring");
    CUBE_ARRAY(cs_wiring) wirings = {};
    for (const char *word = text; word;) {
        size_t length = strcspn(word, "+");
        *CUBE_APPEND(scope, wirings) = read_wiring(scope, text, cs_copy_trimmed(scope, word, length));
        word = word[length] ? word + length + 1 : nullptr;
    }
    if (wirings.count > 1 && wirings.count != shape->dimensions)
        cube_fail(
            scope, CUBE_SKIPPED,
            "wiring=%s is for %zu dimensions, but shape=%s has %u; give a word for each, or one for all",
            text, wirings.count, cube_string(point, "shape"), shape->dimensions);
    cs_describe_product(scope, graph, shape, wirings.at, wirings.count);
}

#define SHAPE_HELP "each dimension's side, as in 8x4x4; * is every factorisation of nodes"

static const cube_key product_keys[] = {
    {"shape", CUBE_KEY_SHAPE, .help = SHAPE_HELP, .least = 1, .ordered_sides = CUBE_MAX_DIMENSIONS},
    {"wiring", CUBE_KEY_NAME, "switch",
     .help = "how each dimension is joined: complete, ring, line or switch, as in ring+switch"},
    {0},
};

static const cube_key shape_keys[] = {{"shape", CUBE_KEY_SHAPE, .help = SHAPE_HELP, .least = 1}, {0}};
static const cube_key ring_keys[] = {{"nodes", .type = CUBE_KEY_INTEGER}, {0}};

const cube_topology cs_ring = {"ring", "a cycle", ring_keys, build_ring};
const cube_topology cs_torus = {"torus", "a ring in each dimension", shape_keys, build_torus};
const cube_topology cs_mesh = {"mesh", "a line in each dimension", shape_keys, build_mesh};
const cube_topology cs_product_topology = {
    "product", "a wiring of its own in each dimension: BCube, or GPU servers on rails", product_keys,
    build_product};

/* Each built-in's declared period is true of its links and routes, or of its steps. The linker routes every
 * simulation through `check_simulation`. */
#include "engine/observer.h"
#include "engine/simulation.h"
#include "platform/graph.h"
#include "support.h"

typedef void simulation_runner(const cs_simulation *simulation, cs_observer *observer, cube_scope *scope,
                               cs_outcome *outcome);
simulation_runner run_real_simulation __asm__("__real_cs_run_simulation");
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls it by the name below
simulation_runner check_simulation __asm__("__wrap_cs_run_simulation");

static void (*check_declaration)(const cs_simulation *simulation, cube_scope *scope);
static cube_rank checked_period; /* of the last declaration that was checked */

void check_simulation(const cs_simulation *simulation, cs_observer *observer, cube_scope *scope,
                      cs_outcome *outcome)
{
    check_declaration(simulation, scope);
    run_real_simulation(simulation, observer, scope, outcome);
}

static cube_node shift_vertex(const cube_graph *graph, cube_node vertex)
{
    return cube_shift_vertex(graph, vertex, graph->period);
}

static void expect_shifted_set(const cube_graph *graph, const cube_node *originals, uint32_t original_count,
                               const cube_node *images, uint32_t image_count)
{
    assert_int_equal(image_count, original_count);
    for (uint32_t i = 0; i < original_count; i++) {
        uint32_t match_count = 0;
        for (uint32_t j = 0; j < image_count; j++)
            match_count += images[j] == shift_vertex(graph, originals[i]);
        assert_int_equal(match_count, 1);
    }
}

static void check_route(const cube_graph *graph, cube_node from, cube_node to)
{
    for (cube_node at = from, next; at != to; at = next) {
        next = graph->next_hop(graph, at, to);
        assert_int_equal(graph->next_hop(graph, shift_vertex(graph, at), shift_vertex(graph, to)),
                         shift_vertex(graph, next));
    }
}

static void check_vertex(const cube_graph *graph, cube_node vertex, cube_node *originals, cube_node *images)
{
    cube_node image = shift_vertex(graph, vertex);
    assert_int_equal(image < graph->nodes, vertex < graph->nodes);
    cube_node moved = vertex;
    for (cube_node distance = 0; distance < graph->nodes; distance += graph->period) {
        assert_int_equal(cube_shift_vertex(graph, vertex, distance), moved);
        moved = shift_vertex(graph, moved);
    }
    assert_int_equal(moved, vertex);

    uint32_t count = graph->neighbours(graph, vertex, originals);
    expect_shifted_set(graph, originals, count, images, graph->neighbours(graph, image, images));
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(cs_get_edge_dimension(graph, image, shift_vertex(graph, originals[i])),
                         cs_get_edge_dimension(graph, vertex, originals[i]));

    for (cube_node to = 0; to < graph->nodes; to++) {
        if (to == vertex)
            continue;
        if (vertex < graph->nodes)
            check_route(graph, vertex, to);
        count = cs_list_graph_nearer(graph, vertex, to, originals);
        expect_shifted_set(graph, originals, count, images,
                           cs_list_graph_nearer(graph, image, shift_vertex(graph, to), images));
    }
}

static void check_topology(const cs_simulation *simulation, cube_scope *scope)
{
    const cube_graph *graph = simulation->network->graph;
    checked_period = graph->period < graph->nodes ? graph->period : 0;
    cube_node *originals = CUBE_NEW(scope, cube_node, cube_most_neighbours(graph));
    cube_node *images = CUBE_NEW(scope, cube_node, cube_most_neighbours(graph));
    for (cube_node vertex = 0; checked_period && vertex < cube_vertices(graph); vertex++)
        check_vertex(graph, vertex, originals, images);
}

static const struct {
    const char *topology, *arguments;
    cube_node period;
} NETWORKS[] = {
    {"hypercube", "base=3 dimension=3", 9},
    {"hypercube", "shape=3x4x1", 3},
    {"hypercube", "shape=3x4 endpoints=2", 6},
    {"binary", "dimension=4", 8},
    {"complete", "nodes=7", 1},
    {"complete", "nodes=1", 0},
    {"ring", "nodes=10", 1},
    {"ring", "nodes=21 endpoints=3", 3},
    {"torus", "shape=3x4x6", 12},
    {"mesh", "shape=4x3", 0},
    {"mesh", "shape=4x2", 4},
    {"mesh", "shape=3x3 endpoints=2", 0},
    {"tree", "arity=2 depth=2", 0},
    {"graph", "file=square.edges", 0},
    {"switch", "nodes=6", 1},
    {"fat-tree", "shape=4x6", 4},
    {"fat-tree", "shape=4x6 uplinks=3", 4},
    {"fat-tree", "shape=4x6 uplinks=8", 4},
    {"fat-tree", "shape=4x5 uplinks=3", 0},
    {"fat-tree", "shape=2x3x4", 6},
    {"fat-tree", "shape=2x3x4 uplinks=4x2", 6},
    {"fat-tree", "shape=2x3x4 uplinks=3x3", 0},
    {"fat-tree", "shape=3x4x1 uplinks=2x2", 3},
    {"dragonfly", "shape=2x3x7", 6},
    {"dragonfly", "shape=1x4x6", 4},
    {"product", "shape=3x4", 3},
    {"product", "shape=2x3x4 wiring=switch", 6},
    {"product", "shape=3x2x4 wiring=line+switch+ring", 6},
    {"product", "shape=3x4 wiring=switch+line", 0},
};

TEST(topologies_have_their_periods)
{
    write_file("square.edges", "0 1\n1 2\n2 3\n3 0\n");
    check_declaration = check_topology;
    for (size_t t = 0; cube_topology_at(registry, t); t++) {
        const char *name = cube_topology_at(registry, t)->name;
        size_t network_count = 0;
        for (size_t i = 0; i < CUBE_COUNT(NETWORKS); i++) {
            if (strcmp(NETWORKS[i].topology, name) != 0)
                continue;
            expect_verified(
                run_first_row("topology=%s %s algorithm=barrier/dissemination", name, NETWORKS[i].arguments));
            if (checked_period != NETWORKS[i].period)
                fail_msg("%s: the period is %u, not %u", last.line, checked_period, NETWORKS[i].period);
            network_count++;
        }
        if (!network_count)
            fail_msg("NETWORKS has no item for the topology %s", name);
    }
}

static void expect_shifted_step(const cube_step *image, const cube_step *original, cube_rank rank_count)
{
    assert_int_equal(image->ops.count, original->ops.count);
    assert_int_equal(image->waits_for_sends, original->waits_for_sends);
    expect_close(image->compute, original->compute);
    for (size_t i = 0; i < original->ops.count; i++) {
        const cube_op *op = &original->ops.at[i];
        bool names_rank = cube_is_message(op->kind) || op->kind == CUBE_TURN;
        assert_int_equal(image->ops.at[i].kind, op->kind);
        assert_int_equal(image->ops.at[i].tag, op->tag);
        assert_int_equal(image->ops.at[i].data.packets, op->data.packets);
        assert_int_equal(image->ops.at[i].peer,
                         names_rank ? cube_wrap(op->peer, checked_period, rank_count) : op->peer);
    }
}

static void check_plan(const cs_simulation *simulation, cube_scope *scope)
{
    const cube_plan *plan = simulation->plan;
    cube_job job = {.scope = scope, .size = simulation->block_size, .gamma = 1};
    cube_step *original = cube_step_new(&job, plan, false);
    cube_step *image = cube_step_new(&job, plan, false);
    checked_period = simulation->period;
    for (cube_rank rank = 0; checked_period && rank < plan->ranks; rank++) {
        cube_rank shifted = cube_wrap(rank, checked_period, plan->ranks);
        assert_int_equal(cube_lanes_of(plan, shifted), cube_lanes_of(plan, rank));
        for (uint32_t lane = 0; lane < cube_lanes_of(plan, rank); lane++) {
            uint32_t index = 0;
            for (; cube_ask(plan, original, rank, lane, index); index++) {
                assert_int_equal(cube_ask(plan, image, shifted, lane, index), true);
                expect_shifted_step(image, original, plan->ranks);
            }
            assert_int_equal(cube_ask(plan, image, shifted, lane, index), false);
        }
    }
}

/* The period of the run, after checking it against the plan's steps; 0 if it has none or cannot run. */
static cube_rank check_run(const char *algorithm, const char *arguments, unsigned size)
{
    check_declaration = check_plan;
    checked_period = 0;
    run_sweep("algorithm=%s %s size=%u symmetry=always verify=never", algorithm, arguments, size);
    return checked_period;
}

TEST(plans_have_their_periods)
{
    static const char *const networks[] = {
        "topology=switch nodes=12",
        "topology=complete nodes=7",
        "topology=complete nodes=16 radix=2",
        "topology=complete nodes=16 radix=4",
        "topology=product shape=4x8",
        "topology=product shape=3x6",
        "topology=product shape=3x5",
        "topology=product shape=2x3x4 along=0+2",
        "topology=product shape=2x3x4 along=1",
        "topology=product shape=2x3x4 window=3",
        "topology=torus shape=2x4x4 switching=flow",
    };
    static const unsigned sizes[] = {1, 37, 48, 90, 6912};
    size_t reduced_count = 0;
    for (size_t a = 0; cube_algorithm_at(registry, a); a++) {
        const cube_algorithm *algorithm = cube_algorithm_at(registry, a);
        for (size_t n = 0; !(algorithm->traits & CUBE_SEARCHES) && n < CUBE_COUNT(networks); n++)
            for (size_t s = 0; s < CUBE_COUNT(sizes); s++)
                reduced_count += check_run(algorithm->name, networks[n], sizes[s]) > 0;
    }
    assert_in_range(reduced_count, 1000, SIZE_MAX);
}

TEST(periods_are_as_short_as_expected)
{
    static const struct {
        const char *algorithm, *arguments;
        unsigned size;
        cube_rank period;
    } runs[] = {
        {"allgather/ring", "topology=switch nodes=12", 5, 1},
        {"allgather/ring-parity", "topology=switch nodes=12", 5, 2},
        {"allgather/ring-parity", "topology=switch nodes=11", 5, 0},
        {"allgather/bruck", "topology=switch nodes=11", 5, 1},
        {"alltoall/direct", "topology=switch nodes=11", 5, 1},
        {"alltoall/pairwise", "topology=switch nodes=11", 5, 1},
        {"alltoall/bruck", "topology=switch nodes=11", 5, 1},
        {"barrier/dissemination", "topology=switch nodes=11", 5, 1},
        {"allreduce/ring", "topology=switch nodes=12", 24, 1},
        {"allreduce/ring", "topology=switch nodes=12", 28, 3}, /* the pieces are 2, 2, 3, 2, 2, 3 ... */
        {"allreduce/ring", "topology=switch nodes=12", 25, 0},
        {"allgather/rail-rings", "topology=product shape=4x6", 7, 8},
        {"allreduce/rail-rings", "topology=product shape=4x12", 1024, 24},
        {"allgather/rail-rings", "topology=product shape=4x6 along=1", 7, 4},
        {"allreduce/hierarchical", "topology=product shape=4x6 segments=2", 96, 4},
        {"allreduce/torus-rings", "topology=torus shape=4x6", 96, 4},
        {"allreduce/swing", "topology=torus shape=4x8", 128, 8},
        {"allreduce/halving-doubling", "topology=switch nodes=16", 32, 8},
        {"alltoall/rotated", "shape=3x4", 7, 3},
        {"alltoall/recursive", "shape=3x4", 7, 3},
        {"shift/simd", "shape=3x4 distance=5", 7, 3},
        {"shift/mimd", "topology=complete nodes=16 radix=2 placement=identity distance=5", 7, 4},
        {"broadcast/binomial", "topology=switch nodes=12", 7, 0},
        {"broadcast/binomial", "topology=switch nodes=12 window=4", 7, 4},
        {"allreduce/rail-trees", "topology=product shape=2x3x4 window=6 segments=2", 64, 6},
    };
    for (size_t i = 0; i < CUBE_COUNT(runs); i++) {
        cube_rank period = check_run(runs[i].algorithm, runs[i].arguments, runs[i].size);
        if (last.error.status != CUBE_OK || period != runs[i].period)
            fail_msg("%s: the period is %u, not %u %s", last.line, period, runs[i].period,
                     last.error.message);
    }
}

RUN_TESTS(nullptr, CASE(topologies_have_their_periods), CASE(plans_have_their_periods),
          CASE(periods_are_as_short_as_expected))

/* Switched networks, failed nodes and equal cost, through the public API. The expected times are derived from
 * the model. */
#include "support.h"

/* Four nodes on two switches that are joined to each other. With `twice`, the switches list each other twice.
 */
static uint32_t list_neighbours(const cube_graph *graph, cube_node vertex, cube_node *out)
{
    if (vertex < 4) {
        *out = 4 + vertex / 2;
        return 1;
    }
    out[0] = 2 * (vertex - 4);
    out[1] = out[0] + 1;
    for (uint32_t i = 2; i < graph->switch_ports; i++)
        out[i] = 9 - vertex;
    return graph->switch_ports;
}

static void build_dumbbell(cube_scope *, cube_point *point, cube_graph *graph)
{
    *graph = (cube_graph){.nodes = 4, .degree = 1, .neighbours = list_neighbours, .switches = 2};
    graph->switch_ports = 3 + (uint32_t)cube_integer(point, "twice");
    graph->edges = (uint64_t)cube_integer(point, "counted");
}

static const cube_key keys[] = {
    {"twice", CUBE_KEY_INTEGER, "0", ""}, {"counted", CUBE_KEY_INTEGER, "0", ""}, {0}};
static const cube_topology dumbbell = {"dumbbell", "", keys, build_dumbbell};
static const cube_topology *const topologies[] = {&dumbbell, nullptr};
static const cube_plugin plugin = {CUBE_ABI, topologies, nullptr};

static void expect_network(const char *network, int nodes, int switches, int cables, int ports, int diameter)
{
    const cube_row *row = run_first_row("%s algorithm=broadcast/spanning-tree", network);
    expect_verified(row);
    const char *columns[] = {"nodes", "switches", "cables", "switch_ports", "diameter"};
    const int expected[] = {nodes, switches, cables, ports, diameter};
    for (size_t i = 0; i < CUBE_COUNT(columns); i++)
        expect_close(cube_row_number(row, columns[i]), expected[i]);
    expect_text(row, "switching", "flow");
}

TEST(rows_count_switches_cables_and_ports)
{
    expect_network("topology=switch nodes=5", 5, 1, 5, 5, 2);
    expect_network("topology=fat-tree shape=2x2x4", 16, 20, 48, 4, 6); /* Al-Fares's, of 4-port switches */
    expect_network("topology=fat-tree shape=6x3 uplinks=2", 18, 5, 24, 8, 4);
    expect_network("topology=dragonfly shape=2x4x9", 72, 36, 72 + 54 + 36, 7, 5);
    expect_network("topology=product shape=3x5", 15, 8, 30, 5, 4);
    expect_network("base=4 nodes=48 endpoints=3", 48, 16, 48 + 48, 9, 4);
    expect_network("topology=dumbbell", 4, 2, 5, 3, 3);
    assert_true(isnan(cube_row_number(run_first_row("dimension=2 algorithm=barrier"), "cables")));
}

TEST(a_full_fat_tree_does_not_block_and_a_tapered_one_does)
{
    const char *shift = "beta=0 size=60 algorithm=shift/simd distance=8 radix=32";
    expect_close(simulate_time("topology=fat-tree shape=8x4 %s", shift), 60);
    expect_close(simulate_time("topology=fat-tree shape=8x4 uplinks=2 %s", shift), 4 * 60);
    expect_close(simulate_time("topology=fat-tree shape=8x4 uplinks=3 %s", shift), 3 * 60);
    expect_close(simulate_time("topology=fat-tree shape=8x4 uplinks=3 routing=spread %s", shift),
                 8 * 60 / 3.0);
    expect_close(simulate_time("topology=fat-tree shape=8x4 down=@spine2,@spine5 routing=spread %s", shift),
                 8 * 60 / 6.0);
    assert_true(simulate_time("topology=fat-tree shape=8x4 routing=hash %s", shift) >= 2 * 60);
    /* Each repeat hashes anew. */
    assert_true(cube_row_number(run_first_row("topology=fat-tree shape=8x4 routing=hash repeats=9 %s", shift),
                                "time_sd") > 0);
}

TEST(links_name_the_dimensions_of_switched_networks)
{
    const char *send = "algorithm=send/routed size=0 beta=1 "
                       "links=[{\"dimension\":1,\"beta\":10},{\"dimension\":2,\"beta\":100}]";
    expect_close(simulate_time("topology=fat-tree shape=2x2x2 %s", send), 222);
    expect_close(simulate_time("shape=2x2 endpoints=2 %s", send), 112);
    expect_close(simulate_time("topology=product shape=3x4x2 wiring=complete+ring+switch %s", send), 221);
    /* Group 0's cable to group 1 leaves from its switch 0, and comes to switch 1 of that group. */
    expect_close(simulate_time("topology=dragonfly shape=1x2x3 root=1 destination=2 %s", send), 122);
    expect_close(simulate_time("topology=dragonfly shape=1x2x3 destination=3 %s", send), 102);
    expect_close(simulate_time("topology=switch nodes=2 algorithm=send/routed size=0 beta=1 "
                               "links=[{\"between\":[1,\"@switch0\"],\"beta\":5}]"),
                 6);
    expect_contains(
        cube_row_text(
            run_first_row(
                "topology=fat-tree shape=2x2 algorithm=barrier links=[{\"dimension\":1,\"failed\":true}]"),
            "note"),
        "cut the network in two");
}

TEST(an_optional_rule_holds_for_higher_dimensions_that_no_rule_names)
{
    const char *send = "algorithm=send/routed size=0 beta=1";
    const char *fabric = "{\"dimension\":1,\"optional\":true,\"beta\":10}";
    expect_close(simulate_time("topology=fat-tree shape=2x2x2 %s links=[%s]", send, fabric), 2 * 21);
    expect_close(simulate_time("shape=2x2 endpoints=2 %s links=[%s]", send, fabric), 2 + 20);
    expect_close(simulate_time("shape=2x1x2 %s links=[%s]", send, fabric), 11);
    expect_close(simulate_time("shape=2 %s links=[%s]", send, fabric), 1);
    expect_close(simulate_time("shape=2x2x2x2 %s links=[%s,{\"dimension\":2,\"beta\":100}]", send, fabric),
                 121);
    expect_close(simulate_time("shape=2x2x2x2 %s links=[{\"dimension\":2,\"optional\":true,\"beta\":100},%s]",
                               send, fabric),
                 211);
    expect_close(simulate_time("shape=2x2x2 %s links=[{\"dimension\":1,\"beta\":10}]", send), 12);
}

TEST(ranks_skip_failed_nodes)
{
    const char *ring = "beta=0 size=10 algorithm=total-exchange/ring";
    expect_close(simulate_time("topology=switch nodes=7 down=0,4 %s", ring), 4 * 10);
    expect_text(last.rows, "ranks", "5");
    expect_close(simulate_time("topology=fat-tree shape=3x3 down=@leaf1 %s", ring), 5 * 10);
    expect_text(run_first_row("topology=product shape=3x3 down=@switch0 %s", ring), "ranks", "9");
    expect_text(run_first_row("topology=product shape=3x3 down=@switch0,@switch3 %s", ring), "ranks", "8");
    /* The way from node 1 to node 4 is now the long one. */
    expect_close(simulate_time("topology=ring nodes=5 down=0 algorithm=send/routed destination=3"), 3 * 11);

    const cube_row *row = run_first_row("topology=torus shape=5x5 failed_nodes=3 repeats=24 %s", ring);
    expect_verified(row);
    expect_text(row, "ranks", "22");
    assert_true(cube_row_number(row, "time_sd") > 0);
    expect_contains(cube_row_text(run_first_row("topology=mesh shape=3 down=1 %s", ring), "note"),
                    "node 0 cannot reach node 2");
}

TEST(a_job_may_leave_nodes_idle)
{
    expect_close(simulate_time("dimension=4 ranks=8 algorithm=broadcast/recursive"), 3 * 11);
    expect_text(last.rows, "ranks", "8");
    expect_close(simulate_time("topology=ring nodes=9 placement=2,5 algorithm=broadcast/spanning-tree"),
                 3 * 11);
    expect_text(last.rows, "ranks", "2");
    expect_close(
        simulate_time("topology=switch nodes=5 placement=1,3 failed_nodes=3 repeats=9 algorithm=send/routed"),
        21);
    write_file("pair.goal", "num_ranks 2\nrank 0 {\na: send 4b to 1\n}\nrank 1 {\na: recv 4b from 0\n}\n");
    expect_close(simulate_time("topology=fat-tree shape=2x3 schedule=pair.goal"), 2 * 10 + 4);
    expect_text(last.rows, "nodes", "6");
    expect_close(simulate_time("topology=fat-tree shape=2x3 schedule=pair.goal placement=0,5"), 4 * 10 + 4);
    expect_text(run_first_row("topology=switch schedule=pair.goal"), "nodes", "2");
    expect_refusal("2 ranks", "topology=switch nodes=2 down=1 schedule=pair.goal");
    expect_refusal("ranks=3", "topology=switch nodes=4 ranks=3 schedule=pair.goal");
}

TEST(networks_compare_at_equal_cost)
{
    expect_close(simulate_time(
                     "topology=switch nodes=4 total_bandwidth=8GB/s beta=0us size=2kB algorithm=send/routed"),
                 1e-6);
    run_first_row(
        "topology=hypercube,fat-tree,dragonfly endpoints=2 nodes=12 shape=* max_ports=6 algorithm=barrier");
    const char *shapes[] = {"3x2", "3x4", "3x2x2", "2x6", "2x3x2", "2x2x3", "3x2x2", "2x3x2", "2x2x3"};
    assert_int_equal(last.count, CUBE_COUNT(shapes));
    for (size_t i = 0; i < last.count; i++) {
        expect_text(&last.rows[i], "shape", shapes[i]);
        expect_text(&last.rows[i], "nodes", "12");
    }
    run_first_row("topology=product nodes=12 shape=* wiring=ring+switch algorithm=barrier");
    assert_int_equal(last.count, 4);

    const char *all =
        "topology=torus,switch,fat-tree,dragonfly,product endpoints=1,2 nodes=16 shape=* max_ports=8 "
        "total_bandwidth=1GB/s beta=1us size=1MB algorithm=transposition/direct";
    run_first_row("%s", all);
    double min_time = INFINITY;
    for (size_t i = 0; i < last.count; i++)
        min_time = fmin(min_time, cube_row_number(&last.rows[i], "time"));
    expect_close(simulate_time("%s over:topology", all), min_time);
    assert_int_equal(last.count, 1);
}

TEST(invalid_network_keys_are_refused_with_the_reason)
{
    const char *const cases[][2] = {
        {"topology=dragonfly shape=4x4", "does not fit a dragonfly"},
        {"topology=fat-tree shape=4x4 uplinks=2x2", "needs 1 number"},
        {"topology=fat-tree shape=4x4 uplinks=*", "uplinks takes no *"},
        {"topology=fat-tree shape=2x2x2 uplinks=60000x60000", "limit"},
        {"topology=product shape=4x4 wiring=ring+ring+ring", "is for 3 dimensions"},
        {"topology=product shape=4x4 wiring=ring+star", "'star' is not"},
        {"topology=product shape=4x4 endpoints=2", "has switches already"},
        {"topology=fat-tree shape=4x4 endpoints=2", "no point uses"},
        {"topology=switch nodes=4 endpoints=2", "no point uses"},
        {"topology=ring nodes=7 endpoints=2", "no multiple"},
        {"nodes=12 endpoints=2", "need a network of 6"},
        {"topology=fat-tree shape=4x4 max_ports=7", "8 ports"},
        {"topology=fat-tree nodes=16 shape=* max_ports=3", "max_ports"},
        {"topology=switch nodes=4 ports=one", "ports=one does not apply"},
        {"dimension=2 switching=flow ports=one", "topology=switch"},
        {"dimension=2 routing=spread", "switching=flow"},
        {"topology=switch nodes=4 routing=valiant", "switching=cut-through"},
        {"topology=switch nodes=4 down=@switch0", "without nodes"},
        {"topology=switch nodes=4 failed_nodes=4", "without nodes"},
        {"topology=switch nodes=4 down=5", "out of range"},
        {"topology=switch nodes=4 down=@spine0", "no node of that name"},
        {"topology=switch nodes=4 down=2 root=2", "is down"},
        {"topology=fat-tree shape=2x2 down=@leaf1 root=@10", "is down"},
        {"topology=switch nodes=4 down=2 placement=1,2", "is down"},
        {"topology=switch nodes=4 placement=1,4", "out of range"},
        {"topology=switch nodes=4 ranks=5", "only 4 nodes"},
        {"dimension=3 down=5", "do not make"},
        {"dimension=3 ranks=6", "do not make"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++)
        expect_refusal(cases[i][1], "%s algorithm=broadcast/recursive", cases[i][0]);
}

TEST(a_neighbour_listed_twice_is_an_error)
{
    run_first_row("topology=dumbbell twice=1 counted=0,6 algorithm=total-exchange/synthesized");
    for (size_t i = 0; i < 2; i++) {
        expect_text(&last.rows[i], "status", "error");
        expect_contains(cube_row_text(&last.rows[i], "note"), "the neighbour 5 twice");
    }
}

TEST(a_drawn_cable_is_never_a_nodes_only_one)
{
    assert_true(run_sweep(
        "base=3 dimension=2 endpoints=4 failed_links=2 seed=1..20 algorithm=barrier/dissemination"));
    for (size_t i = 0; i < last.count; i++)
        expect_verified(&last.rows[i]);
    expect_text(run_first_row("topology=switch nodes=4 failed_links=1 algorithm=barrier/dissemination"),
                "status", "skipped");
    expect_contains(cube_row_text(last.rows, "note"), "failed_nodes");
}

RUN_TESTS(&plugin, CASE(a_drawn_cable_is_never_a_nodes_only_one), CASE(rows_count_switches_cables_and_ports),
          CASE(a_full_fat_tree_does_not_block_and_a_tapered_one_does),
          CASE(links_name_the_dimensions_of_switched_networks),
          CASE(an_optional_rule_holds_for_higher_dimensions_that_no_rule_names),
          CASE(ranks_skip_failed_nodes), CASE(a_job_may_leave_nodes_idle),
          CASE(networks_compare_at_equal_cost), CASE(invalid_network_keys_are_refused_with_the_reason),
          CASE(a_neighbour_listed_twice_is_an_error))

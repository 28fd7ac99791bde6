/* The lower bound is a proof and is tight, and synthesis comes near it. */
#include "support.h"

#include <stdio.h>

enum { MAX_VERTICES = 12 };

/* A random connected graph with uneven links. Its switches follow its nodes. */
static struct drawn {
    unsigned nodes, vertices;
    double mu[MAX_VERTICES][MAX_VERTICES]; /* 0 where there is no edge */
    char keys[128];
} net;

static void add_edge(unsigned a, unsigned b, bool joins_switches)
{
    static const double costs[] = {1, 1, 2, 3, 5, 12};
    if (a != b && (joins_switches || a < net.nodes || b < net.nodes))
        net.mu[a][b] = net.mu[b][a] = costs[draw_below(CUBE_COUNT(costs))];
}

static void draw_network(uint64_t seed, unsigned switches, bool joins_switches)
{
    seed_generator(seed << 32);
    net = (struct drawn){.nodes = 3 + draw_below(7)};
    net.vertices = net.nodes + switches;
    for (unsigned vertex = 1; vertex < net.vertices; vertex++)
        add_edge(vertex, draw_below(CUBE_MIN(vertex, net.nodes)), false);
    for (unsigned more = draw_below(2 * net.vertices); more > 0; more--)
        add_edge(draw_below(net.vertices),
                 switches && draw_below(3) ? net.nodes + draw_below(switches) : draw_below(net.vertices),
                 joins_switches);
    char text[4096] = "from to beta mu\n";
    for (unsigned a = 0; a < net.vertices; a++)
        for (unsigned b = a + 1; b < net.vertices; b++)
            if (net.mu[a][b] > 0)
                snprintf(text + strlen(text), 32, "%s%u %s%u %u %g\n", a < net.nodes ? "" : "s", a,
                         b < net.nodes ? "" : "s", b, draw_below(4), net.mu[a][b]);
    snprintf(net.keys, sizeof net.keys, "topology=graph file=%s %s", write_file("drawn.edges", text),
             switches ? "switch_names=s*" : "");
}

/* The longest time, for a packet a block, that any set of vertices needs to receive what it must. */
static double find_tightest_cut(const char *collective)
{
    double longest = 0;
    for (unsigned set = 1; set < 1U << net.vertices; set++) {
        double inside = __builtin_popcount(set & ((1U << net.nodes) - 1));
        double outside = net.nodes - inside;
        double rate = 0;
        for (unsigned a = 0; a < net.vertices; a++)
            for (unsigned b = 0; b < net.vertices; b++)
                rate += set >> a & 1 && !(set >> b & 1) && net.mu[a][b] > 0 ? 1 / net.mu[a][b] : 0;
        double blocks = strcmp(collective, "allgather") == 0  ? outside
                        : strcmp(collective, "alltoall") == 0 ? inside * outside
                        : set & 1                             ? 0
                        : strcmp(collective, "scatter") == 0  ? inside
                                                              : 1;
        if (inside > 0 && blocks > 0)
            longest = fmax(longest, blocks / rate);
    }
    return longest;
}

static double get_bound(const char *keys, const char *algorithm)
{
    return cube_row_number(run_first_row("%s algorithm=%s size=1e6 verify=never", keys, algorithm),
                           "lower_bound") /
           1e6;
}

TEST(the_bound_is_that_of_the_tightest_cut)
{
    for (unsigned seed = 1; seed <= 60; seed++) {
        draw_network(seed, seed % 4, true);
        expect_close(get_bound(net.keys, "broadcast/binomial"), find_tightest_cut("broadcast"));
        expect_close(get_bound(net.keys, "reduce/binomial"), find_tightest_cut("broadcast"));
        expect_close(get_bound(net.keys, "scatter/spanning-tree"), find_tightest_cut("scatter"));
        expect_close(get_bound(net.keys, "gather/spanning-tree"), find_tightest_cut("scatter"));
        expect_close(get_bound(net.keys, "allgather/bruck"), find_tightest_cut("allgather"));
        expect_close(get_bound(net.keys, "reduce-scatter/ring"), find_tightest_cut("allgather"));
        assert_true(get_bound(net.keys, "alltoall/direct") >= 0.99 * find_tightest_cut("alltoall"));
    }
}

/* Giving one edge the run's own mu changes nothing, but rules the formulas out. */
TEST(formulas_for_regular_networks_agree_with_the_search)
{
    const char *const networks[] = {
        "shape=4x3x2",
        "topology=torus shape=5x4x2",
        "topology=mesh shape=5x4",
        "topology=ring nodes=7",
        "topology=fat-tree shape=3x2x3 uplinks=2x1",
        "topology=fat-tree shape=4x4",
        "topology=switch nodes=5",
    };
    const char *const algorithms[] = {"alltoall/direct", "allgather/bruck", "broadcast/binomial"};
    for (size_t n = 0; n < CUBE_COUNT(networks); n++) {
        const cube_row *row = run_first_row("%s algorithm=broadcast/binomial", networks[n]);
        double neighbour = cube_row_number(row, "switches") > 0 ? cube_row_number(row, "nodes") : 1;
        char searched[256];
        snprintf(searched, sizeof searched, "%s links=[{\"between\":[0,%.0f],\"mu\":1}]", networks[n],
                 neighbour);
        for (size_t a = 0; a < CUBE_COUNT(algorithms); a++) {
            double formula = get_bound(networks[n], algorithms[a]);
            assert_true(fabs(get_bound(searched, algorithms[a]) / formula - 0.995) < 0.0051);
        }
    }
}

TEST(no_algorithm_beats_the_bound_on_uneven_graphs)
{
    size_t sound = 0;
    for (unsigned seed = 101; seed <= 180; seed++) {
        draw_network(seed, seed % 2 * (1 + seed % 3), true);
        const char *options[6];
        options[0] = PICK("switching=store-and-forward", "switching=cut-through", "switching=flow",
                          "switching=flow routing=spread", "switching=flow routing=hash",
                          "switching=store-and-forward routing=hash", "switching=cut-through routing=valiant",
                          "switching=store-and-forward routing=valiant",
                          net.nodes == net.vertices ? "ports=one" : "routing=fixed");
        options[1] =
            PICK("", "", "overhead=3", "setup=7", "late=[{\"rank\":1,\"by\":40}]", "overhead=1 setup=2");
        options[2] = PICK("", "", "flight=5", "gamma=2", "send_mode=synchronous");
        options[3] = PICK("", "", "", "failed_links=1", "ranks=2", "placement=random", "failed_nodes=1");
        options[4] = PICK("0", "1", "2", "37", "600");
        options[5] = PICK("0", "1");
        if (!run_sweep("%s %s %s %s %s size=%s root=%s seed=%u algorithm=*", net.keys, options[0], options[1],
                       options[2], options[3], options[4], options[5], draw_below(1000)))
            continue;
        for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
            if (!strstr(cube_row_text(row, "note"), " in two") &&
                !strstr(cube_row_text(row, "algorithm"), "blocking")) {
                expect_verified(row);
                sound++;
            }
        }
    }
    assert_true(sound > 1600);
}

/* An allreduce's bound may be out of reach, so it is held to twice a total exchange's, of blocks k times
 * smaller. */
static void expect_near_bound(const char *keys)
{
    double exchange = get_bound(keys, "allgather/bruck");
    run_first_row("%s algorithm=*/synthesized size=1e9 verify=never", keys);
    assert_int_equal(last.count, 8);
    for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
        const char *algorithm = cube_row_text(row, "algorithm");
        double bound = strstr(algorithm, "allreduce") ? 2e9 * exchange / cube_row_number(row, "nodes")
                                                      : cube_row_number(row, "lower_bound");
        if (!(cube_row_number(row, "time") <= (strstr(algorithm, "transposition") ? 1.1 : 1.05) * bound))
            fail_msg("%s: %s takes %s against %g", last.line, algorithm, cube_row_text(row, "time"), bound);
    }
}

TEST(synthesis_comes_near_the_bound)
{
    for (unsigned seed = 301; seed <= 306; seed++) {
        draw_network(seed, 0, false);
        expect_near_bound(net.keys);
    }
    expect_near_bound("dimension=4");
    expect_near_bound("topology=mesh shape=4x3");
    expect_near_bound("topology=torus shape=4x4 failed_links=3");
    expect_near_bound("base=3 dimension=2 links=[{\"dimension\":1,\"mu\":10}]");
    expect_near_bound("topology=product shape=4x3 wiring=switch links=[{\"dimension\":1,\"mu\":6}]");
    expect_near_bound("topology=product shape=3x3 wiring=ring+switch switching=store-and-forward");
    expect_near_bound("topology=fat-tree shape=3x3 uplinks=1");
}

TEST(pipelined_schedules_are_checked_and_keep_to_their_chunks)
{
    const char *const models[] = {"",          "flight=300", "send_mode=synchronous",
                                  "gamma=0.5", "chunks=6",   "window=4"};
    for (size_t m = 0; m < CUBE_COUNT(models); m++) {
        run_first_row(
            "topology=product shape=4x2 wiring=%s links=[{\"dimension\":1,\"mu\":3}] root=1 size=30001 "
            "algorithm=*/synthesized %s",
            m % 2 ? "ring" : "switch", models[m]);
        assert_int_equal(last.count, 8);
        for (const cube_row *row = last.rows; row < last.rows + last.count; row++)
            expect_verified(row);
    }
    /* Two whole blocks cannot overlap on the way down a line, and halves can. */
    expect_close(
        simulate_time("topology=mesh shape=3 beta=0 size=1000 algorithm=broadcast/synthesized chunks=1"),
        2000);
    expect_close(
        simulate_time("topology=mesh shape=3 beta=0 size=1000 algorithm=broadcast/synthesized chunks=2"),
        1500);
}

TEST(a_small_block_takes_the_fastest_path)
{
    const char *file = write_file("detour.edges", "from to beta mu\n0 1 100 1\n0 2 10 2\n2 1 10 2\n");
    expect_close(simulate_time("topology=graph file=%s size=1 algorithm=broadcast/synthesized", file), 24);
    run_first_row("topology=torus shape=6x6 beta=1000 size=1 algorithm=*/synthesized");
    for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
        double steps = strstr(cube_row_text(row, "algorithm"), "allreduce") ? 12 : 6;
        assert_true(cube_row_number(row, "time") < 1.01 * steps * 1000);
    }
}

TEST(a_sweep_shares_bounds_only_between_equal_networks)
{
    const char *keys =
        "topology=mesh shape=4x3 failed_links=1 algorithm=scatter/spanning-tree,alltoall/direct size=1e6";
    run_first_row("%s seed=1..4 root=0,5 mu=1,3 jobs:3", keys);
    char *lines[32];
    double bounds[32];
    size_t count = last.count;
    assert_in_range(count, 24, 32);
    for (size_t i = 0; i < count; i++) {
        const cube_row *row = &last.rows[i];
        bounds[i] = cube_row_number(row, "lower_bound");
        assert_true(asprintf(&lines[i], "%s algorithm=%s seed=%s %s%s mu=%s",
                             "topology=mesh shape=4x3 failed_links=1 size=1e6",
                             cube_row_text(row, "algorithm"), cube_row_text(row, "seed"),
                             *cube_row_text(row, "root") ? "root=" : "", cube_row_text(row, "root"),
                             cube_row_text(row, "mu")) > 0);
    }
    for (size_t i = 0; i < count; i++) {
        expect_close(cube_row_number(run_first_row("%s", lines[i]), "lower_bound"), bounds[i]);
        free(lines[i]);
    }
}

TEST(explain_names_the_links_to_upgrade)
{
    const char *file = write_file("bridge.edges", "from to mu\na b 1\nb c 1\nc a 1\nc x 8\nx y 1\n");
    run_first_row("topology=graph file=%s size=1000 algorithm=alltoall/direct", file);
    const char *text = export_sweep(CUBE_EXPLANATION);
    expect_contains(text, "the rest of the network and nodes x, y.");
    expect_contains(text, "6 blocks must cross it one way, over 1 link");
    expect_contains(strstr(text, "links to upgrade"), "c - x");
    /* K(2,3) is the smallest graph on which no cut proves as much as lengths do. */
    file = write_file("k23.edges", "0 2\n0 3\n0 4\n1 2\n1 3\n1 4\n");
    expect_close(
        cube_row_number(run_first_row("topology=graph file=%s size=3000 algorithm=alltoall/direct", file),
                        "lower_bound"),
        7000);
    expect_contains(export_sweep(CUBE_EXPLANATION), "No one cut sets it");
    run_first_row("dimension=3 algorithm=broadcast/recursive");
    expect_contains(export_sweep(CUBE_EXPLANATION), "set by distance");
}

TEST(synthesis_is_refused_past_its_limits)
{
    expect_refusal("8192 ranks", "dimension=14 algorithm=broadcast/synthesized");
    expect_refusal("1024 ranks", "dimension=11 algorithm=alltoall/synthesized");
    expect_refusal("2^25 hops", "topology=ring nodes=1000 algorithm=alltoall/synthesized");
    expect_refusal("2048 ranks", "topology=switch nodes=3000 algorithm=allgather/synthesized");
}

/* Distances are searched from 64 ranks at once, so the last batch of 131 is partial. */
TEST(a_synthesized_exchange_on_a_long_ring_takes_one_step_for_each_hop)
{
    const cube_row *row =
        run_first_row("topology=ring nodes=131 algorithm=total-exchange/synthesized size=1");
    expect_verified(row);
    expect_close(cube_row_number(row, "time"), 65 * (10 + 1));
}

TEST(the_slowest_leaf_or_uplink_bounds_a_broadcast_through_switches)
{
    const char *const common =
        "topology=fat-tree shape=40x3 uplinks=1 algorithm=broadcast/binomial beta=0 size=100";
    expect_close(cube_row_number(run_first_row("%s links=[{\"between\":[97,\"@leaf2\"],\"mu\":7}]", common),
                                 "lower_bound"),
                 700);
    expect_close(
        cube_row_number(run_first_row("%s links=[{\"dimension\":1,\"mu\":5}]", common), "lower_bound"), 500);
}

RUN_TESTS(nullptr, CASE(a_synthesized_exchange_on_a_long_ring_takes_one_step_for_each_hop),
          CASE(the_slowest_leaf_or_uplink_bounds_a_broadcast_through_switches),
          CASE(the_bound_is_that_of_the_tightest_cut),
          CASE(formulas_for_regular_networks_agree_with_the_search),
          CASE(no_algorithm_beats_the_bound_on_uneven_graphs), CASE(synthesis_comes_near_the_bound),
          CASE(pipelined_schedules_are_checked_and_keep_to_their_chunks),
          CASE(a_small_block_takes_the_fastest_path), CASE(a_sweep_shares_bounds_only_between_equal_networks),
          CASE(explain_names_the_links_to_upgrade), CASE(synthesis_is_refused_past_its_limits))

/* The algorithms of GPU and TPU libraries, and every fixed algorithm on switches, in part of a network and
 * under each model. */
#include "support.h"

#include <stdio.h>

#define SERVERS "topology=product wiring=switch flight=1 beta=0 mu=1 links=[{\"dimension\":1,\"mu\":8}]"

static void expect_between(double time, double min_time, double max_time)
{
    if (time < min_time || time > max_time)
        fail_msg("%s: %g is not between %g and %g", last.line, time, min_time, max_time);
}

TEST(torus_rings_keep_every_link_busy)
{
    /* 5x5: 2(5-1) rounds, in which 24 blocks enter over 4 links. */
    expect_close(simulate_time("topology=torus shape=5x5 size=8 algorithm=allgather/torus-rings"),
                 8 * 10 + 6 * 8);
    expect_text(last.rows, "agrees", "yes");
    expect_close(simulate_time("topology=torus shape=5x5 size=200 algorithm=allreduce/torus-rings"),
                 2 * (8 * 10 + 6 * 8));
    expect_text(last.rows, "hops", cube_row_text(last.rows, "messages"));
    expect_text(run_first_row("topology=mesh shape=5x5 size=8 algorithm=allgather/torus-rings"), "formula",
                "");
    expect_text(
        run_first_row("topology=torus shape=5x5 ranks=20 size=8 segments=1 algorithm=allgather/hierarchical"),
        "formula", "");
}

TEST(hierarchical_rings_minimize_traffic_on_slow_links)
{
    /* 3 rounds of 120/4 within a server, and 2 of 120/12 between them, each over two links. */
    expect_close(simulate_time(SERVERS " shape=4x3 size=120 segments=1 algorithm=allreduce/hierarchical"),
                 2 * (3 * (2 + 30) + 2 * (2 + 10 * 8)));
    expect_close(simulate_time(SERVERS " shape=4x3 size=10 segments=1 algorithm=allgather/hierarchical"),
                 3 * (2 + 30) + 2 * (2 + 10 * 8));
    /* Segments hide the servers' own links behind the rails. */
    double rails = 2 * 2 * 1e5 * 8;
    expect_between(simulate_time(SERVERS " shape=4x3 size=12e5 algorithm=allreduce/hierarchical"), rails,
                   1.05 * rails);
    expect_verified(last.rows);
}

TEST(rail_rings_cross_on_every_rail_and_stay_on_it)
{
    for (unsigned servers = 2; servers <= 5; servers++) {
        double rail = (4 * servers - 1) * 1e4 * 8;
        expect_between(simulate_time(SERVERS " shape=4x%u size=4e4 algorithm=allgather/rail-rings", servers),
                       rail, 1.01 * rail);
        expect_verified(last.rows);
        expect_close(cube_row_number(last.rows, "hops"), 2 * cube_row_number(last.rows, "messages"));
    }
}

TEST(the_double_tree_is_shallow_and_balanced)
{
    for (unsigned k = 2; k <= 40; k++) {
        expect_close(
            simulate_time(
                "topology=complete nodes=%u beta=0 mu=0 flight=1 size=2 algorithm=allreduce/double-tree", k),
            2 * ceil(log2(k)));
        expect_verified(last.rows);
    }
    /* A rank that was inner in both trees would send 3m. */
    for (unsigned k = 13; k <= 16; k++)
        expect_between(
            simulate_time(
                "topology=switch nodes=%u beta=0 size=1e6 segments=32 algorithm=allreduce/double-tree", k),
            1.9e6, 2.3e6);
    /* Three links of the chain and two of the tree, up and down, each through a switch. */
    expect_close(simulate_time("topology=product wiring=switch shape=4x4 beta=0 mu=0 flight=1 size=8 "
                               "algorithm=allreduce/rail-trees"),
                 2 * 5 * 2);
}

TEST(swing_takes_short_hops)
{
    /* On a ring of 32, the partners are 1, 1, 3, 5 and 11 hops away. */
    expect_close(
        simulate_time("topology=torus shape=32 beta=0 mu=0 flight=1 size=64 algorithm=allreduce/swing"),
        2 * 21);
    run_first_row("topology=torus shape=2x16,8x4x2,64 size=1,999 algorithm=allreduce/swing");
    for (size_t i = 0; i < last.count; i++)
        expect_verified(&last.rows[i]);
    expect_refusal("powers of 2, but one is 6", "topology=torus shape=4x6 algorithm=allreduce/swing");
}

TEST(best_tries_the_radixes_that_fit)
{
    char edges[2048] = "";
    for (unsigned u = 0; u < 16; u++)
        for (unsigned v = 0; v < u; v++)
            if (u / 4 == v / 4 || u % 4 == v % 4)
                snprintf(edges + strlen(edges), 16, "%u %u\n", v, u);
    write_file("base4.edges", edges);
    const cube_row *row =
        run_first_row("topology=graph file=base4.edges algorithm=allreduce/partition over:algorithm");
    expect_text(row, "winner", "allreduce/partition radix=4");
    expect_text(row, "radix", "4");
    expect_text(row, "time", "22");
    expect_text(
        run_first_row("topology=graph file=base4.edges algorithm=allreduce/partition radix=2 over:algorithm"),
        "radix", "2");
    expect_refusal("radix", "topology=graph file=base4.edges algorithm=allreduce/partition");
}

typedef struct bound_query {
    const cube_algorithm *algorithm;
    double at_least;
} bound_query;

static void query_bound(void *context, const cube_job *job, const cube_plan *plan)
{
    (void)plan;
    bound_query *self = context;
    self->at_least = self->algorithm->at_least(job);
}

static bool is_fixed_collective(const cube_algorithm *algorithm)
{
    const char *const collectives[] = {"send",      "multicast", "broadcast",     "reduce",  "allreduce",
                                       "scan",      "shift",     "barrier",       "scatter", "gather",
                                       "allgather", "alltoall",  "reduce-scatter"};
    bool is_listed = false;
    for (size_t i = 0; i < CUBE_COUNT(collectives); i++)
        is_listed |= cube_algorithm_matches(algorithm, collectives[i]);
    return is_listed && !(algorithm->traits & CUBE_SEARCHES);
}

static bool sweep_drawn_point(const cube_algorithm *algorithm)
{
    const char *network =
        PICK("topology=switch nodes=6", "topology=switch nodes=9 down=2", "topology=fat-tree shape=2x2x2",
             "topology=fat-tree shape=4x4 uplinks=2", "topology=dragonfly shape=2x2x3",
             "shape=2x2 endpoints=2", "topology=product shape=4x3 wiring=switch",
             "topology=product shape=2x4 wiring=complete+switch", "topology=torus shape=4x4",
             "topology=torus shape=3x4 ranks=9", "topology=torus shape=3x3", "dimension=3",
             "base=3 dimension=2", "base=3 dimension=2 down=4", "topology=complete nodes=10 ranks=8");
    const char *part = PICK("", "", "", "window=2", "window=4", "placement=random", "failed_links=1",
                            "layout=a:2,b:4 along=b");
    const char *links = PICK("", "", "flight=3", "links=[{\"dimension\":0,\"mu\":5}]",
                             "links=[{\"dimension\":0,\"beta\":40}]");
    const char *model = PICK("", "", "switching=flow", "switching=flow routing=spread",
                             "switching=cut-through", "routing=hash", "switching=store-and-forward",
                             "switching=store-and-forward routing=valiant", "gamma=2");
    const char *software = PICK("", "", "", "overhead=4", "setup=9", "late=[{\"rank\":1,\"by\":50}]");
    bool segments = strstr(algorithm->name, "hierarchical") || strstr(algorithm->name, "tree") ||
                    strstr(algorithm->name, "pipelined");
    segments &= !strstr(algorithm->name, "spanning") && draw_below(40); /* a search is slow */
    return run_sweep("%s %s %s %s %s beta=%s size=%s %s algorithm=%s", network, part, links, model, software,
                     PICK("0", "10"), PICK("1", "50", "1728"),
                     segments ? PICK("segments=1", "segments=5") : "", algorithm->name);
}

TEST(fixed_algorithms_run_anywhere_and_their_forms_and_bounds_hold)
{
    const cube_algorithm *algorithm = nullptr;
    seed_generator(17);
    for (size_t a = 0; (algorithm = cube_algorithm_at(registry, a)); a++) {
        size_t run_count = 0;
        for (int i = 0; is_fixed_collective(algorithm) && i < (algorithm->at_least ? 36 : 18); i++) {
            if (!sweep_drawn_point(algorithm))
                continue; /* with a reason */
            const char *note = cube_row_text(last.rows, "note");
            if (strstr(note, "cut the network") || strstr(note, "edges that can fail"))
                continue;
            expect_verified(last.rows);
            bound_query bound = {algorithm, 0};
            assert_true(!algorithm->at_least ||
                        cube_sweep_plan(last.sweep, 0, query_bound, &bound, &last.error));
            expect_between(cube_row_number(last.rows, "time"), bound.at_least * (1 - 1e-9), INFINITY);
            run_count++;
        }
        if (is_fixed_collective(algorithm) && !run_count)
            fail_msg("%s never ran: %s", algorithm->name, last.error.message);
    }
}

RUN_TESTS(nullptr, CASE(torus_rings_keep_every_link_busy),
          CASE(hierarchical_rings_minimize_traffic_on_slow_links),
          CASE(rail_rings_cross_on_every_rail_and_stay_on_it), CASE(the_double_tree_is_shallow_and_balanced),
          CASE(swing_takes_short_hops), CASE(best_tries_the_radixes_that_fit),
          CASE(fixed_algorithms_run_anywhere_and_their_forms_and_bounds_hold))

/* Traffic patterns: who sends to whom, queueing theory, and tables of flows. */
#include "support.h"

#include <stdio.h>

static void expect_near(const cube_row *row, const char *column, double expected, double tolerance)
{
    if (!(fabs(cube_row_number(row, column) / expected - 1) <= tolerance))
        fail_msg("%s: %s is %s, not near %g", last.line, column, cube_row_text(row, column), expected);
}

TEST(each_pattern_sends_to_its_partners)
{
    static const char *const cases[][3] = {
        {"base=3 dimension=2 algorithm=pattern/complement", "8", "12"},
        {"base=3 dimension=3 algorithm=pattern/transpose", "18", "36"},
        {"shape=2x3 algorithm=pattern/transpose", "4", "6"},
        {"topology=ring nodes=8 algorithm=pattern/tornado", "8", "24"},
        {"topology=torus shape=5x2 algorithm=pattern/tornado count=3", "30", "60"},
        {"topology=ring nodes=5 algorithm=pattern/incast root=2", "4", "6"},
        {"topology=complete nodes=7 algorithm=pattern/uniform count=9", "63", "63"},
        {"topology=complete nodes=2 algorithm=pattern/permutation seed=1", "2", "2"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        expect_verified(run_first_row("%s", cases[i][0]));
        expect_text(last.rows, "messages", cases[i][1]);
        expect_text(last.rows, "hops", cases[i][2]);
    }
    /* No two ranks share a partner, so on a switch nothing shares a link. */
    expect_close(simulate_time("topology=switch nodes=50 algorithm=pattern/permutation beta=0 size=6"), 6);
}

TEST(a_pattern_that_would_send_nothing_is_skipped)
{
    expect_refusal("base 2", "dimension=4 algorithm=pattern/tornado");
    expect_refusal("base 2", "topology=torus shape=2x1x2 algorithm=pattern/tornado");
    expect_refusal("1 digit", "topology=torus shape=7x1 algorithm=pattern/transpose");
    expect_refusal("1 rank", "topology=complete nodes=1 algorithm=pattern/uniform load=1");
    expect_refusal("1 rank", "dimension=2 ranks=1 algorithm=pattern/incast");
    run_first_row("topology=complete nodes=2 algorithm=pattern/permutation seed=1..12");
    for (size_t i = 0; i < last.count; i++)
        expect_text(&last.rows[i], "messages", "2");
}

TEST(load_and_throughput_refer_to_the_fastest_link_of_a_node)
{
    /* Each link of a node carries 5 packets in 30. */
    expect_text(run_first_row("topology=complete nodes=2 algorithm=pattern/complement beta=0 size=5 "
                              "links=[{\"dimension\":0,\"mu\":6}]"),
                "throughput", "1");
    /* The faster links between switches do not count. */
    const cube_row *row =
        run_first_row("topology=fat-tree shape=4x4 algorithm=pattern/uniform load=0.25 count=2000 beta=0 "
                      "size=4 links=[{\"dimension\":0,\"mu\":5}]");
    expect_near(row, "throughput", 0.25, 0.05);
    expect_near(row, "time", 2000 * 4 * 5 / 0.25, 0.05);
}

TEST(latencies_are_those_of_each_message)
{
    /* 250 messages queue on each of two links, and the i-th arrives at 10i. */
    const cube_row *row =
        run_first_row("topology=complete nodes=2 algorithm=pattern/complement count=250 beta=4 mu=2 size=3");
    expect_text(row, "latency", "1255");
    expect_text(row, "latency_p99", "2480");
    expect_text(row, "throughput", "0.6");
}

TEST(one_link_is_the_md1_queue)
{
    for (int tenths = 2; tenths <= 8; tenths += 3) {
        double load = tenths / 10.0;
        const cube_row *row = run_first_row(
            "topology=complete nodes=2 algorithm=pattern/uniform load=%g count=100000 beta=0 mu=3 "
            "size=2 switching=%s",
            load, tenths == 5 ? "flow" : "store-and-forward");
        expect_near(row, "latency", 6 * (1 + load / (2 * (1 - load))), 0.04);
        expect_near(row, "throughput", load, 0.01);
    }
    expect_refusal("may be 0", "dimension=2 algorithm=pattern/uniform load=0");
}

TEST(repeats_draw_new_traffic_and_memory_is_bounded_by_messages_in_flight)
{
    assert_true(cube_row_number(run_first_row("dimension=3 algorithm=pattern/uniform count=5 repeats=9"),
                                "time_sd") > 0);
    expect_verified(
        run_first_row("dimension=2 algorithm=pattern/uniform load=0.3 beta=0 count=100000 memory:1048576"));
}

TEST(valiant_routing_balances_an_adversarial_pattern)
{
    run_first_row(
        "base=8 dimension=2 algorithm=pattern/complement load=3 count=200 beta=0 routing=fixed,valiant");
    assert_true(cube_row_number(&last.rows[0], "throughput") < 1);
    assert_true(cube_row_number(&last.rows[1], "throughput") > 2);
}

#define FLOWS "topology=complete nodes=3 algorithm=pattern/file flows=%s "

TEST(a_table_of_flows_is_sent_as_it_says)
{
    const char *const saved[] = {
        "from,to,size,start\n0,1,5,2.5\n0,1,10,0\n2,2,9,99\n1,2,1,\n",
        "\xEF\xBB\xBFStart;Size;To;From\r\n2.5;5;1;0\r\n0;10;1;0\r\n0;1;2;1\r\n",
        "# a title\nsrc dst size start\n@0 @1 5 2.5\n0 1 10 0\n1 2 1 0\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(saved); i++) {
        expect_close(simulate_time(FLOWS, write_file("flows.csv", saved[i])), 35);
        expect_close(cube_row_number(last.rows, "latency"), (20 + 32.5 + 11) / 3);
    }
    const char *timed = write_file("timed.csv", "from,to,size (kB),start (us)\n0,1,2,0.5\n");
    expect_text(run_first_row(FLOWS "beta=1us bandwidth=1GB/s", timed), "time", "3.5e-06");
    expect_refusal("timed.csv:2", FLOWS, timed);
    static const char *const refused[][2] = {
        {"from,to,size\n0,1,5\n0,3,5\n", "bad.csv:3: rank=3 is out of range"},
        {"from,to,size\n-1,1,5\n", "bad.csv:2"},
        {"from,to,size\n0,gpu,5\n", "bad.csv:2"},
        {"from,to,size\n0,1,0.5\n", "whole number"},
        {"from,to,size,time\n0,1,5,7\n", "call it start"},
        {"0,1,5\n", "from,to,size"},
        {"from,to,size\n", "no flows"},
    };
    for (size_t i = 0; i < CUBE_COUNT(refused); i++)
        expect_refusal(refused[i][1], FLOWS, write_file("bad.csv", refused[i][0]));
    expect_refusal("bad.csv:2", FLOWS "beta=1us mu=1ns",
                   write_file("bad.csv", "from,to,size,start\n0,1,5,7\n"));
}

RUN_TESTS(nullptr, CASE(a_pattern_that_would_send_nothing_is_skipped),
          CASE(load_and_throughput_refer_to_the_fastest_link_of_a_node),
          CASE(each_pattern_sends_to_its_partners), CASE(latencies_are_those_of_each_message),
          CASE(one_link_is_the_md1_queue),
          CASE(repeats_draw_new_traffic_and_memory_is_bounded_by_messages_in_flight),
          CASE(valiant_routing_balances_an_adversarial_pattern), CASE(a_table_of_flows_is_sent_as_it_says))

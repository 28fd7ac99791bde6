/* The engine, on cases worked by hand. */
#include "support.h"

TEST(routes_store_and_forward_or_cut_through)
{
    expect_close(simulate_time("dimension=4 algorithm=send/routed size=20 flight=3"), 4 * (10 + 20 + 3));
    expect_close(simulate_time("dimension=4 algorithm=send/routed size=20 flight=3 switching=cut-through"),
                 4 * (10 + 3) + 20);
    expect_close(simulate_time("dimension=4 algorithm=send/routed size=20 beta=0 switching=cut-through"), 20);
    /* The tail leaves the slow first link at 10 + 100, and nothing can finish before it. */
    expect_close(simulate_time("dimension=3 algorithm=send/routed size=20 switching=cut-through "
                               "links=[{\"dimension\":0,\"mu\":5}]"),
                 110);
    expect_close(simulate_time("topology=torus shape=5x4 algorithm=send/routed destination=14"),
                 (1 + 2) * 11);
    expect_close(simulate_time("topology=mesh shape=5x4 algorithm=send/routed destination=14"), (4 + 2) * 11);
    expect_close(simulate_time("topology=tree arity=3 depth=2 algorithm=send/routed root=4 destination=12"),
                 4 * 11);
}

TEST(link_rules_set_costs_and_failed_links_are_avoided)
{
    const char *send = "algorithm=send/routed destination";
    expect_close(
        simulate_time("dimension=2 %s=3 links=[{\"between\":[3,1],\"beta\":1},{\"dimension\":1,\"mu\":7}]",
                      send),
        11 + 1 + 7);
    expect_close(simulate_time("dimension=3 %s=1 links=[{\"between\":[0,1],\"failed\":true}]", send), 3 * 11);
    expect_close(
        simulate_time("topology=ring nodes=9 %s=2 links=[{\"between\":[1,2],\"failed\":true}]", send),
        7 * 11);
    expect_close(simulate_time("topology=ring nodes=4 %s=1 placement=0,2,1,3", send), 2 * 11);
    expect_text(run_first_row("topology=ring nodes=9 %s=2 failed_links=2", send), "status", "error");
    expect_contains(cube_row_text(last.rows, "note"), "cut the network in two");
}

TEST(time_is_exact_or_within_a_billionth)
{
    expect_text(run_first_row("dimension=3 algorithm=send/routed beta=0.1 mu=0.2"), "time", "0.9");
    expect_text(run_first_row("dimension=1 algorithm=send/routed beta=1 size=1000000000000000001"), "time",
                "1000000000000000002");
    expect_text(run_first_row("dimension=1 algorithm=send/routed beta=0 bandwidth=1GiB/s size=3B"), "time",
                "2.793967723846435546875e-09");
    expect_close(simulate_time("dimension=9 algorithm=allgather/ring beta=0.12345678901234567891 mu=3e-30"),
                 511 * 0.12345678901234567891);
    expect_close(simulate_time("dimension=9 algorithm=allgather/partition beta=1e-9 mu=1e9 size=1e12"),
                 511e21);
    expect_close(
        simulate_time("dimension=1 algorithm=send/routed beta=1e-30 mu=0 gamma=1.2345678901234567890123e9"),
        1e-30);
    expect_text(run_first_row("dimension=10 algorithm=allgather/partition size=1e18"), "status", "error");
    expect_close(simulate_time("dimension=3 algorithm=allgather/partition beta=0 mu=0"), 0);
}

TEST(an_offer_does_not_overtake_an_earlier_message)
{
    /* Rank 1 takes the short, buffered message first although the long one is offered before that arrives:
     * 11 for it, 100 of computing, and then 10 + 50 for the long one. */
    write_file("order.goal", "num_ranks 2 rank 0 { send 1b to 1 send 50b to 1 } rank 1 { a: recv 1b from -1 "
                             "b: calc 100 c: recv 50b from -1 b requires a c requires b }");
    expect_close(simulate_time("schedule=order.goal send_mode=standard eager_limit=1"), 11 + 100 + 60);
}

TEST(ties_and_rounds_hold_in_late_and_large_runs)
{
    /* At 20 node 7's message comes to the link on which node 0 then posts, and the lower node goes first. */
    write_file("s.goal", "num_ranks 8 rank 7 { send 10b to 2 } rank 2 { recv 10b from 7 } "
                         "rank 0 { a: calc 20 s: send 1b to 1 s requires a } "
                         "rank 1 { r: recv 1b from 0 w: calc 1000 w requires r }");
    expect_close(simulate_time("schedule=s.goal topology=ring"), 20 + 11 + 1000);
    /* The second receive is posted in a later round of the instant at which its ready send is made. */
    write_file(
        "s.goal",
        "num_ranks 2 rank 0 { a: calc 100 s: send 0b to 1 t: send 5b to 1 tag 1 s requires a t requires a } "
        "rank 1 { r: recv 0b from 0 q: recv 5b from 0 tag 1 q requires r }");
    expect_close(simulate_time("schedule=s.goal beta=0 send_mode=ready"), 100 + 5);
    /* A long step of a large run posts in order too: the message with tag 1 is the first over the link. */
    write_file(
        "s.goal",
        "num_ranks 40000 rank 0 { send 1b to 1 tag 1 send 1b to 1 send 1b to 1 send 1b to 1 send 1b to 1 "
        "send 1b to 1 send 1b to 1 send 1b to 1 } rank 1 { r: recv 1b from 0 tag 1 w: calc 1000 w requires r "
        "recv 1b from 0 recv 1b from 0 recv 1b from 0 recv 1b from 0 recv 1b from 0 recv 1b from 0 recv 1b "
        "from 0 }");
    expect_close(simulate_time("schedule=s.goal"), 11 + 1000);
}

/* Only a run of thousands of lanes matches in batches. */
TEST(windows_of_a_large_run_take_as_long_as_one_alone)
{
    const char *const names[] = {"bcast/pipelined",  "reduce/pipelined", "scatter/simultaneous",
                                 "gather/recursive", "reduce/binomial",  "allreduce/rotated"};
    for (size_t i = 0; i < CUBE_COUNT(names); i++) {
        double alone = simulate_time("dimension=4 algorithm=%s size=100 flight=3", names[i]);
        expect_close(simulate_time("dimension=13 window=16 algorithm=%s size=100 flight=3", names[i]), alone);
        expect_text(last.rows, "verified", "yes");
    }
}

TEST(jitter_has_the_given_deviation_and_repeats_by_seed)
{
    const char *line = "dimension=1 algorithm=send/routed beta=100 mu=0 jitter=0.2 repeats=4000";
    double mean = simulate_time("%s", line);
    double deviation = cube_row_number(last.rows, "time_sd");
    assert_true(fabs(mean - 100) < 1.5 && fabs(deviation - 20) < 1.5);
    assert_true(fabs(cube_row_number(last.rows, "time_ci95") / (deviation / sqrt(4000)) - 1.9606) < 1e-3);
    assert_true(cube_row_number(last.rows, "time_max") > 150);
    assert_true(simulate_time("%s", line) == mean && simulate_time("%s seed=2", line) != mean);
    assert_true(
        cube_row_number(
            run_first_row("dimension=3 algorithm=send/routed destination=1 failed_links=2 repeats=40"),
            "time_sd") > 0);
}

TEST(shared_flows_that_overflow_the_first_clock_keep_their_time)
{
    for (int power = 0; power < 15; power++) {
        double size = 1000 * pow(7, power);
        char flows[256];
        snprintf(flows, sizeof flows, "from,to,size\n1,0,%.0f\n2,0,%.0f\n3,0,%.0f\n4,0,%.0f\n", size, size,
                 size, 2 * size);
        write_file("incast.csv", flows);
        expect_close(simulate_time("topology=switch nodes=5 beta=0 algorithm=pattern/file flows=incast.csv"),
                     5 * size);
        expect_close(cube_row_number(last.rows, "latency"), (3 * 4 + 5) * size / 4);
        expect_close(
            simulate_time(
                "topology=switch nodes=6 beta=0 phases=[{\"algorithm\":\"alltoall/direct\",\"size\":%.0f}]",
                size),
            5 * size);
    }
}

/* Two flows of 100 and 103 packets share a link, long after a flow of 1 packet at time 0. */
static const cube_row *run_late_flows(const char *start)
{
    char flows[256];
    snprintf(flows, sizeof flows, "from,to,size,start\n1,0,1,0\n1,0,100,%s\n2,0,103,%s\n", start, start);
    write_file("late.csv", flows);
    return run_first_row("topology=switch nodes=3 beta=0 mu=0.3 algorithm=pattern/file flows=late.csv");
}

TEST(a_late_start_keeps_latencies_or_is_an_error)
{
    const double expected = 0.3 * (1 + 200 + 203) / 3;
    expect_close(cube_row_number(run_late_flows("1e9"), "latency"), expected);
    assert_float_equal(cube_row_number(run_late_flows("1e12"), "latency"), expected, 1e-4);
    expect_text(run_late_flows("1e19"), "status", "error");
    expect_contains(cube_row_text(last.rows, "note"), "cannot resolve latencies");
}

TEST(short_messages_after_a_long_setup_are_not_rounded_away)
{
    /* Beta has no common divisor with the setup, and is less than 2^-41 of it. */
    double time = simulate_time("dimension=1 algorithm=bcast/pipelined size=100000 segments=100000 mu=0 "
                                "beta=0.12345678901234567890123 setup=1e12");
    assert_in_range(llround(time - 1e12), 12346 - 100, 12346 + 100);
}

TEST(a_rank_combines_for_one_lane_at_a_time)
{
    /* Two lanes each combine 20 packets and then 10. Two more steps distribute the result. */
    expect_close(
        simulate_time("topology=torus shape=4 algorithm=allreduce/swing size=80 beta=0 mu=0 gamma=1"),
        2 * (20 + 10));
    expect_close(simulate_time(
                     "topology=torus shape=4 algorithm=allreduce/swing size=80 beta=0 flight=7 mu=0 gamma=1"),
                 7 + 2 * (20 + 10) + 2 * 7);
    expect_close(
        simulate_time(
            "dimension=1 beta=5 mu=0 gamma=2 phases=[{\"algorithm\":\"allreduce/partition\",\"size\":40},"
            "{\"algorithm\":\"allreduce/partition\",\"size\":9,\"after\":[]}]"),
        5 + 2 * (40 + 9));
}

/* Five ranks, between which the binomial tree's messages each take one hop. */
static const char *write_tree_network(void)
{
    return write_file("tree.edges", "0 1\n0 2\n0 4\n2 3\n");
}

TEST(a_binomial_tree_sends_to_one_child_at_a_time)
{
    const char *tree = "algorithm=broadcast/binomial size=500";
    expect_close(simulate_time("topology=switch nodes=32 %s", tree), 5 * (2 * 10 + 500));
    expect_close(simulate_time("topology=switch nodes=21 root=6 %s", tree), 5 * (2 * 10 + 500));
    expect_close(simulate_time(
                     "topology=switch nodes=32 phases=[{\"algorithm\":\"broadcast/binomial\",\"size\":500}]"),
                 5 * (2 * 10 + 500));
    expect_close(simulate_time("topology=switch nodes=32 radix=2 algorithm=broadcast/recursive size=500"),
                 5 * (2 * 10 + 500));
    /* The root's sends do not wait for the flight, so the path 0, 2, 3 takes three transfers and two flights.
     */
    expect_close(
        simulate_time("topology=graph file=%s flight=4 switching=flow %s", write_tree_network(), tree),
        3 * (10 + 500) + 2 * 4);
    /* Links that queue need no such wait, so the root sends on all three at once. */
    expect_close(simulate_time("topology=graph file=tree.edges flight=4 %s", tree), 2 * (10 + 500 + 4));
}

TEST(the_critical_path_follows_queued_combines_and_awaited_sends)
{
    /* Flight, computing and waiting are the last three terms. */
    run_first_row("topology=torus shape=4 algorithm=allreduce/swing size=80 beta=0 flight=7 mu=0 gamma=1");
    expect_contains(export_sweep(CUBE_EXPLANATION), " + 21 + 60 + 0\n");
    /* Rank 4 gets the root's first message and rank 2 its second, which it forwards to rank 3. */
    run_first_row("topology=graph file=%s algorithm=broadcast/binomial size=50 flight=4 switching=flow",
                  write_tree_network());
    expect_contains(export_sweep(CUBE_EXPLANATION), "= 30 + 150 + 8 + 0 + 0\n");
    expect_contains(export_sweep(CUBE_EXPLANATION), "in 3 rounds");
}

TEST(halving_doubling_sends_its_longest_messages_to_the_nearest_partner)
{
    /* Partners differ in dimension 0 for the halves, and in the slow dimension 2 for the eighths. */
    expect_close(
        simulate_time(
            "dimension=3 algorithm=allreduce/halving-doubling size=80 links=[{\"dimension\":2,\"mu\":9}]"),
        2 * (3 * 10 + 40 + 20 + 9 * 10));
    expect_verified(last.rows);
}

RUN_TESTS(nullptr, CASE(the_critical_path_follows_queued_combines_and_awaited_sends),
          CASE(shared_flows_that_overflow_the_first_clock_keep_their_time),
          CASE(a_late_start_keeps_latencies_or_is_an_error),
          CASE(short_messages_after_a_long_setup_are_not_rounded_away),
          CASE(a_rank_combines_for_one_lane_at_a_time), CASE(a_binomial_tree_sends_to_one_child_at_a_time),
          CASE(halving_doubling_sends_its_longest_messages_to_the_nearest_partner),
          CASE(routes_store_and_forward_or_cut_through),
          CASE(link_rules_set_costs_and_failed_links_are_avoided), CASE(time_is_exact_or_within_a_billionth),
          CASE(an_offer_does_not_overtake_an_earlier_message),
          CASE(windows_of_a_large_run_take_as_long_as_one_alone),
          CASE(ties_and_rounds_hold_in_late_and_large_runs),
          CASE(jitter_has_the_given_deviation_and_repeats_by_seed))

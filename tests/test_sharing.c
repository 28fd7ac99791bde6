/* Shared links, the costs of software, and ties at wildcards: cases worked by hand. */
#include "support.h"

#include <unistd.h>

static const char *const switchings[] = {"store-and-forward", "cut-through", "flow"};

/* Runs s.goal, whose messages all go to neighbours, under each switching. */
static void expect_under_each_switching(const char *keys, double time)
{
    for (size_t i = 0; i < CUBE_COUNT(switchings); i++)
        expect_close(simulate_time("schedule=s.goal switching=%s %s", switchings[i], keys), time);
}

/* Flows on four nodes in a line. */
static double simulate_flows(const char *flows, const char *keys)
{
    write_file("flows.csv", flows);
    return simulate_time("topology=mesh shape=4 switching=flow algorithm=pattern/file flows=flows.csv %s",
                         keys);
}

TEST(a_flow_gets_the_residual_bandwidth_of_slower_flows)
{
    /* Three flows get a third each of the middle link, and end at 30. The fourth shares the first link with
     * one of them, so it gets two thirds until then, and the whole link for its last 20 packets. */
    expect_close(simulate_flows("from,to,size\n0,3,10\n1,2,10\n1,3,10\n0,1,40\n", "beta=0"), 50);
    expect_close(cube_row_number(last.rows, "latency"), (3 * 30 + 50) / 4.0);
}

TEST(a_flow_that_begins_speeds_up_one_that_it_never_meets)
{
    /* 0 to 1 shares with 0 to 2. From 10 two more flows hold 0 to 2 down to a third, for 30, and meanwhile
     * 0 to 1 sends 20 packets instead of 15. After that they share equally again. */
    const char *flows = "from,to,size,start\n0,1,30,0\n0,2,25,0\n1,2,10,10\n1,3,10,10\n";
    expect_close(simulate_flows(flows, "beta=0"), 55);
    expect_close(cube_row_number(last.rows, "latency"), (50 + 55 + 30 + 30) / 4.0);
}

TEST(a_connection_waits_for_all_its_betas_once_and_then_for_the_largest)
{
    const char *flows = "from,to,size\n0,3,5\n0,3,7\n0,3,0\n";
    expect_close(simulate_flows(flows, "flight=2"), 3 * 10 + 5 + 10 + 7 + 10 + 3 * 2);
    expect_close(simulate_flows(flows, "links=[{\"between\":[1,2],\"beta\":25,\"mu\":2}]"),
                 45 + 2 * 5 + 25 + 2 * 7 + 25);
    /* The second sets out at 20, and its own start-up ends after the gap that follows the first. */
    expect_close(simulate_flows("from,to,size,start\n0,3,5,0\n0,3,7,20\n", ""), 20 + 30 + 7);
}

TEST(a_spread_message_waits_for_its_slowest_path)
{
    const char *send = "dimension=2 algorithm=send/routed size=20 switching=flow routing=spread";
    expect_close(simulate_time("%s", send), 2 * 10 + 20 / 2.0);
    expect_close(
        simulate_time("%s links=[{\"between\":[0,1],\"beta\":15,\"mu\":4},{\"between\":[2,3],\"flight\":7}]",
                      send),
        15 + 10 + 4 * 20 / 5.0 + 7);
}

TEST(simultaneous_sends_start_in_posting_order)
{
    /* The long message meets its receive first, in the same instant. */
    write_file("s.goal", "num_ranks 2 rank 0 { send 1b to 1 tag 0 send 50b to 1 tag 1 } "
                         "rank 1 { a: calc 5 l: recv 50b from 0 tag 1 s: recv 1b from 0 tag 0 w: calc 100 "
                         "l requires a s requires a w requires s }");
    expect_under_each_switching("send_mode=synchronous", 5 + 11 + 100);
}

/* Rounding once made the solver update the same flows in an infinite loop here. */
TEST(rates_converge_when_many_links_saturate_at_nearly_one_level)
{
    alarm(600);
    const char *keys = "switching=flow beta=1us bandwidth=10GB/s algorithm=transposition/direct";
    expect_verified(run_first_row("topology=mesh shape=3x6x6 routing=spread size=4KiB %s", keys));
    expect_verified(run_first_row("topology=torus shape=8x8x4 size=60KiB %s", keys));
    alarm(0);
}

TEST(jitter_scales_the_start_up_and_length_of_a_flow_alike)
{
    const char *send = "dimension=3 algorithm=send/routed switching=flow flight=5 jitter=0.2";
    double factor = (simulate_time("%s beta=10 size=70", send) - 3 * 5) / 100;
    assert_true(fabs(factor - 1) > 1e-3);
    expect_close(simulate_time("%s beta=60 size=20", send), 200 * factor + 3 * 5);
    double mean = simulate_time("%s beta=10 size=70 repeats=2000", send);
    assert_true(fabs(mean - 115) < 2 && fabs(cube_row_number(last.rows, "time_sd") - 20) < 2);
    /* Two flows over one link keep it full until both have drained, each with its own factor. */
    const char *flows = "from,to,size\n0,2,100\n1,2,100\n";
    assert_true(fabs(simulate_flows(flows, "beta=0 jitter=0.2 repeats=2000") - 200) < 3);
    assert_true(fabs(cube_row_number(last.rows, "time_sd") - 20 * sqrt(2)) < 3);
}

TEST(overhead_is_spent_on_one_message_at_a_time_beside_computing)
{
    write_file("s.goal", "num_ranks 3 rank 0 { send 1b to 1 send 5b to 2 calc 20 } "
                         "rank 1 { recv 1b from 0 } rank 2 { recv 5b from 0 }");
    expect_under_each_switching("overhead=7", 2 * 7 + 15);
    /* A buffered send is complete after it. */
    write_file("s.goal", "num_ranks 2 rank 0 { s: send 1b to 1 w: calc 100 w requires s } "
                         "rank 1 { a: calc 30 r: recv 1b from 0 r requires a }");
    expect_under_each_switching("overhead=7", 7 + 100);
    /* A synchronous one spends it before it waits for its receive. */
    expect_under_each_switching("overhead=7 send_mode=synchronous", 30 + 11 + 100);
    expect_under_each_switching("overhead=40 send_mode=synchronous", 40 + 11 + 100);
    /* A ready one needs its receive only when it sets out. */
    expect_under_each_switching("overhead=30 send_mode=ready", 30 + 11 + 100);
    expect_text(run_first_row("schedule=s.goal overhead=29 send_mode=ready"), "status", "error");
}

TEST(setup_and_lateness_add_up_and_delay_only_those_who_wait)
{
    write_file("s.goal", "num_ranks 3 rank 0 { send 5b to 1 } rank 1 { recv 5b from 0 } rank 2 { calc 1 }");
    expect_under_each_switching("setup=100", 100 + 15);
    expect_under_each_switching("setup=100 late=[{\"rank\":0,\"by\":0.5}]", 100.5 + 15);
    expect_under_each_switching("late=[{\"rank\":1,\"by\":9},{\"rank\":2,\"by\":13}]", 15);
    expect_under_each_switching("late=[{\"rank\":1,\"by\":9}] send_mode=synchronous", 9 + 15);
    expect_under_each_switching("late=[{\"rank\":2,\"by\":40}] placement=2,0,1", 40 + 1);
    /* This workload sends nothing, so its closed form holds on any links, but not after a delay. */
    const char *map = "dimension=2 algorithm=tree-map/subtree levels=4";
    expect_text(run_first_row("%s flight=3", map), "agrees", "yes");
    expect_text(run_first_row("%s setup=5", map), "predicted", "");
    expect_text(run_first_row("%s late=[{\"rank\":1,\"by\":9}]", map), "predicted", "");
}

TEST(a_wildcard_takes_messages_in_order_though_one_overtakes)
{
    const char *keys = "topology=complete nodes=8 routing=valiant";
    const char *form = "num_ranks 2 rank 0 { send 200b to 1 tag 0 send 1b to 1 tag %d } "
                       "rank 1 { a: recv %db from -1 tag %d w: calc 1000 b: recv %db from -1 tag %d "
                       "w requires a b requires w }";
    char text[256];
    snprintf(text, sizeof text, form, 1, 1, 1, 200, 0);
    write_file("short-first.goal", text);
    snprintf(text, sizeof text, form, 0, 200, 0, 1, 0);
    write_file("one-tag.goal", text);
    snprintf(text, sizeof text, form, 1, 200, -1, 1, -1);
    write_file("any-tag.goal", text);
    unsigned overtaken = 0;
    for (unsigned seed = 1; seed <= 20; seed++) {
        overtaken += simulate_time("%s schedule=short-first.goal seed=%u", keys, seed) < 1000 + 210;
        /* The long message takes one hop or two, and the first receive must wait for it. */
        double time = simulate_time("%s schedule=one-tag.goal seed=%u", keys, seed);
        assert_true(time == 1000 + 210 || time == 1000 + 2 * 210);
        expect_close(simulate_time("%s schedule=any-tag.goal seed=%u", keys, seed), time);
    }
    assert_true(overtaken >= 5);
}

/* Rank 0 receives from any source and then from rank 2, so the run ends only if rank 1 wins the tie. */
static void expect_lowest_node_to_win(const char *rank_1, const char *rank_2, const char *keys)
{
    char text[256];
    snprintf(text, sizeof text,
             "num_ranks 3 rank 0 { a: recv 1b from -1 b: recv 1b from 2 b requires a } "
             "rank 1 { %s } rank 2 { %s }",
             rank_1, rank_2);
    write_file("s.goal", text);
    for (size_t i = 0; i < CUBE_COUNT(switchings); i++) {
        const char *switching = switchings[i];
        expect_text(run_first_row("schedule=s.goal switching=%s %s", switching, keys), "status", "ok");
        expect_text(run_first_row("schedule=s.goal switching=%s %s placement=2,0,1", switching, keys),
                    "status", "ok");
        expect_text(run_first_row("schedule=s.goal switching=%s %s placement=0,2,1", switching, keys),
                    "status", "deadlock");
    }
}

TEST(a_tie_at_a_wildcard_goes_to_the_lowest_node)
{
    const char *send = "send 1b to 0";
    expect_lowest_node_to_win(send, send, "");
    expect_lowest_node_to_win(send, send, "send_mode=synchronous");
    expect_lowest_node_to_win(send, send, "send_mode=synchronous overhead=3");
    /* Rank 1's offer and the arrival of rank 2's buffered message, both at 31. */
    expect_lowest_node_to_win("a: calc 11 s: send 5b to 0 s requires a", send,
                              "send_mode=standard eager_limit=1 overhead=20");
    /* Node 1's message arrives as it finishes, at 11, and node 2's after a flight. */
    write_file("s.goal", "num_ranks 3 rank 0 { a: recv 1b from -1 b: recv 1b from 2 b requires a } "
                         "rank 1 { send 1b to 0 } rank 2 { send 1b to 0 }");
    expect_under_each_switching("links=[{\"between\":[0,2],\"beta\":6,\"flight\":4}]", 11);
}

/* A large network is first tried with queueing links, which an observer of hops rules out. */
TEST(a_large_run_of_flows_is_the_same_when_it_is_explained)
{
    const char *const algorithms[] = {"allreduce/partition", "reduce/binomial", "scatter/simultaneous"};
    for (size_t i = 0; i < CUBE_COUNT(algorithms); i++) {
        const cube_row *row =
            run_first_row("base=7 dimension=3 switching=flow size=30 flight=2 algorithm=%s", algorithms[i]);
        char line[64];
        snprintf(line, sizeof line, "\ntime         %s\n", cube_row_text(row, "time"));
        expect_contains(export_sweep(CUBE_EXPLANATION), line);
    }
}

RUN_TESTS(nullptr, CASE(a_large_run_of_flows_is_the_same_when_it_is_explained),
          CASE(a_flow_gets_the_residual_bandwidth_of_slower_flows),
          CASE(a_flow_that_begins_speeds_up_one_that_it_never_meets),
          CASE(a_connection_waits_for_all_its_betas_once_and_then_for_the_largest),
          CASE(a_spread_message_waits_for_its_slowest_path), CASE(simultaneous_sends_start_in_posting_order),
          CASE(rates_converge_when_many_links_saturate_at_nearly_one_level),
          CASE(jitter_scales_the_start_up_and_length_of_a_flow_alike),
          CASE(overhead_is_spent_on_one_message_at_a_time_beside_computing),
          CASE(setup_and_lateness_add_up_and_delay_only_those_who_wait),
          CASE(a_wildcard_takes_messages_in_order_though_one_overtakes),
          CASE(a_tie_at_a_wildcard_goes_to_the_lowest_node))

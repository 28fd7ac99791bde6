/* A run is the one that was asked for: precedence, draws, communicators, tasks and choices, on worked
 * examples. */
#include "support.h"

/* Servers of four: 100 GB/s within one, and 10 GB/s between them. */
static const char *write_machine(void)
{
    return write_file(
        "machine.json",
        "{\"switching\": \"flow\", \"setup\": \"30us\", \"flight\": \"1us\", \"bandwidth\": \"100GB/s\",\n"
        " \"links\": [{\"dimension\": 1, \"optional\": true, \"bandwidth\": \"10GB/s\"}],\n"
        " \"protocols\": [{\"name\": \"bulk\"},\n"
        "               {\"name\": \"eager\", \"setup\": \"4us\", \"efficiency\": 0.25}],\n"
        " \"library\": [\"*/rail-rings\", \"allreduce/rail-trees\", \"alltoall/direct\", \"send/routed\"]}");
}

static void expect_between(double actual, double min, double max)
{
    if (!(actual >= min && actual <= max))
        fail_msg("%s: %g is not between %g and %g", last.line, actual, min, max);
}

TEST(a_random_placement_is_drawn_for_each_repeat)
{
    const char *point = "topology=mesh shape=3x5 algorithm=allgather/ring size=50 placement=random";
    double first = simulate_time("%s", point);
    expect_between(cube_row_number(run_first_row("%s repeats=12", point), "time_sd"), 1, first);
    expect_between(cube_row_number(last.rows, "time_max"), first, INFINITY);
}

TEST(a_named_node_keeps_its_rank_and_is_never_drawn_to_fail)
{
    /* Two nodes of one leaf are 2 hops apart, and a drifting rank would be 4 hops from the other. */
    const char *network = "topology=fat-tree shape=3x4 failed_nodes=7 repeats=40";
    expect_close(simulate_time("%s algorithm=send/routed root=@20 destination=@22", network), 21);
    expect_text(last.rows, "time_sd", "0");
    expect_text(last.rows, "root", "@20");
    expect_contains(format_report(CUBE_JSONL), "\"root\":\"@20\"");
    expect_close(simulate_time("%s algorithm=pattern/file flows=%s", network,
                               write_file("pair.csv", "from,to,size\n@20,@22,5\n")),
                 25);
    expect_verified(
        run_first_row("%s phases=[{\"work\":1},{\"algorithm\":\"broadcast/binomial\",\"root\":\"@32\"}] "
                      "late=[{\"rank\":\"@31\",\"by\":3}]",
                      network));
}

TEST(node_bandwidth_is_one_link_s_under_one_port)
{
    const char *point =
        "dimension=3 algorithm=send/routed destination=1 beta=0us node_bandwidth=3GB/s size=3MB";
    expect_close(simulate_time("%s ports=one", point), 1e-3);
    expect_close(simulate_time("%s", point), 3e-3);
}

TEST(total_bandwidth_is_refused_beside_a_dimension_s_own)
{
    const char *point =
        "topology=torus shape=3x3 algorithm=allgather/ring size=1kB beta=1us total_bandwidth=18GB/s";
    expect_refusal("dimension 0 a bandwidth of its own",
                   "%s links=[{\"dimension\":0,\"bandwidth\":\"5GB/s\"}]", point);
    expect_verified(run_first_row("%s links=[{\"dimension\":0,\"flight\":\"1us\"}]", point));
}

TEST(a_total_size_that_would_send_nothing_is_skipped)
{
    run_sweep("dimension=3 algorithm=alltoall/direct total_size=7,8");
    expect_text(&last.rows[0], "status", "skipped");
    expect_contains(cube_row_text(&last.rows[0], "note"),
                    "total_size=7 is less than one packet for each of the 8 blocks");
    expect_text(&last.rows[1], "size", "1");
}

TEST(best_compares_only_equivalent_jobs)
{
    run_sweep("base=3 dimension=2 algorithm=scatter,allgather,reduce size=100 over:algorithm");
    assert_int_equal(last.count, 3);
    expect_contains(cube_row_text(&last.rows[0], "winner"), "scatter/");
    expect_contains(cube_row_text(&last.rows[1], "winner"), "total-exchange/");
    expect_contains(cube_row_text(&last.rows[2], "winner"), "reduce/");

    expect_text(
        run_first_row(
            "topology=tree arity=3 depth=1 algorithm=reduce among=leaves values=50,1,2,3 over:algorithm"),
        "result", "6 - - -");
    /* Under flow, 3 hops of the ring pay the size once, as the 2 hops through the switch do. */
    expect_close(
        cube_row_number(
            run_first_row("topology=ring,switch nodes=6 algorithm=send/routed size=100 over:topology"),
            "margin"),
        130.0 / 120);
    expect_close(cube_row_number(run_first_row("topology=ring,switch nodes=6 algorithm=send/routed size=100 "
                                               "switching=store-and-forward over:topology"),
                                 "margin"),
                 1.5);
}

TEST(a_row_of_a_mixed_sweep_is_recognised_again)
{
    run_sweep("topology=ring nodes=5 algorithm=allgather/ring,allreduce/ring,reduce-scatter/ring");
    expect_text(&last.rows[1], "work", "");
    size_t task = 0;
    for (size_t i = 0; i < last.count; i++)
        if (!cube_sweep_recognise(last.sweep, &last.rows[i], &task, &last.error))
            fail_msg("row %zu: %s", i, last.error.message);
    assert_int_equal(task, 3);
}

TEST(a_later_source_overrides_a_protocol_s_setup)
{
    const char *point = "topology=switch nodes=2 algorithm=send size=1kB";
    expect_close(simulate_time("%s %s", write_machine(), point), 4e-6 + 2e-6 + 4e-8);
    expect_text(last.rows, "chosen", "send/routed eager");
    expect_close(simulate_time("%s %s setup=50us", write_machine(), point), 50e-6 + 2e-6 + 1e-8);
    expect_text(last.rows, "chosen", "send/routed bulk");
}

TEST(a_network_s_file_overrides_a_config_but_not_an_argument)
{
    const char *file = write_file("pair.edges", "from to bandwidth\na b 2GB/s\n");
    expect_close(simulate_time("%s topology=graph file=%s algorithm=send protocol=bulk size=2MB",
                               write_machine(), file),
                 30e-6 + 1e-6 + 1e-3);
    expect_refusal("bandwidth would change nothing",
                   "machine.json topology=graph file=pair.edges algorithm=send size=2MB bandwidth=1GB/s");
}

TEST(a_communicator_follows_its_nodes_and_not_the_keys_that_selected_them)
{
    const char *point = "topology=product algorithm=allreduce size=12MB";
    double two_servers = simulate_time("%s %s shape=4x2", write_machine(), point);
    expect_close(simulate_time("machine.json %s shape=4x4 window=8", point), two_servers);
    expect_close(simulate_time("machine.json %s shape=4x4 ranks=8", point), two_servers);
    expect_close(simulate_time("machine.json %s shape=4x4 layout=data:8+copy:2 along=data", point),
                 two_servers);
    expect_close(simulate_time("machine.json %s shape=4x4 layout=a:2+b:4+copy:2 along=a+b", point),
                 two_servers);
    expect_close(simulate_time("machine.json %s shape=4x3 down=4,5,6,7", point), two_servers);
    expect_close(simulate_time("machine.json %s shape=4x2 placement=random", point), two_servers);
    /* The digits of the network, where the layout has one long side. */
    expect_close(simulate_time("dimension=4 algorithm=allgather/partition layout=a:8+b:2 along=a"),
                 3 * 10 + 7);
    expect_text(last.rows, "agrees", "yes");
    expect_close(simulate_time("base=3 dimension=2 down=3,4,5 algorithm=allgather/partition"),
                 2 * 10 + 1 + 3);
}

TEST(the_bound_has_the_best_costs_of_any_protocol)
{
    const char *point = "topology=switch nodes=2 algorithm=send size=100kB";
    expect_close(cube_row_number(run_first_row("%s %s", write_machine(), point), "lower_bound"),
                 2e-6 + 1e-11);
    expect_text(last.rows, "chosen", "send/routed eager");
    expect_close(cube_row_number(run_first_row("machine.json %s protocol=eager", point), "lower_bound"),
                 4e-6);
}

TEST(each_phase_has_its_own_protocol)
{
    write_file("step.json",
               "{\"phases\": [{\"name\": \"small\", \"algorithm\": \"alltoall\", \"size\": \"1kB\"},\n"
               "            {\"name\": \"large\", \"algorithm\": \"alltoall\", \"size\": \"100MB\"}]}");
    write_machine();
    expect_close(simulate_time("machine.json step.json topology=switch nodes=2"),
                 (4e-6 + 2e-6 + 4e-8) + (30e-6 + 2e-6 + 1e-3));
    expect_text(last.rows, "chosen", "small: transposition/direct eager; large: transposition/direct bulk");
}

TEST(a_short_phase_does_not_queue_behind_a_long_one)
{
    /* The short message shares both links for 2 x 30, after their start-ups; the work then outlasts the long
     * one. */
    expect_close(
        simulate_time("topology=switch nodes=2 phases=[{\"algorithm\":\"allgather/ring\",\"size\":5000},"
                      "{\"algorithm\":\"allgather/ring\",\"size\":30,\"after\":[]},{\"work\":9000}]"),
        20 + 2 * 30 + 9000);
}

TEST(a_library_limits_the_search_for_segments)
{
    const char *point = "dimension=3 algorithm=allreduce/double-tree size=1000000 beta=1";
    expect_between(cube_row_number(run_first_row("%s", point), "segments"), 33, INFINITY);
    expect_between(cube_row_number(run_first_row("%s library=*/double-tree", point), "segments"), 16, 32);
    expect_between(
        cube_row_number(run_first_row("dimension=3 algorithm=bcast library=*/pipelined size=10000000 beta=1"),
                        "segments"),
        128, 256);
}

TEST(a_late_rank_does_not_decide_the_protocol_of_later_phases)
{
    /* Behind a late receiver both protocols end together, and the first would be taken for all ten. */
    const char *phases =
        "topology=switch nodes=2 phases=[{\"algorithm\":\"alltoall\",\"size\":\"1kB\",\"times\":10}]";
    double punctual = simulate_time("%s %s", write_machine(), phases);
    expect_close(simulate_time("machine.json %s late=[{\"rank\":1,\"by\":\"1ms\"}]", phases),
                 punctual + 1e-3);
    expect_text(last.rows, "chosen", "transposition/direct eager");
}

TEST(a_row_omits_the_protocols_setups_that_its_own_overrides)
{
    run_first_row("%s topology=switch nodes=2 algorithm=send size=1kB setup=50us", write_machine());
    expect_text(last.rows, "protocols", "bulk latency=1 efficiency=1; eager latency=1 efficiency=0.25");
}

TEST(a_rule_for_a_higher_dimension_applies_on_top_of_the_machine_s)
{
    const char *point =
        "topology=product shape=4x2x2 algorithm=send/routed protocol=bulk destination=8 size=10MB";
    expect_close(simulate_time("%s %s links=[{\"dimension\":2,\"flight\":\"5us\"}]", write_machine(), point),
                 30e-6 + 2 * 5e-6 + 1e-3);
}

TEST(the_closed_form_of_random_repeats_is_their_mean)
{
    expect_text(run_first_row("dimension=5 algorithm=send/routed placement=random repeats=9 size=90"),
                "agrees", "yes");
    expect_between(cube_row_number(last.rows, "time_sd"), 1, INFINITY);
}

TEST(best_gives_flow_to_a_network_that_needs_it_and_a_row_to_each_pattern)
{
    run_first_row(
        "topology=torus,fat-tree shape=3x3 algorithm=allgather/ring size=100 routing=spread over:topology");
    expect_contains(cube_row_text(last.rows, "winner"), "topology=torus");
    run_sweep("dimension=3 algorithm=pattern/uniform,pattern/complement over:algorithm");
    assert_int_equal(last.count, 2);
}

TEST(protocols_are_offered_the_same_traffic)
{
    run_sweep("%s topology=switch nodes=4 algorithm=pattern/uniform load=0.01 count=200 size=1MB "
              "protocol=bulk,eager",
              write_machine());
    expect_between(cube_row_number(&last.rows[1], "time") / cube_row_number(&last.rows[0], "time"), 0.99,
                   1.01);
}

RUN_TESTS(nullptr, CASE(a_late_rank_does_not_decide_the_protocol_of_later_phases),
          CASE(a_row_omits_the_protocols_setups_that_its_own_overrides),
          CASE(a_rule_for_a_higher_dimension_applies_on_top_of_the_machine_s),
          CASE(the_closed_form_of_random_repeats_is_their_mean),
          CASE(best_gives_flow_to_a_network_that_needs_it_and_a_row_to_each_pattern),
          CASE(protocols_are_offered_the_same_traffic), CASE(a_random_placement_is_drawn_for_each_repeat),
          CASE(a_named_node_keeps_its_rank_and_is_never_drawn_to_fail),
          CASE(node_bandwidth_is_one_link_s_under_one_port),
          CASE(total_bandwidth_is_refused_beside_a_dimension_s_own),
          CASE(a_total_size_that_would_send_nothing_is_skipped), CASE(best_compares_only_equivalent_jobs),
          CASE(a_row_of_a_mixed_sweep_is_recognised_again), CASE(a_later_source_overrides_a_protocol_s_setup),
          CASE(a_network_s_file_overrides_a_config_but_not_an_argument),
          CASE(a_communicator_follows_its_nodes_and_not_the_keys_that_selected_them),
          CASE(the_bound_has_the_best_costs_of_any_protocol), CASE(each_phase_has_its_own_protocol),
          CASE(a_short_phase_does_not_queue_behind_a_long_one),
          CASE(a_library_limits_the_search_for_segments))

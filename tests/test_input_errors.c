/* Common input errors. Each must give the intended result, or a message that names the cause. */
#include "support.h"

#define PHASES "phases=[{\"algorithm\":\"allreduce/ring\",\"size\":8}]"

static const char *write_two_networks(void)
{
    return write_file("two.json", "{\"algorithm\": \"broadcast/recursive\", \"nodes\": 16, \"sweeps\": ["
                                  "{\"label\": \"thin\", \"base\": 2},"
                                  "{\"label\": \"wide\", \"base\": 4, \"beta\": 12}]}");
}

TEST(a_key_that_would_change_nothing_is_refused)
{
    expect_refusal("each phase has its own", "dimension=2 " PHASES " size=100");
    expect_refusal("each phase has its own", "dimension=2 " PHASES " total_size=100");
    expect_refusal("the table of flows has the sizes", "dimension=2 algorithm=pattern/file flows=%s size=9",
                   write_file("flows.csv", "from,to,size\n0,1,5\n"));
    expect_refusal("add along", "dimension=4 layout=a:4+b:4 algorithm=allreduce/ring");
    expect_verified(run_first_row("topology=ring nodes=16 layout=a:4+b:4 algorithm=allreduce/hierarchical"));
    expect_verified(run_first_row("dimension=2 algorithm=barrier size=100"));
}

TEST(a_layout_with_a_down_node_is_refused_with_the_cause)
{
    expect_refusal("along needs a layout", "dimension=4 down=3 along=0 algorithm=allreduce/ring");
    expect_refusal("a node that is down",
                   "dimension=4 down=3 layout=a:4+b:4 along=a algorithm=allreduce/ring");
    expect_refusal("ranks=12", "dimension=4 down=3 layout=a:4+b:3 along=a algorithm=allreduce/ring");
    expect_verified(
        run_first_row("dimension=4 down=3 ranks=12 layout=a:4+b:3 along=a algorithm=allreduce/ring"));
}

TEST(a_misspelt_name_suggests_the_nearest)
{
    expect_refusal("nearest is flight", "dimension=2 algorithm=scatter latency=1");
    expect_refusal("nearest is nodes", "gpus=4 algorithm=scatter");
    expect_refusal("/ring,", "dimension=2 algorithm=ring");
    expect_refusal("nearest is allreduce/rail-trees", "dimension=2 algorithm=allreduce/trees");
    expect_refusal("nearest is scatter/recursive", "dimension=2 algorithm=scatter/recursiv");
    expect_refusal("nearest is scatter,", "dimension=2 algorithm=scater");
    expect_refusal("cubesim list allreduce", "dimension=2 phases=[{\"algorithm\":\"allreduce\"}]");
}

TEST(a_label_picks_its_entry)
{
    expect_close(simulate_time("%s label=wide", write_two_networks()), 26);
    assert_int_equal(last.count, 1);
    expect_refusal("'thin', 'wide'", "%s label=broad", write_two_networks());
    expect_text(run_first_row("dimension=2 algorithm=send/routed label=mine"), "label", "mine");
}

TEST(a_machine_file_requires_a_network)
{
    write_file("machine.json", "{\"flight\": \"1us\", \"bandwidth\": \"1GB/s\", \"library\": [\"*/ring\"]}");
    expect_refusal("the network is not given", "machine.json nodes=16 algorithm=allreduce size=1MB");
    expect_refusal("the network is not given", "machine.json shape=8x2 algorithm=allreduce size=1MB");
    expect_verified(run_first_row("machine.json topology=switch nodes=16 algorithm=allreduce size=1MB"));
}

TEST(a_failed_cable_leaves_a_machine_its_other_costs)
{
    write_file("slow.json", "{\"shape\": \"2x2\", \"algorithm\": \"send/routed\", \"destination\": 2,"
                            "\"links\": [{\"dimension\": 1, \"optional\": true, \"beta\": 100, \"mu\": 5}]}");
    expect_close(simulate_time("slow.json links=[{\"between\":[\"@01\",3],\"failed\":true}]"), 105);
    expect_close(simulate_time("slow.json links=[{\"dimension\":1,\"mu\":7}]"), 107);
    assert_true(run_sweep("slow.json links=[[],[{\"between\":[0,2],\"failed\":true}]]"));
    expect_text(&last.rows[0], "time", "105");
    expect_text(&last.rows[1], "time", "127");
}

TEST(a_schedule_runs_on_the_cube_that_is_given)
{
    write_file("far.goal", "num_ranks 4\nrank 0 {\nsend 1b to 3\n}\nrank 3 {\nrecv 1b from 0\n}\n");
    expect_close(simulate_time("schedule=far.goal"), 11);
    expect_close(simulate_time("schedule=far.goal dimension=2"), 22);
}

TEST(best_chooses_among_labelled_entries)
{
    assert_true(run_sweep("%s over:label", write_two_networks()));
    assert_int_equal(last.count, 1);
    expect_text(last.rows, "label", "wide");
    expect_text(last.rows, "time", "26");
    expect_contains(cube_row_text(last.rows, "runner_up"), "label=thin");
}

TEST(a_table_has_units_in_its_caption_and_no_empty_columns)
{
    run_first_row("dimension=2 beta=1us bandwidth=1GB/s "
                  "links=[{\"dimension\":1,\"beta\":\"2.5us\",\"bandwidth\":\"48GB/s\"}] " PHASES);
    const char *table = format_report(CUBE_TABLE);
    expect_contains(table, "links=dimension=1 beta=2.5 \xC2\xB5s bandwidth=48 GB/s");
    assert_null(strstr(table, "lower_bound"));
}

RUN_TESTS(nullptr, CASE(a_key_that_would_change_nothing_is_refused),
          CASE(a_layout_with_a_down_node_is_refused_with_the_cause),
          CASE(a_misspelt_name_suggests_the_nearest), CASE(a_label_picks_its_entry),
          CASE(a_machine_file_requires_a_network), CASE(a_failed_cable_leaves_a_machine_its_other_costs),
          CASE(a_schedule_runs_on_the_cube_that_is_given), CASE(best_chooses_among_labelled_entries),
          CASE(a_table_has_units_in_its_caption_and_no_empty_columns))

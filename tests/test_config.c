/* Configs and arguments: what they expand to, how people write them, and what is refused. */
#include "support.h"

#include <sys/stat.h>

static void expect_column(const char *column, const char *cells)
{
    char actual[1024] = "";
    for (size_t i = 0; i < last.count; i++)
        snprintf(actual + strlen(actual), sizeof actual - strlen(actual), "%s%s", i ? " " : "",
                 cube_row_text(&last.rows[i], column));
    assert_string_equal(actual, cells);
}

TEST(lists_and_ranges_are_axes_and_the_last_varies_fastest)
{
    run_first_row("algorithm=send/routed dimension=1..5:2 size=1KiB..16KiB:x4");
    expect_column("dimension", "1 1 1 3 3 3 5 5 5");
    expect_column("size", "1024 4096 16384 1024 4096 16384 1024 4096 16384");
    run_first_row("algorithm=send/routed dimension=1 beta=0.1..0.3:0.1");
    expect_column("beta", "0.1 0.2 0.3");
    run_first_row("algorithm=shift/simd dimension=2 distance=-1..1");
    expect_column("distance", "-1 0 1");
    run_first_row("algorithm=send/routed nodes=12 shape=* max_degree=5");
    expect_column("shape", "4x3 3x2x2");
}

TEST(entries_inherit_arguments_override_and_unused_keys_add_no_rows)
{
    write_file("a.json", "{\"size\": 2, \"root\": [0, 1], \"mu\": 9, \"sweeps\": [{\"dimension\": 1, "
                         "\"algorithm\": [\"bcast/recursive\", \"AllGather/Ring\"]},"
                         "{\"topology\": \"ring\", \"nodes\": 3, \"size\": 5, \"algorithm\": "
                         "\"total_exchange/ring\", \"label\": \"r\"}]}");
    run_first_row("a.json mu=2");
    expect_column("algorithm",
                  "broadcast/recursive total-exchange/ring broadcast/recursive total-exchange/ring");
    expect_column("root", "0  1 ");
    expect_column("time", "14 14 14 40");
    run_first_row("a.json bandwidth=1GB/s beta=0");
    expect_column("time", "2e-09 2e-09 2e-09 1e-08");
}

TEST(inapplicable_algorithms_are_omitted_by_wildcards_and_skipped_by_name)
{
    run_first_row("topology=ring nodes=4 algorithm=scatter");
    expect_column("algorithm", "scatter/spanning-tree scatter/synthesized");
    run_first_row("topology=ring nodes=4 algorithm=scatter/recursive,scatter/spanning-tree");
    expect_column("status", "skipped ok");
    run_first_row("dimension=2 algorithm=send/routed,multicast destination=3 destinations=1,4 root=0,9");
    expect_column("status", "ok skipped skipped skipped");
    run_first_row("nodes=8 base=3,2 algorithm=scatter/recursive");
    expect_column("status", "skipped ok");
}

TEST(units_are_read_and_never_mixed)
{
    const char *send = "dimension=1 algorithm=send/routed";
    expect_text(run_first_row("%s beta=2us bandwidth=400Gb/s size=1MB", send), "time", "2.2e-05");
    expect_text(run_first_row("%s flight=1ms mu=2ns size=1kB", send), "time", "0.001002");
    expect_text(
        run_first_row("base=3 dimension=2 algorithm=send/routed beta=0 node_bandwidth=8GB/s size=1GB"),
        "time", "1");
    expect_refusal("beta=2", "%s beta=2 bandwidth=1GB/s size=1", send);
    expect_refusal("beta=2", "%s beta=1us,2 bandwidth=1GB/s size=1", send);
    expect_refusal("mu or bandwidth", "%s beta=2us size=1", send);
    expect_refusal("default of size", "%s beta=2us mu=1ns", send);
    expect_refusal("needs a unit", "%s bandwidth=50", send);
    expect_refusal("Gb/s for bits", "%s bandwidth=50gb/s", send);
    expect_refusal("bits or bytes", "%s size=4Mb", send);
    expect_refusal("contradict", "%s mu=1ns bandwidth=1GB/s", send);
}

TEST(a_config_means_the_same_however_it_is_saved)
{
    const char *const variants[] = {
        "{\"base\": 4, \"dimension\": 2, \"algorithm\": \"send/routed\", \"beta\": \"2us\", \"mu\": \"1ns\", "
        "\"size\": 1000}",
        "\xEF\xBB\xBF{\r\n\"Base\": 4.0, // four\r\n\r\n \"DIMENSION\": \"2\", /* x */ \"algorithm\": \" "
        "Send/Routed \",\r\n"
        "\"beta\": \"2 \xC2\xB5s\", \"mu\": \"1 NS\", \"size\": 1e3,\r\n}\r\n// end",
        "{'base': [4,], 'dimension': {'from': 2, 'to': 2}, 'algorithm': 'send/routed', 'beta': '2\xCE\xBCs', "
        "'mu': '0.001us', 'size': '1 kB'}",
    };
    for (size_t i = 0; i < CUBE_COUNT(variants); i++)
        expect_close(simulate_time("%s", write_file("v.json", variants[i])), 2 * 3e-6);
}

TEST(ambiguous_or_malformed_input_is_refused_with_its_cause)
{
    const char *const cases[][2] = {
        {"{\n\"beta\": 1,5}", "bad.json:2: a comma inside a number"},
        {"{\"beta\": \"1,5\"}", "comma is ambiguous"},
        {"{\"size\": [1,024]}", "thousands"},
        {"{\n\n\"base\": 4.5}", "bad.json:3: base=4.5: a whole number"},
        {"{\"beta\": NaN}", "beta=NaN"},
        {"{\"beta\": 1,\n \"Beta\": 2}", "bad.json:2: the key Beta is given twice"},
        {"{\"beta\": 1, \"\\u0062eta\": 2}", "given twice"},
        {"{\"beta\": 1} x", "text after the end"},
        {"{\"beta\": 1", "malformed JSON"},
        {"{\"beta\" 1}", "malformed JSON"},
        {"", "no JSON"},
        {"[1]", "a config is a JSON object"},
        {"{\"beta\": null}", "beta is null"},
        {"{\"size\": []}", "empty list"},
        {"{\"seed\": 99999999999999999999}", "too large"},
        {"{\"shape\": [4, 4]}", "one shape or several"},
        {"{\"bta\": 1}", "the nearest is beta"},
        {"{\"plugin\": \"x.so\"}", "unknown key"},
        {"{\"size\": {\"from\": 1, \"to\": 4, \"by\": 2}}", "no member 'by'"},
        {"{\"size\": [[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]}", "nested deeper"},
        {"{\"links\": [{\"mu\": 1}]}", "dimension"},
        {"{\"title\": \"caf\xE9\"}", "not UTF-8"},
        {"{\"links\": [{\"dimension\": 0}]}", "needs beta, mu"},
        {"{\"beta\": 1e}", "exponent needs digits"},
        {"{\"work\": 1}", "no point uses this key"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++)
        expect_refusal(cases[i][1], "%s dimension=2 algorithm=send/routed",
                       write_file("bad.json", cases[i][0]));
    FILE *file = fopen("wide.json", "wb");
    assert_true(file && fwrite("\xFF\xFE{\0}\0", 1, 6, file) == 6 && fclose(file) == 0);
    expect_refusal("UTF-16", "wide.json");
}

TEST(bad_arguments_and_limits_are_refused)
{
    const char *const cases[][2] = {
        {"dimension=3 base=1", "at least 2"},
        {"dimension=3 root=8", "between 0 and 7"},
        {"dimension=27", "limit of 67108864 nodes"},
        {"dimension=3 nodes=9", "has 8 nodes"},
        {"dimension=3 window=3", "window=3"},
        {"dimension=3 values=1,2", "values has 2"},
        {"dimension=3 size=1,024", "thousands"},
        {"dimension=3 size=8..1", "below its start"},
        {"dimension=3 size=1..1e9", "limit of 1000000"},
        {"dimension=3 size=1..9999 beta=1..9999", "limit of 10000000 points"},
        {"dimension=3 ports=two", "all one"},
        {"dimension=3 send_mode=standard", "eager_limit"},
        {"dimension=1 placement=1,1", "twice"},
        {"dimension=3 dimension=4", "given twice"},
        {"dimension=3 beta=1,5us", "write a decimal point"},
        {"dimension=3 size=1Kib", "bits or bytes"},
        {"nodes=1..1000000 shape=*", "limit of 1000000 shapes"},
        {"nodes=512 shape=* max_degree=6", "every shape"},
        {"", "no size"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++)
        expect_refusal(cases[i][1], "algorithm=scatter/recursive %s", cases[i][0]);
    expect_refusal("scatter/recursive", "dimension=3 algorithm=scater/recursive");
    expect_refusal("base 2", "base=3 dimension=2 algorithm=shift/mimd");
}

TEST(paths_are_relative_to_their_config)
{
    assert_int_equal(mkdir("sub", 0777), 0);
    write_file("sub/line.edges", "0 1\n1 2\n");
    expect_close(
        simulate_time(
            "%s", write_file(
                      "sub/c.json",
                      "{\"topology\": \"graph\", \"file\": \"line.edges\", \"algorithm\": \"send/routed\"}")),
        22);
}

TEST(a_run_past_the_memory_budget_is_a_row_whatever_the_threads)
{
    for (int jobs = 1; jobs <= 4; jobs += 3) {
        run_first_row("dimension=17,17,17,20,3 algorithm=broadcast/recursive verify=never memory:%d jobs:%d",
                      20 << 20, jobs);
        expect_column("status", "ok ok ok error ok");
        expect_contains(cube_row_text(&last.rows[3], "note"), "out of memory");
    }
}

TEST(best_chooses_over_the_keys_it_is_given)
{
    /* Scatter on 16 nodes: 4 x 10 + 15 in base 2, and 2 x 10 + 5 in base 4. A spanning tree is no faster. */
    const cube_row *row = run_first_row("nodes=16 base=2,4 algorithm=scatter/recursive over:base");
    expect_text(row, "winner", "base=4");
    expect_text(row, "margin", "2.2");
    run_first_row("nodes=16 base=2,4 algorithm=scatter/recursive,scatter/spanning-tree over:algorithm");
    expect_column("algorithm", "scatter/recursive scatter/recursive");
    row = run_first_row("dimension=6 algorithm=allreduce verify=never over:algorithm");
    expect_contains(cube_row_text(row, "left_out"), "allreduce/ring (proven slower)");
    expect_text(run_first_row("dimension=6 algorithm=send/routed destination=3,7,1 over:destination"), "time",
                "11");
    expect_refusal("--over", "dimension=2 algorithm=scatter over:shape");
}

TEST(best_compares_entries_with_different_keys)
{
    run_first_row(
        "%s over:topology",
        write_file(
            "b.json",
            "{'algorithm': 'broadcast/spanning-tree', 'sweeps': [{'topology': 'torus', "
            "'shape': ['4x4', '8x8']}, {'topology': 'hypercube', 'nodes': [16, 64], 'base': [2, 4]}]}"));
    expect_column("winner", "topology=hypercube base=4 topology=hypercube base=4");
    expect_column("nodes", "16 64");
    run_first_row("%s over:algorithm",
                  write_file("b.json",
                             "{'dimension': 3, 'size': 999, 'sweeps': [{'algorithm': 'bcast/recursive'}, "
                             "{'algorithm': 'bcast/pipelined', 'segments': 9}]}"));
    expect_column("winner", "broadcast/pipelined segments=9");
    run_first_row("%s over:algorithm",
                  write_file("b.json",
                             "{'sweeps': [{'nodes': 16, 'algorithm': 'allreduce/ring', 'flight': 0}, "
                             "{'dimension': 4, 'algorithm': 'allreduce/partition', 'max_degree': 9}]}"));
    expect_column("runner_up", "allreduce/ring");
    expect_contains(cube_row_text(run_first_row("shape=4x4,2x4 algorithm=barrier over:shape"), "note"),
                    "number of nodes");
    run_first_row("dimension=3 algorithm=bcast/recursive,bcast/pipelined segments=2,8 over:algorithm");
    expect_column("winner", "broadcast/recursive broadcast/recursive");
    expect_column("segments", "2 8");
    const cube_row *row =
        run_first_row("topology=ring,complete nodes=8 failed_links=3 algorithm=barrier over:topology");
    expect_text(row, "left_out", "topology=ring (cut in two by the failed links)");
    assert_false(cube_row_failed(row));
}

TEST(bounds_are_the_largest_of_their_three_terms)
{
    expect_text(run_first_row("dimension=3 flight=2 algorithm=broadcast/recursive"), "lower_bound", "39");
    expect_text(run_first_row("dimension=3 size=300 algorithm=allgather/partition"), "lower_bound", "700");
    expect_text(run_first_row("dimension=3 size=300 ports=one algorithm=scatter/recursive"), "lower_bound",
                "2100");
    expect_text(run_first_row("dimension=3 size=300 algorithm=alltoall/partition"), "lower_bound",
                "1200"); /* 8 x 12 hops over 24 links */
    expect_text(run_first_row("dimension=3 size=300 algorithm=allreduce/ring"), "lower_bound",
                "175"); /* 2 x 7 over 24 links */
    expect_text(run_first_row("topology=mesh shape=3x3 size=100 algorithm=allgather/ring"), "lower_bound",
                "400");
    expect_text(run_first_row("dimension=3 algorithm=barrier"), "lower_bound", "30");
}

TEST(a_comment_ends_where_it_is_closed)
{
    const char *const comments[] = {"/** a **/", "/***/",         "/**/",  "/*/ 7, */",
                                    "/* \" */",  "// it's /* \n", "// a\r"};
    for (size_t i = 0; i < CUBE_COUNT(comments); i++) {
        char config[256];
        snprintf(config, sizeof config, "{\"title\": \"/* a // b\", \"size\": [1, %s 2, /* c */ 3]} %s",
                 comments[i], comments[i]);
        expect_text(run_first_row("dimension=1 algorithm=send/routed %s", write_file("c.json", config)),
                    "title", "/* a // b");
        expect_column("size", "1 2 3");
    }
    expect_refusal("c.json:2: malformed JSON: this comment is not closed", "%s",
                   write_file("c.json", "{}\n/* a"));
    expect_refusal("c.json:3: base=x", "%s", write_file("c.json", "{/* a\n\n**/ \"base\": \"x\"}"));
}

TEST(a_later_config_overrides_an_earlier_one)
{
    write_file("first.json", "{'dimension': 1, 'beta': 3, 'mu': 2, 'sweeps': [{'size': 5}]}");
    write_file("second.json", "{'algorithm': 'send/routed', 'beta': 7, 'total_size': 4}");
    expect_close(simulate_time("first.json second.json"), 7 + 2 * 4);
    expect_close(simulate_time("second.json first.json"), 3 + 2 * 5);
    expect_close(simulate_time("first.json second.json beta=1"), 1 + 2 * 4);
    write_file("library.json", "{'library': ['*/ring']}");
    expect_verified(run_first_row("library.json first.json algorithm=allreduce"));
    expect_verified(run_first_row("first.json library.json algorithm=allreduce"));
    expect_refusal("library.json: the network is not given", "library.json second.json nodes=2");
}

TEST(sweeps_of_several_configs_multiply)
{
    write_file("networks.json",
               "{'sweeps': [{'label': 'small', 'dimension': 1}, {'label': 'large', 'dimension': 2}]}");
    write_file("jobs.json",
               "{'algorithm': 'send/routed', 'sweeps': [{'size': 1}, {'label': 'long', 'size': 5}]}");
    run_first_row("networks.json jobs.json");
    expect_column("time", "11 15 22 30");
    expect_column("label", "small long large long");
    run_first_row("networks.json jobs.json label=large");
    expect_column("time", "22 30");
    run_first_row("networks.json jobs.json label=long");
    expect_column("time", "15 30");
    expect_refusal("'small', 'large', 'long'", "networks.json jobs.json label=short");
}

TEST(optional_links_accumulate_over_configs)
{
    write_file("costs.json",
               "{'shape': '2x2', 'algorithm': 'send/routed', 'destination': 3,"
               "'links': [{'dimension': 1, 'beta': 100, 'optional': true}, {'dimension': 0, 'mu': 50}]}");
    write_file("more.json",
               "{'links': [{'dimension': 0, 'beta': 20, 'optional': true}, {'dimension': 1, 'mu': 9}]}");
    expect_close(simulate_time("costs.json more.json"), 21 + 109);
    expect_close(simulate_time("costs.json more.json links=[{\"dimension\":0,\"mu\":4}]"), 24 + 101);
}

TEST(inputs_include_files_that_no_point_reads)
{
    assert_int_equal(mkdir("site", 0777), 0);
    write_file("site/used.edges", "0 1\n");
    write_file(
        "site/networks.json",
        "{'topology': 'graph', 'file': 'overridden.edges', 'sweeps': ["
        "{'label': 'a', 'file': 'used.edges'}, {'label': 'b', 'file': ['other.edges', '/absolute.edges']}]}");
    write_file("job.json", "{'phases': [{'algorithm': 'pattern/file', 'flows': 'flows.csv'}]}");
    run_first_row("site/networks.json job.json label=a algorithm=send/routed");
    const char *const expected[] = {"site/networks.json", "site/overridden.edges", "site/used.edges",
                                    "site/other.edges",   "/absolute.edges",       "job.json",
                                    "flows.csv"};
    for (size_t i = 0; i < CUBE_COUNT(expected); i++)
        assert_string_equal(cube_sweep_input_at(last.sweep, i), expected[i]);
    assert_null(cube_sweep_input_at(last.sweep, CUBE_COUNT(expected)));
}

TEST(many_entries_fit_a_small_memory_budget)
{
    constexpr int ENTRY_COUNT = 10'000;
    static char config[64 * ENTRY_COUNT];
    int length = sprintf(config, "{'algorithm': 'send/routed', 'sweeps': [");
    for (int i = 1; i <= ENTRY_COUNT; i++)
        length += sprintf(config + length, "{'dimension': 1, 'beta': 2, 'size': %d}%s\n", i,
                          i < ENTRY_COUNT ? "," : "]}");
    write_file("many.json", config);
    run_first_row("many.json memory:%d", 32 << 20);
    assert_int_equal(last.count, ENTRY_COUNT);
    expect_text(&last.rows[ENTRY_COUNT - 1], "time", "10002");
    expect_refusal("limit of 1000000 entries", "many.json many.json");
}

RUN_TESTS(nullptr, CASE(a_comment_ends_where_it_is_closed), CASE(a_later_config_overrides_an_earlier_one),
          CASE(sweeps_of_several_configs_multiply), CASE(optional_links_accumulate_over_configs),
          CASE(inputs_include_files_that_no_point_reads), CASE(many_entries_fit_a_small_memory_budget),
          CASE(lists_and_ranges_are_axes_and_the_last_varies_fastest),
          CASE(entries_inherit_arguments_override_and_unused_keys_add_no_rows),
          CASE(inapplicable_algorithms_are_omitted_by_wildcards_and_skipped_by_name),
          CASE(units_are_read_and_never_mixed), CASE(a_config_means_the_same_however_it_is_saved),
          CASE(ambiguous_or_malformed_input_is_refused_with_its_cause),
          CASE(bad_arguments_and_limits_are_refused), CASE(paths_are_relative_to_their_config),
          CASE(a_run_past_the_memory_budget_is_a_row_whatever_the_threads),
          CASE(best_chooses_over_the_keys_it_is_given), CASE(best_compares_entries_with_different_keys),
          CASE(bounds_are_the_largest_of_their_three_terms))

/* A row runs again from its own columns. */
#include "support.h"

constexpr size_t MAX_COLUMN_COUNT = 128;

static bool copy_time(void *time, const cube_row *row)
{
    snprintf(time, CUBE_READABLE_SIZE, "%s", cube_row_text(row, "time"));
    return true;
}

static char *format_argument(const char *key, const char *value)
{
    char *argument = nullptr;
    assert_int_not_equal(asprintf(&argument, "%s=%s", key, value), -1);
    return argument;
}

/* Passes `unit` and the non-empty cells among the first `column_count`, as arguments or as a program's entry.
 */
static void assert_row_reruns(const cube_row *row, size_t column_count, bool as_entry)
{
    char *arguments[MAX_COLUMN_COUNT] = {format_argument("unit", cube_row_text(row, "unit"))};
    size_t count = 1;
    for (size_t i = 0; i < column_count; i++)
        if (*row->cells[i] && strcmp(row->columns->at[i].name, "unit") != 0)
            arguments[count++] = format_argument(row->columns->at[i].name, row->cells[i]);
    cube_entry entry = {"row", (const char *const *)arguments};
    cube_request request = as_entry ? (cube_request){.entries = &entry, .entry_count = 1}
                                    : (cube_request){.arguments = entry.keys};
    cube_error error;
    cube_sweep *rerun = cube_sweep_new(registry, &request, &error);
    char time[CUBE_READABLE_SIZE] = "";
    if (!rerun ||
        !cube_sweep_run(rerun, &(cube_runner){.row = copy_time, .context = time, .jobs = 1}, &error))
        fail_msg("%s: the row of %s: %s", last.line, cube_row_text(row, "algorithm"), error.message);
    assert_int_equal(cube_sweep_tasks(rerun), 1);
    if (strcmp(time, cube_row_text(row, "time")) != 0)
        fail_msg("%s: the row of %s takes %s, expected %s", last.line, cube_row_text(row, "algorithm"), time,
                 cube_row_text(row, "time"));
    cube_sweep_free(rerun);
    while (count)
        free(arguments[--count]);
}

/* Returns the number of rows of the last sweep that were run again. */
static size_t rerun_successful_rows(void)
{
    size_t row_count = 0;
    for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
        if (strcmp(cube_row_text(row, "status"), "ok") != 0)
            continue;
        assert_row_reruns(row, row->columns->keys, false);
        assert_row_reruns(row, row->columns->count, true);
        row_count++;
    }
    return row_count;
}

static const char *draw_network(void)
{
    return PICK("dimension=3", "nodes=8,16 base=2", "shape=4x2", "nodes=8 shape=*", "topology=ring nodes=8",
                "topology=torus shape=4x3", "topology=mesh shape=3x3", "topology=switch nodes=8",
                "topology=product shape=4x2 wiring=switch", "topology=fat-tree shape=4x2",
                "topology=ring nodes=8 endpoints=2", "topology=tree depth=3", "topology=complete nodes=8",
                "topology=graph file=ring.edges");
}

static const char *draw_costs(bool in_seconds)
{
    if (!in_seconds)
        return PICK(
            "", "beta=3 mu=0.25", "beta=0 flight=2.5 gamma=0.125", "overhead=1,2 setup=7",
            "links=[{\"between\":[0,1],\"failed\":false},{\"dimension\":0,\"mu\":3,\"optional\":true}]",
            "late=[[],[{\"rank\":1,\"by\":30},{\"rank\":2,\"by\":0.5}]]",
            "protocols=[{\"name\":\"a\",\"latency\":0.5,\"efficiency\":0.5},{\"name\":\"b\",\"setup\":4}]");
    return PICK("beta=2us bandwidth=3GB/s,400Gb/s", "flight=700ns node_bandwidth=7GiB/s",
                "beta=1us total_bandwidth=90GB/s", "beta=1.5us mu=0.1ns gamma=3ps copy_bandwidth=11GB/s",
                "beta=1us bandwidth=9GB/s "
                "links=[{\"dimension\":1,\"bandwidth\":\"3GB/s\",\"flight\":\"4us\",\"optional\":true}]",
                "beta=1us bandwidth=9GB/s late=[{\"rank\":3,\"by\":\"20us\"}]",
                "beta=1us bandwidth=9GB/s "
                "protocols=[{\"name\":\"a\",\"efficiency\":0.5},{\"name\":\"b\",\"setup\":\"3us\"}]");
}

static const char *draw_job(bool in_seconds)
{
    if (!draw_below(6))
        return in_seconds
                   ? "phases=[{\"name\":\"f\",\"work\":\"5us\"},{\"algorithm\":\"allreduce/"
                     "ring\",\"size\":\"4KiB\","
                     "\"times\":2},{\"algorithm\":\"allgather/ring\",\"total_size\":\"1MB\",\"after\":[]}]"
                   : "phases=[{\"name\":\"f\",\"work\":5},{\"algorithm\":\"broadcast/"
                     "spanning-tree\",\"root\":1},"
                     "{\"algorithm\":\"allreduce/ring\",\"size\":16,\"after\":[\"f\"]}]";
    return PICK(
        "algorithm=allreduce/partition,allgather/ring total_size=1001", "algorithm=broadcast size=96",
        "algorithm=allgather/ring window=2,4 total_size=1KiB", "algorithm=send/routed,multicast size=5",
        "algorithm=alltoall/pairwise size=3,64", "algorithm=scatter/spanning-tree root=1,2 size=8",
        "algorithm=allreduce library=*/ring,broadcast size=4KiB",
        "algorithm=allreduce/ring size=64 ranks=4 values=-1,-3,4,9 op=max",
        "algorithm=reduce-scatter/ring layout=a:2+b:4 along=b total_size=999",
        "algorithm=allreduce/ring,allreduce/halving-doubling size=64 over:algorithm", "schedule=pair.goal");
}

TEST(drawn_sweeps_rerun_from_their_columns)
{
    write_file("ring.edges", "a b\nb c\nc d\nd e\ne f\nf g\ng h\nh a\n");
    write_file("pair.goal", "num_ranks 8\nrank 0 {\nsend 9b to 3\n}\nrank 3 {\nrecv 9b from 0\n}\n");
    seed_generator(24);
    size_t row_count = 0;
    for (int i = 0; i < 400; i++) {
        bool in_seconds = draw_below(2);
        const char *network = draw_network();
        const char *costs = draw_costs(in_seconds);
        const char *job = draw_job(in_seconds);
        const char *variation =
            PICK("", "", "down=[[],[5,6]]", "placement=random seed=3,4", "placement=3,1,0,2",
                 "jitter=0.2 repeats=3", "failed_links=1", "switching=cut-through,flow", "routing=hash",
                 "ports=one", "send_mode=standard eager_limit=4", "title=[draft] label=-a");
        if (run_sweep("%s %s %s %s", network, costs, job, variation))
            row_count += rerun_successful_rows();
    }
    assert_in_range(row_count, 400, SIZE_MAX);
}

TEST(names_with_delimiters_are_quoted)
{
    write_file("names.edges",
               "\"gpu 0\" gpu-1\ngpu-1 \"x=y\"\n\"x=y\" a-@b\na-@b \"gpu 0\"\n\"gpu 0\" \"top leaf\"\n"
               "\"top leaf\" spine\n");
    write_file(
        "names.json",
        "{'topology': 'graph', 'file': 'names.edges', 'switch_names': ['top leaf', 'spine'], 'size': 6,"
        "'algorithm': 'allreduce/ring', 'placement': ['@x=y', '@gpu 0', '@gpu-1'], 'down': ['@top leaf'],"
        "'late': [{'rank': '@gpu 0', 'by': 4}], 'links': [{'between': ['@gpu 0', '@gpu-1'], 'mu': 2},"
        "{'between': ['@gpu-1', 2], 'mu': 3}, {'between': ['@a-@b', '@x=y'], 'beta': 5}]}");
    const cube_row *row = run_first_row("names.json");
    expect_text(row, "placement", "@x=y \"@gpu 0\" @gpu-1");
    expect_text(row, "switch_names", "top leaf,spine");
    expect_text(row, "links",
                "between=\"@gpu 0\"-@gpu-1 mu=2; between=@gpu-1-2 mu=3; between=\"@a-@b\"-\"@x=y\" beta=5");
    assert_int_equal(rerun_successful_rows(), 1);
}

TEST(unit_applies_to_bare_numbers_of_its_own_source)
{
    write_file("unit.json",
               "{'unit': 's', 'mu': 1e-9, 'sweeps': [{'beta': {'from': 1e-6, 'to': 4e-6, 'times': 4}}]}");
    const char *job = "dimension=1 algorithm=send/routed size=1000";
    expect_close(simulate_time("%s unit.json", job), 2e-6);
    expect_text(&last.rows[1], "time", "5e-06");
    expect_close(simulate_time("%s unit=s beta=1e-6..2e-6:1e-6,3us bandwidth=5e8", job), 3e-6);
    assert_int_equal(last.count, 3);
    expect_refusal("without a unit", "%s unit.json flight=2", job);
    expect_refusal("the only unit of a row is s", "%s unit=us beta=2", job);
}

TEST(a_derived_column_must_agree_with_its_source)
{
    const char *network = "topology=ring nodes=4";
    expect_refusal("contradict", "%s algorithm=send/routed size=1 unit=s beta=0 mu=2e-9 bandwidth=1e9",
                   network);
    expect_refusal("contradict", "%s algorithm=send/routed size=1 unit=s beta=0 mu=1.5e-9 node_bandwidth=1e9",
                   network);
    expect_refusal("contradict", "%s algorithm=allgather/ring size=50 total_size=100", network);
    expect_refusal("contradict", "%s algorithm=allreduce/ring size=25 total_size=100", network);
    expect_refusal("contradict", "%s algorithm=allreduce/ring schedule=any.goal", network);
    expect_refusal("unknown key 'time'", "%s algorithm=allreduce/ring time=4", network);
}

TEST(csv_guards_are_removed)
{
    expect_text(run_first_row("dimension=1 algorithm=allreduce/ring values='-1,-3"), "values", "-1 -3");
    expect_text(run_first_row("dimension=2 algorithm=allreduce/ring down='@11"), "ranks", "3");
}

TEST(malformed_column_text_is_refused)
{
    static const char *const cases[][2] = {
        {"'links': 'between=3 mu=2'", "two nodes joined by '-' at character 9"},
        {"'links': 'dimension=0 mu=2 mu=3'", "only one mu"},
        {"'links': 'dimension=0 mu='", "a name or a value"},
        {"'links': 'dimension=0 slow'", "no member 'slow'"},
        {"'late': 'rank=\"@a by=2'", "closing quote"},
        {"'phases': 'allreduce/ring size=4'", "':' after"},
        {"'phases': 'a: work=1 after=[b'", "']'"},
        {"'protocols': 'LL'", "protocols is a list of objects"},
        {"'down': '\"@a 3'", "not closed"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        char config[128];
        snprintf(config, sizeof config, "{%s}", cases[i][0]);
        expect_refusal(cases[i][1], "dimension=2 %s", write_file("bad.json", config));
    }
}

RUN_TESTS(nullptr, CASE(drawn_sweeps_rerun_from_their_columns), CASE(names_with_delimiters_are_quoted),
          CASE(unit_applies_to_bare_numbers_of_its_own_source),
          CASE(a_derived_column_must_agree_with_its_source), CASE(csv_guards_are_removed),
          CASE(malformed_column_text_is_refused))

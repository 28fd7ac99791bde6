/* Reading the logs of collectives, and tables of measurements. */
#include "formats/log_file.h"
#include "support.h"

static char description[2048];

/* Writes each measurement as "keys ranks/hosts microseconds;", with "mean" before a mean over the ranks, and
 * then the skipped benchmarks. */
static void describe_log(cube_scope *scope, void *path)
{
    cs_benchmark_log log = cs_read_benchmark_log(scope, path, registry);
    const char *text = "";
    for (size_t i = 0; i < log.measurements.count; i++) {
        const cube_measurement *measurement = &log.measurements.at[i];
        for (const char *const *key = measurement->keys; *key; key++)
            text = cube_format(scope, "%s%s ", text, *key);
        text = cube_format(scope, "%s%u/%u %s%g;", text, measurement->ranks, measurement->hosts,
                           measurement->is_mean_over_ranks ? "mean " : "", measurement->time * 1e6);
    }
    snprintf(description, sizeof description, "%s%s", text,
             log.skipped_benchmarks ? log.skipped_benchmarks : "");
}

/* Returns the log's description, or the message that refuses it. */
static const char *read_log(const char *text)
{
    return cube_try(describe_log, (void *)write_file("log", text), &last.error) ? description
                                                                                : last.error.message;
}

#define NCCL_HEADER                                                                                          \
    "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
#define RANK(number, host) "#  Rank  " #number " Group  0 Pid 77 on " host " device  0 [0x1b] GPU\n"

TEST(nccl_logs_give_the_time_out_of_place_and_the_hosts)
{
    assert_string_equal(
        read_log("# Collective test starting: all_gather_perf\n" RANK(0, "a") RANK(1, "a") RANK(2, "b")
                     RANK(3, "b") NCCL_HEADER
                 "0 0 float none -1 0.10 0.00 0.00 0 0.10 0.00 0.00 0\n"
                 "64 4 float none -1 21.50 0.00 0.00 0 30.00 0.00 0.00 0 2026-01-01 10:00:00\n"
                 "# Avg bus bandwidth : 1\n# Collective test starting: sendrecv_perf\n" NCCL_HEADER
                 "8 2 float sum -1 9.00 0.00 0.00 0 9.00 0.00 0.00 0\n"
                 "# Collective test starting: broadcast_perf\n" RANK(0, "a") RANK(1, "a") RANK(2, "b")
                     NCCL_HEADER "800 200 float none 1 12345 0.00 0.00 0 9.00 0.00 0.00 0\n"),
        "algorithm=allgather total_size=64B 4/2 21.5;algorithm=broadcast total_size=800B root=1 3/0 "
        "12345;'sendrecv_perf'");
}

TEST(nccl_rows_survive_blank_cells_prefixes_and_interruptions)
{
    const char *const rows[] = {
        "64 16 float 21.50 0.00 0.00 N/A 30.00 0.00 0.00 N/A\n",
        "64 16 float sum 21.50 0.00 0.00 N/A 30.00 0.00 0.00 N/A\r\n",
        " 0:   64 16 float sum -1 21.50 0.00 0.00 0 30.00 0.00 0.00 0",
        "[1,0]<stdout>:  64 16 float sum -1[1,0]<stdout>:  21.50 0.00 0.00 0[1,0]<stdout>: 30.00 0.00 0.00 "
        "0\n",
        "64 16 float sum -1a:12:34 [0] NCCL INFO Launch mode\na:12:34 [1] NCCL INFO 1 2 3\n 21.50 0.00 0.00 "
        "0 "
        "a:12:34 [0] NCCL INFO done\n 30.00 0.00 0.00 0\n",
        "64 16 float sum -1 21.50 0.00 0.00 0 30.00 0.00 0.00 0\n128 32 float sum -1 2",
    };
    for (size_t i = 0; i < CUBE_COUNT(rows); i++) {
        char text[512];
        snprintf(text, sizeof text, NCCL_HEADER "%s", rows[i]);
        assert_string_equal(read_log(text), "total_size=64B 0/0 21.5;");
    }
}

TEST(prefixes_and_lost_number_signs_change_nothing)
{
    const char *const prefixes[] = {"2031-05-06T07:08:0%d.123456Z ",
                                    "[pod/worker-0/main] 2031-05-06 07:08:0%d,5 ",
                                    "May  6 07:08:0%d ",
                                    "Tue May  6 07:08:0%d 2031[1,0]<stdout>:",
                                    "[job-node7-12@1,%d]<stdout>: ",
                                    "193578168%d.25 ",
                                    "worker-%d  | ",
                                    "node0%d: ",
                                    "[ 1%d.500] 0: "};
    const char *const logs[][2] = {
        {"# Collective test starting: reduce_perf\n" RANK(0, "a") RANK(1, "b") NCCL_HEADER
         "\n64 16 float sum 1 21.50 0.00 0.00 0\n",
         "algorithm=reduce total_size=64B root=1 2/2 21.5;"},
        {"# OSU MPI Gather Latency Test v7.3\n# Size  Avg Latency(us)\n8  2.50\n",
         "algorithm=gather size=8B 0/0 mean 2.5;"},
        {"# Benchmarking Bcast\n# #processes = 6\n #bytes #repetitions t_min[usec] t_max[usec] "
         "t_avg[usec]\n8 9 1.00 3.00 2.00\n",
         "algorithm=broadcast size=8B 6/0 3;"},
    };
    for (size_t log = 0; log < CUBE_COUNT(logs); log++) {
        for (size_t variant = 0; variant < 2 * CUBE_COUNT(prefixes); variant++) {
            char text[2048];
            char *end = text;
            int line_count = 0;
            for (const char *c = logs[log][0]; *c; c++) {
                if (c == logs[log][0] || c[-1] == '\n')
                    end += snprintf(end, 64, prefixes[variant / 2], line_count++);
                if (*c != '#' || variant % 2)
                    *end++ = *c;
            }
            *end = '\0';
            assert_string_equal(read_log(text), logs[log][1]);
        }
    }
}

#define NCCL_RUN(row) "# nThread 1 nGpus 2\n" RANK(0, "a") RANK(1, "a") NCCL_HEADER row " 0.00 0.00 0\n"

TEST(a_command_line_names_the_next_test)
{
    assert_string_equal(
        read_log("+ mpirun build/reduce_scatter_perf_mpi -g 2\n" NCCL_RUN(
            "64 8 float sum -1 5.00") "$ sendrecv_perf\n" NCCL_RUN("64 16 float sum -1 6.00")
                     NCCL_RUN("64 8 float none -1 7.00") "for t in gather_perf scatter_perf\n" NCCL_RUN(
                         "64 8 float none 0 8.00")),
        "algorithm=reduce-scatter total_size=64B 2/1 5;total_size=64B 2/1 7;total_size=64B 2/1 "
        "8;'sendrecv_perf'");
}

static void read_as_algorithm(cube_scope *scope, void *argument)
{
    cube_read_measurements(scope, (const char *[]){"log"}, 1, (const char *[]){argument, nullptr}, registry);
}

TEST(an_unnamed_collective_must_fit_its_figures)
{
    const char *const cases[][3] = {
        {NCCL_RUN("64 8 float sum -1 5.00"), "algorithm=reduce-scatter", "algorithm=allreduce"},
        {NCCL_RUN("64 16 float none 1 5.00"), "algorithm=broadcast", "algorithm=allgather"},
        {NCCL_HEADER "8000 2000 float sum -1 1.00 8.00 6.00 0\n", "algorithm=reduce-scatter",
         "algorithm=reduce"},
        {NCCL_HEADER "8000 2000 float sum -1 1.00 8.00 12.00 0\n", "algorithm=allreduce/ring",
         "algorithm=reduce"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        write_file("log", cases[i][0]);
        assert_true(cube_try(read_as_algorithm, (void *)cases[i][1], &last.error));
        assert_false(cube_try(read_as_algorithm, (void *)cases[i][2], &last.error));
        expect_contains(last.error.message, "did not measure");
    }
}

/* `hosts` and `groups` have a character for each rank. */
static const char *read_split_log(const char *hosts, const char *groups, int root)
{
    char text[2048];
    char *end = text;
    for (int rank = 0; hosts[rank]; rank++)
        end +=
            snprintf(end, 64, "# Rank %d Group %c Pid 1 on %c device 0\n", rank, groups[rank], hosts[rank]);
    snprintf(end, 256, NCCL_HEADER "64 16 float sum %d 5.00 0.00 0.00 0\n", root);
    return read_log(text);
}

TEST(groups_are_concurrent_communicators)
{
    assert_string_equal(read_split_log("aaabbb", "000111", -1), "total_size=64B window=3 6/2 5;");
    assert_string_equal(read_split_log("aaabbb", "012012", -1),
                        "total_size=64B layout=inner:3+group:2 along=group 6/2 5;");
    assert_string_equal(read_split_log("aaaabbbb", "01014545", -1),
                        "total_size=64B layout=inner:2+group:2+outer:2 along=group 8/2 5;");
    /* Ranks that alternate between the hosts are renumbered host by host. */
    assert_string_equal(read_split_log("ababab", "010101", -1), "total_size=64B window=3 6/2 5;");
    assert_string_equal(read_split_log("ababab", "000000", 1), "total_size=64B root=3 6/2 5;");
    expect_contains(read_split_log("aabb", "0110", -1), "equal strides");
    expect_contains(read_split_log("aabb", "0001", -1), "equally many");
}

TEST(a_failed_validation_is_refused)
{
    const char *const logs[] = {
        NCCL_HEADER "64 16 float sum -1 5.00 0.00 0.00 0 5.00 0.00 0.00 1e+06\n",
        "# size count type time algbw busbw error\n64 16 float 5.00 0.00 0.00 2e-01\n# Out of bounds values "
        ": 1 FAILED\n",
        "# OSU MPI Allreduce Latency Test\n# Size Avg Latency(us) Validation\n4 2.00 Pass\n8 2.00 Fail\n",
        "# Benchmarking Bcast\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] defects\n8 9 1.00 "
        "3.00 2.00 1.00\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(logs); i++)
        expect_contains(read_log(logs[i]), "validation failed");
    assert_string_equal(
        read_log("# size count type time algbw busbw error\n64 16 float 5.00 0.00 0.00 2e-07\n"),
        "total_size=64B 0/0 5;");
}

#define IMB_HEADER " #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n"

TEST(mpi_logs_give_the_maximum_over_the_ranks_or_else_the_mean)
{
    assert_string_equal(
        read_log("# OSU MPI All-to-All Personalized Exchange Latency Test v7.3\n"
                 "# Size  Avg Latency(us)  Min Latency(us)  Max Latency(us)  Iterations\n"
                 "8 2.50 1.00 4.00 100\n# OSU MPI Barrier Latency Test\n# Avg Latency(us)\n 3.25\n"
                 "# OSU MPI Non-blocking Allreduce Latency Test\n4 1.00 2.00\n"),
        "algorithm=alltoall size=8B 0/0 4;algorithm=barrier 0/0 mean 3.25;"
        "'MPI Non-blocking Allreduce Latency Test'");
    assert_string_equal(
        read_log("# Benchmarking PingPong\n# #processes = 2\n8 9 1.50 5.33\n"
                 "# Benchmarking Gather\n# #processes = 4 \n# ( 4 additional processes waiting)\n" IMB_HEADER
                 "0 9 0.04 0.05 0.04\n64 9 1.00 3.00 2.00\n128 out-of-mem.; needed X= 1.001 GB; use "
                 "flag\n256 time-out.; Time limit 10 is over\n"
                 "# Benchmarking Barrier\n# #processes = 8\n"
                 " #repetitions t_min[usec] t_max[usec] t_avg[usec]\n1000 1.00 2.00 1.50\n"),
        "algorithm=send/routed size=8B 2/0 1.5;algorithm=gather size=64B 4/0 3;algorithm=barrier 8/0 2;");
}

TEST(the_size_of_a_reduce_scatter_depends_on_the_benchmark)
{
#define IMB_REDUCE_SCATTER                                                                                   \
    "# Benchmarking Reduce_scatter\n# #processes = 3\n" IMB_HEADER "60 9 1.00 3.00 2.00\n"
    assert_string_equal(read_log("# Intel(R) MPI Benchmarks 2019 Update 6, MPI-1 part\n" IMB_REDUCE_SCATTER),
                        "algorithm=reduce-scatter total_size=180B 3/0 3;");
    assert_string_equal(read_log("# Intel (R) MPI Benchmarks 2018, MPI-1 part\n" IMB_REDUCE_SCATTER),
                        "algorithm=reduce-scatter total_size=60B 3/0 3;");
    assert_string_equal(read_log("# OSU MPI Reduce_scatter_block Latency Test\n60 2.00\n"),
                        "algorithm=reduce-scatter total_size=60B 0/0 mean 2;");
}

TEST(a_table_ignores_remarks_but_not_a_misspelt_key)
{
    assert_string_equal(
        read_log("id,title,nodes,Notes,host,iterations,measured (us)\n7,\"a \"\"b\"\"\nc\",4,2,n1,20,9\n"),
        "title=a \"b\"\nc nodes=4 0/0 9;");
    assert_string_equal(read_log("title,nodes,measured (us)\n#1,4,9\nlast,8,10\n"),
                        "title=#1 nodes=4 0/0 9;title=last nodes=8 0/0 10;");
    expect_contains(read_log("algoritm,measured\nbarrier,9\n"), "close to 'algorithm'");
    expect_contains(read_log("num_nodes,measured\n4,9\n"), "close to 'nodes'");
    expect_contains(read_log("bytes,measured\n4,9\n"), "'bytes': this heading is not a key");
    expect_contains(read_log("size,measured,unit\n4,9,us\n"), "'unit'");
}

TEST(a_table_gives_a_key_for_each_cell)
{
    assert_string_equal(
        read_log("Our runs\n,algorithm,radix,size (KiB),measured [ms]\r\n0,allreduce/ring,,4,1.5\r\n\r\n"
                 "1,\"allreduce/partition\",2,8B,20us\r\n"),
        "algorithm=allreduce/ring size=4 KiB 0/0 1500;algorithm=allreduce/partition radix=2 size=8B 0/0 20;");
    expect_contains(read_log("algorithm,measured\nbarrier,\n"), "log:2");
    expect_contains(read_log("algorithm,measured\nbarrier,1,5us\n"), "more cells");
    expect_contains(read_log("algorithm,size,time\nbroadcast,1,2\n"), "head the times 'measured'");
    expect_contains(read_log("size,size,measured\n1,2,3\n"), "duplicates");
    expect_contains(read_log("algorithm,measured\n"), "no measurements");
}

RUN_TESTS(nullptr, CASE(nccl_logs_give_the_time_out_of_place_and_the_hosts),
          CASE(nccl_rows_survive_blank_cells_prefixes_and_interruptions),
          CASE(prefixes_and_lost_number_signs_change_nothing), CASE(a_command_line_names_the_next_test),
          CASE(an_unnamed_collective_must_fit_its_figures), CASE(groups_are_concurrent_communicators),
          CASE(a_failed_validation_is_refused),
          CASE(mpi_logs_give_the_maximum_over_the_ranks_or_else_the_mean),
          CASE(the_size_of_a_reduce_scatter_depends_on_the_benchmark),
          CASE(a_table_ignores_remarks_but_not_a_misspelt_key), CASE(a_table_gives_a_key_for_each_cell))

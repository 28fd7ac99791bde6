/* Fitting ping-pong logs. Unless a test says otherwise, each has beta = 2 µs and mu = 1 ns a byte exactly. */
#include "support.h"

static cube_fit fit;
static double min_bytes, max_bytes = INFINITY;

static void fit_file(cube_scope *scope, void *path)
{
    fit = cube_fit_log(scope, path, min_bytes, max_bytes);
}

static bool try_fit(const char *text)
{
    snprintf(last.line, sizeof last.line, "%s", text);
    return cube_try(fit_file, (void *)write_file("log", text), &last.error);
}

TEST(each_kind_of_log_gives_its_line)
{
    const char *const logs[] = {
        "srun: job 7 queued\n12 34\n# OSU MPI Latency Test v7.3\n# Datatype: MPI_CHAR.\n# Size  Latency (us) "
        " Validation\n0  2.00  Pass\n1000  3.00  Pass\n"
        "2 processes left\n4000  6.00  Pass\n# OSU MPI Bandwidth Test v7.3\n1000 99.0\n",
        "\xEF\xBB\xBF[0] # OSU MPI-CUDA Latency Test\r\n[0] 0\t2\r\n[0] 1000\t3\r\n[0] 4000\t6",
        "# Benchmarking PingPing\n0 1000 9.0 0\n# Benchmarking PingPong\n #bytes #repetitions t[usec] "
        "Mbytes/sec\n0 1000 2.00 0.00\n1000 1000 3.00 333\n4000 640 6.00 666\n"
        "# Benchmarking Bcast\n4 1000 1 2 3\n",
        "1000 2543.13 0.00000300\n2000 3814.70 0.00000400\n4000 5086.26 0.00000600\n",
        "bytes,seconds\n0,2e-6\n1000,3e-6\n4000,6e-6\n",
        "\"Latency (us)\";\"Size (bytes)\"\n2;0\n3;1000\n\n6;4000\n",
        "0 B, 2 us\n1 kB, 3 us\n4 kB, 0.006 ms\n",
        "# took 5 s\n0 2us # first\n1 kB 3 us\n4000 6us # outlier\n",
        "comm_size,timestamp,bytes,rtt_us\n2,7,0,4\n2,8,1000,6\n2,9,4000,12\n",
        "# OSU MPI Latency Test\n0 2.00\nwarning\n1000 3.00\n4000 6.00\n\nJobID Elapsed\n4812345 12\n",
        "1: 0  B 9 times --> 0.0 Gbps in 2.000 usecs\n2: 1.000 KB 9 times --> 2.7 Gbps in 3.000 usecs\n"
        "3: 0.004 MB 9 times --> 5.3 Gbps in 0.006 msecs\n4: 8.000 KB 9 times -->",
        "time (us),bytes,note\n2,0\n3,1000\n6,4000,outlier\n",
        "run,size (kB),min (ns),time [us]\na,0,1,2\nb,1,1,3\nc,4,1,6\n",
        "# Benchmarking Multi-PingPong\n# ( 2 groups of 2 processes each )\n# Group 0: 0 1\n"
        "Group #bytes #repetitions t[usec] Mbytes/sec\n0 0 9 2.00 0\n1 1000 9 3.00 333\n0 4000 9 6.00 666\n",
        "# Benchmarking PingPong\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] Mbytes/sec\n"
        "0 9 1.00 7.00 2.00 0\n1000 9 1.00 7.00 3.00 333\n4000 9 1.00 7.00 6.00 666\n",
        "# OSU MPI Latency Test\n# Size  Avg Latency(us)  P50 Tail Lat(us)  Transmit Size\n"
        "0 2.00 9.00 0\n3000 3.00 9.00 1000\n12000 6.00 9.00 4000\n",
        "1: \033[32m0 B\033[0m 9 times --> 0 Gbps in \033[36m2.0 usecs\033[0m\n"
        "2: \033[31m1 KB\033[0m 9 times --> 2.7 Gbps in 3 usecs\n3: 4 KB 9 times --> 5.3 Gbps in 6 usecs\n",
        "# size time (us)\n0 2\n1000 3\n4000 6\n",
        "  0: 0 bytes 9 times --> 0.00 Mbps in 2.00 usec\n  1: 1000 bytes 9 times --> 2543 Mbps in 3.00 "
        "usec\n"
        "  2: 4000 bytes 9 times --> 5086 Mbps in 6.00 usec\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(logs); i++) {
        if (!try_fit(logs[i]))
            fail_msg("%s: %s", logs[i], last.error.message);
        expect_close(fit.beta, 2e-6);
        expect_close(fit.mu, 1e-9);
        expect_close(fit.peak_bandwidth, 4000 / 6e-6);
        assert_int_equal(fit.count, 3);
        assert_true(fit.seconds);
        assert_float_equal(fit.worst_error, 0, 1e-9);
    }
    assert_true(try_fit("# took 5 s\n0,2\n1000,3\n") && !fit.seconds);
}

TEST(the_fit_weighs_relative_error_and_is_never_negative)
{
    /* Size 0 has times 1 and 2: with weights 1 and 1/4, beta is 1.2, where a plain mean would give 1.5. */
    assert_true(try_fit("0,1\n0,2\n100,50\n"));
    expect_close(fit.beta, 1.2);
    expect_close(fit.worst_error, 0.4);
    assert_true(try_fit("10,1\n20,4\n30,9\n"));
    expect_close(fit.beta, 0);
    expect_close(fit.mu, (10 + 5 + 10.0 / 3) / (100 + 25 + 100.0 / 9));
    min_bytes = 20;
    max_bytes = 30;
    assert_true(try_fit("10,100\n20,4\n30,5\n40,100\n"));
    expect_close(fit.beta, 2);
    min_bytes = 0;
    max_bytes = INFINITY;
}

TEST(other_logs_are_refused_with_the_reason)
{
    const char *const cases[][2] = {
        {"# OSU MPI Bandwidth Test\n1 2\n2 4\n", "Bandwidth Test"},
        {"# OSU MPI Allreduce Latency Test\n1 2\n2 4\n", "of collectives"},
        {"# Benchmarking Alltoallv\n1 10 2 2 2\n", "Alltoallv"},
        {"size,bandwidth (MB/s)\n1,2\n2,4\n", "one size and one time"},
        {"# OSU MPI Latency Test\n4 25.2\n8 25.0\n", "does not rise"},
        {"4,2\n4,3\n", "two different sizes"},
        {"# OSU MPI Latency Test\n4 1,5\n8 2,5\n", "log:2: '1,5'"},
        {"4;1,5\n", "comma"},
        {"1 2 3\n", "neither"},
        {"# OSU MPI Latency Test\n4 nan\n", "'nan'"},
        {"1,0\n2,1\n", "above 0"},
        {"1,2\n2,\n3,4\n", "log:2"},
        {"1,2\n#REF!,3\n3,4\n", "'#REF!'"},
        {"1 2\n2 n/a\n3 4\n", "'n/a'"},
        {"size (kb),time\n1,2\n", "bits or bytes"},
        {"size (doubles) time\n1 2\n", "unit is B"},
        {"sizeKB,time\n1,2\n", "add a header"},
        {"# size in KiB\n1,2\n", "comment on line 1"},
        {"bits,time (us)\n8,2\n16,3\n", "add a header"},
        {"bytes;time (us)\n0;2\n25.000;3\n", "thousands"},
        {"bytes;time (us)\n0;2\n25000;1.300\n", "thousands"},
        {"bytes time(us) time(us)\n1 2 2\n", "duplicates"},
        {"# size count type time algbw busbw\n8 2 float 20.5 0.00 0.00\n16 4 float 21.5 0.00 0.00\n",
         "of collectives"},
        {"bytes,throughput\n1,2\n2,4\n", "one size and one time"},
        {"# OSU MPI Latency Test\n4 1.50\n8 21", "cut off"},
        {"size,time a,time b\n1,2,3\n", "one size and one time"},
        {"hello\n", "no log of"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        assert_false(try_fit(cases[i][0]));
        expect_contains(last.error.message, cases[i][1]);
    }
}

RUN_TESTS(nullptr, CASE(each_kind_of_log_gives_its_line),
          CASE(the_fit_weighs_relative_error_and_is_never_negative),
          CASE(other_logs_are_refused_with_the_reason))

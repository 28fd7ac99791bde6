/* A library's protocols and algorithms, and fitting a machine. */
#include "support.h"

#define PAIR "topology=complete nodes=2 algorithm=send/routed "
#define QUICK                                                                                                \
    "protocols=[{\"name\":\"quick\",\"setup\":1,\"latency\":0.1,\"efficiency\":0.25},{\"name\":\"bulk\"}] "

TEST(a_run_takes_the_fastest_protocol)
{
    expect_close(simulate_time(PAIR QUICK "setup=7 flight=20 overhead=30 size=2"),
                 1 + (10 + 20 + 30) * 0.1 + 2 * 4);
    expect_text(last.rows, "chosen", "send/routed quick");
    expect_text(last.rows, "flight", "20");
    expect_close(simulate_time(PAIR QUICK "setup=7 size=100"), 7 + 10 + 100);
    expect_close(simulate_time(PAIR QUICK "setup=7 size=100 protocol=quick"), 1 + 1 + 400);
    expect_close(simulate_time(PAIR QUICK "links=[{\"between\":[0,1],\"beta\":500,\"mu\":2}]"), 1 + 50 + 8);
    expect_close(simulate_time("topology=graph algorithm=send/routed " QUICK "file=%s",
                               write_file("g", "a b 500 2\n")),
                 1 + 50 + 8);
    expect_refusal("no protocol of this name", PAIR QUICK "protocol=other");
    expect_refusal("no protocol of this name", PAIR "protocol=quick");
    expect_refusal("factor", PAIR "protocols=[{\"name\":\"a\",\"efficiency\":0}]");
    assert_true(run_sweep(PAIR QUICK "size=2"));
    expect_contains(export_sweep(CUBE_GOAL_TEXT), "send 2b");
}

TEST(a_bare_collective_is_the_fastest_of_the_library)
{
    for (unsigned size = 8; size <= 80000; size *= 100) {
        const char *const common = "topology=complete nodes=8 beta=100";
        double ring = simulate_time("%s size=%u algorithm=allreduce/ring", common, size);
        double doubling = simulate_time("%s size=%u algorithm=allreduce/recursive-doubling", common, size);
        expect_close(
            simulate_time("%s size=%u algorithm=allreduce library=*/ring,*/recursive-doubling", common, size),
            fmin(ring, doubling));
        assert_int_equal(last.count, 1);
        expect_text(last.rows, "algorithm", "allreduce");
        expect_text(last.rows, "chosen", size > 800 ? "allreduce/ring" : "allreduce/recursive-doubling");
    }
    /* The first candidate needs a cube, which a graph lacks. */
    expect_text(run_first_row("topology=graph file=%s algorithm=allreduce library=*/partition,*/ring",
                              write_file("g", "a b\nb c\n")),
                "chosen", "allreduce/ring");
    assert_true(run_sweep("dimension=2 algorithm=allreduce/* library=*/ring") && last.count > 3);
    expect_refusal("lists no algorithm", "dimension=2 algorithm=scatter library=*/ring");
    expect_refusal("no such algorithm", "dimension=2 algorithm=allreduce library=*/ring,*/rung");
}

TEST(each_entry_of_sweeps_chooses_from_its_own_library)
{
    write_file("entries.json",
               "{'topology': 'complete', 'nodes': 8, 'size': 8, 'library': ['*/ring'], 'algorithm': "
               "'allreduce', 'sweeps': ["
               "{}, {'library': ['*/recursive-doubling']}, {'algorithm': 'reduce-scatter'}, {'size': 16}]}");
    assert_true(run_sweep("entries.json"));
    const char *const expected[] = {"allreduce/ring", "allreduce/recursive-doubling", "reduce-scatter/ring",
                                    "allreduce/ring"};
    assert_int_equal(last.count, CUBE_COUNT(expected));
    for (size_t i = 0; i < last.count; i++)
        expect_text(&last.rows[i], "chosen", expected[i]);
}

TEST(a_rank_copies_its_own_share_first)
{
    const char *const common =
        "topology=switch nodes=4 flight=0us bandwidth=1GB/s copy_bandwidth=2GB/s total_size=8kB";
    expect_close(simulate_time("%s algorithm=allgather/ring", common), 6e-6 + 1e-6);
    expect_close(simulate_time("%s algorithm=allreduce/ring setup=5us", common), 12e-6 + 1e-6 + 5e-6);
    expect_close(simulate_time("%s algorithm=allreduce/ring window=2", common), 8e-6 + 2e-6);
    expect_close(simulate_time("%s setup=5us phases=[{\"algorithm\":\"allgather/ring\"},{\"work\":\"3us\"},"
                               "{\"algorithm\":\"allreduce/ring\",\"setup\":\"2us\"}]",
                               common),
                 (5e-6 + 1e-6 + 6e-6) + 3e-6 + (2e-6 + 1e-6 + 12e-6));
}

TEST(an_optional_dimension_may_be_missing)
{
    const char *const links = "algorithm=send/routed links=[{\"dimension\":1,\"optional\":true,\"beta\":50}]";
    expect_close(simulate_time("dimension=1 %s", links), 11);
    expect_close(simulate_time("dimension=2 %s", links), 11 + 51);
}

TEST(chains_carry_the_vector_once)
{
    const char *const servers =
        "topology=product shape=4x3 wiring=switch beta=0 size=4e5 segments=100 root=5 "
        "links=[{\"dimension\":1,\"mu\":4}]";
    for (size_t i = 0; i < 2; i++) {
        const cube_row *row =
            run_first_row("%s algorithm=%s/rail-chains", servers, i ? "reduce" : "broadcast");
        expect_verified(row);
        assert_in_range(cube_row_number(row, "time"), 4e5, 4.4e5);
    }
    expect_text(run_first_row("topology=product shape=1x4 wiring=switch algorithm=allreduce/rail-trees"),
                "status", "ok");
    expect_refusal("several servers",
                   "topology=product shape=4x1 wiring=switch algorithm=allreduce/rail-trees");
}

static char table[16384], config[2048], sources[1024];
static cube_errors errors;
static size_t fit_run_count;

/* Adds the rows of a sweep to `table`, as if they had been measured. */
static void append_measurements(const char *costs, const char *runs)
{
    assert_true(run_sweep("%s %s", costs, runs));
    if (!*table)
        strcpy(table, "topology,shape,wiring,algorithm,total_size (B),measured (s)\n");
    for (const cube_row *row = last.rows; row < last.rows + last.count; row++)
        snprintf(table + strlen(table), sizeof table - strlen(table), "%s,%s,%s,%s,%s,%s\n",
                 cube_row_text(row, "topology"), cube_row_text(row, "shape"), cube_row_text(row, "wiring"),
                 cube_row_text(row, "algorithm"), cube_row_text(row, "total_size"),
                 cube_row_text(row, "time"));
}

static void fit_table(cube_scope *scope, void *arguments)
{
    const char *path = write_file("measured.csv", table);
    cube_measured measured = cube_read_measurements(scope, &path, 1, arguments, registry);
    cube_machine machine = cube_fit_machine(scope, &measured, &(cube_fitter){registry, 1});
    snprintf(config, sizeof config, "%s", machine.config);
    write_file("machine.json", config);
    errors = machine.errors;
    fit_run_count = machine.runs;
    *sources = '\0';
    for (const cube_fitted_cost *cost = machine.costs.at; cost < machine.costs.at + machine.costs.count;
         cost++)
        snprintf(sources + strlen(sources), sizeof sources - strlen(sources), "[%s %s]", cost->name,
                 (const char *[]){"fitted", "undetermined", "given"}[cost->source]);
}

static bool try_fit(const char *argument)
{
    bool is_fitted = cube_try(fit_table, (const char *[]){argument, nullptr}, &last.error);
    *table = '\0';
    return is_fitted;
}

static void expect_near(double actual, double expected, double tolerance)
{
    if (!(fabs(actual / expected - 1) <= tolerance))
        fail_msg("%g is not near %g, with\n%s", actual, expected, config);
}

TEST(a_fit_recovers_the_costs_that_runs_were_simulated_with)
{
    append_measurements(
        "setup=6us overhead=0.7us beta=2us bandwidth=20GB/s gamma=15ps",
        "topology=torus shape=4,3x2 algorithm=allreduce/ring,alltoall/direct,broadcast/binomial "
        "total_size=1200B,120kB,12MB");
    assert_true(try_fit(nullptr));
    assert_float_equal(errors.worst, 0, 0.002);
    assert_null(strstr(config, "protocols"));
    const cube_row *row = run_first_row("machine.json topology=ring nodes=3 algorithm=send/routed size=1B");
    const struct {
        const char *key;
        double value;
    } costs[] = {
        {"setup", 6e-6}, {"overhead", 0.7e-6}, {"beta", 2e-6}, {"bandwidth", 20e9}, {"gamma", 15e-12}};
    for (size_t i = 0; i < CUBE_COUNT(costs); i++)
        expect_near(cube_row_number(row, costs[i].key), costs[i].value, 0.01);
    expect_text(row, "switching", "store-and-forward");
}

TEST(a_fit_simulates_repeated_measurements_once)
{
    size_t run_counts[2];
    for (size_t i = 0; i < CUBE_COUNT(run_counts); i++) {
        for (size_t copy = 0; copy < 1 + 3 * i; copy++)
            append_measurements("beta=3us bandwidth=8GB/s",
                                "topology=torus shape=4 algorithm=allgather/ring total_size=4kB,4MB");
        assert_true(try_fit("switching=flow"));
        expect_near(1 + errors.worst, 1, 0.02);
        run_counts[i] = fit_run_count;
    }
    /* The number of rounds may differ, as more measurements outweigh the priors sooner. */
    assert_in_range(run_counts[1], 1, 2 * run_counts[0]);
}

TEST(a_fit_on_few_gpus_predicts_more)
{
    const char *const machine =
        "setup=20us overhead=0.6us flight=1us bandwidth=200GB/s copy_bandwidth=600GB/s "
        "library=*/rail-rings,alltoall/direct "
        "links=[{\"dimension\":1,\"flight\":\"4us\",\"bandwidth\":\"20GB/s\"}] "
        "protocols=[{\"name\":\"a\"},{\"name\":\"b\",\"setup\":\"5us\",\"latency\":0.25,\"efficiency\":0.4}] "
        "topology=product wiring=switch";
    append_measurements(machine, "shape=2x1,4x1,1x3 algorithm=allgather,alltoall total_size=12kB..1GB:x10");
    assert_true(try_fit(nullptr));
    expect_contains(sources, "[bandwidth of dimension 1 fitted]");
    const char *const sizes[] = {"48kB", "4.8MB", "480MB"};
    for (size_t i = 0; i < CUBE_COUNT(sizes); i++) {
        const char *const larger = "shape=4x3 algorithm=reduce-scatter";
        double time = simulate_time("%s %s total_size=%s", machine, larger, sizes[i]);
        expect_near(
            simulate_time("machine.json topology=product wiring=switch %s total_size=%s", larger, sizes[i]),
            time, 0.06);
    }
}

TEST(a_fit_reports_undetermined_costs_and_keeps_given_ones)
{
    append_measurements(
        "flight=1us bandwidth=100GB/s",
        "topology=product wiring=switch shape=2x1,4x1 algorithm=allgather/ring total_size=1GB,2GB");
    assert_true(try_fit("setup=3us"));
    expect_contains(config, "\"setup\": \"3us\"");
    expect_contains(sources, "[setup given]");
    expect_contains(sources, "[bandwidth fitted]");
    expect_contains(sources, "[bandwidth of dimension 1 undetermined]");
}

TEST(a_mean_over_the_ranks_is_fitted_to_the_mean_finish_time)
{
    /* A reduce to rank 0 of 4: ranks finish after 1, 1, 2 and 2 messages, each of 2 µs + 1 ns a byte. */
    strcpy(table, "# OSU MPI Reduce Latency Test\n# Size Avg Latency(us)\n");
    for (unsigned size = 4; size <= 1 << 24; size *= 4)
        snprintf(table + strlen(table), 64, "%u %.4f\n", size, 1.5 * (2 + size * 1e-3));
    const char *arguments[] = {
        "topology=complete", "nodes=4", "algorithm=reduce/binomial", "send_mode=synchronous", "gamma=0",
        "setup=0",           nullptr};
    assert_true(cube_try(fit_table, arguments, &last.error));
    *table = '\0';
    expect_near(simulate_time("machine.json topology=complete nodes=4 algorithm=reduce/binomial size=1MB"),
                2 * 1002e-6, 0.02);
}

TEST(an_osu_log_of_nccl_is_fitted_with_the_protocols_of_nccl)
{
    strcpy(table, "# OSU NCCL-CUDA Allgather Latency Test\n1024 12.00\n1048576 40.00\n");
    assert_true(cube_try(fit_table, (const char *[]){"topology=switch", "nodes=4", nullptr}, &last.error));
    *table = '\0';
    expect_contains(config, "LL128");
}

TEST(a_fit_finds_the_costs_of_a_pipeline)
{
    const char *const costs = "beta=5us bandwidth=2GB/s copy_bandwidth=1000TB/s library=*/pipelined";
    const char *const pipeline = "topology=hypercube shape=2x2 algorithm=broadcast/pipelined";
    char runs[128];
    snprintf(runs, sizeof runs, "%s total_size=1kB..100MB:x3", pipeline);
    append_measurements(costs, runs);
    assert_true(try_fit(nullptr));
    expect_near(simulate_time("machine.json %s size=5MB", pipeline),
                simulate_time("%s %s size=5MB", costs, pipeline), 0.02);
}

TEST(keys_missing_from_a_log_are_required)
{
    const char *const cases[][3] = {
        {"# OSU MPI Allreduce Latency Test\n4 2.00\n", "nodes=4", "measured.csv:2: the network is not given"},
        {"# OSU MPI Allreduce Latency Test\n4 2.00\n", "topology=switch", "nodes"},
        {"topology,nodes,size,measured\nring,4,8B,2us\n", nullptr, "no algorithm"},
        {"topology,nodes,algorithm,size,measured\nring,4,allreduce,8B,2\n", nullptr, "need a unit"},
        {"topology,algorithm,size,measured\nring,allreduce,8B,2us\n", "nodes=4,8", "single value"},
        {"topology,nodes,algorithm,size,beta,measured\nring,4,allreduce,8B,1us,2us\n", nullptr,
         "finds the costs"},
        {"topology,nodes,algorithm,size,measured\nring,4,allreduce,8B,2us\nring,3,shift/mimd,8B,2us\n",
         nullptr, "measured.csv:3"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        snprintf(table, sizeof table, "%s", cases[i][0]);
        assert_false(try_fit(cases[i][1]));
        expect_contains(last.error.message, cases[i][2]);
    }
}

RUN_TESTS(nullptr, CASE(a_run_takes_the_fastest_protocol),
          CASE(a_bare_collective_is_the_fastest_of_the_library),
          CASE(each_entry_of_sweeps_chooses_from_its_own_library), CASE(a_rank_copies_its_own_share_first),
          CASE(an_optional_dimension_may_be_missing), CASE(chains_carry_the_vector_once),
          CASE(a_fit_recovers_the_costs_that_runs_were_simulated_with),
          CASE(a_fit_simulates_repeated_measurements_once), CASE(a_fit_on_few_gpus_predicts_more),
          CASE(a_fit_reports_undetermined_costs_and_keeps_given_ones),
          CASE(a_mean_over_the_ranks_is_fitted_to_the_mean_finish_time),
          CASE(an_osu_log_of_nccl_is_fitted_with_the_protocols_of_nccl),
          CASE(a_fit_finds_the_costs_of_a_pipeline), CASE(keys_missing_from_a_log_are_required))

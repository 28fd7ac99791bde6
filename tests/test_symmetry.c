/* A reduced run gives the row of the full run, and a run that is not symmetric is not reduced. */
#include "random_point.h"

static const char PROTOCOLS[] =
    "protocols=[{\"name\":\"bulk\"},{\"name\":\"eager\",\"setup\":0.5,\"latency\":0.25,\"efficiency\":0.5}]";

/* Runs the arguments both ways, and returns whether the row was reduced. */
static bool compare_with_full_run(const char *arguments)
{
    static const char *const text_columns[] = {"status", "note", "verified", "messages", "hops", "volume"};
    static const char *const time_columns[] = {"time", "mean_finish_time"};
    char texts[CUBE_COUNT(text_columns)][1024];
    double times[CUBE_COUNT(time_columns)];
    if (!run_sweep("%s flow_tolerance=0 mean-finish-time: symmetry=never", arguments))
        return false;
    for (size_t i = 0; i < CUBE_COUNT(texts); i++)
        snprintf(texts[i], sizeof texts[i], "%s", cube_row_text(last.rows, text_columns[i]));
    for (size_t i = 0; i < CUBE_COUNT(times); i++)
        times[i] = cube_row_number(last.rows, time_columns[i]);
    const cube_row *row = run_first_row("%s flow_tolerance=0 mean-finish-time: symmetry=always", arguments);
    for (size_t i = 0; i < CUBE_COUNT(texts); i++)
        expect_text(row, text_columns[i], texts[i]);
    for (size_t i = 0; strcmp(texts[0], "ok") == 0 && i < CUBE_COUNT(times); i++)
        expect_close(cube_row_number(row, time_columns[i]), times[i]);
    return *cube_row_text(row, "simulated_ranks");
}

/* Replaces the drawn network and model by ones that have a period. Returns the number of ranks. */
static unsigned draw_symmetric_platform(void)
{
    unsigned a = 2 + draw_below(3);
    unsigned b = 2 * (1 + draw_below(3));
    switch (draw_below(7)) {
    case 0:
        snprintf(network, sizeof network, "topology=%s nodes=%u", PICK("switch", "ring", "complete"), a * b);
        break;
    case 1:
        snprintf(network, sizeof network, "topology=fat-tree shape=%ux%u uplinks=%u", a, b,
                 1 + draw_below(6));
        break;
    case 2:
        snprintf(network, sizeof network, "topology=%s shape=2x%ux%u",
                 PICK("fat-tree", "dragonfly", "product"), a, b);
        a *= 2;
        break;
    case 3:
        snprintf(network, sizeof network, "topology=%s shape=%ux%u endpoints=2", PICK("hypercube", "torus"),
                 a, b);
        a *= 2;
        break;
    case 4:
        snprintf(network, sizeof network, "topology=%s shape=%ux%u", PICK("hypercube", "torus"), a, b);
        break;
    default:
        snprintf(network, sizeof network, "topology=product shape=%ux%u wiring=%s", a, b,
                 PICK("switch", "complete+switch", "switch+ring", "line+switch"));
    }
    const char *links = PICK("switching=flow", "switching=flow", "switching=flow routing=spread", "",
                             "switching=cut-through");
    const char *sends =
        PICK("", "", "send_mode=synchronous", "send_mode=standard eager_limit=9", "send_mode=ready");
    snprintf(model, sizeof model, "%s %s %s", links, sends,
             PICK("", "", "links=[{\"dimension\":1,\"optional\":true,\"mu\":0.7,\"beta\":0.3}]",
                  "links=[{\"dimension\":0,\"mu\":0}]", "placement=gray"));
    size = draw_below(2) ? size : a * b * (1 + draw_below(24)) / (1 + draw_below(2));
    return a * b;
}

static const char *draw_collective_algorithm(void)
{
    const char *collective = PICK("allreduce", "allreduce", "allgather", "allgather", "alltoall", "alltoall",
                                  "reduce-scatter", "barrier", "shift", "broadcast");
    for (;;) {
        const cube_algorithm *algorithm = draw_algorithm();
        if (cube_algorithm_matches(algorithm, collective) && !(algorithm->traits & CUBE_SEARCHES))
            return algorithm->name;
    }
}

static void append_point(char *arguments, size_t capacity)
{
    const char *protocols = PICK("", "", PROTOCOLS);
    const char *software = PICK("", "", "overhead=0.7", "overhead=3 setup=2", "repeats=2");
    size_t length = strlen(arguments);
    snprintf(arguments + length, capacity - length,
             " %s %s beta=%ue-1 mu=%ue-1 flight=%ue-1 gamma=%ue-1 size=%u %s %s %s", network, model, beta, mu,
             flight, gamma_cost, size, protocols, software, PICK("", "verify=never"));
}

static unsigned draw_divisor(unsigned number)
{
    unsigned divisor = 1 + draw_below(number);
    while (number % divisor)
        divisor--;
    return divisor;
}

TEST(runs_with_any_features_are_unchanged)
{
    size_t reduced_count = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        char arguments[2048];
        draw_point(seed);
        const char *algorithm = draw_collective_algorithm();
        snprintf(arguments, sizeof arguments, "algorithm=%s %s", algorithm,
                 PICK("", "", "", "jitter=0.1", "late=[{\"rank\":1,\"by\":4}]"));
        append_point(arguments, sizeof arguments);
        reduced_count += compare_with_full_run(arguments);
    }
    assert_in_range(reduced_count, 20, SIZE_MAX);
}

TEST(plain_runs_and_groups_are_unchanged)
{
    size_t reduced_count = 0;
    for (uint64_t seed = 0; seed < 800; seed++) {
        char arguments[2048];
        draw_point(seed);
        unsigned rank_count = draw_symmetric_platform();
        unsigned side = draw_divisor(rank_count);
        int length = snprintf(arguments, sizeof arguments, "algorithm=%s ", draw_collective_algorithm());
        if (seed % 4 == 0)
            snprintf(arguments + length, 64, "window=%u", side);
        else if (seed % 4 == 1)
            snprintf(arguments + length, 64, "layout=inner:%u+outer:%u along=%s", side, rank_count / side,
                     PICK("inner", "outer"));
        append_point(arguments, sizeof arguments);
        reduced_count += compare_with_full_run(arguments);
    }
    assert_in_range(reduced_count, 200, SIZE_MAX);
}

TEST(phases_are_unchanged)
{
    size_t reduced_count = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        char arguments[2048];
        draw_point(seed);
        unsigned rank_count = draw_symmetric_platform();
        unsigned side = draw_divisor(rank_count / 2);
        const char *first = draw_collective_algorithm();
        const char *second = PICK("allreduce", "allgather", "alltoall", "allgather/bruck");
        snprintf(arguments, sizeof arguments,
                 "layout=inner:%u+outer:%u library=*/rail-rings,alltoall/direct phases=["
                 "{\"name\":\"a\",\"algorithm\":\"%s\",\"along\":\"inner\",\"times\":2},"
                 "{\"name\":\"b\",\"work\":%u,\"after\":[]},"
                 "{\"name\":\"c\",\"algorithm\":\"%s\",\"along\":\"%s\",\"after\":[\"b\"]},"
                 "{\"name\":\"d\",\"work\":3,\"after\":[\"a\"]}]",
                 side, rank_count / side, first, work, second, PICK("outer", "inner+outer"));
        append_point(arguments, sizeof arguments);
        reduced_count += compare_with_full_run(arguments);
    }
    assert_in_range(reduced_count, 30, SIZE_MAX);
}

TEST(broken_symmetry_is_simulated_in_full)
{
    static const char *const faults[] = {"size=49",
                                         "jitter=0.1",
                                         "routing=hash",
                                         "placement=random",
                                         "ranks=20",
                                         "down=@spine1",
                                         "failed_links=1",
                                         "failed_nodes=1",
                                         "switching=cut-through",
                                         "late=[{\"rank\":9,\"by\":50}]",
                                         "links=[{\"between\":[9,\"@leaf2\"],\"mu\":3}]"};
    static const char point[] =
        "topology=fat-tree shape=4x6 uplinks=2 algorithm=allreduce/ring symmetry=always";
    expect_text(run_first_row("%s size=48", point), "simulated_ranks", "4");
    for (size_t i = 0; i < CUBE_COUNT(faults); i++) {
        const cube_row *row = run_first_row("%s %s %s", point, i ? "size=48" : "", faults[i]);
        expect_verified(row);
        expect_text(row, "simulated_ranks", "");
    }
    expect_text(run_first_row("topology=ring nodes=8 algorithm=allgather/ring symmetry=always"),
                "simulated_ranks", "1");
    expect_text(run_first_row("topology=ring nodes=8 algorithm=allgather/ring symmetry=always ports=one"),
                "simulated_ranks", "");
    expect_text(run_first_row("topology=ring nodes=8 algorithm=allgather/bruck symmetry=always"),
                "simulated_ranks", "");
}

TEST(large_runs_are_reduced_by_default)
{
    const cube_row *row = run_first_row("topology=ring nodes=50000 algorithm=allgather/ring size=3");
    expect_text(row, "simulated_ranks", "1");
    expect_text(row, "time", "649987");
    expect_text(row, "messages", "2499950000");
    expect_text(row, "volume", "7499850000");
    row = run_first_row("topology=fat-tree shape=16x16 algorithm=alltoall/pairwise");
    expect_verified(row);
    expect_text(row, "simulated_ranks", "16");
    expect_text(run_first_row("topology=fat-tree shape=16x16 algorithm=alltoall/pairwise symmetry=never"),
                "simulated_ranks", "");
    run_first_row("topology=switch nodes=16,512 algorithm=allgather/bruck");
    expect_text(&last.rows[0], "simulated_ranks", "");
    expect_text(&last.rows[1], "simulated_ranks", "1");
    expect_text(run_first_row("topology=fat-tree shape=4x4 algorithm=alltoall/pairwise"), "simulated_ranks",
                "");
}

/* Rank 3 computes before it passes on the wrapped plan's steps. */
static void post_delayed_step(const cube_plan *plan, cube_step *step)
{
    const cube_plan *inner = plan->data;
    cube_compute(step, step->rank == 3 ? 100 : 0);
    inner->step(inner, step);
}

static void plan_delayed(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/bruck");
    plan->data = memcpy(CUBE_NEW(job->scope, cube_plan, 1), plan, sizeof *plan);
    plan->step = post_delayed_step;
}

static void plan_truncated(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/ring");
    plan->steps -= plan->steps > 0;
}

TEST(a_wrapped_plan_loses_its_period)
{
    assert_int_equal(compare_with_full_run("topology=switch nodes=8 algorithm=allgather/delayed"), false);
    expect_text(last.rows, "status", "ok");
}

TEST(faults_are_explained_as_in_a_full_run)
{
    compare_with_full_run("topology=switch nodes=8 algorithm=allgather/truncated");
    expect_text(last.rows, "status", "wrong-data");
    compare_with_full_run("topology=switch nodes=8 algorithm=allgather/ring-blocking send_mode=synchronous");
    expect_text(last.rows, "status", "deadlock");
}

static const cube_algorithm delayed = {"total-exchange/delayed", "one rank is slow", .plan = plan_delayed};
static const cube_algorithm truncated = {"total-exchange/truncated", "one round short",
                                         .plan = plan_truncated};
static const cube_algorithm *const algorithms[] = {&delayed, &truncated, nullptr};
static const cube_plugin plugin = {CUBE_ABI, .algorithms = algorithms};

RUN_TESTS(&plugin, CASE(runs_with_any_features_are_unchanged), CASE(plain_runs_and_groups_are_unchanged),
          CASE(phases_are_unchanged), CASE(broken_symmetry_is_simulated_in_full),
          CASE(large_runs_are_reduced_by_default), CASE(a_wrapped_plan_loses_its_period),
          CASE(faults_are_explained_as_in_a_full_run))

/* That `best` compares like with like, and that the default number of segments is near the best. */
#include "support.h"

#include <stdio.h>

static double get_min_time(void)
{
    double min_time = INFINITY;
    for (size_t i = 0; i < last.count; i++)
        min_time = fmin(min_time, cube_row_number(&last.rows[i], "time"));
    return min_time;
}

TEST(the_default_segment_count_is_within_5_percent_of_the_best)
{
    for (uint64_t seed = 1; seed <= 24; seed++) {
        seed_generator(seed << 32);
        const char *algorithm = PICK("broadcast/pipelined", "reduce/pipelined", "allreduce/double-tree",
                                     "allreduce/hierarchical");
        const char *size = PICK("90", "1000", "200000");
        const char *beta = PICK("0.5", "20", "300");
        const char *model =
            PICK("flight=900", "ports=one", "gamma=4", "overhead=700", "switching=flow flight=50",
                 "links=[{\"dimension\":1,\"beta\":3000}]", "send_mode=standard eager_limit=2000 flight=99");
        char job[256];
        snprintf(job, sizeof job, "shape=2x3 algorithm=%s size=%s beta=%s %s verify=never", algorithm, size,
                 beta, model);
        if (!run_sweep("%s", job))
            continue; /* it needs buffered sends */
        double default_time = get_min_time();
        expect_close(simulate_time("%s segments=%s", job, cube_row_text(last.rows, "segments")),
                     default_time);
        run_first_row("%s segments=1..12,14..40:4,48..256:16,400,600", job);
        if (default_time > 1.05 * get_min_time())
            fail_msg("%s: %g by default, but %g is possible", job, default_time, get_min_time());
    }
}

TEST(an_algorithm_that_would_do_another_job_is_left_out)
{
    expect_text(run_first_row("dimension=3 algorithm=allgather work=500 over:algorithm"), "time", "3500");
    run_first_row("dimension=3 algorithm=allgather work=500");
    for (size_t i = 0; i < last.count; i++)
        expect_text(&last.rows[i], "work", "500");
    run_first_row("dimension=3 algorithm=allgather work=0,500 over:algorithm");
    assert_true(cube_row_number(&last.rows[0], "time") < 77);
    expect_text(&last.rows[1], "time", "3500");
    const cube_row *row =
        run_first_row("dimension=3 algorithm=allgather/ring,allgather/bruck work=500 over:algorithm");
    expect_text(row, "left_out", "total-exchange/bruck (takes no work)");
    run_first_row("dimension=4 algorithm=* window=4");
    for (size_t i = 0; i < last.count; i++)
        expect_text(&last.rows[i], "window", "4");
    run_first_row("dimension=2 algorithm=broadcast");
    size_t all = last.count;
    run_first_row("dimension=2 algorithm=broadcast segments=2");
    assert_int_equal(last.count, all);
}

/* Whether the first row of one sweep passes for that of another. */
static bool can_resume(const char *command, const char *before, const char *after)
{
    cube_row row = *run_first_row("dimension=2 %s %s", command, before);
    cube_sweep *first = last.sweep; /* kept, for the row's columns */
    row.cells = cube_row_copy(&row);
    last.sweep = nullptr;
    run_first_row("dimension=2 %s %s", command, after);
    bool known = cube_sweep_recognise(last.sweep, &row, &(size_t){0}, &last.error);
    free((void *)row.cells);
    cube_sweep_free(first);
    return known;
}

TEST(resume_distinguishes_sweeps_by_keys_of_unselected_candidates)
{
    static const char *const pairs[][2] = {
        {"algorithm=broadcast segments=2", "algorithm=broadcast segments=3"},
        {"algorithm=broadcast segments=1", "algorithm=broadcast"},
        {"algorithm=broadcast window=2", "algorithm=broadcast"},
        {"algorithm=allgather work=5", "algorithm=allgather"},
        {"algorithm=broadcast beta=3", "algorithm=broadcast"},
        {"algorithm=broadcast beta=1,2 mu=0 size=1", "algorithm=broadcast beta=1s,2s mu=0 size=1"},
    };
    for (size_t i = 0; i < CUBE_COUNT(pairs); i++) {
        assert_true(can_resume("over:algorithm", pairs[i][0], pairs[i][0]));
        assert_false(can_resume("over:algorithm", pairs[i][0], pairs[i][1]));
    }
    assert_true(can_resume("over:algorithm", "algorithm=broadcast size=1", "algorithm=broadcast size=1,2"));
    assert_true(can_resume("algorithm=broadcast/pipelined flight=9", "size=900", "size=900"));
    assert_false(can_resume("algorithm=broadcast/pipelined flight=9", "size=900 segments=2", "size=900"));
}

TEST(pruning_slow_candidates_changes_no_choice)
{
    const char *const models[] = {"", "switching=flow", "jitter=0.2 repeats=3", "failed_links=3 repeats=2"};
    for (size_t i = 0; i < CUBE_COUNT(models); i++) {
        const char *job =
            "topology=torus shape=8x4x4 size=640 algorithm=allreduce/partition,allreduce/halving-doubling,"
            "allreduce/swing,allreduce/torus-rings,allreduce/rotated";
        run_first_row("%s %s verify=never", job, models[i]);
        double fastest = get_min_time();
        const cube_row *row = run_first_row("%s %s over:algorithm", job, models[i]);
        expect_verified(row);
        expect_close(cube_row_number(row, "time"), fastest);
    }
}

RUN_TESTS(nullptr, CASE(the_default_segment_count_is_within_5_percent_of_the_best),
          CASE(an_algorithm_that_would_do_another_job_is_left_out),
          CASE(resume_distinguishes_sweeps_by_keys_of_unselected_candidates),
          CASE(pruning_slow_candidates_changes_no_choice))

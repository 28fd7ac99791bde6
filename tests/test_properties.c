/* What must hold for every algorithm, on random networks and with random model options. */
#include "random_point.h"

TEST(data_is_right_forms_agree_and_bounds_hold)
{
    size_t sound = 0;
    for (uint64_t seed = 1; seed <= 400; seed++) {
        draw_point(seed);
        char options[128];
        /* Work leaves only the algorithms that take it. */
        snprintf(options, sizeof options, "root=%u work=%u %s", draw_below(2), seed % 4 ? 0 : work,
                 seed % 7   ? ""
                 : seed % 2 ? "overhead=0.7"
                            : "setup=2 late=[{\"rank\":0,\"by\":1.5}]");
        if (!sweep_point("*", 1, options)) {
            if (!strstr(last.error.message, "is out of range") && !strstr(last.error.message, "is down"))
                expect_contains(last.error.message, "links names");
            continue;
        }
        for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
            if (!is_expected_failure(row)) {
                expect_verified(row);
                sound++;
            }
        }
    }
    assert_true(sound > 8000);
}

TEST(scaling_all_times_scales_the_result_and_threads_change_nothing)
{
    for (uint64_t seed = 1001; seed <= 1060; seed++) {
        draw_point(seed);
        if (!sweep_point("*", 1, ""))
            continue;
        char *alone = strdup(format_report(CUBE_CSV));
        double *times = calloc(last.count, sizeof *times);
        size_t count = last.count;
        for (size_t i = 0; i < count; i++)
            times[i] = cube_row_number(&last.rows[i], "time");
        sweep_point("*", 1, "jobs:4");
        assert_string_equal(format_report(CUBE_CSV), alone);
        free(alone);
        sweep_point("*", 8, "verify=never"); /* so checking changes nothing either */
        for (size_t i = 0; i < count && i < last.count; i++)
            if (!isnan(times[i]))
                expect_close(cube_row_number(&last.rows[i], "time"), 8 * times[i]);
        free(times);
    }
}

TEST(the_best_is_the_fastest_of_all_and_its_runner_up_the_second)
{
    for (uint64_t seed = 2001; seed <= 2200; seed++) {
        draw_point(seed);
        const char *collective = PICK("allreduce", "allgather", "alltoall", "reduce-scatter");
        if (!sweep_point(collective, 1, ""))
            continue;
        double first = INFINITY;
        double second = INFINITY;
        for (size_t i = 0; i < last.count; i++) {
            double time = cube_row_number(&last.rows[i], "time");
            second = isnan(time) ? second : fmin(second, fmax(first, time));
            first = fmin(first, time);
        }
        sweep_point(collective, 1, "over:algorithm");
        if (!isfinite(second) || first == 0)
            continue;
        /* On a network without a cube, best also tries radixes that the plain sweep did not. */
        if (strstr(cube_row_text(last.rows, "winner"), "radix") ||
            strstr(cube_row_text(last.rows, "runner_up"), "radix")) {
            assert_true(cube_row_number(last.rows, "time") <= first);
        } else {
            expect_close(cube_row_number(last.rows, "time"), first);
            expect_close(cube_row_number(last.rows, "margin"), second / first);
        }
    }
}

/* Keys that keep a workload short. */
static const char *get_workload_keys(const char *name)
{
    return strstr(name, "farm")            ? "tasks=20 grain=3"
           : strstr(name, "traffic")       ? "side=33 steps=2"
           : strstr(name, "tree-m")        ? "levels=5"
           : strstr(name, "dot-")          ? "length=50"
           : strstr(name, "exchange/ring") ? "work=7"
                                           : "";
}

TEST(the_switchings_are_equal_where_all_messages_go_to_neighbours)
{
    size_t compared = 0;
    size_t forms = 0;
    for (uint64_t seed = 5001; seed <= 13000; seed++) {
        draw_point(seed);
        const char *name = draw_algorithm()->name;
        /* These options do not go with all three, and synthesis may choose another schedule for each. */
        if (strstr(model, "ports") || strstr(model, "switching") || strstr(name, "synthesized"))
            continue;
        char options[192];
        snprintf(options, sizeof options, "switching=store-and-forward,cut-through,flow %s %s",
                 get_workload_keys(name),
                 PICK("", "", "", "overhead=0.3", "setup=2 late=[{\"rank\":1,\"by\":1.5}]"));
        if (!sweep_point(name, 1, options) || strcmp(cube_row_text(last.rows, "status"), "ok") != 0 ||
            cube_row_number(last.rows, "hops") != cube_row_number(last.rows, "messages"))
            continue;
        assert_int_equal(last.count, 3);
        for (size_t i = 1; i < last.count; i++) {
            expect_text(&last.rows[i], "time", cube_row_text(last.rows, "time"));
            expect_text(&last.rows[i], "predicted", cube_row_text(last.rows, "predicted"));
        }
        compared++;
        forms += *cube_row_text(last.rows, "predicted") != '\0';
    }
    assert_true(compared > 500 && forms > 40);
}

/* The total on the last line of the critical path's sum. */
static double parse_explained_time(void)
{
    const char *sum = "\n       = ";
    const char *line = export_sweep(CUBE_EXPLANATION);
    expect_contains(line, sum);
    for (const char *next = strstr(line, sum); next; next = strstr(line, sum))
        line = next + strlen(sum);
    return strtod(line, nullptr);
}

TEST(exports_replay_and_critical_paths_add_up)
{
    size_t replayed = 0;
    for (uint64_t seed = 3001; seed <= 4500; seed++) {
        draw_point(seed);
        const cube_algorithm *algorithm = draw_algorithm();
        const char *name = algorithm && !algorithm->read ? algorithm->name : "allreduce/rotated";
        if (!sweep_point(name, 1, get_workload_keys(name)) ||
            strcmp(cube_row_text(last.rows, "status"), "ok") != 0)
            continue;
        double time = cube_row_number(last.rows, "time");
        if (fabs(parse_explained_time() - time) > 1e-4) /* it may be rounded to 4 decimals */
            fail_msg("%s: the critical path adds up to %g, not %g", last.line, parse_explained_time(), time);
        write_file("replay.goal", export_sweep(CUBE_GOAL_TEXT));
        if (strstr(network, "window") || strstr(network, "radix") || strstr(network, "among") ||
            beta + flight == 0)
            continue; /* keys of the algorithm's; or ties among transfers that take no time */
        double again = simulate_time(
            "label=%s %s %s %s schedule=replay.goal beta=%ue-1 mu=%ue-1 flight=%ue-1", name,
            strstr(network, "topology") ? "" : "topology=hypercube", network, model, beta, mu, flight);
        /* Flows that share links for long can magnify a difference in the last digit. */
        if (strcmp(cube_row_text(last.rows, "switching"), "flow") != 0 ||
            cube_row_number(last.rows, "messages") < 500)
            expect_close(again, time);
        assert_true(fabs(again - time) <= 0.02 * time);
        replayed++;
    }
    assert_true(replayed > 400);
}

RUN_TESTS(nullptr, CASE(data_is_right_forms_agree_and_bounds_hold),
          CASE(scaling_all_times_scales_the_result_and_threads_change_nothing),
          CASE(the_best_is_the_fastest_of_all_and_its_runner_up_the_second),
          CASE(the_switchings_are_equal_where_all_messages_go_to_neighbours),
          CASE(exports_replay_and_critical_paths_add_up))

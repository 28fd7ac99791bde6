/* Whole runs whose rates are approximate, against those of flow_tolerance=0. */
#include "random_point.h"

static const char SLOW_POINT[] = "topology=switch nodes=40 algorithm=alltoall/direct size=5000 jitter=0.1";

static const char *const MEASURED_COLUMNS[] = {"time", "latency"};

/* Runs the arguments of the last sweep, whose row is approximate, with exact rates. */
static void expect_within_tolerance(double tolerance)
{
    char arguments[sizeof last.line];
    memcpy(arguments, last.line, sizeof arguments);
    double actual[CUBE_COUNT(MEASURED_COLUMNS)];
    for (size_t i = 0; i < CUBE_COUNT(actual); i++)
        actual[i] = cube_row_number(last.rows, MEASURED_COLUMNS[i]);
    const cube_row *exact = run_first_row("%s flow_tolerance=0", arguments);
    expect_text(exact, "approximate", "no");
    for (size_t i = 0; i < CUBE_COUNT(actual); i++) {
        double expected = cube_row_number(exact, MEASURED_COLUMNS[i]);
        if (fabs(actual[i] - expected) > tolerance * expected)
            fail_msg("%s: %s is %.9g, expected %.9g", arguments, MEASURED_COLUMNS[i], actual[i], expected);
    }
}

/* Returns 1 if the last sweep's row is approximate. */
static unsigned check_last_row()
{
    if (is_expected_failure(last.rows) || strcmp(cube_row_text(last.rows, "status"), "skipped") == 0)
        return 0;
    expect_text(last.rows, "status", "ok");
    if (strcmp(cube_row_text(last.rows, "approximate"), "yes") != 0)
        return 0;
    expect_within_tolerance(0.01);
    return 1;
}

TEST(patterns_on_random_points_are_within_the_tolerance)
{
    unsigned approximate_count = 0;
    for (uint64_t seed = 1; seed <= 24; seed++) {
        draw_point(seed);
        if (strstr(model, "ports=one") || strstr(model, "cut-through") || strstr(model, "valiant"))
            continue;
        /* The drawn networks are too small to need approximate rates. */
        snprintf(network, sizeof network, "topology=%s",
                 PICK("torus shape=5x9", "mesh shape=6x7", "fat-tree shape=6x6 uplinks=4",
                      "dragonfly shape=2x3x7"));
        mu += 1;
        if (!strstr(model, "switching"))
            snprintf(model + strlen(model), sizeof model - strlen(model), " switching=flow");
        size = 50 + size % 50;
        if (sweep_point("pattern/uniform", 1, PICK("load=0.9 count=200 jitter=0.3", "load=1 count=200")))
            approximate_count += check_last_row();
    }
    assert_in_range(approximate_count, 6, 24);
}

TEST(collectives_with_every_feature_are_within_the_tolerance)
{
    write_file("phases.json", "{\"phases\": [{\"algorithm\": \"alltoall/direct\"},"
                              "{\"algorithm\": \"allgather/bruck\", \"size\": 20, \"after\": []},"
                              "{\"algorithm\": \"broadcast/binomial\", \"times\": 3, \"after\": []}],"
                              "\"protocols\": [{\"name\": \"bulk\"},"
                              "{\"name\": \"eager\", \"latency\": 0.25, \"efficiency\": 0.5}]}");
    unsigned approximate_count = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        seed_generator(seed);
        const char *topology = PICK("topology=fat-tree shape=8x6 uplinks=4", "topology=fat-tree shape=4x4x3",
                                    "topology=torus shape=7x7", "topology=dragonfly shape=2x4x6",
                                    "topology=product shape=8x6 wiring=switch", "topology=mesh shape=6x7");
        const char *workload = PICK("algorithm=alltoall/direct", "phases.json");
        const char *routing = PICK("fixed", "hash", "spread");
        const char *software =
            PICK("", "overhead=150", "send_mode=synchronous flight=40", "late={\"rank\":1,\"by\":9000}");
        const char *noise =
            PICK("jitter=0.05", "jitter=0.5", "jitter=0.1 failed_links=1", "jitter=0.1 placement=random");
        run_first_row("%s %s routing=%s %s %s switching=flow size=5000 seed=%u", workload, topology, routing,
                      software, noise, (unsigned)seed);
        approximate_count += check_last_row();
    }
    assert_in_range(approximate_count, 9, 12);
}

TEST(the_lower_bound_holds_at_any_tolerance)
{
    const cube_row *rows =
        run_first_row("topology=switch nodes=96 algorithm=alltoall/direct size=5000 beta=0 "
                      "overhead=7 late={\"rank\":1,\"by\":3} flow_tolerance=0.001,0.01,0.1,1");
    for (size_t i = 0; i < last.count; i++) {
        expect_verified(&rows[i]);
        expect_text(&rows[i], "approximate", "yes");
    }
}

/* Many unequal flows select time steps. Then only a few long flows remain, beside a series of short ones that
 * each end a step, so the flows return to the exact solver. */
TEST(flows_keep_their_progress_when_they_change_solvers)
{
    constexpr unsigned NODE_COUNT = 64;
    static char table[1 << 17];
    size_t length = (size_t)snprintf(table, sizeof table, "from,to,size,start\n");
    seed_generator(1);
    for (unsigned i = 0; i < 3600; i++) {
        unsigned from = draw_below(NODE_COUNT);
        unsigned to = (from + 1 + draw_below(NODE_COUNT - 1)) % NODE_COUNT;
        unsigned packets = i < 3000 ? 1000 + draw_below(1000) : i < 3300 ? 100000 + draw_below(100000) : 10;
        length += (size_t)snprintf(table + length, sizeof table - length, "%u,%u,%u,%u\n", from, to, packets,
                                   i < 3300 ? 0 : 200000 + 1000 * (i - 3300));
    }
    write_file("flows.csv", table);
    expect_text(run_first_row("topology=switch nodes=%u algorithm=pattern/file flows=flows.csv", NODE_COUNT),
                "approximate", "yes");
    expect_within_tolerance(0.01);
}

TEST(an_approximate_run_repeats_byte_for_byte)
{
    run_first_row("%s seed=1,2 jobs:1", SLOW_POINT);
    char *first = strdup(format_report(CUBE_CSV));
    expect_text(run_first_row("%s seed=1,2 jobs:2", SLOW_POINT), "approximate", "yes");
    assert_string_equal(format_report(CUBE_CSV), first);
    free(first);
}

TEST(only_an_approximate_row_says_so_in_the_table)
{
    run_first_row("%s", SLOW_POINT);
    expect_contains(format_report(CUBE_TABLE), "ok, approximate");
    expect_text(run_first_row("topology=switch nodes=8 algorithm=alltoall/direct jitter=0.1"), "approximate",
                "no");
    assert_null(strstr(format_report(CUBE_TABLE), "approximate"));
    run_first_row("dimension=2 algorithm=alltoall/direct switching=cut-through");
    assert_null(strstr(format_report(CUBE_CSV), "approximate"));
    run_first_row("dimension=2 algorithm=alltoall/direct switching=cut-through,flow");
    expect_text(&last.rows[1], "approximate", "no");
}

TEST(the_critical_path_of_an_approximate_run_adds_up)
{
    double time = simulate_time("%s", SLOW_POINT);
    const char *explanation = export_sweep(CUBE_EXPLANATION);
    expect_contains(explanation, "approximate");
    expect_contains(explanation, "sharing");
    const char *total = strstr(strstr(explanation, "\n       = ") + 1, "\n       = ");
    assert_in_range(llrint(strtod(strchr(total, '=') + 1, nullptr)), llrint(time) - 1, llrint(time) + 1);
}

/* The flows of the slow link finish beyond the range of a clock that is fitted to the others. */
TEST(an_approximate_run_is_repeated_on_a_coarser_clock)
{
    const char *point = "topology=switch nodes=64 algorithm=alltoall/direct size=5000 overhead=1 "
                        "links=[{\"between\":[3,64],\"mu\":1e9}]";
    expect_text(run_first_row("%s", point), "approximate", "yes");
    expect_within_tolerance(0.01);
}

RUN_TESTS(nullptr, CASE(patterns_on_random_points_are_within_the_tolerance),
          CASE(collectives_with_every_feature_are_within_the_tolerance),
          CASE(the_lower_bound_holds_at_any_tolerance),
          CASE(flows_keep_their_progress_when_they_change_solvers),
          CASE(an_approximate_run_repeats_byte_for_byte), CASE(only_an_approximate_row_says_so_in_the_table),
          CASE(the_critical_path_of_an_approximate_run_adds_up),
          CASE(an_approximate_run_is_repeated_on_a_coarser_clock))

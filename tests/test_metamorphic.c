/* Features compose: two ways of asking for one run give one time, whatever other features are in use. */
#include "random_point.h"

static const char PROTOCOLS[] =
    "protocols=[{\"name\":\"bulk\"},{\"name\":\"eager\",\"setup\":0.5,\"latency\":0.25,"
    "\"efficiency\":0.5}]";

/* The features above the engine, drawn beside those of draw_point. */
static struct {
    const char *collective;
    char software[512]; /* protocols, overheads, repeats */
    char library[256];
    char grouping[64];    /* as arguments, */
    char layout[64];      /* of which this part stays outside a phase, */
    char phase_keys[128]; /* and this goes into it */
} drawn;

static void draw_grouping(void)
{
    *drawn.grouping = *drawn.layout = *drawn.phase_keys = '\0';
    if (strstr(network, "window") || !sweep_point("barrier/dissemination", 1, "") || draw_below(2))
        return;
    double ranks = cube_row_number(last.rows, "ranks");
    unsigned rank_count = (unsigned)(isnan(ranks) ? cube_row_number(last.rows, "nodes") : ranks);
    unsigned side = 1 + draw_below(rank_count);
    while (rank_count % side)
        side--;
    const char *along = PICK("inner", "outer", "inner+outer", "");
    if (!*along) {
        snprintf(drawn.grouping, sizeof drawn.grouping, "window=%u", side);
        snprintf(drawn.phase_keys, sizeof drawn.phase_keys, ",\"window\":%u", side);
        return;
    }
    snprintf(drawn.layout, sizeof drawn.layout, "layout=inner:%u+outer:%u", side, rank_count / side);
    snprintf(drawn.grouping, sizeof drawn.grouping, "layout=inner:%u+outer:%u along=%s", side,
             rank_count / side, along);
    snprintf(drawn.phase_keys, sizeof drawn.phase_keys, ",\"along\":\"%s\"", along);
}

static void remove_argument(char *arguments, const char *key)
{
    char *start = strstr(arguments, key);
    if (start)
        memset(start, ' ', strcspn(start, " "));
}

static void draw_features(uint64_t seed)
{
    draw_point(seed);
    /* Only some algorithms take these. */
    remove_argument(network, "among=");
    remove_argument(network, "radix=");
    size = CUBE_MIN(size, 360);
    draw_grouping();
    drawn.collective = PICK("allreduce", "allreduce", "allgather", "alltoall", "reduce-scatter", "broadcast",
                            "reduce", "scatter");
    snprintf(drawn.software, sizeof drawn.software, "%s %s %s", draw_below(2) ? PROTOCOLS : "",
             PICK("", "", "overhead=0.7", "setup=2", "late=[{\"rank\":0,\"by\":1.5}]"),
             PICK("", "", "", "repeats=3", "jitter=0.1"));
    snprintf(drawn.library, sizeof drawn.library, "library=%s,alltoall/direct,*/spanning-tree",
             PICK("*/rail-rings,*/rail-trees,*/rail-chains", "*/ring,*/double-tree,*/binomial",
                  "*/partition,*/ring,*/pipelined,*/bruck"));
}

/* An algorithm of the drawn collective. Synthesis is left to the other tests, as it is slow. */
static const char *draw_algorithm_name(void)
{
    for (;;) {
        const cube_algorithm *algorithm = draw_algorithm();
        if (cube_algorithm_matches(algorithm, drawn.collective) && !strstr(algorithm->name, "synthesized"))
            return algorithm->name;
    }
}

/* The time of the drawn point with these arguments; NaN if it cannot run. A run that ends must be sound. */
CUBE_PRINTF(1, 2) static double find_time(const char *format, ...)
{
    char arguments[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(arguments, sizeof arguments, format, values);
    va_end(values);
    if (!run_sweep("%s %s beta=%ue-1 mu=%ue-1 flight=%ue-1 gamma=%ue-1 size=%u %s %s", network, model, beta,
                   mu, flight, gamma_cost, size, drawn.software, arguments))
        return NAN;
    assert_int_equal(last.count, 1);
    bool is_blocking =
        strstr(arguments, "blocking") && strcmp(cube_row_text(last.rows, "status"), "deadlock") == 0;
    if (is_expected_failure(last.rows) || is_blocking ||
        strcmp(cube_row_text(last.rows, "status"), "skipped") == 0)
        return NAN;
    expect_text(last.rows, "status", "ok");
    expect_text(last.rows, "verified", "yes");
    return cube_row_number(last.rows, "time");
}

/* Returns whether they are times. */
static bool expect_same_outcome(double actual, double expected)
{
    if (isnan(actual) != isnan(expected))
        fail_msg("%s: the time is %g, not %g %s", last.line, actual, expected, last.error.message);
    if (!isnan(expected))
        expect_close(actual, expected);
    return !isnan(expected);
}

static void expect_enough(size_t compared_count, size_t min_count)
{
    assert_in_range(compared_count, min_count, SIZE_MAX);
}

TEST(one_phase_equals_the_plain_run)
{
    size_t compared_count = 0;
    for (uint64_t seed = 1; seed <= 600; seed++) {
        draw_features(seed);
        bool is_bare = draw_below(2);
        const char *algorithm = is_bare ? drawn.collective : draw_algorithm_name();
        const char *library = is_bare || draw_below(2) ? drawn.library : "";
        double plain = find_time("algorithm=%s %s %s", algorithm, library, drawn.grouping);
        compared_count += expect_same_outcome(find_time("phases=[{\"algorithm\":\"%s\"%s}] %s %s", algorithm,
                                                        drawn.phase_keys, library, drawn.layout),
                                              plain);
    }
    expect_enough(compared_count, 350);
}

/* Unlike a lone phase, this runs in lanes of its own. Noise is drawn in the order of events, and only a lone
 * phase makes its choices for late ranks, so neither is compared. */
TEST(work_before_a_phase_only_delays_it)
{
    size_t compared_count = 0;
    for (uint64_t seed = 1001; seed <= 1600; seed++) {
        draw_features(seed);
        remove_argument(drawn.software, "jitter=");
        remove_argument(drawn.software, "late=");
        if (beta + flight == 0 || strstr(model, "valiant")) /* ties and draws follow the order of posting */
            continue;
        const char *algorithm = draw_below(2) ? drawn.collective : draw_algorithm_name();
        double plain = find_time("algorithm=%s %s %s", algorithm, drawn.library, drawn.grouping);
        compared_count +=
            expect_same_outcome(find_time("phases=[{\"work\":7},{\"algorithm\":\"%s\"%s}] %s %s", algorithm,
                                          drawn.phase_keys, drawn.library, drawn.layout),
                                plain + 7);
    }
    expect_enough(compared_count, 250);
}

TEST(overlapping_phases_are_checked_and_take_at_least_the_bound_of_each)
{
    size_t compared_count = 0;
    for (uint64_t seed = 2001; seed <= 2300; seed++) {
        draw_features(seed);
        remove_argument(drawn.software, "jitter=");
        if (isnan(find_time("algorithm=%s %s %s", drawn.collective, drawn.library, drawn.grouping)))
            continue;
        double bound = cube_row_number(last.rows, "lower_bound");
        double time =
            find_time("phases=[{\"algorithm\":\"%s\",\"times\":2%s},{\"algorithm\":\"allreduce\",\"size\":1,"
                      "\"after\":[]},{\"work\":3}] %s %s",
                      drawn.collective, drawn.phase_keys, drawn.library, drawn.layout);
        if (time < bound * (1 - 1e-9))
            fail_msg("%s: the time %g is below the first phase's bound, %g", last.line, time, bound);
        compared_count += isnan(time) ? 0 : 1;
    }
    expect_enough(compared_count, 150);
}

TEST(a_library_of_one_algorithm_equals_that_algorithm)
{
    size_t compared_count = 0;
    for (uint64_t seed = 3001; seed <= 3600; seed++) {
        draw_features(seed);
        const char *algorithm = draw_algorithm_name();
        double named = find_time("algorithm=%s %s %s", algorithm, drawn.library, drawn.grouping);
        compared_count += expect_same_outcome(
            find_time("algorithm=%s library=%s %s", drawn.collective, algorithm, drawn.grouping), named);
    }
    expect_enough(compared_count, 300);
}

TEST(a_library_takes_the_minimum_time_of_its_algorithms_and_protocols)
{
    size_t compared_count = 0;
    for (uint64_t seed = 4001; seed <= 4300; seed++) {
        draw_features(seed);
        const char *first = draw_algorithm_name();
        const char *second = draw_algorithm_name();
        if (strstr(model, "ready") || strstr(first, "blocking") || strstr(second, "blocking"))
            continue; /* a candidate that fails ends the choice */
        double min_time = NAN;
        for (unsigned i = 0; i < 4; i++) {
            const char *protocol = !strstr(drawn.software, "protocols") ? ""
                                   : i % 2                              ? "protocol=bulk"
                                                                        : "protocol=eager";
            min_time = fmin(min_time, find_time("algorithm=%s library=%s %s %s", i / 2 ? first : second,
                                                first, protocol, drawn.grouping));
        }
        compared_count += expect_same_outcome(
            find_time("algorithm=%s library=%s,%s %s", drawn.collective, first, second, drawn.grouping),
            min_time);
    }
    expect_enough(compared_count, 120);
}

TEST(a_side_of_1_changes_nothing)
{
    size_t compared_count = 0;
    for (uint64_t seed = 5001; seed <= 5600; seed++) {
        draw_features(seed);
        unsigned a = 2 + draw_below(3);
        unsigned b = 2 + draw_below(3);
        const char *topology = PICK("hypercube", "torus", "mesh", "product");
        const char *grouping = PICK("", "", "window=%u", "layout=inner:%u+outer:%u along=outer");
        /* Link rules, failures and drawn routes refer to dimensions and to the numbers of switches. */
        snprintf(model, sizeof model, "%s",
                 PICK("", "switching=flow", "switching=cut-through", "down=1", "send_mode=synchronous"));
        snprintf(drawn.grouping, sizeof drawn.grouping, grouping, a, b);
        const char *algorithm = draw_below(2) ? drawn.collective : draw_algorithm_name();
        snprintf(network, sizeof network, "topology=%s shape=%ux%u", topology, a, b);
        double expected = find_time("algorithm=%s %s %s", algorithm, drawn.library, drawn.grouping);
        snprintf(network, sizeof network,
                 PICK("topology=%s shape=1x%ux%u", "topology=%s shape=%ux1x%u", "topology=%s shape=%ux%ux1"),
                 topology, a, b);
        compared_count += expect_same_outcome(
            find_time("algorithm=%s %s %s", algorithm, drawn.library, drawn.grouping), expected);
    }
    expect_enough(compared_count, 400);
}

TEST(a_group_of_all_ranks_equals_no_group)
{
    size_t compared_count = 0;
    for (uint64_t seed = 6001; seed <= 6600; seed++) {
        draw_features(seed);
        remove_argument(network, "window=");
        const char *algorithm = draw_below(2) ? drawn.collective : draw_algorithm_name();
        double expected = find_time("algorithm=%s %s", algorithm, drawn.library);
        if (isnan(expected))
            continue;
        double ranks = cube_row_number(last.rows, "ranks");
        unsigned rank_count = (unsigned)(isnan(ranks) ? cube_row_number(last.rows, "nodes") : ranks);
        char grouping[64];
        snprintf(grouping, sizeof grouping,
                 PICK("window=%u", "layout=all:%u along=all", "layout=one:1+all:%u along=one+all"),
                 rank_count);
        double actual = find_time("algorithm=%s %s %s", algorithm, drawn.library, grouping);
        /* A layout gives a cube to ranks that have none, so a library may then have a faster algorithm. */
        if (strstr(grouping, "layout") && algorithm == drawn.collective && actual < expected)
            continue;
        compared_count += expect_same_outcome(actual, expected);
    }
    expect_enough(compared_count, 350);
}

TEST(best_equals_the_minimum_of_run)
{
    size_t compared_count = 0;
    for (uint64_t seed = 7001; seed <= 7200; seed++) {
        draw_features(seed);
        char arguments[1024];
        snprintf(arguments, sizeof arguments, "%s %s %s", drawn.software, drawn.library, drawn.grouping);
        /* An algorithm in each of the forms that a point may have, over sizes and seeds too. */
        char algorithms[128];
        snprintf(algorithms, sizeof algorithms, "%s,%s", drawn.collective, draw_algorithm_name());
        if (!sweep_point(algorithms, 1, arguments))
            continue;
        double min_time = NAN;
        for (size_t i = 0; i < last.count; i++)
            min_time = fmin(min_time, cube_row_number(&last.rows[i], "time"));
        snprintf(arguments + strlen(arguments), sizeof arguments - strlen(arguments), " over:algorithm");
        assert_true(sweep_point(algorithms, 1, arguments));
        assert_int_equal(last.count, 1);
        if (!strstr(cube_row_text(last.rows, "winner"),
                    "radix")) /* best also tries radixes, where ranks lack a cube */
            compared_count += expect_same_outcome(cube_row_number(last.rows, "time"), min_time);
    }
    expect_enough(compared_count, 100);
}

RUN_TESTS(nullptr, CASE(one_phase_equals_the_plain_run), CASE(work_before_a_phase_only_delays_it),
          CASE(overlapping_phases_are_checked_and_take_at_least_the_bound_of_each),
          CASE(a_library_of_one_algorithm_equals_that_algorithm),
          CASE(a_library_takes_the_minimum_time_of_its_algorithms_and_protocols),
          CASE(a_side_of_1_changes_nothing), CASE(a_group_of_all_ranks_equals_no_group),
          CASE(best_equals_the_minimum_of_run))

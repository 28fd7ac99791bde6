/* Every registered algorithm against the checker and its closed form, and the forms against
 * the literature's. */
#include "support.h"

static unsigned compute_power(unsigned base, unsigned exponent)
{
    return exponent ? base * compute_power(base, exponent - 1) : 1;
}

static bool takes_key(const cube_algorithm *algorithm, const char *name)
{
    const cube_key *key = nullptr;
    for (size_t i = 0; (key = cube_algorithm_key_at(registry, algorithm, i)); i++)
        if (strcmp(key->name, name) == 0)
            return true;
    return false;
}

static size_t expect_all_verified(void)
{
    size_t forms = 0;
    for (size_t i = 0; i < last.count; i++) {
        expect_verified(&last.rows[i]);
        forms += *cube_row_text(&last.rows[i], "agrees") != '\0';
    }
    return forms;
}

TEST(every_algorithm_is_right_and_meets_its_form_somewhere)
{
    const char *const networks[] = {
        "base=2,3,4,5 dimension=1,2",
        "base=2,3 dimension=3",
        "dimension=4",
        "shape=2x3x4,5x1x2,3x2x2x2",
        "nodes=1",
        "topology=complete nodes=2,3,6,7,8 ports=one",
        "topology=tree arity=2,3 depth=1,2 among=leaves",
        "topology=ring nodes=2,5,6 send_mode=synchronous",
    };
    const cube_algorithm *algorithm = nullptr;
    for (size_t a = 0; (algorithm = cube_algorithm_at(registry, a)); a++) {
        if (!takes_key(algorithm, "values") && !strstr(algorithm->name, "barrier"))
            continue; /* workloads have their own tests */
        size_t forms = 0;
        size_t rows = 0;
        for (size_t n = 0; n < CUBE_COUNT(networks) && !algorithm->read; n++) {
            bool ran = run_sweep("%s algorithm=%s size=0,1,7,5760 beta=0,7 mu=3 %s", networks[n],
                                 algorithm->name, takes_key(algorithm, "root") ? "root=0,1,5" : "");
            for (size_t i = 0; ran && i < last.count; i++) {
                const char *status = cube_row_text(&last.rows[i], "status");
                if (strcmp(status, "skipped") == 0 ||
                    (strcmp(status, "deadlock") == 0 && strstr(algorithm->name, "blocking")))
                    continue;
                expect_verified(&last.rows[i]);
                forms += *cube_row_text(&last.rows[i], "agrees") != '\0';
                rows++;
            }
        }
        if (!algorithm->read && (rows < 20 || !forms != !algorithm->predict))
            fail_msg("%s ran %zu times, and had a form %zu times", algorithm->name, rows, forms);
    }
}

TEST(the_papers_table_holds_for_every_base_and_root)
{
    const double beta = 13;
    const double mu = 2;
    for (unsigned b = 2; b <= 6; b++) {
        for (unsigned n = 1; n <= (b < 4 ? 4U : 2U); n++) {
            for (unsigned m = 1; m <= 50; m += 49) {
                double k = compute_power(b, n);
                double g = (k - 1) / (b - 1);
                const struct {
                    const char *algorithms;
                    bool rooted;
                    double time;
                } rows[] = {
                    {"send/routed,broadcast/simultaneous,broadcast/recursive,multicast/common-dimension",
                     true, n * (beta + m * mu)},
                    {"scatter/simultaneous,gather/simultaneous", true, n * beta + k / b * m * mu},
                    {"scatter/recursive,gather/recursive", true, n * beta + g * m * mu},
                    {"total-exchange/partition", false, n * beta + g * m * mu},
                    {"transposition/partition", false, n * (beta + k / b * m * mu)},
                    {"transposition/recursive", false, g * beta + (k - compute_power(b - 1, n)) * m * mu},
                    {"total-exchange/ring", false, (k - 1) * (beta + m * mu)},
                };
                for (size_t r = 0; r < CUBE_COUNT(rows); r++) {
                    char roots[32] = "";
                    snprintf(roots, rows[r].rooted ? sizeof roots : 1, "root=0..%u", compute_power(b, n) - 1);
                    run_first_row("base=%u dimension=%u size=%u beta=13 mu=2 algorithm=%s %s", b, n, m,
                                  rows[r].algorithms, roots);
                    assert_int_equal(expect_all_verified(), last.count);
                    for (size_t i = 0; i < last.count; i++)
                        expect_close(cube_row_number(&last.rows[i], "time"), rows[r].time);
                }
            }
        }
    }
}

TEST(rotated_and_pipelined_algorithms_use_every_link)
{
    /* Base 3 in 2 dimensions: k = 9, D = 4. */
    expect_close(simulate_time("base=3 dimension=2 size=6 algorithm=total-exchange/rotated"),
                 2 * 10 + 8.0 / 4 * 6);
    expect_close(simulate_time("base=3 dimension=2 size=6 algorithm=scatter/rotated root=5"),
                 2 * 10 + 8.0 / 4 * 6);
    expect_close(simulate_time("base=3 dimension=2 size=6 algorithm=transposition/rotated"), 2 * 10 + 3 * 6);
    expect_close(simulate_time("base=3 dimension=2 size=36 algorithm=allreduce/rotated"),
                 4 * 10 + 2 * 8.0 / 36 * 36);
    expect_close(simulate_time("base=3 dimension=2 size=120 segments=5 algorithm=reduce/pipelined"),
                 (5 + 2) * (10 + 120.0 / 20));
    /* Of the four paths between opposite corners, two take 2 hops and two take 3. */
    expect_close(simulate_time("base=3 dimension=2 size=400 algorithm=send/parallel-paths"), 3 * (10 + 100));
    expect_text(last.rows, "hops", "10");
    /* (s + 2)(10 + 720/4s) is least at s = 6. */
    expect_text(run_first_row("base=3 dimension=2 size=720 algorithm=broadcast/pipelined"), "segments", "6");
}

TEST(multicast_takes_the_most_shared_digit_first)
{
    /* 011, 110 and 111: bit 1 serves all three; then 011 and 111 share bit 0, and 110 goes alone. */
    const cube_row *row =
        run_first_row("dimension=3 algorithm=multicast/common-dimension destinations=3,6,7");
    expect_text(row, "hops", "4");
    expect_text(row, "time", "33");
}

TEST(every_window_and_shift_distance_moves_the_values)
{
    for (unsigned b = 2; b <= 5; b++) {
        unsigned n = b == 2 ? 4 : b == 3 ? 3 : 2;
        unsigned k = compute_power(b, n);
        char values[512] = "";
        for (unsigned r = 0; r < k; r++)
            snprintf(values + strlen(values), 16, "%u,", r);
        for (unsigned w = 1; w <= k; w *= b) {
            run_first_row("base=%u dimension=%u window=%u values=%s algorithm=*", b, n, w, values);
            expect_all_verified();
            for (int distance = -(int)w; distance <= (int)w; distance++) {
                char expected[512] = "";
                for (unsigned r = 0; r < k; r++)
                    snprintf(expected + strlen(expected), 16, "%s%u", r ? " " : "",
                             r / w * w + (unsigned)((int)(r + 2 * w) - distance) % w);
                run_first_row("base=%u dimension=%u window=%u values=%s distance=%d algorithm=shift", b, n, w,
                              values, distance);
                expect_all_verified();
                expect_text(last.rows, "agrees", "yes");
                for (size_t i = 0; i < last.count; i++)
                    expect_text(&last.rows[i], "result", expected);
            }
        }
    }
}

TEST(values_are_combined_by_the_op)
{
    const char *line = "dimension=3 values=2,4,3,1,5,2,8,1";
    expect_text(run_first_row("%s algorithm=scan", line), "result", "2 6 9 10 15 17 25 26");
    expect_text(run_first_row("%s algorithm=scan op=max", line), "result", "2 4 4 4 5 5 8 8");
    expect_text(run_first_row("%s algorithm=data-sum/recursive window=4 root=1 op=product", line), "result",
                "- 24 - - - 80 - -");
    expect_text(run_first_row("%s algorithm=all-sum/ring window=2 op=min", line), "result",
                "2 2 1 1 2 2 1 1");
    expect_text(run_first_row("dimension=1 values=-3,0 algorithm=allgather/partition"), "result",
                "-3,0 -3,0");
    expect_text(
        run_first_row(
            "topology=tree depth=1 values=9,-2,-5 op=max among=leaves algorithm=reduce/spanning-tree"),
        "result", "-2 - -");
    const cube_row *row =
        run_first_row("dimension=1 values=9223372036854775807,1 algorithm=allreduce/partition");
    expect_text(row, "status", "error");
    expect_contains(cube_row_text(row, "note"), "overflow");
    expect_close(simulate_time("base=3 dimension=2 size=5 gamma=2 algorithm=reduce/recursive"),
                 2 * (10 + 5 + 2 * 5 * 2));
}

TEST(the_ring_shows_the_send_modes)
{
    const char *ring = "topology=ring nodes=5 algorithm=total-exchange/ring";
    expect_close(simulate_time("%s work=4", ring), 4 * (11 + 4));
    expect_close(simulate_time("%s-overlap work=40", ring), 4 * 40);
    expect_close(simulate_time("%s-parity send_mode=synchronous", ring), 2 * 5 * 11);
    expect_close(simulate_time("%s-blocking send_mode=standard eager_limit=1", ring), 4 * 11);
    expect_text(run_first_row("%s-blocking send_mode=standard eager_limit=0", ring), "status", "deadlock");
    expect_contains(cube_row_text(last.rows, "note"), "0 waits for 1 to receive, 1 waits for 2 to receive");
    assert_true(cube_row_failed(last.rows));
    assert_false(cube_row_failed(run_first_row("%s-blocking send_mode=synchronous expect=deadlock", ring)));
    assert_true(cube_row_failed(run_first_row("%s-blocking expect=deadlock", ring)));
    expect_contains(cube_row_text(run_first_row("%s-blocking send_mode=ready", ring), "note"),
                    "rank 0 makes a ready send to rank 1 at time 0");
    expect_refusal("needs buffered sends",
                   "dimension=2 algorithm=transposition/recursive send_mode=synchronous");
}

TEST(rings_take_one_hop_on_any_cube_or_torus)
{
    run_first_row("topology=hypercube,torus shape=3x3,2x2x2,5x3x2,1x4x3,3x5,2x7x1 "
                  "algorithm=total-exchange/ring,allreduce/ring");
    for (size_t i = 0; i < last.count; i++)
        expect_text(&last.rows[i], "hops", cube_row_text(&last.rows[i], "messages"));
}

/* With one message on each link, a ring takes a round for each hop of its cycle, less one. */
static void expect_uncontended_ring(const char *network, unsigned node_count)
{
    double time = simulate_time("%s algorithm=allgather/ring beta=0 size=1", network);
    if (time > node_count)
        fail_msg("%s: the time is %g, expected at most %u", last.line, time, node_count);
}

TEST(a_ring_keeps_its_neighbour_order_around_nodes_without_ranks)
{
    const char *const networks[] = {"dimension=6", "base=4 dimension=3", "topology=torus shape=8x8",
                                    "topology=torus shape=4x4x4", "topology=mesh shape=8x8"};
    for (size_t n = 0; n < CUBE_COUNT(networks); n++) {
        char line[128];
        for (unsigned node = 0; node < 64; node++) {
            snprintf(line, sizeof line, "%s down=%u", networks[n], node);
            expect_uncontended_ring(line, 66);
        }
        for (unsigned ranks = 18; ranks < 64; ranks += 5) {
            snprintf(line, sizeof line, "%s ranks=%u", networks[n], ranks);
            expect_uncontended_ring(line, ranks + 2);
        }
        snprintf(line, sizeof line, "%s failed_nodes=3 seed=2", networks[n]);
        expect_uncontended_ring(line, 66);
    }
    expect_close(
        simulate_time("topology=mesh shape=4x6 layout=x:4+y:3+z:2 along=x+y algorithm=allgather/ring"),
        11 * 11);
}

TEST(a_given_placement_decides_the_order_of_a_ring)
{
    /* The cycles have 3 + 2 + 3 + 2 and 2 + 1 + 2 + 1 hops, and there are 3 rounds. */
    expect_text(run_first_row("dimension=3 ranks=4 placement=0,7,1,6 algorithm=allgather/ring"), "hops",
                "30");
    expect_text(run_first_row("dimension=3 ranks=4 placement=0,3,1,2 algorithm=allgather/ring"), "hops",
                "18");
}

#define SERVERS                                                                                              \
    "topology=product wiring=switch switching=flow beta=0 mu=0.01 links=[{\"dimension\":1,\"mu\":1}] "
#define RAIL_ALGORITHMS "algorithm=*/rail-rings,allreduce/rail-trees,*/rail-chains"

TEST(one_missing_gpu_costs_one_rail)
{
    const char *const algorithms[] = {"allreduce/rail-rings", "allreduce/rail-trees segments=16",
                                      "broadcast/rail-chains segments=64 root=9"};
    for (size_t i = 0; i < CUBE_COUNT(algorithms); i++) {
        double intact = simulate_time(SERVERS "shape=8x5 size=1e6 algorithm=%s", algorithms[i]);
        for (unsigned node = 1; node < 40; node += 6) {
            double ratio =
                simulate_time(SERVERS "shape=8x5 size=1e6 algorithm=%s down=%u", algorithms[i], node) /
                intact;
            if (ratio > 1.05 * 8 / 7)
                fail_msg("%s: %g times the intact time, expected about 8/7", last.line, ratio);
        }
    }
}

TEST(rail_algorithms_ignore_the_numbering_of_ranks)
{
    const char *const algorithms[] = {"allreduce/rail-rings", "allreduce/rail-trees segments=4",
                                      "reduce/rail-chains segments=4 root=@12"};
    for (size_t i = 0; i < CUBE_COUNT(algorithms); i++) {
        double expected = simulate_time(SERVERS "shape=4x5 size=6400 algorithm=%s", algorithms[i]);
        expect_close(
            simulate_time(SERVERS "shape=4x5 size=6400 algorithm=%s placement=random", algorithms[i]),
            expected);
    }
}

static void check_lower_bound(void *context, const cube_job *job, const cube_plan *)
{
    const cube_row *row = context;
    const cube_algorithm *algorithm = nullptr;
    for (size_t i = 0; (algorithm = cube_algorithm_at(registry, i)); i++) {
        if (strcmp(algorithm->name, cube_row_text(row, "algorithm")) != 0)
            continue;
        double bound = algorithm->at_least(job);
        if (bound > cube_row_number(row, "time") * (1 + 1e-9))
            fail_msg("%s: at_least of %s is %g, but the time is %s", last.line, algorithm->name, bound,
                     cube_row_text(row, "time"));
    }
}

TEST(rail_algorithms_are_correct_and_bounded_on_any_servers)
{
    seed_generator(7);
    for (int i = 0; i < 150; i++) {
        const char *servers =
            PICK("shape=4x5 down=1,6,7,16", "shape=4x4 down=0,1,6,7", "shape=3x5 ranks=13",
                 "shape=2x7 down=2", "shape=4x3 down=1,2,3,9", "shape=5x4 failed_nodes=2 repeats=3",
                 "shape=4x4 placement=random repeats=3", "shape=4x4 ranks=9 placement=random repeats=3",
                 "shape=4x4 radix=2", "shape=6x2 ranks=5", "shape=4x5 down=5,6 layout=a:2+b:9 along=b",
                 "shape=3x3x2", "shape=4x6");
        const char *switching = PICK("flow", "store-and-forward", "cut-through");
        const char *routing = PICK("fixed", "hash", "spread");
        const char *costs = PICK("beta=3", "beta=0 flight=7", "beta=1 overhead=9");
        run_first_row(
            "topology=product wiring=switch links=[{\"dimension\":1,\"mu\":8}] %s switching=%s routing=%s %s "
            "size=%s "
            "root=%u segments=%u " RAIL_ALGORITHMS ",allreduce/double-tree",
            servers, switching, strcmp(switching, "flow") ? "fixed" : routing, costs, PICK("1", "7", "5000"),
            draw_below(5), 1 + draw_below(9));
        for (size_t row = 0; row < last.count; row++) {
            const char *note = cube_row_text(&last.rows[row], "note");
            if (strstr(note, "several servers") || strstr(note, "node is down"))
                continue;
            expect_verified(&last.rows[row]);
            assert_true(cube_sweep_plan(last.sweep, row, check_lower_bound, &last.rows[row], &last.error));
        }
    }
    run_first_row("topology=tree arity=3 depth=2 size=50 root=7 " RAIL_ALGORITHMS);
    assert_int_equal(last.count, 6);
    expect_all_verified();
}

RUN_TESTS(nullptr, CASE(a_ring_keeps_its_neighbour_order_around_nodes_without_ranks),
          CASE(a_given_placement_decides_the_order_of_a_ring), CASE(one_missing_gpu_costs_one_rail),
          CASE(rail_algorithms_ignore_the_numbering_of_ranks),
          CASE(rail_algorithms_are_correct_and_bounded_on_any_servers),
          CASE(every_algorithm_is_right_and_meets_its_form_somewhere),
          CASE(the_papers_table_holds_for_every_base_and_root),
          CASE(rotated_and_pipelined_algorithms_use_every_link),
          CASE(multicast_takes_the_most_shared_digit_first),
          CASE(every_window_and_shift_distance_moves_the_values), CASE(values_are_combined_by_the_op),
          CASE(the_ring_shows_the_send_modes), CASE(rings_take_one_hop_on_any_cube_or_torus))

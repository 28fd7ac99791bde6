/* Plans made from other plans: each composition keeps what its parts need, or says why it cannot. */
#include "support.h"

static void (*compose)(cube_job *job, cube_plan *plan);

static void build_plan(cube_job *job, cube_plan *plan)
{
    compose(job, plan);
}

static cube_answer give_no_answer(const cube_plan *)
{
    return (cube_answer){};
}

static void build_workload_plan(cube_job *job, cube_plan *plan)
{
    compose(job, plan);
    plan->finish = give_no_answer;
}

static const cube_algorithm timed = {.name = "timed/composed", .summary = "", .plan = build_workload_plan};
static const cube_algorithm allreduce = {
    .name = "allreduce/composed", .summary = "", .traits = CUBE_NEEDS_CUBE, .plan = build_plan};
static const cube_algorithm broadcast = {.name = "broadcast/composed", .summary = "", .plan = build_plan};
static const cube_algorithm cube_broadcast = {
    .name = "broadcast/composed-cube", .summary = "", .traits = CUBE_NEEDS_CUBE, .plan = build_plan};
static const cube_algorithm moved_broadcast = {.name = "broadcast/composed-at-zero",
                                               .summary = "",
                                               .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
                                               .plan = build_plan};
static const cube_algorithm reduce = {
    .name = "reduce/composed", .summary = "", .traits = CUBE_NEEDS_CUBE, .plan = build_plan};
static const cube_algorithm *const algorithms[] = {&timed,           &allreduce, &broadcast, &cube_broadcast,
                                                   &moved_broadcast, &reduce,    nullptr};
static const cube_plugin plugin = {CUBE_ABI, nullptr, algorithms};

static cube_plan first, second;

static void compose_sequence(cube_job *job, cube_plan *plan)
{
    first.ranks = second.ranks = plan->ranks;
    first.shape = second.shape = plan->shape;
    *plan = first;
    cube_then(job, plan, &second);
}

static cube_plan make_plan(void (*step)(const cube_plan *, cube_step *), uint32_t steps)
{
    return (cube_plan){.step = step, .steps = steps, .lanes = 1, .parts = 1};
}

static void post_nothing(const cube_plan *, cube_step *)
{
}

static void compute_quarter(const cube_plan *, cube_step *step)
{
    cube_compute(step, 0.25);
}

static void compute_third(const cube_plan *, cube_step *step)
{
    cube_compute(step, 1.0 / 3);
}

static void receive_from_any(const cube_plan *, cube_step *step)
{
    if (step->rank == 1)
        cube_send(step, 0, cube_packets(2));
    if (step->rank == 0)
        cube_recv(step, CUBE_ANY, cube_packets(7));
}

static void end_early(const cube_plan *, cube_step *step)
{
    cube_end(step);
}

static void expect_error(const char *part, const char *line)
{
    expect_text(run_first_row("%s", line), "status", "error");
    expect_contains(cube_row_text(last.rows, "note"), part);
}

TEST(a_sequenced_plan_keeps_its_clock_and_its_wildcards)
{
    compose = compose_sequence;
    first = make_plan(post_nothing, 2);
    second = make_plan(compute_quarter, 6);
    second.irregular = true;
    expect_close(simulate_time("dimension=1 algorithm=timed/composed"), 1.5);

    first = make_plan(compute_third, 1);
    first.per_nanosecond = 3;
    second = make_plan(compute_quarter, 1);
    second.per_nanosecond = 4;
    expect_close(simulate_time("dimension=1 algorithm=timed/composed"), 7.0 / 12);

    first = make_plan(post_nothing, 1);
    second = make_plan(receive_from_any, 1);
    second.any_source = second.loose_sizes = true;
    expect_close(simulate_time("dimension=1 algorithm=timed/composed"), 12);
}

static void keep_state(const cube_plan *)
{
}

TEST(incompatible_plans_cannot_be_sequenced)
{
    compose = compose_sequence;
    first = make_plan(end_early, 3);
    second = make_plan(compute_quarter, 4);
    expect_error("calls cube_end", "dimension=1 algorithm=timed/composed");
    first = make_plan(post_nothing, 1);
    second.start = keep_state;
    expect_error("with state", "dimension=1 algorithm=timed/composed");
}

static const char *inner;

static void allreduce_from_inner(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, inner);
    cube_allreduce_from(job, plan);
}

TEST(exchanges_become_allreduces)
{
    const char *const exchanges[] = {"total-exchange/rotated", "total-exchange/partition",
                                     "total-exchange/ring"};
    compose = allreduce_from_inner;
    for (size_t i = 0; i < CUBE_COUNT(exchanges); i++) {
        inner = exchanges[i];
        assert_true(run_sweep("shape=2x2,3x3,2x3x4 size=1,7,72,500 algorithm=allreduce/composed"));
        for (size_t row = 0; row < last.count; row++)
            expect_verified(&last.rows[row]);
    }
    inner = "total-exchange/rotated";
    double built_in = simulate_time("base=3 dimension=2 size=72 algorithm=allreduce/rotated");
    expect_close(simulate_time("base=3 dimension=2 size=72 algorithm=allreduce/composed"), built_in);
}

static const char *first_name, *second_name;
static bool splits;

static void compose_pair(cube_job *job, cube_plan *plan)
{
    cube_plan next = *plan;
    cube_plan_as(job, plan, first_name);
    cube_plan_as(job, &next, second_name);
    cube_then(job, plan, &next);
    if (splits)
        cube_split(job, plan);
}

/* Each row is correct, or the combinators have said why the plans cannot be composed. Returns how many ran.
 */
static size_t expect_correct_or_rejected(void)
{
    size_t count = 0;
    for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
        const char *note = cube_row_text(row, "note");
        if (strstr(note, "as many ranks, lanes and parts") || strstr(note, "known number of steps") ||
            strstr(note, "cannot be") || strcmp(cube_row_text(row, "status"), "skipped") == 0)
            continue;
        if (strcmp(cube_row_text(row, "status"), "ok") != 0)
            fail_msg("%s then %s: %s: %s", first_name, second_name, last.line, note);
        expect_verified(row);
        count++;
    }
    return count;
}

static const char *find_built_in(const char *collective, size_t *index)
{
    for (const cube_algorithm *algorithm; (algorithm = cube_algorithm_at(registry, (*index)++));)
        if (cube_algorithm_matches(algorithm, collective) && !strstr(algorithm->name, "composed"))
            return algorithm->name;
    return nullptr;
}

static const char *const networks[] = {"dimension=3", "topology=torus shape=3x4", "topology=ring nodes=6",
                                       "topology=product shape=2x3 wiring=switch"};

TEST(every_pair_of_built_ins_composes_to_correct_data)
{
    static const struct {
        const char *first, *second, *composed;
        bool splits;
    } recipes[] = {
        {"scatter", "allgather", "broadcast/composed-cube,broadcast/composed-at-zero root=0,5", true},
        {"reduce-scatter", "gather", "reduce/composed root=0,5", true},
        {"reduce-scatter", "allgather", "allreduce/composed", true},
        {"reduce", "broadcast", "allreduce/composed", false},
    };
    compose = compose_pair;
    for (size_t r = 0; r < CUBE_COUNT(recipes); r++) {
        size_t count = 0;
        splits = recipes[r].splits;
        for (size_t i = 0; (first_name = find_built_in(recipes[r].first, &i));)
            for (size_t j = 0; (second_name = find_built_in(recipes[r].second, &j));)
                for (size_t n = 0; n < CUBE_COUNT(networks); n++)
                    if (run_sweep("%s size=2,48,101 algorithm=%s", networks[n], recipes[r].composed))
                        count += expect_correct_or_rejected();
        assert_in_range(count, 50, SIZE_MAX);
    }
}

TEST(every_total_exchange_becomes_an_allreduce)
{
    size_t count = 0;
    compose = allreduce_from_inner;
    for (size_t i = 0; (inner = first_name = second_name = find_built_in("allgather", &i));)
        for (size_t n = 0; n < CUBE_COUNT(networks); n++)
            if (run_sweep("%s size=2,48,101 algorithm=allreduce/composed", networks[n]))
                count += expect_correct_or_rejected();
    assert_in_range(count, 50, SIZE_MAX);
}

static void plan_second(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, second_name);
}

/* The caller's collective is a broadcast, but the plans that it relabels and rotates have a block for each
 * rank. */
static void compose_relabelled_pair(cube_job *job, cube_plan *plan)
{
    static const cube_rank order[] = {0, 4, 7, 1, 8, 3, 2, 6, 5};
    cube_plan next = *plan;
    cube_plan_as(job, plan, "scatter/rotated");
    cube_relabel(job, plan, order);
    cube_rotate(job, &next, plan_second);
    cube_then(job, plan, &next);
    cube_split(job, plan);
}

TEST(blocks_follow_a_relabelling_in_a_plan_that_is_split)
{
    const char *const exchanges[] = {"total-exchange/partition", "total-exchange/ring"};
    compose = compose_relabelled_pair;
    for (size_t i = 0; i < CUBE_COUNT(exchanges); i++) {
        second_name = exchanges[i];
        run_first_row("base=3 dimension=2 size=5,90,97 root=0,4 algorithm=broadcast/composed-at-zero");
        for (size_t row = 0; row < last.count; row++)
            expect_verified(&last.rows[row]);
    }
}

TEST(a_split_plan_takes_the_same_time_unchecked)
{
    compose = compose_pair;
    first_name = "scatter/recursive";
    second_name = "total-exchange/ring";
    splits = true;
    /* The scatter sends 4, 2 and 1 pieces of 10 packets, and the ring takes 7 rounds. */
    expect_close(simulate_time("dimension=3 root=6 size=80 algorithm=broadcast/composed-cube"),
                 3 * 10 + 70 + 7 * 20);
    run_first_row("dimension=3 root=6 size=83 algorithm=broadcast/composed-cube verify=always,never");
    expect_text(&last.rows[1], "time", cube_row_text(last.rows, "time"));
}

static void copy_own_block(const cube_plan *, cube_step *step)
{
    cube_copy(step, cube_block(step, 0), cube_block(step, 0));
}

static void reverse_a_copy(cube_job *job, cube_plan *plan)
{
    plan->step = copy_own_block;
    plan->steps = 1;
    cube_reverse(job, plan, false);
}

TEST(a_copy_cannot_be_reversed_even_unchecked)
{
    compose = reverse_a_copy;
    expect_error("cannot be reversed", "dimension=1 algorithm=broadcast/composed verify=never");
}

static void plan_as_inner(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, inner);
}

TEST(a_delegated_plan_supports_any_root)
{
    compose = plan_as_inner;
    inner = "broadcast/binomial";
    expect_verified(run_first_row("topology=complete nodes=7 root=4 algorithm=broadcast/composed"));
}

TEST(an_unused_cost_does_not_reduce_the_clock_resolution)
{
    expect_close(
        simulate_time("dimension=2 algorithm=send/routed beta=3e-90 mu=0 gamma=1.2345678901234567890123e99"),
        6e-90);
    expect_close(simulate_time("dimension=2 algorithm=send/routed destination=1 switching=flow "
                               "links=[{\"dimension\":1,\"beta\":1e80}]"),
                 11);
}

RUN_TESTS(&plugin, CASE(blocks_follow_a_relabelling_in_a_plan_that_is_split),
          CASE(every_pair_of_built_ins_composes_to_correct_data),
          CASE(every_total_exchange_becomes_an_allreduce), CASE(a_split_plan_takes_the_same_time_unchecked),
          CASE(a_sequenced_plan_keeps_its_clock_and_its_wildcards),
          CASE(incompatible_plans_cannot_be_sequenced), CASE(exchanges_become_allreduces),
          CASE(a_copy_cannot_be_reversed_even_unchecked), CASE(a_delegated_plan_supports_any_root),
          CASE(an_unused_cost_does_not_reduce_the_clock_resolution))

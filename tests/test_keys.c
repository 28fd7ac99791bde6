/* Keys that name nodes, hold lists of objects or would do nothing, and the names that plug-ins take. */
#include "support.h"

#define PATH "topology=graph file=%s algorithm=send/routed "

TEST(a_name_gives_the_node_that_explain_prints)
{
    expect_text(run_first_row("base=4 dimension=3 algorithm=send/routed destination=@021"), "destination",
                "9");
    expect_text(run_first_row("shape=12x3 algorithm=send/routed root=@1.11 destination=@2.0"), "root", "23");
    expect_text(run_first_row("dimension=3 placement=gray algorithm=send/routed destination=@110"),
                "destination", "4");
    expect_text(run_first_row("dimension=2 placement=@11,@01,@10,0 algorithm=send/routed destination=@00"),
                "destination", "3");
    expect_text(run_first_row("dimension=3 algorithm=multicast/common-dimension destinations=[\"@011\",1]"),
                "hops", "2");
    expect_close(
        simulate_time(
            "dimension=2 algorithm=send/routed destination=2 links=[{\"between\":[\"@10\",0],\"mu\":7}]"),
        17);
    run_sweep("base=2,3 dimension=2 algorithm=send/routed destination=@21");
    expect_text(&last.rows[0], "status", "skipped");
    expect_text(&last.rows[0], "destination", "@21");
    expect_text(&last.rows[1], "destination", "7");
    expect_refusal("@11", "dimension=2 algorithm=send/routed destination=@gpu3");
    expect_refusal("none of the 2 ranks", "dimension=2 window=2 algorithm=send/routed destination=@10");
}

TEST(a_number_that_could_be_a_name_is_refused)
{
    const char *file = write_file("path.edges", "1 2\n2 3\n3 4\n");
    expect_close(simulate_time(PATH "root=@2 destination=@4", file), 22);
    expect_close(simulate_time(PATH "root=0 destination=@2", file), 11);
    expect_refusal("@2 for the node of that name, or @3", PATH "destination=2", file);
    expect_refusal("or @2", PATH "root=0..1", file);
    expect_refusal("write @4", PATH "destination=4", file);
    expect_refusal("or @3", PATH "links=[{\"between\":[2,3],\"mu\":2}]", file);
    expect_refusal("or @2", PATH "placement=0,1,2,3", file);
    expect_refusal("or @2", PATH "late=[{\"rank\":1,\"by\":5}]", file);
    expect_close(simulate_time(PATH "destination=2", write_file("from-zero.edges", "0 1\n1 2\n")), 22);
    const char *zeros[] = {"destination=011",   "destination=1,011",
                           "destination=[011]", "destination=011..100",
                           "placement=011,1",   "links=[{\"between\":[011,1],\"mu\":2}]"};
    for (size_t i = 0; i < CUBE_COUNT(zeros); i++)
        expect_refusal("@011", "dimension=4 algorithm=send/routed %s", zeros[i]);
}

TEST(lists_of_objects_are_checked_before_anything_runs)
{
    static const char *const refused[][2] = {
        {"phases=[{\"work\":1,\"after\":[\"typo\"]}]", "'typo'"},
        {"phases=[{\"name\":\"a\",\"work\":1,\"after\":\"b\"},{\"name\":\"b\",\"work\":1}]", "cycle"},
        {"phases=[{\"name\":\"a\",\"work\":1},{\"name\":\"a\",\"work\":1}]", "same name"},
        {"phases=[{\"name\":\"a\"}]", "needs an algorithm"},
        {"phases=[]", "1 to 10000"},
        {"phases=[{\"algorithm\":\"allreduce\"}]", "in full"},
        {"phases=[{\"algorithm\":\"allreduce/ring\",\"root\":1}]", "takes no root"},
        {"phases=[{\"algorithm\":\"allreduce/ring\",\"size\":1,\"total_size\":1}]", "contradicts"},
        {"phases=[{\"work\":1,\"times\":0}]", "between 1 and"},
        {"phases=[{\"work\":\"1ms\"}] beta=3", "without a unit"},
        {"phases=[{\"algorithm\":\"allreduce/ring\"}] beta=1us mu=1ns", "size"},
        {"phases=[{\"work\":1}] algorithm=scatter", "contradict"},
        {"phases=[{\"work\":1}] segments=4", "no point uses"},
        {"algorithm=scatter late=[{\"rank\":1}]", "needs \"rank\" and \"by\""},
        {"algorithm=scatter late=[{\"rank\":8,\"by\":1}]", "out of range"},
        {"algorithm=scatter late=[{\"rank\":1,\"by\":1},{\"rank\":\"@001\",\"by\":2}]", "twice"},
        {"algorithm=scatter late=[{\"rank\":1,\"by\":\"1us\"}] beta=1", "without a unit"},
        {"algorithm=scatter layout=a:2+a:4", "twice"},
        {"algorithm=scatter layout=8", "tensor:8+data:16"},
    };
    for (size_t i = 0; i < CUBE_COUNT(refused); i++)
        expect_refusal(refused[i][1], "dimension=3 %s", refused[i][0]);
}

TEST(sizes_do_not_mix_units)
{
    expect_refusal("1.5MB", "dimension=1 algorithm=send/routed size=2,5kB");
    expect_refusal("a unit each", "dimension=1 algorithm=send/routed size=1..4kB:1kB");
    expect_refusal("a unit each", "dimension=1 algorithm=send/routed size=1kB..4kB:1");
    run_first_row("dimension=1 algorithm=send/routed size=1..1KiB:x32");
    assert_int_equal(last.count, 3);
    run_first_row("dimension=1 algorithm=send/routed size=[2,\"5kB\"]");
    assert_int_equal(last.count, 2);
}

TEST(an_overridden_cost_is_refused_or_left_empty)
{
    const char *file = write_file("priced.edges", "from to beta mu\na b 3 2\nb c 3 2\n");
    expect_refusal("beta would change nothing", PATH "beta=5", file);
    expect_refusal("mu would change nothing", PATH "mu=1,2", file);
    expect_text(run_first_row(PATH "flight=1", file), "beta", "");
    run_first_row("topology=graph,ring nodes=3 file=%s algorithm=send/routed beta=5,6", file);
    assert_int_equal(last.count, 3);
    expect_close(
        simulate_time(
            "dimension=2 algorithm=send/routed destination=1 links=[{\"between\":[2,3],\"mu\":1e80}]"),
        11);
}

TEST(rates_are_those_of_nccl_tests)
{
    static const struct {
        const char *algorithm, *size;
        double factor;
    } cases[] = {{"allreduce/ring", "4003", 1.5},
                 {"allgather/ring", "1000", 0.75},
                 {"alltoall/direct", "1000", 0.75},
                 {"reduce-scatter/ring", "1000", 0.75},
                 {"broadcast/binomial", "4003", 1}};
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        const cube_row *row = run_first_row(
            "dimension=2 beta=1us bandwidth=2GB/s total_size=4003B algorithm=%s", cases[i].algorithm);
        double rate = (*cases[i].size == '1' ? 4000 : 4003) / cube_row_number(row, "time");
        expect_text(row, "size", cases[i].size);
        expect_close(cube_row_number(row, "algbw"), rate);
        expect_close(cube_row_number(row, "busbw"), rate * cases[i].factor);
    }
    expect_text(run_first_row("dimension=3 window=2 total_size=8 algorithm=allgather/ring"), "size", "4");
    expect_text(last.rows, "algbw", "");
    expect_refusal("contradict", "dimension=2 size=1 total_size=4 algorithm=allgather/ring");
}

static void post_idle_step(const cube_plan *plan, cube_step *step)
{
    cube_compute(step, *(const double *)plan->data);
}

static cube_answer get_answer(const cube_plan *plan)
{
    (void)plan;
    return (cube_answer){.result = "mine"};
}

static void build_idle_plan(cube_job *job, cube_plan *plan)
{
    double *time = plan->data = CUBE_NEW(job->scope, double, 1);
    *time = cube_real(job->point, "setup") + cube_real(job->point, "busbw") +
            (double)cube_integer(job->point, "layout");
    plan->step = post_idle_step;
    plan->steps = 1;
    plan->finish = get_answer;
}

static void build_empty_plan(cube_job *job, cube_plan *plan)
{
    (void)job;
    plan->step = post_idle_step;
    plan->data = CUBE_NEW(job->scope, double, 1);
}

static void refuse_to_build(cube_scope *scope, cube_point *point, cube_graph *graph)
{
    (void)point;
    cube_fail(scope, CUBE_SKIPPED, "the plug-in's own, of %u nodes", graph->nodes);
}

static const cube_key idle_keys[] = {{"setup", CUBE_KEY_TIME, "0", .help = "its own"},
                                     {"busbw", CUBE_KEY_TIME, "0", .help = "its own"},
                                     {"layout", CUBE_KEY_INTEGER, "0", .help = "its own"},
                                     {0}};
static const cube_algorithm idle_workload = {
    .name = "idle/all", .summary = "waits", .keys = idle_keys, .plan = build_idle_plan};
static const cube_algorithm swing = {
    .name = "allreduce/swing", .summary = "sends nothing", .plan = build_empty_plan};
static const cube_algorithm ring = {
    .name = "allreduce/ring", .summary = "sends nothing", .plan = build_empty_plan};
static const cube_topology dragonfly = {"dragonfly", "refuses", nullptr, refuse_to_build};

TEST(a_plug_in_takes_precedence_over_newer_built_ins)
{
    cube_registry *shared = registry;
    cube_error error;
    registry = cube_registry_new(&error);
    const cube_topology *topologies[] = {&dragonfly, nullptr};
    const cube_algorithm *algorithms[] = {&idle_workload, &swing, &ring, nullptr};
    assert_false(cube_registry_add(registry, &(cube_plugin){CUBE_ABI, topologies, algorithms, 0, 0}, &error));
    expect_contains(error.message, "'allreduce/ring' is already taken");
    assert_null(cube_registry_notice_at(registry, 0));
    expect_verified(run_first_row("dimension=2 size=8 layout=a:4 along=a algorithm=allreduce/swing"));

    assert_true(cube_registry_add(registry, &(cube_plugin){CUBE_ABI, topologies, algorithms, 0, 2}, &error));
    expect_contains(cube_registry_notice_at(registry, 0), "topology dragonfly");
    expect_contains(cube_registry_notice_at(registry, 2), "key busbw");
    expect_contains(cube_registry_notice_at(registry, 4), "algorithm allreduce/swing");
    expect_close(simulate_time("dimension=2 algorithm=idle/all setup=100 busbw=20 layout=3"), 123);
    expect_text(last.rows, "busbw", "20");
    expect_text(run_first_row("dimension=2 algorithm=allreduce/swing"), "status", "wrong-data");
    expect_contains(
        cube_row_text(run_first_row("dimension=2 algorithm=allreduce/swing verify=never"), "note"),
        "below the lower bound");
    expect_refusal("the plug-in's own", "topology=dragonfly algorithm=idle/all");
    cube_registry *own = registry;
    registry = shared;
    run_first_row("dimension=1 algorithm=send/routed"); /* the last sweep must not outlive its registry */
    cube_registry_free(own);
}

TEST(a_misspelt_collective_is_refused_at_load)
{
    static const char *const cases[][2] = {{"gathr/mine", "nearest is gather"},
                                           {"allreduse/mine", "nearest is allreduce"},
                                           {"broadcats/mine", "nearest is broadcast"},
                                           {"altoall/mine", "nearest is alltoall"},
                                           {"gatherv/mine", nullptr},
                                           {"sand/pile", nullptr},
                                           {"carrier/mine", nullptr}};
    cube_error error;
    cube_registry *own = cube_registry_new(&error);
    cube_algorithm algorithms[CUBE_COUNT(cases)];
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        algorithms[i] = (cube_algorithm){.name = cases[i][0], .summary = "waits", .plan = build_idle_plan};
        const cube_algorithm *list[] = {&algorithms[i], nullptr};
        assert_int_equal(cube_registry_add(own, &(cube_plugin){CUBE_ABI, nullptr, list}, &error),
                         !cases[i][1]);
        if (cases[i][1])
            expect_contains(error.message, cases[i][1]);
    }
    cube_registry_free(own);
}

RUN_TESTS(nullptr, CASE(a_misspelt_collective_is_refused_at_load),
          CASE(a_name_gives_the_node_that_explain_prints), CASE(a_number_that_could_be_a_name_is_refused),
          CASE(lists_of_objects_are_checked_before_anything_runs), CASE(sizes_do_not_mix_units),
          CASE(an_overridden_cost_is_refused_or_left_empty), CASE(rates_are_those_of_nccl_tests),
          CASE(a_plug_in_takes_precedence_over_newer_built_ins))

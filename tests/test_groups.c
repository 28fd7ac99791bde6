/* Collectives in groups of ranks, and in phases. */
#include "support.h"
#include "util/text.h"

/* A reduction to rank 0 in one step, which omits the last rank where that lies on node 7. */
static void post_reduce_step(const cube_plan *plan, cube_step *step)
{
    cube_rank senders = *(const cube_rank *)plan->data;
    for (cube_rank peer = 1; peer <= senders; peer++) {
        if (step->rank == peer)
            cube_send(step, 0, cube_block(step, 0));
        if (step->rank == 0)
            cube_recv_combine(step, peer, cube_block(step, 0));
    }
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_rank *senders = plan->data = CUBE_NEW(job->scope, cube_rank, 1);
    *senders = plan->ranks - 1 - (cube_node_of(job, plan->ranks - 1) == 7);
    plan->step = post_reduce_step;
    plan->steps = 1;
}

static const cube_algorithm incomplete_reduce = {
    .name = "reduce/incomplete", .summary = "", .plan = build_plan};
static const cube_algorithm *const algorithms[] = {&incomplete_reduce, nullptr};
static const cube_plugin plugin = {CUBE_ABI, nullptr, algorithms};

static bool is_collective(const cube_algorithm *algorithm)
{
    const char *const collectives =
        "send multicast broadcast reduce allreduce prefix-sum shift barrier scatter "
        "gather total-exchange transposition reduce-scatter";
    char head[32];
    snprintf(head, sizeof head, "%.*s", (int)strcspn(algorithm->name, "/"), algorithm->name);
    return cs_find_word(collectives, head) >= 0 && algorithm != &incomplete_reduce;
}

/* Subcubes share no link, so each takes as long as the same cube by itself. */
TEST(every_algorithm_runs_in_groups_as_it_does_alone)
{
    size_t forms = 0;
    const cube_algorithm *algorithm = nullptr;
    for (size_t i = 0; (algorithm = cube_algorithm_at(registry, i)); i++) {
        if (!is_collective(algorithm) || algorithm->placement)
            continue;
        double alone = simulate_time("shape=4x4 size=192 algorithm=%s", algorithm->name);
        bool has_form = *cube_row_text(last.rows, "formula");
        const char *const groups[] = {"shape=4x4x2 window=16", "shape=4x2x4 along=0+2",
                                      "shape=2x4x4 layout=a:2+b:4+c:4 along=c+b"};
        for (size_t g = 0; g < CUBE_COUNT(groups); g++) {
            const cube_row *row = run_first_row("%s size=192 algorithm=%s", groups[g], algorithm->name);
            expect_verified(row);
            if (algorithm->traits & CUBE_SEARCHES) /* its schedule may differ with the network round it */
                continue;
            expect_close(cube_row_number(row, "time"), alone);
            assert_int_equal(*cube_row_text(row, "formula") != '\0', has_form);
            forms += has_form;
        }
        char phase[128];
        snprintf(phase, sizeof phase, "\"algorithm\":\"%s\",\"times\":2", algorithm->name);
        expect_verified(run_first_row("topology=fat-tree shape=4x4 size=50 layout=a:2+b:4+c:2 "
                                      "phases=[{%s,\"along\":\"a+c\"},{%s,\"along\":\"b+c\",\"after\":[]}]",
                                      phase, phase));
    }
    assert_true(forms > 60);
}

TEST(groups_that_share_links_have_no_closed_form)
{
    /* The even and the odd ranks of a ring each send two hops, over the same links. */
    const cube_row *row =
        run_first_row("topology=ring nodes=8 layout=a:2+b:4 along=b algorithm=shift/simd switching=flow");
    expect_close(cube_row_number(row, "time"), 2 * 10 + 2);
    expect_text(row, "formula", "");
    expect_text(run_first_row("topology=ring nodes=8 layout=a:2+b:4 along=b algorithm=send/routed"),
                "formula", "");
    expect_text(run_first_row("topology=ring nodes=8 layout=a:2+b:4 along=a algorithm=send/routed"), "agrees",
                "yes");
    expect_text(run_first_row("topology=tree arity=2 depth=1 window=1 algorithm=broadcast/spanning-tree"),
                "formula", "");
}

TEST(a_group_has_its_ranks_in_rising_order)
{
    const char *line = "shape=2x3 values=1,2,3,4,5,6";
    expect_text(run_first_row("%s along=1 algorithm=prefix-sum/partition", line), "result", "1 2 4 6 9 12");
    expect_text(run_first_row("%s along=1 algorithm=broadcast/spanning-tree root=2", line), "result",
                "5 6 5 6 5 6");
    expect_text(run_first_row("%s along=0 algorithm=scatter/recursive", line), "result", "1 2 3 4 5 6");
}

TEST(a_fault_names_its_phase_and_group)
{
    expect_text(run_first_row("shape=4x3 along=0 algorithm=reduce/incomplete"), "note",
                "group 1: node 4, block 0: lacks node 7's contribution");
    expect_text(run_first_row("shape=4x3 phases=[{\"algorithm\":\"barrier/dissemination\"},"
                              "{\"name\":\"sum\",\"algorithm\":\"reduce/"
                              "incomplete\",\"along\":\"0\",\"times\":2},{\"work\":1}]"),
                "note", "phase sum (1 of 2), group 1: node 4, block 0: lacks node 7's contribution");
    expect_text(last.rows, "status", "wrong-data");
    expect_text(run_first_row("topology=ring nodes=3 send_mode=synchronous "
                              "phases=[{\"name\":\"stuck\",\"algorithm\":\"allgather/ring-blocking\"}]"),
                "status", "deadlock");
    expect_contains(cube_row_text(last.rows, "note"), "phase stuck");
}

TEST(phases_follow_and_overlap_each_other)
{
    const char *sum = "\"algorithm\":\"allreduce/partition\""; /* 2 (10 + 5) by itself */
    const char *cube = "dimension=2 size=5";
    expect_close(simulate_time("%s phases=[{\"work\":7},{%s,\"times\":3},{\"work\":1}]", cube, sum),
                 7 + 3 * 30 + 1);
    expect_close(simulate_time("%s setup=4 phases=[{\"work\":7},{%s,\"times\":3}]", cube, sum), 7 + 3 * 34);
    expect_close(simulate_time("%s phases=[{\"work\":100},{%s,\"after\":[]}]", cube, sum), 100);
    expect_close(simulate_time("%s phases=[{%s},{%s,\"size\":0}]", cube, sum, sum), 30 + 20);
    /* The second follows the first over each link, one message behind. */
    expect_close(simulate_time("%s phases=[{%s},{%s,\"after\":[]}]", cube, sum, sum), 45);
    /* There is no barrier: the root goes on to its work while its message travels. */
    expect_close(simulate_time("dimension=1 late=[{\"rank\":0,\"by\":3}] "
                               "phases=[{\"algorithm\":\"send/routed\"},{\"work\":5}]"),
                 3 + 11 + 5);
}

TEST(compute_phases_are_scheduled_by_ready_time_and_then_by_index)
{
    /* b is ready at 0 and a only at 11, so b runs until 20, a until 21, and the send after a until 32. */
    const char *send = "\"algorithm\":\"allreduce/partition\"";
    expect_close(simulate_time("dimension=1 phases=[{%s},{\"name\":\"a\",\"work\":1},{%s},"
                               "{\"name\":\"b\",\"work\":20,\"after\":[]}]",
                               send, send),
                 32);
    /* Both are ready at 11, and a is listed first, although what it waits for is listed last. */
    expect_close(simulate_time(
                     "dimension=2 phases=[{\"name\":\"a\",\"work\":1,\"after\":[\"y\"]},{%s,\"along\":\"0\"},"
                     "{\"name\":\"b\",\"work\":20,\"after\":[\"x\"]},"
                     "{\"name\":\"x\",%s,\"along\":\"0\",\"after\":[]},"
                     "{\"name\":\"y\",%s,\"along\":\"1\",\"after\":[]}]",
                     send, send, send),
                 11 + 1 + 20);
}

TEST(layouts_and_phases_that_do_not_fit_are_refused)
{
    expect_refusal("multiply to 6, but there are 8 ranks",
                   "dimension=3 layout=a:3+b:2 along=a algorithm=allreduce");
    expect_refusal("no side c; the layout has a, b",
                   "dimension=3 layout=a:4+b:2 along=c algorithm=allreduce");
    expect_refusal("phase p: argument",
                   "dimension=3 phases=[{\"name\":\"p\",\"algorithm\":\"allreduce/ring\",\"along\":\"3\"}]");
    expect_refusal("collective", "dimension=3 phases=[{\"algorithm\":\"pattern/uniform\"}]");
}

RUN_TESTS(&plugin, CASE(every_algorithm_runs_in_groups_as_it_does_alone),
          CASE(groups_that_share_links_have_no_closed_form), CASE(a_group_has_its_ranks_in_rising_order),
          CASE(a_fault_names_its_phase_and_group), CASE(phases_follow_and_overlap_each_other),
          CASE(compute_phases_are_scheduled_by_ready_time_and_then_by_index),
          CASE(layouts_and_phases_that_do_not_fit_are_refused))

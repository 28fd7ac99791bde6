/* Algorithms that are wrong on purpose, and the diagnosis of each. */
#include "support.h"

static enum fault_kind {
    NONE,
    DROPPED,
    MISPLACED,
    EARLY,
    SHORT,
    UNEQUAL,
    TWICE,
    STORED,
    NO_SUCH_RANK,
    NO_SUCH_BLOCK,
    NO_SUCH_PART,
    UNRECEIVED,
    UNSENT
} injected_fault;

/* A gather to rank 0 in one step, where rank 2 goes wrong. */
static void post_gather_step(const cube_plan *plan, cube_step *step)
{
    for (cube_rank peer = 1; peer < plan->ranks; peer++) {
        enum fault_kind fault = peer == 2 ? injected_fault : NONE;
        cube_data sent = cube_block(step, fault == EARLY ? 1 : fault == NO_SUCH_BLOCK ? 99 : peer);
        cube_data destination = fault == NO_SUCH_PART ? cube_parts(step, peer, 1, 1)
                                                      : cube_block(step, fault == MISPLACED ? 1 : peer);
        sent.packets += fault == SHORT;
        destination.packets += fault == SHORT;
        if (fault == UNEQUAL)
            destination = cube_blocks(step, 1, 2);
        if (step->rank == peer && fault != DROPPED && fault != UNSENT)
            cube_send(step, fault == NO_SUCH_RANK ? 99 : 0, sent);
        if (step->rank == 0 && fault != DROPPED && fault != UNRECEIVED)
            cube_recv(step, peer, destination);
    }
}

static void post_reduce_step(const cube_plan *plan, cube_step *step)
{
    for (cube_rank peer = 1; peer < plan->ranks; peer++) {
        enum fault_kind fault = peer == 2 ? injected_fault : NONE;
        for (int times = fault == TWICE ? 2 : fault != DROPPED; times > 0; times--) {
            if (step->rank == peer)
                cube_send(step, 0, cube_parts(step, 0, fault == MISPLACED, 1));
            if (step->rank == 0)
                (fault == STORED ? cube_recv : cube_recv_combine)(step, peer, cube_parts(step, 0, 0, 1));
        }
        if (step->rank == peer)
            cube_send(step, 0, cube_parts(step, 0, 1, 1));
        if (step->rank == 0)
            cube_recv_combine(step, peer, cube_parts(step, 0, 1, 1));
    }
}

/* A broadcast in which the last rank is omitted, or the receives name other parts than the sends. */
static void post_broadcast_step(const cube_plan *plan, cube_step *step)
{
    for (cube_rank peer = 1; peer < plan->ranks - (injected_fault == DROPPED); peer++) {
        if (step->rank == 0)
            cube_send(step, peer, cube_block(step, 0));
        if (step->rank == peer) { /* with 4 packets in 5 parts, part 0 is empty */
            cube_data destination = injected_fault == SHORT ? cube_parts(step, 0, 1, 4) : cube_block(step, 0);
            cube_recv(step, 0, cube_join(destination, cube_parts(step, 0, 0, injected_fault == UNEQUAL)));
        }
    }
}

static void plan_broadcast(cube_job *, cube_plan *plan)
{
    plan->step = post_broadcast_step;
    plan->steps = 1;
    plan->parts = 5;
}

/* Each rank hears only from the one below it. */
static void post_barrier_step(const cube_plan *plan, cube_step *step)
{
    cube_send(step, cube_wrap(step->rank, 1, plan->ranks), cube_block(step, 0));
    cube_recv_combine(step, cube_wrap(step->rank, plan->ranks - 1, plan->ranks), cube_block(step, 0));
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_collective collective = job->goal.collective;
    plan->step = collective == CUBE_GATHER   ? post_gather_step
                 : collective == CUBE_REDUCE ? post_reduce_step
                                             : post_barrier_step;
    plan->steps = 1;
    plan->parts = collective == CUBE_REDUCE ? 2 : 1;
}

static cube_form predict_wrong_time(const cube_job *job)
{
    return cube_form_if(job->size == 5, "mμ", (double)job->size);
}

static const cube_algorithm gather = {
    .name = "gather/wrong", .summary = "", .plan = build_plan, .predict = predict_wrong_time};
static const cube_algorithm reduce = {.name = "reduce/wrong", .summary = "", .plan = build_plan};
static const cube_algorithm barrier = {.name = "barrier/wrong", .summary = "", .plan = build_plan};
static const cube_algorithm broadcast = {.name = "broadcast/wrong", .summary = "", .plan = plan_broadcast};
static const cube_algorithm *const algorithms[] = {&gather, &reduce, &barrier, &broadcast, nullptr};
static const cube_plugin plugin = {CUBE_ABI, nullptr, algorithms};

static void expect_fault(const char *collective, enum fault_kind fault, const char *status, const char *note)
{
    injected_fault = fault;
    for (int nodes = 5; nodes <= 500; nodes += 495) { /* the larger gather is followed in sparse memory */
        if (fault >= NO_SUCH_RANK && fault <= NO_SUCH_BLOCK && nodes > 99)
            break;
        const cube_row *row =
            run_first_row("topology=complete nodes=%d size=4 algorithm=%s/wrong", nodes, collective);
        expect_text(row, "status", status);
        expect_contains(cube_row_text(row, "note"), note);
        assert_int_equal(*cube_row_text(row, "time") != '\0', fault == NONE);
    }
}

TEST(wrong_blocks_are_named)
{
    expect_fault("broadcast", NONE, "ok", "");
    expect_fault("broadcast", DROPPED, "wrong-data", "holds nothing instead of node 0's part 0");
    expect_fault("broadcast", UNEQUAL, "wrong-data", "has destinations for 6 blocks or parts, but gets 5");
    expect_fault("broadcast", SHORT, "wrong-data", "has destinations for 4 blocks or parts, but gets 5");
    expect_fault("gather", NONE, "ok", "");
    expect_fault("gather", DROPPED, "wrong-data",
                 "node 0, block 2: holds nothing instead of node 2's block 2");
    expect_fault("gather", MISPLACED, "wrong-data",
                 "node 0, block 1: holds node 2's block 2 instead of node 1's block 1");
    expect_fault("gather", EARLY, "wrong-data", "node 2 sends or copies block 1 before it holds it");
    expect_fault("gather", SHORT, "wrong-data",
                 "declares a length of 5 for data from block 2, whose content is 4 packets");
}

TEST(each_contribution_counts_exactly_once)
{
    expect_fault("reduce", NONE, "ok", "");
    expect_fault("reduce", DROPPED, "wrong-data", "node 0, part 0 of block 0: lacks node 2's contribution");
    expect_fault("reduce", TWICE, "wrong-data", "holds node 2's contribution 2 times");
    expect_fault("reduce", STORED, "wrong-data", "lacks node 0's contribution");
    expect_fault("reduce", MISPLACED, "wrong-data",
                 "holds node 2's part 1 of block 0 in place of node 2's contribution");
    expect_fault("barrier", DROPPED, "wrong-data",
                 "node 0 leaves the barrier without having heard from node 1");
}

TEST(broken_programs_are_errors_and_not_crashes)
{
    expect_fault("gather", NO_SUCH_RANK, "error", "rank 2 sends to rank 99, which is out of range");
    expect_fault("gather", NO_SUCH_BLOCK, "error", "block 99, part 0, which is out of range");
    expect_fault("gather", NO_SUCH_PART, "error", "part 1, which is out of range");
    expect_fault("gather", UNEQUAL, "error", "rank 2 sends 4 packets to rank 0, whose receive expects 8");
    expect_fault("gather", UNRECEIVED, "error",
                 "rank 2 sends a message of size 4 to rank 0, which never receives it");
    expect_fault("gather", UNSENT, "deadlock", "0 waits for 2 to send, but 2 has ended");
}

TEST(unchecked_runs_and_wrong_closed_forms_are_reported)
{
    injected_fault = DROPPED;
    expect_text(run_first_row("topology=complete nodes=4 algorithm=gather/wrong verify=never"), "verified",
                "no");
    injected_fault = NONE;
    expect_text(run_first_row("topology=complete nodes=4 size=5 algorithm=gather/wrong"), "agrees", "no");
    assert_true(cube_row_failed(last.rows));
    expect_text(run_first_row("dimension=18 algorithm=broadcast/recursive"), "verified", "no");
    expect_text(run_first_row("dimension=18 algorithm=broadcast/recursive verify=always"), "verified", "yes");
}

TEST(a_duplicate_name_is_refused)
{
    cube_error error;
    assert_false(cube_registry_add(registry, &plugin, &error));
    expect_contains(error.message, "'gather/wrong' is already taken");
    assert_false(cube_registry_add(registry, &(cube_plugin){CUBE_ABI + 1, nullptr, nullptr}, &error));
    expect_contains(error.message, "ABI version");
}

RUN_TESTS(&plugin, CASE(wrong_blocks_are_named), CASE(each_contribution_counts_exactly_once),
          CASE(broken_programs_are_errors_and_not_crashes),
          CASE(unchecked_runs_and_wrong_closed_forms_are_reported), CASE(a_duplicate_name_is_refused))

/* An allgather of two ranks, each of which waits for its send before it posts its receive. It is correct in
 * the simulator, but would deadlock on MPI's rendezvous protocol. */
#include <cubesim/plugin.h>

static void post_step(const cube_plan *, cube_step *step)
{
    cube_rank peer = 1 - step->rank;
    if (step->index == 0) {
        cube_send(step, peer, cube_block(step, step->rank));
        cube_wait_for_sends(step);
    } else {
        cube_recv(step, peer, cube_block(step, peer));
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = 2;
}

static const cube_algorithm send_first = {
    .name = "total-exchange/send-first",
    .summary = "both ranks send, and then both receive",
    .plan = build_plan,
};

static const cube_algorithm *const algorithms[] = {&send_first, nullptr};
CUBE_PLUGIN(NULL, algorithms);

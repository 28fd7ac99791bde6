/* A new algorithm: a broadcast that passes the message from each rank to the next.
 *   cc -shared -fPIC chain.c $(pkg-config --cflags --libs cubesim) -o chain.so */
#include <cubesim/plugin.h>

static void step(const cube_plan *plan, cube_step *step)
{
    if (step->index == 0 && step->rank > 0)
        cube_recv(step, step->rank - 1, cube_block(step, 0));
    if (step->index == 1 && step->rank + 1 < plan->ranks)
        cube_send(step, step->rank + 1, cube_block(step, 0));
}

static void plan(cube_job *job, cube_plan *plan)
{
    (void)job;
    plan->step = step;
    plan->steps = 2;
}

static cube_form predict(const cube_job *job)
{
    bool one_hop_each = job->complete && job->ideal;
    return cube_form_if(one_hop_each, "(k-1)(β + mμ)",
                        (job->goal.ranks - 1) * cube_transfer(job, (double)job->size));
}

static const cube_algorithm chain = {
    .name = "broadcast/chain",
    .summary = "each rank passes the message to the next",
    .traits = CUBE_ROOT_AT_ZERO,
    .plan = plan,
    .predict = predict,
};

static const cube_algorithm *const algorithms[] = {&chain, NULL};
CUBE_PLUGIN(NULL, algorithms);

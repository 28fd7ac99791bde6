/* Every rank posts one routed message to each other rank, all in one step. The links' queues do the rest. */
#include <cubesim/algorithm.h>

#define FORMULA "β + mμ"

static void post_step(const cube_plan *plan, cube_step *step)
{
    for (uint32_t i = 1; i < plan->ranks; i++) {
        cube_rank peer = cube_wrap(step->rank, i, plan->ranks);
        cube_data block = cube_block(step, peer);
        cube_send(step, peer, block);
        cube_recv(step, peer, block);
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = 1;
    cube_declare_period(plan, 1);
}

static cube_form predict_time(const cube_job *job)
{
    return cube_form_if(cube_paper_model(job) && job->complete, FORMULA,
                        job->goal.ranks > 1 ? cube_transfer(job, (double)job->size) : 0);
}

/* Some link of each node carries at least its share of that node's messages. Flows start up side by side. */
static double get_lower_bound(const cube_job *job)
{
    cube_link link = cube_cheapest_link(job);
    double messages = (job->goal.ranks - 1.0) / CUBE_MAX(job->graph->degree, 1);
    double start_ups = job->switching == CUBE_FLOW ? CUBE_MIN(messages, 1) : messages;
    return start_ups * link.beta + messages * (double)job->size * link.mu;
}

const cube_algorithm cs_transposition_direct = {
    .name = "transposition/direct",
    .summary = "a routed message to every other rank, all at once",
    .formula = FORMULA,
    .plan = build_plan,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

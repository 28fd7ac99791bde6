/* The pairwise exchange of MPI libraries: in step i, send to the rank i above and receive from the one i
 * below. */
#include "common/at_least.h"
#include "common/forms.h"

static void post_step(const cube_plan *plan, cube_step *step)
{
    cube_rank k = plan->ranks;
    cube_rank to = cube_wrap(step->rank, step->index, k);
    cube_rank from = cube_wrap(step->rank, k - step->index, k);
    cube_data input = cube_block(step, k + to);
    if (step->index == 0) {
        cube_copy(step, input, cube_block(step, from));
    } else {
        cube_send(step, to, input);
        cube_recv(step, from, cube_block(step, from));
    }
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->steps = plan->scratch = plan->ranks;
    plan->out_of_place = true;
    cube_declare_period(plan, 1);
}

static cube_form predict_time(const cube_job *job)
{
    return cube_form_if(cs_ideal_complete(job), CS_BLOCK_ROUNDS,
                        (job->goal.ranks - 1) * cube_transfer(job, (double)job->size));
}

const cube_algorithm cs_transposition_pairwise = {
    .name = "transposition/pairwise",
    .summary = "k-1 rounds of one send and one receive",
    .formula = CS_BLOCK_ROUNDS,
    .plan = build_plan,
    .predict = predict_time,
    .at_least = cs_bound_block_rounds,
};

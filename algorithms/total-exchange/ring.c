/* The ring's total exchange, in the four ways that one writes it in MPI. Each of k-1 rounds passes the newest
 * block to the successor. They differ only in how a round is cut into steps. */
#include "common/at_least.h"
#include "common/cycle.h"

#include <math.h>

#define IN_TURN "(k-1)(β + mμ + work)"
#define BY_PARITY "2(k-1)(β + mμ), or 2k(β + mμ) for odd k"
#define OVERLAPPED "(k-1)max(β + mμ, work)"

static const cube_key keys[] = {
    {"work", CUBE_KEY_TIME, "0", .help = "computing time in each round", .defines_job = true}, {}};

static double get_work(const cube_plan *plan)
{
    return *(const double *)plan->data;
}

static void post_overlapped_step(const cube_plan *plan, cube_step *step)
{
    cs_post_ring_send(plan, step, step->index);
    cs_post_ring_recv(plan, step, step->index);
    cube_compute(step, get_work(plan));
}

static void post_sendrecv_step(const cube_plan *plan, cube_step *step)
{
    if (step->index % 2) {
        cube_compute(step, get_work(plan));
    } else {
        cs_post_ring_send(plan, step, step->index / 2);
        cs_post_ring_recv(plan, step, step->index / 2);
    }
}

static void post_single_operation(const cube_plan *plan, cube_step *step, uint32_t sending_phase)
{
    if (step->index % 3 == 2)
        cube_compute(step, get_work(plan));
    else if (step->index % 3 == sending_phase)
        cs_post_ring_send(plan, step, step->index / 3);
    else
        cs_post_ring_recv(plan, step, step->index / 3);
}

static void post_blocking_step(const cube_plan *plan, cube_step *step)
{
    post_single_operation(plan, step, 0);
}

static void post_parity_step(const cube_plan *plan, cube_step *step)
{
    post_single_operation(plan, step, step->rank % 2);
}

static void plan_rounds(cube_job *job, cube_plan *plan, void (*step)(const cube_plan *, cube_step *),
                        uint32_t steps_per_round)
{
    double *work = plan->data = CUBE_NEW(job->scope, double, 1);
    *work = cube_real(job->point, "work");
    plan->step = step;
    plan->steps = (plan->ranks - 1) * steps_per_round;
    cube_declare_period(plan, step == post_parity_step ? 2 : 1);
    cs_map_to_cycle(job, plan);
}

static void plan_overlapped(cube_job *job, cube_plan *plan)
{
    plan_rounds(job, plan, post_overlapped_step, 1);
}

static void plan_sendrecv(cube_job *job, cube_plan *plan)
{
    if (cube_real(job->point, "work") == 0)
        plan_overlapped(job, plan); /* the same, without the empty steps */
    else
        plan_rounds(job, plan, post_sendrecv_step, 2);
}

static void plan_blocking(cube_job *job, cube_plan *plan)
{
    plan_rounds(job, plan, post_blocking_step, 3);
}

static void plan_parity(cube_job *job, cube_plan *plan)
{
    plan_rounds(job, plan, post_parity_step, 3);
}

static cube_form predict_sendrecv(const cube_job *job)
{
    double round = cube_transfer(job, (double)job->size) + cube_real(job->point, "work");
    return cube_form_if(cs_cycle_is_ideal(job), IN_TURN, (job->goal.ranks - 1) * round);
}

static cube_form predict_blocking(const cube_job *job)
{
    return job->send_mode == CUBE_BUFFERED ? predict_sendrecv(job) : (cube_form){nullptr, 0};
}

static cube_form predict_parity(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    bool holds =
        job->send_mode == CUBE_SYNCHRONOUS && cube_real(job->point, "work") == 0 && cs_cycle_is_ideal(job);
    return cube_form_if(holds, BY_PARITY,
                        2.0 * (k % 2 && k > 1 ? k : k - 1) * cube_transfer(job, (double)job->size));
}

static cube_form predict_overlapped(const cube_job *job)
{
    double round = fmax(cube_transfer(job, (double)job->size), cube_real(job->point, "work"));
    return cube_form_if(cs_cycle_is_ideal(job), OVERLAPPED, (job->goal.ranks - 1) * round);
}

const cube_algorithm cs_total_exchange_ring = {
    .name = "total-exchange/ring",
    .summary = "round a cycle: send and receive together, then work",
    .formula = IN_TURN,
    .keys = keys,
    .plan = plan_sendrecv,
    .predict = predict_sendrecv,
    .at_least = cs_bound_block_rounds,
};

const cube_algorithm cs_total_exchange_ring_blocking = {
    .name = "total-exchange/ring-blocking",
    .summary = "send, then receive: deadlocks without buffers",
    .formula = IN_TURN,
    .keys = keys,
    .plan = plan_blocking,
    .predict = predict_blocking,
    .at_least = cs_bound_block_rounds,
};

const cube_algorithm cs_total_exchange_ring_parity = {
    .name = "total-exchange/ring-parity",
    .summary = "even positions send first, odd ones receive first",
    .formula = BY_PARITY,
    .keys = keys,
    .plan = plan_parity,
    .predict = predict_parity,
    .at_least = cs_bound_block_rounds,
};

const cube_algorithm cs_total_exchange_ring_overlap = {
    .name = "total-exchange/ring-overlap",
    .summary = "post both, work meanwhile, wait",
    .formula = OVERLAPPED,
    .keys = keys,
    .plan = plan_overlapped,
    .predict = predict_overlapped,
    .at_least = cs_bound_block_rounds,
};

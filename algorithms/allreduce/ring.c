/* The ring of MPI libraries and NCCL: k pieces go round once to be combined, and once more to be shared. */
#include "common/at_least.h"
#include "common/cycle.h"

#define FORMULA "2(k-1)(β + (m/k)μ)"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "total-exchange/ring");
    cube_allreduce_from(job, plan);
}

static cube_form predict_time(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    bool holds = job->size % k == 0 && job->gamma == 0 && cs_cycle_is_ideal(job);
    return cube_form_if(holds, FORMULA, 2.0 * (k - 1) * cube_transfer(job, (double)job->size / k));
}

static double get_lower_bound(const cube_job *job)
{
    uint64_t shortest = job->size / job->goal.ranks;
    return 2 * cs_bound_rounds(job, (double)shortest);
}

const cube_algorithm cs_allreduce_ring = {
    .name = "allreduce/ring",
    .summary = "pieces twice round a cycle",
    .formula = FORMULA,
    .plan = build_plan,
    .predict = predict_time,
    .at_least = get_lower_bound,
};

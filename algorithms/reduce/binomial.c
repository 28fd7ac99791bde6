/* The binomial broadcast run backwards, combining on the way. */
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "broadcast/binomial");
    cube_reverse(job, plan, true);
}

const cube_algorithm cs_reduce_binomial = {
    .name = "reduce/binomial",
    .summary = "the binomial tree of MPI libraries",
    .formula = CS_BINOMIAL,
    .traits = CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_binomial,
};

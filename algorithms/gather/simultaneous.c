/* The simultaneous scatter run backwards: send one's own block, then in each step what the step before
 * brought. Reconstructed from the paper's technique and cost. */
#include "common/forms.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "scatter/simultaneous");
    cube_reverse(job, plan, false);
}

const cube_algorithm cs_gather_simultaneous = {
    .name = "gather/simultaneous",
    .summary = "up the spanning tree, a level a message",
    .formula = CS_ONE_BUSY_LINK,
    .traits = CUBE_NEEDS_CUBE | CUBE_ROOT_AT_ZERO,
    .plan = build_plan,
    .predict = cs_predict_one_busy_link,
};

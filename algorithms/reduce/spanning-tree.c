/* The broadcast down a breadth-first tree run backwards, combining on the way. */
#include "common/tree.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "broadcast/spanning-tree");
    cube_reverse(job, plan, true);
}

const cube_algorithm cs_reduce_spanning_tree = {
    .name = "reduce/spanning-tree",
    .summary = "up a breadth-first tree of any network",
    .formula = CS_TREE_BROADCAST,
    .keys = cs_spanning_keys,
    .plan = build_plan,
    .predict = cs_tree_broadcast_form,
};

/* The scatter down a breadth-first tree run backwards. */
#include "common/tree.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "scatter/spanning-tree");
    cube_reverse(job, plan, false);
}

const cube_algorithm cs_gather_spanning_tree = {
    .name = "gather/spanning-tree",
    .summary = "up a breadth-first tree of any network",
    .formula = CS_TREE_SCATTER,
    .keys = cs_spanning_keys,
    .plan = build_plan,
    .predict = cs_tree_scatter_form,
};

/* Down a breadth-first tree of any network, with one message for each tree edge. */
#include "common/tree.h"

static void build_plan(cube_job *job, cube_plan *plan)
{
    cs_build_tree_broadcast(plan, cs_spanning_tree_among(job));
}

const cube_algorithm cs_broadcast_spanning_tree = {
    .name = "broadcast/spanning-tree",
    .summary = "down a breadth-first tree of any network",
    .formula = CS_TREE_BROADCAST,
    .keys = cs_spanning_keys,
    .plan = build_plan,
    .predict = cs_tree_broadcast_form,
};

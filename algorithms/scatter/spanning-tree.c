/* Down a breadth-first tree of any network: each child gets its whole subtree's blocks in one message. */
#include "common/tree.h"

typedef struct subtrees {
    cs_tree *tree;
    cube_rank *members; /* lined up */
} subtrees;

static cube_data get_subtree_blocks(const subtrees *self, cube_step *step, cube_range subtree)
{
    if (!step->following && !step->view.split)
        return cube_unlisted(step, subtree.count);
    cube_data data = cube_packets(0);
    for (uint32_t i = 0; i < subtree.count; i++)
        data = cube_join(data, cube_block(step, self->members[subtree.first + i]));
    return data;
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    const subtrees *self = plan->data;
    const cs_tree *tree = self->tree;
    const cs_vertex *own = &tree->vertices[step->rank];
    if (step->index == 0 && own->parent != CUBE_NONE)
        cube_recv(step, own->parent, get_subtree_blocks(self, step, own->subtree));
    for (uint32_t i = own->children.first; step->index == 1 && i < own->children.first + own->children.count;
         i++)
        cube_send(step, tree->order[i], get_subtree_blocks(self, step, tree->subtrees[i]));
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    subtrees *self = plan->data = CUBE_NEW(job->scope, subtrees, 1);
    cs_tree *tree = self->tree = cs_spanning_tree_among(job);
    cs_order_subtrees(job, tree, cube_cut_into(plan->ranks, plan->ranks));
    self->members = CUBE_NEW(job->scope, cube_rank, plan->ranks);
    for (uint32_t i = 0; i < tree->count; i++)
        if (cube_takes_part(&job->goal, tree->order[i]))
            self->members[tree->subtrees[i].first + tree->subtrees[i].count - 1] = tree->order[i];
    plan->rank_data = CUBE_HINT(tree->vertices);
    plan->step = post_step;
    plan->steps = 2;
}

const cube_algorithm cs_scatter_spanning_tree = {
    .name = "scatter/spanning-tree",
    .summary = "down a breadth-first tree of any network",
    .formula = CS_TREE_SCATTER,
    .keys = cs_spanning_keys,
    .plan = build_plan,
    .predict = cs_tree_scatter_form,
};

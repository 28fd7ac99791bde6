#include "common/tree.h"
#include "common/forms.h"

#include <cubesim/network.h>

const cube_key cs_spanning_keys[] = {
    {"among", CUBE_KEY_CHOICE, "all", "which nodes have blocks or contributions", .choices = "all leaves",
     .defines_job = true},
    {0},
};

cs_tree *cs_tree_new(const cube_job *job)
{
    cube_rank k = job->goal.ranks;
    cs_tree *tree = CUBE_NEW(job->scope, cs_tree, 1);
    tree->vertices = CUBE_NEW(job->scope, cs_vertex, k);
    tree->order = CUBE_NEW(job->scope, cube_rank, k);
    for (cube_rank rank = 0; rank < k; rank++)
        tree->vertices[rank].parent = CUBE_NONE;
    tree->order[tree->count++] = job->goal.root;
    return tree;
}

void cs_tree_add(cs_tree *tree, cube_rank parent, const cube_rank *children, uint32_t count)
{
    if (count)
        tree->vertices[parent].children = (cube_range){tree->count, count};
    for (uint32_t i = 0; i < count; i++) {
        tree->vertices[children[i]].parent = parent;
        tree->order[tree->count++] = children[i];
    }
}

cs_tree *cs_spanning_tree(const cube_job *job)
{
    cs_tree *tree = cs_tree_new(job);
    cube_rank *new_ranks = CUBE_NEW(job->scope, cube_rank, job->goal.ranks);
    bool *reached = CUBE_NEW(job->scope, bool, job->goal.ranks);
    reached[job->goal.root] = true;
    for (uint32_t head = 0; tree->count < job->goal.ranks; head++) {
        uint32_t children = 0;
        uint32_t count = 0;
        const cube_rank *neighbours = cube_joined_ranks(job, tree->order[head], &count);
        for (uint32_t i = 0; i < count; i++) {
            cube_rank next = new_ranks[children] = neighbours[i];
            children += !reached[next];
            reached[next] = true;
        }
        cs_tree_add(tree, tree->order[head], new_ranks, children);
    }
    cube_release(job->scope, new_ranks);
    return tree;
}

cs_tree *cs_spanning_tree_among(cube_job *job)
{
    cs_tree *tree = cs_spanning_tree(job);
    if (cube_chosen(job->point, "among", "leaves")) {
        uint8_t *leaves = CUBE_NEW(job->scope, uint8_t, job->goal.ranks);
        for (cube_rank rank = 0; rank < job->goal.ranks; rank++)
            leaves[rank] = tree->vertices[rank].children.count == 0;
        job->goal.members = leaves;
    }
    return tree;
}

void cs_order_subtrees(const cube_job *job, cs_tree *tree, cube_cut shares)
{
    cube_range *subtrees = tree->subtrees = CUBE_NEW(job->scope, cube_range, tree->count);
    cube_range *children = CUBE_NEW(job->scope, cube_range, tree->count);
    for (uint32_t i = 0; i < tree->count; i++) /* a loop of its own, so that the reads overlap */
        children[i] = tree->vertices[tree->order[i]].children;
    for (uint32_t i = tree->count; i-- > 0;) { /* children before parents */
        if (cube_takes_part(&job->goal, tree->order[i]))
            subtrees[i].count = (uint32_t)cube_cut_length(shares, tree->order[i], 1);
        for (uint32_t c = 0; c < children[i].count; c++)
            subtrees[i].count += subtrees[children[i].first + c].count;
    }
    for (uint32_t i = 0; i < tree->count; i++) {
        uint32_t next = subtrees[i].first;
        for (uint32_t c = children[i].first; c < children[i].first + children[i].count; c++) {
            subtrees[c].first = next;
            next += subtrees[c].count;
        }
        tree->vertices[tree->order[i]].subtree = subtrees[i];
    }
    cube_release(job->scope, children);
}

static void post_broadcast_step(const cube_plan *plan, cube_step *step)
{
    const cs_tree *tree = plan->data;
    const cs_vertex *own = &tree->vertices[step->rank];
    if (step->index == 0 && own->parent != CUBE_NONE)
        cube_recv(step, own->parent, cube_block(step, 0));
    for (uint32_t i = 0; step->index == 1 && i < own->children.count; i++)
        cube_send(step, tree->order[own->children.first + i], cube_block(step, 0));
}

void cs_build_tree_broadcast(cube_plan *plan, cs_tree *tree)
{
    plan->step = post_broadcast_step;
    plan->steps = 2;
    plan->data = tree;
    plan->rank_data = CUBE_HINT(tree->vertices);
}

static bool is_native_tree(const cube_job *job)
{
    return cube_paper_model(job) && job->graph->family == CUBE_TREE && job->goal.root == 0 && !job->placed &&
           job->goal.ranks == job->all_ranks;
}

cube_form cs_tree_broadcast_form(const cube_job *job)
{
    return cube_form_if(is_native_tree(job) && !cs_has_reduction_cost(job), CS_TREE_BROADCAST,
                        job->graph->diameter / 2.0 * cube_transfer(job, (double)job->size));
}

cube_form cs_tree_scatter_form(const cube_job *job)
{
    if (!is_native_tree(job) || !cube_chosen(job->point, "among", "leaves"))
        return (cube_form){nullptr, 0};
    double time = 0;
    double leaves = 1;
    for (uint32_t level = 0; level < job->graph->diameter / 2;
         level++, leaves *= cube_real(job->point, "arity"))
        time += cube_transfer(job, leaves * (double)job->size);
    return (cube_form){CS_TREE_SCATTER, time};
}

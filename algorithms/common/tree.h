/* Trees of ranks, and the breadth-first spanning tree. */
#ifndef CS_TREE_H
#define CS_TREE_H

#include <cubesim/algorithm.h>

typedef struct cs_vertex {
    cube_rank parent;    /* CUBE_NONE for the root, and for ranks outside the tree */
    cube_range children; /* in `order` */
    cube_range subtree;  /* after cs_order_subtrees */
} cs_vertex;

/* Large runs are memory-bound, so a step reads only its rank's vertex and the arrays parallel to `order`. */
typedef struct cs_tree {
    cs_vertex *vertices;  /* for each rank */
    cube_rank *order;     /* the ranks in the tree, the root first and each rank's children together */
    cube_range *subtrees; /* beside `order`, after cs_order_subtrees */
    uint32_t count;
} cs_tree;

cs_tree *cs_tree_new(const cube_job *job);

/* Gives a rank all of its children. */
void cs_tree_add(cs_tree *tree, cube_rank parent, const cube_rank *children, uint32_t count);

/* From the job's root. The second also makes the leaves the job's members, if among=leaves. */
cs_tree *cs_spanning_tree(const cube_job *job);
cs_tree *cs_spanning_tree_among(cube_job *job);

/* Orders the members of a spanning tree so that each subtree's are contiguous: its children's, then itself.
 * Rank r takes as many indices as part r of `shares` has packets. */
void cs_order_subtrees(const cube_job *job, cs_tree *tree, cube_cut shares);

/* Makes the plan a broadcast: on receipt, send to all one's children at once. */
void cs_build_tree_broadcast(cube_plan *plan, cs_tree *tree);

extern const cube_key cs_spanning_keys[];

#define CS_TREE_BROADCAST "d(β + mμ)"
cube_form cs_tree_broadcast_form(const cube_job *job);

#define CS_TREE_SCATTER "dβ + ((a^d - 1)/(a-1))mμ"
cube_form cs_tree_scatter_form(const cube_job *job);

#endif

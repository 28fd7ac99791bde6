/* A tree of servers, expanded to one spanning tree of ranks for each of `width` rails. In each, the ranks of
 * a server form a chain, and no two cross between the same two servers on the same rail. */
#ifndef CS_SERVER_TREE_H
#define CS_SERVER_TREE_H

#include "common/at_least.h"
#include "common/rails.h"

/* CUBE_NONE stands for no server. */
typedef struct cs_server_vertex {
    uint32_t parent, children[2];
} cs_server_vertex;

/* How one spanning tree enters one server. */
typedef struct cs_chain {
    cs_crossing crossing; /* from the parent server; in the root, only `to` is set */
    uint32_t head;        /* the index at which the chain starts; it continues cyclically upwards */
    uint32_t depth;       /* of the head */
} cs_chain;

typedef struct cs_server_tree {
    cube_servers servers;
    const cs_server_vertex *vertices; /* for each server */
    uint32_t root;
    uint32_t width;
    const cs_chain *chains; /* `width` for each server */
} cs_server_tree;

/* CUBE_NONE stands for no rank. The children are those in the two child servers, then the chain's next. */
typedef struct cs_rank_vertex {
    cube_rank parent, children[3];
} cs_rank_vertex;

/* The minimum number of crossings on an edge of the tree, which is the largest valid `width`. */
uint32_t cs_get_max_width(const cs_server_tree *tree);

/* Sets `width` and `chains`. All spanning trees have their root at `root_index` of the root server or, if
 * that is CUBE_NONE, each on its own rail. */
void cs_assign_rails(cube_scope *scope, cs_server_tree *tree, uint32_t width, uint32_t root_index);

static inline const cs_chain *cs_get_chain(const cs_server_tree *tree, uint32_t server, uint32_t share)
{
    return &tree->chains[(size_t)server * tree->width + share];
}

/* The depth of a rank in spanning tree `share`, which is less than `width`. */
static inline uint32_t cs_get_rank_depth(const cs_server_tree *tree, uint32_t share, cs_rank_location at)
{
    const cs_chain *chain = cs_get_chain(tree, at.server, share);
    uint32_t size = cs_get_server_size(&tree->servers, at.server);
    return chain->depth + cube_wrap(at.index, size - chain->head, size);
}

cs_rank_vertex cs_get_rank_vertex(const cs_server_tree *tree, uint32_t share, cs_rank_location at);

/* The first of the deepest ranks of a spanning tree. */
cs_rank_location cs_find_deepest_rank(const cs_server_tree *tree, uint32_t share);

/* Appends to path->edges the costs from a deepest rank of spanning tree 0 up to its root. */
void cs_append_deepest_path(const cube_job *job, const cs_server_tree *tree, cs_path_bound *path);

#endif

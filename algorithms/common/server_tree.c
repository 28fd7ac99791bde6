#include "common/server_tree.h"

uint32_t cs_get_max_width(const cs_server_tree *tree)
{
    uint32_t width = cs_get_server_size(&tree->servers, tree->root);
    for (uint32_t server = 0; server < tree->servers.count; server++) {
        uint32_t parent = tree->vertices[server].parent;
        uint32_t count =
            parent == CUBE_NONE ? width : cs_list_crossings(&tree->servers, parent, server, nullptr);
        width = CUBE_MIN(width, count);
    }
    return width;
}

/* Scratch arrays of `max_size` items. */
typedef struct workspace {
    cs_crossing *crossings;
    uint32_t
        *unused_targets; /* for each index of the parent, the `to` of its unused crossing, or CUBE_NONE */
} workspace;

/* Each share stays on its rail if the server has it, and otherwise takes the lowest unused crossing. */
static void assign_server(const cs_server_tree *tree, uint32_t server, cs_chain *chains, workspace scratch)
{
    uint32_t parent = tree->vertices[server].parent;
    uint32_t count = cs_list_crossings(&tree->servers, parent, server, scratch.crossings);
    uint32_t *targets = scratch.unused_targets;
    for (uint32_t index = 0; index < cs_get_server_size(&tree->servers, parent); index++)
        targets[index] = CUBE_NONE;
    for (uint32_t i = 0; i < count; i++)
        targets[scratch.crossings[i].from] = scratch.crossings[i].to;
    for (uint32_t share = 0; share < tree->width; share++) {
        uint32_t from = cs_get_chain(tree, parent, share)->crossing.to;
        chains[share].crossing = (cs_crossing){from, targets[from]};
        targets[from] = CUBE_NONE;
    }
    const cs_crossing *next = scratch.crossings;
    for (uint32_t share = 0; share < tree->width; share++) {
        cs_chain *chain = &chains[share];
        for (; chain->crossing.to == CUBE_NONE; next++)
            chain->crossing = (cs_crossing){next->from, targets[next->from]};
        chain->head = chain->crossing.to;
        chain->depth = cs_get_rank_depth(tree, share, (cs_rank_location){parent, chain->crossing.from}) + 1;
    }
}

void cs_assign_rails(cube_scope *scope, cs_server_tree *tree, uint32_t width, uint32_t root_index)
{
    const cube_servers *servers = &tree->servers;
    cs_chain *chains = CUBE_NEW(scope, cs_chain, (size_t)servers->count * width);
    tree->width = width;
    tree->chains = chains;
    bool has_root_rank = root_index != CUBE_NONE;
    for (uint32_t share = 0; share < width; share++) {
        uint32_t index =
            cube_wrap(has_root_rank ? root_index : 0, share, cs_get_server_size(servers, tree->root));
        chains[(size_t)tree->root * width + share] =
            (cs_chain){.crossing.to = index, .head = has_root_rank ? root_index : index};
    }
    workspace scratch = {CUBE_NEW(scope, cs_crossing, servers->max_size),
                         CUBE_NEW(scope, uint32_t, servers->max_size)};
    uint32_t *queue = CUBE_NEW(scope, uint32_t, servers->count);
    queue[0] = tree->root;
    for (uint32_t front = 0, back = 1; front < back; front++) {
        for (size_t i = 0; i < CUBE_COUNT(tree->vertices->children); i++) {
            uint32_t child = tree->vertices[queue[front]].children[i];
            if (child == CUBE_NONE)
                continue;
            assign_server(tree, child, chains + (size_t)child * width, scratch);
            queue[back++] = child;
        }
    }
    cube_release(scope, queue);
    cube_release(scope, scratch.unused_targets);
    cube_release(scope, scratch.crossings);
}

/* The server is CUBE_NONE for the parent of the root. */
static cs_rank_location get_parent(const cs_server_tree *tree, uint32_t share, cs_rank_location at)
{
    const cs_chain *chain = cs_get_chain(tree, at.server, share);
    if (at.index == chain->head)
        return (cs_rank_location){tree->vertices[at.server].parent, chain->crossing.from};
    return (cs_rank_location){at.server,
                              (at.index ? at.index : cs_get_server_size(&tree->servers, at.server)) - 1};
}

cs_rank_vertex cs_get_rank_vertex(const cs_server_tree *tree, uint32_t share, cs_rank_location at)
{
    const cube_servers *servers = &tree->servers;
    cs_rank_vertex vertex = {CUBE_NONE, {CUBE_NONE, CUBE_NONE, CUBE_NONE}};
    cs_rank_location parent = get_parent(tree, share, at);
    if (parent.server != CUBE_NONE)
        vertex.parent = cs_get_server_rank(servers, parent.server, parent.index);
    for (size_t i = 0; i < CUBE_COUNT(tree->vertices->children); i++) {
        uint32_t child = tree->vertices[at.server].children[i];
        if (child != CUBE_NONE && cs_get_chain(tree, child, share)->crossing.from == at.index)
            vertex.children[i] = cs_get_server_rank(servers, child, cs_get_chain(tree, child, share)->head);
    }
    uint32_t next = cube_wrap(at.index, 1, cs_get_server_size(servers, at.server));
    if (next != cs_get_chain(tree, at.server, share)->head)
        vertex.children[2] = cs_get_server_rank(servers, at.server, next);
    return vertex;
}

cs_rank_location cs_find_deepest_rank(const cs_server_tree *tree, uint32_t share)
{
    cs_rank_location deepest = {tree->root, cs_get_chain(tree, tree->root, share)->head};
    for (uint32_t server = 0; server < tree->servers.count; server++) {
        uint32_t size = cs_get_server_size(&tree->servers, server);
        cs_rank_location tail = {server, cube_wrap(cs_get_chain(tree, server, share)->head, size - 1, size)};
        if (cs_get_rank_depth(tree, share, tail) > cs_get_rank_depth(tree, share, deepest))
            deepest = tail;
    }
    return deepest;
}

void cs_append_deepest_path(const cube_job *job, const cs_server_tree *tree, cs_path_bound *path)
{
    cs_rank_location at = cs_find_deepest_rank(tree, 0);
    for (cs_rank_location parent; (parent = get_parent(tree, 0, at)).server != CUBE_NONE; at = parent)
        *CUBE_APPEND(job->scope, path->edges) =
            cs_get_edge_cost(job, cs_get_server_rank(&tree->servers, at.server, at.index),
                             cs_get_server_rank(&tree->servers, parent.server, parent.index));
}

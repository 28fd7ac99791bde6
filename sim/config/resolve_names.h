/* Turning the nodes and ranks that the user named into numbers, once the network is known.
 *
 * @name is a node as `explain` prints it. A bare number is a node's or rank's number, and is refused if it is
 * also the name of another node. The numbers become derived values. Each function skips the point if the
 * network has no such node or rank. */
#ifndef CS_RESOLVE_NAMES_H
#define CS_RESOLVE_NAMES_H

#include "config/point.h"
#include "engine/engine.h"
#include "plugin/builtin_api.h"

/* `links`, `placement` and any other key that is_node. */
void cs_resolve_node_names(cube_point *point, const cube_graph *graph);

/* The ranks that a key or a file may name. */
typedef struct cs_rank_directory {
    const cs_network *network;
    cs_placement placement;
    bool is_redrawn; /* another repeat puts the ranks on other nodes */
    bool is_listed;  /* the user has listed their nodes */
    /* Unless it is NULL, the names are only being collected: their nodes are added here, and one that holds
     * no rank stands for rank 0. */
    cs_map *named_nodes;
    cube_scope *named_nodes_scope;
} cs_rank_directory;

/* The algorithm's keys that are is_rank. Returns `root`, or 0 if the algorithm takes none. */
cube_rank cs_resolve_rank_parameters(cube_point *point, const cs_rank_directory *ranks);

/* Has the row show as @name a rank that the user left open, if its number is the name of another node. */
void cs_spell_default_ranks(cube_point *point, const cs_rank_directory *ranks);

/* `late`. The array is in `scope`. */
const cs_late_rank *cs_resolve_late_ranks(cube_scope *scope, const cube_point *point,
                                          const cs_rank_directory *ranks, size_t *count);

/* Ranks that a file names. The array is in `scope`. */
cube_rank *cs_resolve_rank_references(cube_scope *scope, const cs_rank_directory *ranks,
                                      const cs_rank_reference *references, size_t count);

#endif
